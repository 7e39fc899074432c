#include "engine/compiler/llvm/kernels/multiplier.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/vector_math.h"

#include <cmath>

namespace tw {

Ptr cellsAt(const Vectors& vectors, const MicroKernel& micro, const Ptr& address) {
    if (micro.cellBits() == 32) {
        return address;
    }
    Ptr cells = vectors.of(micro.cellBits() == 16 ? ElementType::U16 : ElementType::U8).pointer(address);
    cells.countsHalves = micro.cellBits() == 4;
    return cells;
}

std::int64_t nibbleShiftOf(std::int64_t lane, std::int64_t lanes) {
    return 4 * (lanes > 8 ? lane / 2 : lane);
}

// All of a vector's weights are broadcast, and each lane masks its own without shifting them: its factor makes up for
// that. They are stored with 8 added, but for those in the top bits, which count as signed.
Value Multiplier::nibbles(const Ptr& cells) const {
    Code& code = vectors_.code();
    const std::int64_t lanes = vectors_.lanes;
    Value all = nullptr;
    if (lanes > 8) {
        const Vectors pairs = vectors_.of(ElementType::U64);
        Value twice = pairs.broadcast(cells);
        all = words_.bitsOf(pairs.shuffle(twice, twice, std::identity(), lanes / 2));
    } else {
        Value bits = vectors_.of(lanes == 8 ? ElementType::U32 : ElementType::U16).loadScalar(cells);
        all = words_.splat(LLVMBuildZExtOrBitCast(code.builder(), bits, code.int32Type(), ""));
    }
    return code.both(all, Vectors::constantVector(lanes, [&](std::int64_t lane) {
                         return code.int32(std::int64_t{15} << nibbleShiftOf(lane, lanes));
                     }));
}

WeightScale Multiplier::scaleAt(const Ptr& packed, bool hasZeros) const {
    Value factor = vectors_.load(packed);
    if (hasZeros || micro_.weights == Precision::W8) {
        return {factor, hasZeros ? vectors_.load(packed + vectors_.lanes) : nullptr};
    }
    return {factor, vectors_.multiply(factor, Vectors::constantVector(vectors_.lanes, [&](std::int64_t lane) {
                                          const auto shift = static_cast<int>(nibbleShiftOf(lane, vectors_.lanes));
                                          return LLVMConstReal(vectors_.elementType(),
                                                               shift == 28 ? 0 : std::ldexp(-8.0, shift));
                                      }))};
}

Value Multiplier::right(const Ptr& cells, std::int64_t count, const WeightScale& scale) const {
    using enum ElementType;
    const auto widened = [&](const Vectors& vectors, ElementType from, ElementType to) {
        return emitConversion(vectors, vectors.of(from).load(cells), from, to);
    };
    switch (micro_.weights) {
    case Precision::F32:
        return vectors_.load(cells, count);
    case Precision::F16:
    case Precision::BF16:
        return widened(vectors_, micro_.weights == Precision::F16 ? F16 : BF16, F32);
    case Precision::I8:
        return micro_.instruction == MicroKernel::Pairs ? words_.bitsOf(widened(vectors_.times(2), I8, I16))
                                                        : words_.load(cells);
    default:
        Value steps = micro_.weights == Precision::W8 ? widened(vectors_, I8, F32)
                                                      : emitConversion(vectors_, nibbles(cells), I32, F32);
        return scale.addend != nullptr ? vectors_.multiplyAdd(steps, scale.factor, scale.addend)
                                       : vectors_.multiply(steps, scale.factor);
    }
}

Value Multiplier::pairProducts(Value left, Value right) const {
    Code& code = vectors_.code();
    const std::int64_t lanes = vectors_.lanes;
    if (vectors_.isa.architecture == Architecture::X86) {
        return code.intrinsic(lanes == 4   ? "llvm.x86.sse2.pmadd.wd"
                              : lanes == 8 ? "llvm.x86.avx2.pmadd.wd"
                                           : "llvm.x86.avx512.pmaddw.d.512",
                              {}, {left, right});
    }
    const Vectors terms = vectors_.times(2).of(ElementType::I16);
    const auto productsFrom = [&](std::int64_t first) {
        const auto halfOf = [&](Value words) {
            return terms.shuffle(
                terms.bitsOf(words), terms.zero(), [&](std::int64_t lane) { return first + lane; }, lanes);
        };
        return code.intrinsic("llvm.aarch64.neon.smull", {words_.type()}, {halfOf(left), halfOf(right)});
    };
    return code.intrinsic("llvm.aarch64.neon.addp", {words_.type()}, {productsFrom(0), productsFrom(lanes)});
}

Value Multiplier::multiplyAdd(Value left, Value right, Value sum) const {
    Code& code = vectors_.code();
    switch (micro_.instruction) {
    case MicroKernel::Floats:
        return vectors_.multiplyAdd(left, right, sum);
    case MicroKernel::Pairs:
        // Without the fence, LLVM would regroup the additions of several steps, and spill their products.
        return words_.bitsOf(code.intrinsic("llvm.arithmetic.fence", {vectors_.type()},
                                            {LLVMBuildAdd(code.builder(), sum, pairProducts(left, right), "")}));
    case MicroKernel::UnsignedBytes:
        return code.intrinsic(concat("llvm.x86.avx512.vpdpbusd.", 32 * vectors_.lanes), {}, {sum, left, right});
    default:
        return code.intrinsic("llvm.aarch64.neon.sdot", {words_.type(), vectors_.times(4).of(ElementType::I8).type()},
                              {sum, right, left});
    }
}

void Multiplier::swapSquares(std::int64_t rows, Values& sums) const {
    const std::int64_t perRow = std::ssize(sums) / rows;
    for (std::int64_t upper = 0; upper < rows / 2 * 2 * perRow; ++upper) {
        if (upper / perRow % 2 == 0) {
            const auto square = [&](std::int64_t first) {
                return words_.shuffle(sums[upper], sums[upper + perRow],
                                      [&](std::int64_t lane) { return lane / 2 * 4 + first + lane % 2; });
            };
            std::tie(sums[upper], sums[upper + perRow]) = std::pair(square(0), square(2));
        }
    }
}

void Multiplier::addSquares(const std::vector<Ptr>& left,
                            const std::function<Value(std::int64_t step, std::int64_t)>& right, Values& sums) const {
    const std::int64_t rows = std::ssize(left);
    const std::int64_t perRow = std::ssize(sums) / rows;
    Values pairs;
    for (std::int64_t row = 0; row + 1 < rows; row += 2) {
        pairs.push_back(words_.shuffle(words_.load(left[row], 2), words_.load(left[row + 1], 2),
                                       [](std::int64_t lane) { return lane / 2 * 4 + lane % 2; }));
    }
    for (std::int64_t at = 0; at < perRow; ++at) {
        const std::array steps = {right(0, at), right(1, at)};
        for (const std::int64_t half : {0, 1}) {
            Value columns = words_.shuffle(steps[0], steps[1],
                                           [&](std::int64_t lane) { return lane % 2 * 4 + 2 * half + lane / 2; });
            for (std::int64_t pair = 0; pair < std::ssize(pairs); ++pair) {
                Value& sum = sums[(2 * pair + half) * perRow + at];
                sum = vectors_.code().intrinsic("llvm.aarch64.neon.smmla",
                                                {words_.type(), vectors_.times(4).of(ElementType::I8).type()},
                                                {sum, pairs[pair], columns});
            }
        }
        for (std::int64_t step = 0; rows % 2 == 1 && step < 2; ++step) {
            Value& sum = sums[(rows - 1) * perRow + at];
            sum = multiplyAdd(this->left(left.back() + step), steps.at(step), sum);
        }
    }
}

} // namespace tw
