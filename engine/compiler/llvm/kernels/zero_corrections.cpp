#include "engine/compiler/llvm/kernels/zero_corrections.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/input_words.h"

namespace tw {
namespace {

Value lessProduct(const Job& job, Value sum, Value a, Value b) {
    return LLVMBuildSub(job.code.builder(), sum, LLVMBuildMul(job.code.builder(), a, b, ""), "");
}

} // namespace

TileOperands columnOfOnes(const Job& job) {
    return {.right = cellsAt(job.vectors, job.plan.micro, job.packed + job.plan.packed().ones),
            .rightWidth = job.vectors.lanes,
            .depth = job.plan.product.depth,
            .micro = job.plan.micro};
}

void storeRowSums(const Job& job, const Tile& rows, const Values& products, const Ptr& to) {
    const Vectors words = job.vectors.of(ElementType::I32);
    Value terms = words.integer(job.plan.product.taps * job.plan.product.depth * job.plan.micro.termsPerStep());
    for (std::int64_t row = 0; row < rows.size; ++row) {
        words.store(lessProduct(job, products[row], InputWords(job, rows.start + row).stagedZero(), terms), to + row,
                    1);
    }
}

Values firstIntegerSums(const Job& job, const Tile& rows, const Int& firstChannel, std::int64_t columns,
                        const Ptr& rowSums) {
    const NumberFormat& format = job.plan.op.format;
    const PackedLayout layout = job.plan.packed();
    const Vectors words = job.vectors.of(ElementType::I32);
    const Ptr channels = job.packed + firstChannel;
    const std::int64_t perRow = divideUp(columns, words.lanes);
    const bool isCentred = job.plan.micro.instruction == MicroKernel::Pairs;
    job.outline.line("sums[", concat(rows.size, " x ", columns,
                                     "] = ", isCentred && !format.zeros ? "0" : "what the zeros take away"));
    Values sums(static_cast<std::size_t>(rows.size * perRow), words.zero());
    for (std::int64_t at = 0; at < perRow; ++at) {
        Value forX = words.zero();
        for (std::int64_t row = 0; row < rows.size; ++row) {
            if (!isCentred && (row == 0 || format.rowRanges)) {
                forX = lessProduct(job, words.zero(), InputWords(job, rows.start + row).stagedZero(),
                                   words.load(channels + (layout.weightSums + at * words.lanes)));
            }
            sums[row * perRow + at] = format.zeros
                                          ? lessProduct(job, forX, words.broadcast(rowSums + row),
                                                        words.load(channels + (layout.zeros + at * words.lanes)))
                                          : forX;
        }
    }
    return sums;
}

} // namespace tw
