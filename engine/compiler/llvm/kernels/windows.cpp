#include "engine/compiler/llvm/kernels/windows.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/input_words.h"

namespace tw {

Windows::Windows(const Job& job, const Ptr& image)
    : job_(job), code_(job.code), plan_(job.plan), h_(plan_.conv().h), w_(plan_.conv().w), image_(image),
      pixelStride_(plan_.stagesLines() ? plan_.product.depth : job.inputPitch),
      lineStride_((plan_.stagesLines() ? w_.padded() : w_.size) * pixelStride_) {}

void Windows::stage(const Range& rowTiles) {
    if (!plan_.stagesLines()) {
        return;
    }
    const std::int64_t words = plan_.product.depth;
    const std::int64_t channels = plan_.conv().ci / plan_.conv().groups;
    const InputWords input(job_);
    job_.outline.line("copy padded input lines to scratch");
    const Range pixels = elementsOf(plan_.rows.tiles, rowTiles);
    firstStagedLine_ = pixels.begin / w_.outputs() * h_.stride;
    code_.loop(firstStagedLine_, (pixels.end - 1) / w_.outputs() * h_.stride + h_.reach(), 1, [&](const Int& line) {
        const Ptr to = job_.scratch + (line - firstStagedLine_) * lineStride_;
        const Int y = line - h_.padBefore;
        const auto copyLine = [&] {
            const Ptr from = image_ + y * (w_.size * job_.inputPitch);
            const Ptr inside = to + w_.padBefore * words;
            input.pad(to, w_.padBefore * words);
            if (job_.inputPitch.known() == channels && channels == words * plan_.micro.termsPerStep()) {
                input.copy(from, inside, w_.size * channels);
            } else {
                code_.loop(0, w_.size, 1, [&](const Int& x) {
                    const Ptr pixel = from + x * job_.inputPitch;
                    input.copy(pixel, inside + x * words, channels);
                });
            }
            input.pad(inside + w_.size * words, w_.padAfter * words);
        };
        code_.when(code_.within(y, h_.size), copyLine, [&] { input.pad(to, w_.padded() * words); });
    });
}

/// The lines of the window that reach the image for at least one of the pixels. The rest is padding.
Range Windows::linesInImage(const Tile& pixels) const {
    // Where X's zero is not subtracted beforehand, the padding has terms too.
    if (h_.padded() == h_.size || plan_.micro.instruction > MicroKernel::Pairs) {
        return {0, h_.kernel};
    }
    const auto linesBefore = [&](std::int64_t edge, const Int& pixel) {
        return (max(edge - pixel / w_.outputs() * h_.stride, 0) + (h_.dilation - 1)) / h_.dilation;
    };
    return {linesBefore(h_.padBefore, pixels.start + (pixels.size - 1)),
            min(linesBefore(h_.padBefore + h_.size, pixels.start), h_.kernel)};
}

Ptr Windows::windowOf(const Int& pixel, const Int& firstStep) const {
    const Ptr origin = plan_.stagesLines()
                           ? job_.scratch + (firstStep - firstStagedLine_ * lineStride_)
                           : image_ + firstStep + -(h_.padBefore * w_.size + w_.padBefore) * pixelStride_;
    const Int step = w_.stride * pixelStride_;
    return origin + (pixel * step + pixel / w_.outputs() * (h_.stride * lineStride_ - w_.outputs() * step));
}

Values Windows::addWholeLines(const Tile& pixels, const TileOperands& operands, const Values& sums) const {
    // Where a line of the window is one stretch of memory, it is one loop. This is what makes 3 channels fast.
    const bool isOneLoop = w_.dilation == 1 && pixelStride_.known() == operands.depth;
    const Range lines = linesInImage(pixels);
    const auto namedY = job_.outline.loop("window_y", h_.kernel, isOneLoop && w_.kernel > 1 ? "k spans a line" : "");
    const auto namedX = job_.outline.loop("window_x", isOneLoop ? 1 : w_.kernel);
    return code_.loop(lines.begin, lines.end, 1, sums, [&](const Int& y, const Values& beforeLine) {
        return code_.loop(0, isOneLoop ? 1 : w_.kernel, 1, beforeLine, [&](const Int& x, const Values& sofar) {
            TileOperands tap = advanced(operands, (y * w_.kernel + x) * operands.depth);
            tap.depth *= isOneLoop ? w_.kernel : 1;
            tap.leftOffset = y * (h_.dilation * lineStride_) + x * (w_.dilation * pixelStride_);
            return accumulateTile(job_, tap, plan_.schedule.unroll, sofar);
        });
    });
}

/// A pixel whose tap lies in the padding reads zeros, and a tap that does so for all of them is left out.
Values Windows::addTapsInImage(const Tile& pixels, const TileOperands& operands, const Values& sums) const {
    const Ptr zeros = job_.packed + plan_.packed().beforeWeights;
    std::vector<Int> tops;
    std::vector<Int> lefts;
    for (std::int64_t row = 0; row < pixels.size; ++row) {
        tops.push_back((pixels.start + row) / w_.outputs() * h_.stride - h_.padBefore);
        lefts.push_back((pixels.start + row) % w_.outputs() * w_.stride - w_.padBefore);
    }
    const Range lines = linesInImage(pixels);
    const Outline::Block named(job_.outline, true, "for each tap that reaches the image");
    return code_.loop(lines.begin, lines.end, 1, sums, [&](const Int& y, const Values& beforeLine) {
        return code_.loop(0, w_.kernel, 1, beforeLine, [&](const Int& x, const Values& sofar) {
            TileOperands tap = advanced(operands, (y * w_.kernel + x) * operands.depth);
            const Int down = y * h_.dilation;
            const Int across = x * w_.dilation;
            const Int offset = down * lineStride_ + across * pixelStride_;
            Value anyInside = code_.equal(0, 1);
            for (std::size_t row = 0; row < tap.left.size(); ++row) {
                Value inside =
                    code_.both(code_.within(tops[row] + down, h_.size), code_.within(lefts[row] + across, w_.size));
                tap.left[row] = code_.select(inside, tap.left[row] + offset, zeros);
                anyInside = LLVMBuildOr(code_.builder(), anyInside, inside, "");
            }
            return code_.when(anyInside, sofar, [&](const Values& before) {
                return accumulateTile(job_, tap, plan_.schedule.unroll, before);
            });
        });
    });
}

Values Windows::accumulate(const Tile& pixels, const Int& firstStep, const TileOperands& right,
                           const Values& sums) const {
    const auto withWindows = [&](bool areInOneLine) {
        TileOperands operands = right;
        operands.left = evenRows(windowOf(pixels.start, firstStep), pixels.size, w_.stride * pixelStride_);
        for (std::int64_t row = 1; !areInOneLine && row < pixels.size; ++row) {
            operands.left[row] = windowOf(pixels.start + row, firstStep);
        }
        return operands;
    };
    const bool neverCrossLines =
        h_.outputs() == 1 || (w_.outputs() % pixels.size == 0 && pixels.firstStart % pixels.size == 0);
    if (plan_.stagesLines() || !hasPadding(plan_.op)) {
        return addWholeLines(pixels, withWindows(neverCrossLines), sums);
    }
    // These pixels of a line have windows that stay clear of the image's sides.
    const std::int64_t firstClear = divideUp(w_.padBefore, w_.stride);
    const std::int64_t endClear = std::min((w_.padBefore + w_.size - w_.reach() + w_.stride) / w_.stride, w_.outputs());
    const std::int64_t clearStarts = endClear - firstClear - (pixels.size - 1);
    Value isClear =
        clearStarts > 0 ? code_.within(pixels.start % w_.outputs() - firstClear, clearStarts) : code_.equal(0, 1);
    return code_.when(
        isClear, sums,
        [&](const Values& before) {
            const Outline::Block named(job_.outline, true, "if the tile is clear of the sides");
            return addWholeLines(pixels, withWindows(true), before);
        },
        [&](const Values& before) {
            const Outline::Block named(job_.outline, clearStarts > 0, "else");
            return addTapsInImage(pixels, withWindows(neverCrossLines), before);
        });
}

} // namespace tw
