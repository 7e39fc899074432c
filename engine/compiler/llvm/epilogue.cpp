#include "engine/compiler/llvm/epilogue.h"

#include "engine/base/text.h"

#include <array>
#include <cmath>

namespace tw {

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

Values OutputTile::addStored(Values sums) const {
    job_.outline.line("if depth_block > 0: sums += output");
    const Ptr output = job_.output + offset_;
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        const Place place = placeOf(sum);
        sums[sum] = job_.vectors.add(sums[sum], job_.vectors.load(output + place.offset, place.count));
    }
    return sums;
}

// Each comparison is written so that a NaN passes through.
Value OutputTile::activate(Value sum, std::int64_t column) const {
    const Vectors& vectors = job_.vectors;
    const Epilogue& epilogue = job_.plan.op.epilogue;
    switch (epilogue.activation) {
    case Activation::None:
        break;
    case Activation::Relu:
        return vectors.ifLess(sum, vectors.zero(), vectors.zero(), sum);
    case Activation::Clip:
        if (std::isfinite(epilogue.clipMin)) {
            sum = vectors.ifLess(sum, vectors.constant(epilogue.clipMin), vectors.constant(epilogue.clipMin), sum);
        }
        if (std::isfinite(epilogue.clipMax)) {
            sum = vectors.ifLess(vectors.constant(epilogue.clipMax), sum, vectors.constant(epilogue.clipMax), sum);
        }
        break;
    case Activation::PRelu:
        Value slope = vectors.load(job_.packed + channel_ + (job_.plan.packed().slope + column));
        return vectors.ifLess(sum, vectors.zero(), vectors.multiply(sum, slope), sum);
    }
    return sum;
}

Values OutputTile::finish(Values sums) const {
    const Residual residual = job_.plan.op.epilogue.residual;
    if (residual == Residual::BeforeActivation) {
        job_.outline.line("sums += residual");
    }
    if (const Activation activation = job_.plan.op.epilogue.activation; activation != Activation::None) {
        constexpr std::array names = {"", "relu", "clip", "prelu"};
        job_.outline.line(concat("sums = ", names.at(static_cast<std::size_t>(activation)), "(sums)",
                                 residual == Residual::AfterActivation ? " + residual" : ""));
    }
    const Ptr addend = residual == Residual::None ? Ptr() : job_.residual + offset_;
    for (std::size_t index = 0; index < sums.size(); ++index) {
        const Place place = placeOf(index);
        const auto plusResidualIf = [&](Residual when, Value sum) {
            return residual == when ? job_.vectors.add(sum, job_.vectors.load(addend + place.offset, place.count))
                                    : sum;
        };
        Value activated = activate(plusResidualIf(Residual::BeforeActivation, sums[index]), place.column);
        sums[index] = plusResidualIf(Residual::AfterActivation, activated);
    }
    return sums;
}

void OutputTile::store(const Values& sums) const {
    job_.outline.line("output = sums");
    const Ptr output = job_.output + offset_;
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        const Place place = placeOf(sum);
        job_.vectors.store(sums[sum], output + place.offset, place.count);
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
