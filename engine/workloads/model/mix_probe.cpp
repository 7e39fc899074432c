#include "engine/workloads/model/mix_probe.h"

#include "engine/base/error.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/compiler/program/memory_plan.h"
#include "engine/search/mix_ladder.h"
#include "engine/workloads/model/lowering_choice.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw {
namespace {

constexpr std::size_t calibratingSample(std::size_t number) {
    return 2 * number;
}

constexpr std::size_t measuringSample(std::size_t number) {
    return 2 * number + 1;
}

/// Both have the least of each channel, and then the greatest.
void widenRanges(std::vector<float>& ranges, const std::vector<float>& seen) {
    if (ranges.empty()) {
        ranges = seen;
    }
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        ranges[index] =
            index < ranges.size() / 2 ? std::min(ranges[index], seen[index]) : std::max(ranges[index], seen[index]);
    }
}

/// The lower quartile. A search has time for few rounds, and other programs can only add to each.
double undisturbedSeconds(std::vector<double> samples) {
    std::ranges::sort(samples);
    return samples.at(samples.size() / 4);
}

/// The steps of one variant of a layer.
struct VariantSteps {
    /// The same for variants that do the same work.
    std::string work;
    /// By round.
    std::vector<double> seconds;
};

std::map<std::pair<std::size_t, Precision>, VariantSteps> variantsIn(const network::Program& program,
                                                                     const ModelPass& pass, const ModelTimes& times) {
    std::map<std::pair<std::size_t, Precision>, VariantSteps> variants;
    for (std::size_t position = 0; position < pass.steps.size(); ++position) {
        const network::Step& step = program.steps[static_cast<std::size_t>(pass.steps[position])];
        const network::KernelCall* call = step.call();
        if (!step.variant && call == nullptr) {
            continue;
        }
        VariantSteps& variant = variants[step.variant ? *step.variant : std::pair(call->layer, Precision::F32)];
        variant.work += call == nullptr
                            ? step.op
                            : concat(specOf(call->ops.back()), " ", call->rows.text(), " ", step.turns.text());
        const std::vector<double>& seconds = times.stepSeconds.at(position);
        variant.seconds.resize(seconds.size());
        std::ranges::transform(variant.seconds, seconds, variant.seconds.begin(), std::plus());
    }
    return variants;
}

} // namespace

double relativeError(const Tensor& found, const Tensor& right) {
    const std::vector<float> ours = found.floats(), theirs = right.floats();
    double difference = 0, size = 0;
    for (std::size_t index = 0; index < theirs.size(); ++index) {
        const double value = theirs[index], gap = ours[index] - value;
        difference += gap * gap;
        size += value * value;
    }
    const double error = difference == 0 ? 0 : std::sqrt(difference / size);
    return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

MixProbe::MixProbe(TunedModel plain, bool winograd, std::vector<MixLayer> layers, SampleSet samples, Listener listener)
    : plain_(std::move(plain)), winograd_(winograd), layers_(std::move(layers)), samples_(std::move(samples)),
      listener_(std::move(listener)), bench_(listener_.watcher, listener_.onStage) {
    requireRoomToTime(plain_, samples_.sizes);
}

TunedModel MixProbe::loadedWith(const PrecisionChoice& choice) const {
    TunedModel model{.file = plain_.file,
                     .sizes = plain_.sizes,
                     .target = plain_.target,
                     .threads = plain_.threads,
                     .precisions = choice};
    model.lower(graph::loadModel(model.file, model.sizes, choice), winograd_);
    return model;
}

MixProbe::Compiled MixProbe::compile(const PrecisionChoice& choice, const std::string& stage) {
    bench_.announce(stage);
    Compiled compiled{loadedWith(choice)};
    compiled.pass = bench_.build(compiled.model, &TunedTask::baseline).pass;
    return compiled;
}

const MixProbe::Compiled& MixProbe::observer() {
    return observer_ ? *observer_ : observer_.emplace(compile({.observes = true}, "Compiling the float32 model"));
}

const MixProbe::Compiled& MixProbe::probe() {
    if (!probe_) {
        computeRightOutputs(); // First, since the runner holds one build at a time.
        const auto precisionsOf = [](const MixLayer& layer) {
            return transformed(layer.variants, &Variant::precision);
        };
        probe_ = compile({transformed(layers_, precisionsOf), calibration_}, "Compiling each layer in each precision");
    }
    return *probe_;
}

void MixProbe::announce(const std::string& stage) {
    probe();
    bench_.announce(stage);
}

ModelPass MixProbe::passOf(const Precisions& precisions) {
    ModelPass pass = probe().pass;
    pass.isWhole = false;
    std::erase_if(pass.steps, [&](std::int64_t step) {
        const auto& variant = probe().model.program.steps[static_cast<std::size_t>(step)].variant;
        return variant && precisions.at(variant->first) != variant->second;
    });
    return pass;
}

TimedModels MixProbe::run(const TunedModel& model, TimeModels request, std::size_t sample) {
    bench_.releaseTurn();
    listener_.onRest();
    request.inputs = samples_.all.at(sample);
    request.sizes = samples_.sizes;
    request.keepsBuilds = true;
    return bench_.run(model, std::move(request));
}

std::vector<Tensor> MixProbe::outputsOf(const TunedModel& model, const ModelPass& pass, std::size_t sample) {
    TimedModels ran = run(model, {.passes = {pass}}, sample);
    std::size_t position = 0;
    return transformed(model.program.outputs, [&](const network::ModelTensor& output) {
        return Tensor{typeAt(output, samples_.sizes), std::move(ran.passes.at(0).outputs.at(position++))};
    });
}

const Calibration& MixProbe::calibrate() {
    const Compiled& compiled = observer();
    calibration_.assign(layers_.size(), {});
    for (std::size_t number = 0; number < calibratingSamples(); ++number) {
        bench_.announce(concat("Calibrating on sample ", number + 1, " of ", calibratingSamples()));
        const std::vector<Tensor> outputs = outputsOf(compiled.model, compiled.pass, calibratingSample(number));
        std::size_t next = plain_.program.outputs.size();
        for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
            if (layers_[layer].find(Precision::I8) != nullptr) {
                widenRanges(calibration_[layer], outputs.at(next++).floats());
            }
        }
    }
    return calibration_;
}

