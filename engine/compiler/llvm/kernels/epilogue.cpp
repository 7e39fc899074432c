#include "engine/compiler/llvm/kernels/epilogue.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/vector_math.h"
#include "engine/compiler/program/functions.h"

#include <cmath>

namespace tw {
namespace {

/// The buffers that an epilogue's formula reads.
enum EpilogueOperand : graph::BufferId { SumOperand, ResidualOperand, SlopeOperand, ScaleOperand, ZeroOperand };

/// Each comparison is written so that a NaN passes through.
network::Formula activated(network::Formula x, const Epilogue& epilogue) {
    if (epilogue.activation == Activation::Relu) {
        x = ifLess(x, 0, 0, x);
    } else if (epilogue.activation == Activation::PRelu) {
        x = ifLess(x, 0, x * graph::View{SlopeOperand}, x);
    } else if (epilogue.activation == Activation::Clip) {
        x = std::isfinite(epilogue.clipMin) ? ifLess(x, epilogue.clipMin, epilogue.clipMin, x) : x;
        x = std::isfinite(epilogue.clipMax) ? ifLess(epilogue.clipMax, x, epilogue.clipMax, x) : x;
    } else if (epilogue.activation == Activation::HardSwish) {
        x = hardSwish(x);
    } else if (epilogue.activation != Activation::None) {
        x = epilogue.activation == Activation::Silu ? silu(x) : gelu(x, epilogue.activation == Activation::GeluTanh);
    }
    return x;
}

/// Of the sum with its bias.
network::Formula formulaOf(const Operator& op) {
    const network::Formula sum = graph::View{SumOperand};
    const network::Formula residual = graph::View{ResidualOperand};
    network::Formula x =
        activated(op.epilogue.residual == Residual::BeforeActivation ? sum + residual : sum, op.epilogue);
    x = op.epilogue.residual == Residual::AfterActivation ? x + residual : x;
    return op.format.requantises() ? quantised(x, graph::View{ScaleOperand}, graph::View{ZeroOperand}, op.format.y) : x;
}

} // namespace

OutputTile::OutputTile(const Job& job, const Tile& rows, const Tile& channels)
    : job_(job), listedRows_{rows.start}, channel_(channels.start), rows_(rows.size), columns_(channels.size),
      vectorsPerRow_(divideUp(channels.size, job.vectors.lanes)) {}

OutputTile::OutputTile(const Job& job, std::vector<Int> rows, const Tile& channels)
    : OutputTile(job, Tile{.size = std::ssize(rows)}, channels) {
    listedRows_ = std::move(rows);
}

std::int64_t OutputTile::columnOf(std::size_t sum) const {
    return static_cast<std::int64_t>(sum) % vectorsPerRow_ * job_.vectors.lanes;
}

std::vector<Ptr> OutputTile::placesIn(const Ptr& tensor, const Int& pitch) const {
    const Ptr origin = tensor + channel_;
    std::vector<Ptr> places;
    Ptr first;
    for (std::int64_t row = 0; row < rows_; ++row) {
        first = row < std::ssize(listedRows_) ? origin + listedRows_[row] * pitch : first + pitch;
        for (std::int64_t column = 0; column < columns_; column += job_.vectors.lanes) {
            places.push_back(first + column);
        }
    }
    return places;
}

std::vector<Ptr> OutputTile::residualPlaces() const {
    return job_.plan.op.epilogue.residual == Residual::None ? std::vector<Ptr>()
                                                            : placesIn(job_.residual, job_.residualPitch);
}

Values OutputTile::biases() const {
    const Ptr bias = job_.packed + channel_ + job_.plan.packed().bias;
    Values sums(size());
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        sums[sum] = job_.vectors.load(bias + columnOf(sum));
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

void OutputTile::finishIntegers(Values sums, ElementType type, const Int& firstRow) const {
    const Vectors& vectors = job_.vectors;
    const Operator& op = job_.plan.op;
    if (op.format.y == ElementType::I32) {
        store(type == ElementType::I32 ? sums : transformed(sums, [&](Value sum) {
            return emitOperation(vectors, network::Operation::AsInteger, {sum});
        }));
        return;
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
    finish(sums);
}

Values OutputTile::addStored(Values sums) const {
    job_.outline.line("if depth_block > 0: sums += output");
    const std::vector<Ptr> outputs = outputPlaces();
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        sums[sum] = job_.vectors.add(sums[sum], job_.vectors.load(outputs[sum], lanesOf(sum)));
    }
    return sums;
}

void OutputTile::nameEpilogue() const {
    const Epilogue& epilogue = job_.plan.op.epilogue;
    if (epilogue.residual == Residual::BeforeActivation) {
        job_.outline.line("sums += residual");
    }
    if (epilogue.activation != Activation::None) {
        job_.outline.line(concat("sums = ", nameOf(epilogue.activation), "(sums)",
                                 epilogue.residual == Residual::AfterActivation ? " + residual" : ""));
    }
    if (job_.plan.op.format.requantises()) {
        job_.outline.line("sums = quantise(sums)");
    }
    job_.outline.line("output = sums");
}

void OutputTile::finish(const Values& sums) const {
    nameEpilogue();
    const Vectors& vectors = job_.vectors;
    const Operator& op = job_.plan.op;
    const bool parks = op.epilogue.hasExponential();
    const Ptr parked = job_.scratch + job_.plan.scratch().parked;
    for (std::int64_t sum = 0; parks && sum < std::ssize(sums); ++sum) {
        vectors.store(sums[sum], parked + sum * vectors.lanes);
    }
    const std::vector<Ptr> outputs = outputPlaces();
    const std::vector<Ptr> residuals = residualPlaces();
    const Ptr slopes = job_.packed + channel_ + job_.plan.packed().slope;
    const auto read = [&](const graph::View& view, std::size_t sum) {
        switch (view.buffer) {
        case SumOperand:
            return parks ? vectors.load(parked + static_cast<std::int64_t>(sum) * vectors.lanes) : sums[sum];
        case ResidualOperand:
            return vectors.load(residuals[sum], lanesOf(sum));
        case SlopeOperand:
            return vectors.load(slopes + columnOf(sum));
        default:
            return vectors.broadcast(job_.ranges + (view.buffer == ScaleOperand ? 2 : 3));
        }
    };
    const network::Formula formula = formulaOf(op);
    std::size_t sum = 0;
    for (const TileRun& run : Tiling::balanced(std::ssize(sums), parks ? vectorsInStep : 1).runs) {
        for (std::int64_t step = 0; step < run.count; ++step) {
            const auto readOn = [&](const graph::View& view, std::size_t index) { return read(view, sum + index); };
            for (Value result : emitInStep(vectors, formula, static_cast<std::size_t>(run.size), readOn)) {
                vectors.of(op.format.y).store(result, outputs[sum], lanesOf(sum));
                ++sum;
            }
        }
    }
}

void OutputTile::store(const Values& sums) const {
    job_.outline.line("output = sums");
    const std::vector<Ptr> outputs = outputPlaces();
    for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        job_.vectors.of(job_.plan.op.format.y).store(sums[sum], outputs[sum], lanesOf(sum));
    }
}

void OutputTile::prefetch() const {
    if (!job_.plan.schedule.prefetchOutput) {
        return;
    }
    job_.outline.line("prefetch the output tile");
    for (const std::vector<Ptr>& places : {outputPlaces(), residualPlaces()}) {
        for (std::size_t sum = 0; sum < places.size(); ++sum) {
            if (columnOf(sum) % floatsPerCacheLine == 0) {
                job_.vectors.prefetch(places[sum], Vectors::Cache::First);
            }
        }
    }
}

} // namespace tw
