#include "engine/compiler/llvm/kernels/epilogue.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/vector_math.h"
#include "engine/compiler/program/functions.h"

#include <array>
#include <cmath>

namespace tw {
namespace {

/// The buffers that an epilogue's formula reads.
enum EpilogueOperand : graph::BufferId { ResidualOperand, SlopeOperand, ScaleOperand, ZeroOperand };

/// Of the sum with its bias. Each comparison is written so that a NaN passes through.
network::Formula formulaOf(const Epilogue& epilogue) {
    const network::Formula residual = graph::View{ResidualOperand};
    network::Formula x =
        epilogue.residual == Residual::BeforeActivation ? network::total() + residual : network::total();
    if (epilogue.activation == Activation::Relu) {
        x = ifLess(x, 0, 0, x);
    } else if (epilogue.activation == Activation::PRelu) {
        x = ifLess(x, 0, x * graph::View{SlopeOperand}, x);
    } else if (epilogue.activation == Activation::Clip) {
        x = std::isfinite(epilogue.clipMin) ? ifLess(x, epilogue.clipMin, epilogue.clipMin, x) : x;
        x = std::isfinite(epilogue.clipMax) ? ifLess(epilogue.clipMax, x, epilogue.clipMax, x) : x;
    } else if (epilogue.activation != Activation::None) {
        x = epilogue.activation == Activation::Silu ? x * sigmoid(x)
                                                    : gelu(x, epilogue.activation == Activation::GeluTanh);
    }
    return epilogue.residual == Residual::AfterActivation ? x + residual : x;
}

} // namespace

OutputTile::OutputTile(const Job& job, const Int& offset, const Int& channel, std::int64_t rows, std::int64_t columns)
    : job_(job), offset_(offset), channel_(channel), rows_(rows), columns_(columns),
      vectorsPerRow_(divideUp(columns, job.vectors.lanes)) {}

OutputTile::Place OutputTile::placeOf(std::size_t sum) const {
    const auto index = static_cast<std::int64_t>(sum);
    const std::int64_t column = index % vectorsPerRow_ * job_.vectors.lanes;
    return {index / vectorsPerRow_ * job_.plan.outputChannels() + column, column, columns_ - column};
}

Values OutputTile::biases() const {
    const Ptr bias = job_.packed + channel_ + job_.plan.packed().bias;
    Values sums(size());
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        sums[sum] = job_.vectors.load(bias + placeOf(sum).column);
    }
    return sums;
}

Values OutputTile::start(bool withBias) const {
    const bool biased = withBias && job_.plan.op.epilogue.bias;
    job_.outline.line("sums[", concat(rows_, " x ", columns_, "] = ", biased ? "bias" : "0"));
    return biased ? biases() : Values(size(), job_.vectors.zero());
}

Values OutputTile::addBias(Values sums) const {
    if (job_.plan.op.epilogue.bias) {
        job_.outline.line("sums += bias");
        const Values bias = biases();
        for (std::size_t sum = 0; sum < sums.size(); ++sum) {
            sums[sum] = job_.vectors.add(sums[sum], bias[sum]);
        }
    }
    return sums;
}

Values OutputTile::finishIntegers(Values sums, ElementType type, const Int& firstRow) const {
    const Vectors& vectors = job_.vectors;
    const Operator& op = job_.plan.op;
    if (op.format.y == ElementType::I32) {
        return type == ElementType::I32 ? sums : transformed(sums, [&](Value sum) {
            return emitOperation(vectors, network::Operation::AsInteger, {sum});
        });
    }
    job_.outline.line("sums = sums * scales", op.epilogue.bias ? " + bias" : "");
    const Ptr channels = job_.packed + channel_;
    const PackedLayout layout = job_.plan.packed();
    const Ptr range = job_.rangeOf(firstRow);
    for (std::int64_t at = 0; at < vectorsPerRow_; ++at) {
        Value scale = nullptr;
        for (std::int64_t row = 0; row < rows_; ++row) {
            if (row == 0 || op.format.rowRanges) {
                scale = vectors.multiply(vectors.broadcast(range + 2 * row),
                                         vectors.load(channels + (layout.scales + at * vectors.lanes)));
            }
            Value& sum = sums[row * vectorsPerRow_ + at];
            sum = emitConversion(vectors, sum, type, ElementType::F32);
            sum = op.epilogue.bias
                      ? vectors.multiplyAdd(sum, scale, vectors.load(channels + (layout.bias + at * vectors.lanes)))
                      : vectors.multiply(sum, scale);
        }
    }
    return op.format.requantises() ? requantised(finish(sums)) : finish(sums);
}

Values OutputTile::requantised(const Values& values) const {
    job_.outline.line("sums = quantise(sums)");
    Value scale = job_.vectors.broadcast(job_.ranges + 2);
    Value zero = job_.vectors.broadcast(job_.ranges + 3);
    return emitFormulas(
        job_.vectors,
        quantised(network::total(), graph::View{ScaleOperand}, graph::View{ZeroOperand}, job_.plan.op.format.y),
        [&](const graph::View& view, std::size_t /*sum*/) { return view.buffer == ScaleOperand ? scale : zero; },
        values);
}

Values OutputTile::addStored(Values sums) const {
    job_.outline.line("if depth_block > 0: sums += output");
    const Ptr output = job_.output + offset_;
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        const Place place = placeOf(sum);
        sums[sum] = job_.vectors.add(sums[sum], job_.vectors.load(output + place.offset, place.count));
    }
    return sums;
}

Values OutputTile::finish(const Values& sums) const {
    const Residual residual = job_.plan.op.epilogue.residual;
    if (residual == Residual::BeforeActivation) {
        job_.outline.line("sums += residual");
    }
    if (const Activation activation = job_.plan.op.epilogue.activation; activation != Activation::None) {
        constexpr std::array names = {"", "relu", "clip", "prelu", "gelu", "gelu_tanh", "silu"};
        job_.outline.line(concat("sums = ", names.at(static_cast<std::size_t>(activation)), "(sums)",
                                 residual == Residual::AfterActivation ? " + residual" : ""));
    }
    const Ptr addend = residual == Residual::None ? Ptr() : job_.residual + offset_;
    const auto read = [&](const graph::View& view, std::size_t sum) {
        const Place place = placeOf(sum);
        return view.buffer == ResidualOperand
                   ? job_.vectors.load(addend + place.offset, place.count)
                   : job_.vectors.load(job_.packed + channel_ + (job_.plan.packed().slope + place.column));
    };
    return emitFormulas(job_.vectors, formulaOf(job_.plan.op.epilogue), read, sums);
}

void OutputTile::store(const Values& sums) const {
    job_.outline.line("output = sums");
    const Ptr output = job_.output + offset_;
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        const Place place = placeOf(sum);
        job_.vectors.of(job_.plan.op.format.y).store(sums[sum], output + place.offset, place.count);
    }
}

void OutputTile::prefetch() const {
    if (!job_.plan.schedule.prefetchOutput) {
        return;
    }
    job_.outline.line("prefetch the output tile");
    const auto fetch = [&](const Ptr& first) {
        for (std::int64_t row = 0; row < rows_; ++row) {
            for (std::int64_t column = 0; column < columns_; column += floatsPerCacheLine) {
                job_.vectors.prefetch(first + (row * job_.plan.outputChannels() + column), Vectors::Cache::First);
            }
        }
    };
    fetch(job_.output + offset_);
    if (job_.plan.op.epilogue.residual != Residual::None) {
        fetch(job_.residual + offset_);
    }
}

} // namespace tw