void MixProbe::computeRightOutputs() {
    const Compiled& compiled = observer();
    const std::vector<network::ModelTensor>& own = plain_.program.outputs;
    while (rightOutputs_.size() < measuringSamples()) {
        bench_.announce(concat("Running float32 on sample ", rightOutputs_.size() + 1, " of ", measuringSamples()));
        const std::size_t sample = measuringSample(rightOutputs_.size());
        std::vector<Tensor> outputs = outputsOf(compiled.model, compiled.pass, sample);
        outputs.resize(own.size());
        for (std::size_t output = 0; output < own.size(); ++output) {
            if (std::isinf(relativeError(outputs[output], outputs[output]))) {
                throw InputError(
                    "bad_samples",
                    concat("For sample ", sample, ", counting from 0, the float32 model's output '", own[output].name,
                           "' has a NaN or an infinity, so no error can be measured; leave that sample out."));
            }
        }
        rightOutputs_.push_back(std::move(outputs));
    }
}

std::vector<double> MixProbe::errorsOf(const Precisions& precisions, std::size_t samples) {
    const ModelPass pass = passOf(precisions);
    std::vector<double> errors(std::min(samples, measuringSamples()));
    for (std::size_t number = 0; number < errors.size(); ++number) {
        const std::vector<Tensor> outputs = outputsOf(probe().model, pass, measuringSample(number));
        for (std::size_t output = 0; output < outputs.size(); ++output) {
            errors[number] = std::max(errors[number], relativeError(outputs[output], rightOutputs_[number][output]));
        }
    }
    return errors;
}

std::vector<ModelTimes> MixProbe::timeInTurn(const std::vector<Precisions>& mixes, int leastRounds) {
    constexpr double secondsForEach = 0.1;
    const std::vector<ModelPass> passes = transformed(mixes, [this](const Precisions& mix) { return passOf(mix); });
    TimedModels timed = run(probe().model,
                            {.passes = passes,
                             .seconds = secondsForEach * static_cast<double>(passes.size()),
                             .leastRounds = leastRounds,
                             .givesOutputs = false},
                            measuringSample(0));
    warnings_.insert(timed.warnings.begin(), timed.warnings.end());
    return std::move(timed.passes);
}

std::vector<MixLayer> MixProbe::timeVariants() {
    const std::vector<Precisions> mixes =
        transformed(searchedPrecisions, [this](Precision precision) { return uniformMix(layers_, precision); });
    announce("Timing each layer in each precision");
    const network::Program& program = probe().model.program;
    const std::vector<ModelTimes> times = timeInTurn(mixes, 5);
    // Layers that do the same work pool their samples, so that noise does not rank them.
    std::map<std::pair<std::size_t, Precision>, std::string> workOf;
    std::map<std::string, std::vector<double>> samplesOf;
    for (std::size_t mix = 0; mix < mixes.size(); ++mix) {
        for (const auto& [place, steps] : variantsIn(program, passOf(mixes[mix]), times[mix])) {
            std::ranges::copy(steps.seconds, std::back_inserter(samplesOf[workOf[place] = steps.work]));
        }
    }
    std::vector<MixLayer> layers = layers_;
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        for (Variant& variant : layers[layer].variants) {
            const auto work = workOf.find({layer, variant.precision});
            variant.seconds = work == workOf.end() ? 0 : undisturbedSeconds(samplesOf.at(work->second));
        }
    }
    return layers;
}

std::pair<double, double> MixProbe::secondsOf(const Precisions& precisions, double expectedSaving) {
    constexpr int mostLooks = 4;
    constexpr double usualSurprise = 0.03, mostSeconds = 2;
    std::vector<double> plainSamples, ownSamples;
    for (int look = 1;; ++look) {
        const std::vector<ModelTimes> times = timeInTurn({uniformMix(layers_, Precision::F32), precisions}, 3);
        std::ranges::copy(times.at(0).seconds, std::back_inserter(plainSamples));
        std::ranges::copy(times.at(1).seconds, std::back_inserter(ownSamples));
        const double plain = undisturbedSeconds(plainSamples), own = undisturbedSeconds(ownSamples);
        if (std::abs(plain - own - expectedSaving) <= usualSurprise * plain || look == mostLooks ||
            plain * static_cast<double>(plainSamples.size()) > mostSeconds) {
            return {plain, own};
        }
    }
}

std::int64_t MixProbe::weightBytesOf(const Precisions& precisions) const {
    const TunedModel model = loadedWith(choiceOfMix(precisions, calibration_));
    network::KernelPlans plans;
    for (const TunedTask& task : model.tasks) {
        plans.emplace(task.task.spec,
                      planFor(parseOperator(task.task.spec), task.baseline.config, model.target, model.threads));
    }
    return network::planMemory(model.program, plans).weightFloats * std::int64_t{sizeof(float)};
}

} // namespace tw
