#include "engine/compiler/llvm/vectors.h"

#include <llvm/Config/llvm-config.h>

#include <algorithm>

namespace tw {
namespace {

auto lanesFrom(std::int64_t first) {
    return [first](std::int64_t lane) { return first + lane; };
}

/// LLVM 22 dropped the alignment operand of the masked intrinsics.
Values withAlignment(Code& code, Values arguments, std::ptrdiff_t position) {
    if constexpr (LLVM_VERSION_MAJOR < 22) {
        arguments.insert(arguments.begin() + position, code.int32(sizeof(float)));
    }
    return arguments;
}

} // namespace

Vectors::Vectors(Code& code, const Target& target)
    : lanes(target.lanes()), isa(target.isa), code_(code), type_(LLVMVectorType(code.floatType(), target.lanes())),
      hasMasks_(target.isa.includes(Isa::Avx512)) {}

Vectors Vectors::of(ElementType type) const {
    Vectors other = *this;
    other.elementBytes_ = static_cast<unsigned>(bytesOf(type));
    LLVMTypeRef element = type == ElementType::F32   ? code_.floatType()
                          : type == ElementType::F64 ? LLVMDoubleTypeInContext(code_.context())
                                                     : LLVMIntTypeInContext(code_.context(), 8 * other.elementBytes_);
    other.type_ = LLVMVectorType(element, static_cast<unsigned>(lanes));
    other.hasMasks_ = hasMasks_ && other.elementBytes_ == sizeof(float);
    return other;
}

Vectors Vectors::times(std::int64_t count) const {
    Vectors wide = *this;
    wide.lanes *= count;
    wide.type_ = LLVMVectorType(elementType(), static_cast<unsigned>(wide.lanes));
    return wide;
}

Value Vectors::aligned(Value access) const {
    LLVMSetAlignment(access, elementBytes_);
    return access;
}

// Zipping the first half of the rows with the second, log2(lanes) times over, transposes a square.
Values Vectors::transposed(Values rows) const {
    rows.resize(static_cast<std::size_t>(lanes), zero());
    const std::int64_t half = lanes / 2;
    for (std::int64_t width = 1; width < lanes; width *= 2) {
        Values zipped;
        for (std::int64_t row = 0; row < lanes; ++row) {
            zipped.push_back(shuffle(rows[row / 2], rows[half + row / 2],
                                     [&](std::int64_t lane) { return lane % 2 * lanes + row % 2 * half + lane / 2; }));
        }
        rows = std::move(zipped);
    }
    return rows;
}

Value Vectors::constantVector(std::int64_t count, const std::function<Value(std::int64_t)>& elementAt) {
    Values elements(static_cast<std::size_t>(count));
    for (std::int64_t lane = 0; lane < count; ++lane) {
        elements[lane] = elementAt(lane);
    }
    return LLVMConstVector(elements.data(), static_cast<unsigned>(count));
}

Value Vectors::shuffle(Value a, Value b, const Positions& positionOf, std::int64_t count) const {
    Value mask = constantVector(count, [&](std::int64_t lane) { return code_.int32(positionOf(lane)); });
    return LLVMBuildShuffleVector(code_.builder(), a, b, mask, "");
}

Value Vectors::firstLanesMask(std::int64_t count) const {
    return constantVector(lanes, [&](std::int64_t lane) { return code_.less(lane, count); });
}

// Without AVX-512 a tail is a narrower access, since AVX2's masked store takes some twenty cycles on AMD cores.
Value Vectors::load(const Ptr& from, std::int64_t count) const {
    if (count >= lanes) {
        // Volatile keeps loads where they are written. LLVM would gather neighbouring ones early, and spill them.
        Value load = aligned(LLVMBuildLoad2(code_.builder(), type_, from.value(), ""));
        LLVMSetVolatile(load, 1);
        return load;
    }
    if (hasMasks_) {
        return code_.intrinsic("llvm.masked.load", {type_, code_.pointerType()},
                               withAlignment(code_, {from.value(), firstLanesMask(count), zero()}, 1));
    }
    LLVMTypeRef narrow = LLVMVectorType(elementType(), static_cast<unsigned>(count));
    return shuffle(aligned(LLVMBuildLoad2(code_.builder(), narrow, from.value(), "")), LLVMConstNull(narrow),
                   [&](std::int64_t lane) { return std::min(lane, count); });
}

void Vectors::store(Value vector, const Ptr& to, std::int64_t count) const {
    if (count < lanes && hasMasks_) {
        code_.intrinsic("llvm.masked.store", {type_, code_.pointerType()},
                        withAlignment(code_, {vector, to.value(), firstLanesMask(count)}, 2));
        return;
    }
    Value stored = count < lanes ? shuffle(vector, vector, lanesFrom(0), count) : vector;
    aligned(LLVMBuildStore(code_.builder(), stored, to.value()));
}

Value Vectors::splat(Value scalar) const {
    Value single = withLane(LLVMGetPoison(type_), 0, scalar);
    return shuffle(single, LLVMGetPoison(type_), [](std::int64_t /*lane*/) { return 0; });
}

Value Vectors::loadScalar(const Ptr& from) const {
    return aligned(LLVMBuildLoad2(code_.builder(), elementType(), from.value(), ""));
}

void Vectors::storeScalar(Value scalar, const Ptr& to) const {
    aligned(LLVMBuildStore(code_.builder(), scalar, to.value()));
}

Value Vectors::withLane(Value vector, const Int& lane, Value scalar) const {
    return LLVMBuildInsertElement(code_.builder(), vector, scalar, lane.in(code_), "");
}

Value Vectors::sumOfLanes(Value vector) const {
    for (std::int64_t half = lanes / 2; half >= 1; half /= 2) {
        Value low = shuffle(vector, vector, lanesFrom(0), half);
        vector = add(low, shuffle(vector, vector, lanesFrom(half), half));
    }
    return LLVMBuildExtractElement(code_.builder(), vector, code_.int32(0), "");
}

Value Vectors::add(Value a, Value b) const {
    return LLVMBuildFAdd(code_.builder(), a, b, "");
}

Value Vectors::subtract(Value a, Value b) const {
    return LLVMBuildFSub(code_.builder(), a, b, "");
}

Value Vectors::multiply(Value a, Value b) const {
    return LLVMBuildFMul(code_.builder(), a, b, "");
}

Value Vectors::multiplyAdd(Value a, Value b, Value c) const {
    return code_.intrinsic("llvm.fmuladd", {type_}, {a, b, c});
}

Value Vectors::ifLess(Value a, Value b, Value yes, Value no) const {
    return LLVMBuildSelect(code_.builder(), LLVMBuildFCmp(code_.builder(), LLVMRealOLT, a, b, ""), yes, no, "");
}

void Vectors::copy(const Ptr& from, const Ptr& to, std::int64_t floats) const {
    const std::int64_t chunk = 4 * lanes;
    const auto copyRange = [&](const Ptr& source, const Ptr& target, std::int64_t count) {
        for (std::int64_t at = 0; at < count; at += lanes) {
            store(load(source + at, count - at), target + at, count - at);
        }
    };
    const std::int64_t inChunks = floats / chunk * chunk;
    code_.loop(0, inChunks, chunk, [&](const Int& at) {
        const Ptr source = from + at;
        copyRange(source, to + at, chunk);
    });
    copyRange(from + inChunks, to + inChunks, floats - inChunks);
}

void Vectors::fill(const Ptr& to, std::int64_t floats, Value vector) const {
    forEach(floats, [&](const Int& at, std::int64_t count) { store(vector, to + at, count); });
}

void Vectors::gather(const Ptr& from, std::int64_t stride, const Int& count, const Ptr& to, const Int& width) const {
    store(zero(), to + (width - lanes));
    code_.loop(0, count, 1, [&](const Int& index) {
        Value value = loadScalar(from + index * stride);
        storeScalar(value, to + index);
    });
}

void Vectors::forEach(std::int64_t floats, const std::function<void(Int, std::int64_t)>& body) const {
    forEach(floats, {}, [&](const Int& at, std::int64_t count, const Values&) {
        body(at, count);
        return Values();
    });
}

Values Vectors::forEach(std::int64_t floats, const Values& carried,
                        const std::function<Values(Int, std::int64_t, Values)>& body) const {
    const std::int64_t whole = floats / lanes * lanes;
    const Values looped = code_.loop(0, whole, lanes, carried,
                                     [&](const Int& at, const Values& sofar) { return body(at, lanes, sofar); });
    return whole < floats ? body(whole, floats - whole, looped) : looped;
}

void Vectors::prefetch(const Ptr& address, Cache cache) const {
    Value read = code_.int32(0);
    Value data = code_.int32(1);
    code_.intrinsic("llvm.prefetch", {code_.pointerType()},
                    {address.value(), read, code_.int32(cache == Cache::First ? 3 : 2), data});
}

} // namespace tw
