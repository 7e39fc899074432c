#include "engine/actions/evaluate/evaluation.h"

#include "engine/actions/evaluate/output_error.h"
#include "engine/actions/evaluate/tensor_files.h"
#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/machine_lock.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/compiler/program/estimate.h"
#include "engine/search/random.h"
#include "engine/trial/messages/frame.h"
#include "engine/trial/statistics.h"
#include "engine/workloads/model/model_workers.h"
#include "engine/workloads/model/tuned_model.h"

#include <algorithm>
#include <cmath>
#include <thread>

namespace tw {
namespace {

using GivenTensors = std::vector<std::optional<std::vector<float>>>;

/// The interval lies between two of the sorted samples, which assumes nothing of their distribution.
Latency latencyOf(std::vector<double> samples) {
    std::ranges::sort(samples);
    const auto count = static_cast<double>(samples.size());
    const auto outside = static_cast<std::size_t>(std::max(0.0, (count - 1.96 * std::sqrt(count) - 1) / 2));
    return {medianOf(samples), (samples[samples.size() - 1 - outside] - samples[outside]) / 2};
}

/// Tasks are timed as they run in a model, so a large gap says that something else has changed.
void noticeGapToEstimate(Evaluation& result) {
    constexpr double largestRatio = 1.25;
    const double ratio = result.tuned.seconds / result.estimatedSeconds.value_or(result.tuned.seconds);
    if (ratio > largestRatio || ratio < 1 / largestRatio) {
        result.notices.push_back(concat("The model took ", std::llround(100 * ratio),
                                        "% of its estimate. It may have been tuned on another machine, or under "
                                        "another load; the comparison with the baselines holds all the same."));
    }
}

void noticeUncheckedOutputs(Evaluation& result) {
    std::vector<std::string> names;
    for (const OutputCheck& output : result.outputs) {
        if (!output.error) {
            names.push_back(concat("'", output.name, "'"));
        }
    }
    if (!names.empty()) {
        const bool all = names.size() == result.outputs.size();
        result.notices.push_back(concat("No expected values were given", all ? "" : " for " + join(names, ", "),
                                        ", so Tunewright's two builds were compared only with each other. To check "
                                        "the model, give an input and the outputs that its framework computes."));
    }
}

class Evaluator {
public:
    explicit Evaluator(const EvaluationRequest& request) : request_(request), model_(readModel()) {}

    Evaluation run() {
        TimeModels timing = timingRequest();
        const GivenTensors expected = readTensorFiles(request_.expected, model_.program.outputs, "output");
        Evaluation result{.model = model_.file, .cpu = cpuName(), .target = model_.target, .threads = model_.threads};

        awaitTurn(MachineUse::Building);
        tell("Compiling the model with its baselines");
        build("baseline", &TunedTask::baseline, timing);
        tell("Compiling the tuned model");
        const BuiltModel built = build("tuned", &TunedTask::tuned, timing);
        result.weightBytes = built.weightBytes;
        result.scratchBytes = built.scratchBytes;

        const TimedModels timed = timeUndisturbed(timing);
        result.notices = model_.notices;
        result.notices.insert(result.notices.end(), timed.warnings.begin(), timed.warnings.end());
        addTimes(timed.builds.at(0), timed.builds.at(1), result);
        addChecks(timed.builds.at(0), timed.builds.at(1), expected, result);
        noticeGapToEstimate(result);
        return result;
    }

private:
    void tell(const std::string& stage) const {
        if (request_.onStage) {
            request_.onStage(stage);
        }
    }

    TunedModel readModel() const {
        tell("Reading the model");
        const Target host = hostTarget();
        TunedModel model = readTunedModel(request_.choice, RunConditions().device);
        if (!canRun(host, {model.target.isa, host.os})) {
            throw InputError("wrong_machine",
                             concat("This machine cannot run code for ", nameOf(model.target),
                                    ". Evaluate on one that can, or export the model and run its example there."));
        }
        if (model.target.os == host.os) {
            return model;
        }
        ModelChoice here = request_.choice;
        here.target = {model.target.isa, host.os};
        return readTunedModel(here, RunConditions().device);
    }

    TimeModels timingRequest() const {
        const network::Program& program = model_.program;
        TimeModels timing{.name = "model", .steps = std::ssize(program.steps), .threads = model_.threads};
        timing.seconds = request_.seconds;
        requireRoomFor(program.inputs, 1);
        requireRoomFor(program.outputs, 2);
        Random random(1);
        for (std::optional<std::vector<float>>& given : readTensorFiles(request_.inputs, program.inputs, "input")) {
            if (!given) {
                given.emplace(program.inputs[timing.inputs.size()].elements());
                std::ranges::generate(*given, [&] { return static_cast<float>(2 * random.fraction() - 1); });
            }
            timing.inputs.push_back(std::move(*given));
        }
        for (const TensorInfo& output : program.outputs) {
            timing.outputFloats.push_back(output.elements());
        }
        return timing;
    }

    /// They travel to the runner, or back, in one message.
    static void requireRoomFor(const std::vector<TensorInfo>& tensors, std::int64_t copies) {
        constexpr auto room = static_cast<std::int64_t>(maxPayloadBytes / 8 * 7);
        std::int64_t bytes = 0;
        for (const TensorInfo& tensor : tensors) {
            bytes += tensor.elements() * std::int64_t{sizeof(float)};
            if (bytes > room / copies) {
                throw InputError("too_large",
                                 concat("With '", tensor.name, "', the model's tensors take more than the ",
                                        (room / copies) >> 20,
                                        " MiB that can be evaluated. Use smaller "
                                        "inputs, or export the model and time its library."));
            }
        }
    }

    void awaitTurn(MachineUse use) {
        for (bool told = false; !lock_.tryAcquire(use); told = true) {
            if (!told) {
                tell("Waiting for another tuner on this machine");
            }
            requireStillWanted(request_.choice);
            std::this_thread::sleep_for(std::chrono::duration<double>(Deadline::pollSeconds));
        }
        for (const std::string& tuner : lock_.passedOver()) {
            tell(concat("Another tuner (", tuner, ") is suspended, so this one does not wait for it"));
        }
    }

    TimedModels timeUndisturbed(const TimeModels& timing) {
        TimedModels timed;
        do {
            awaitTurn(MachineUse::Timing);
            tell("Measuring");
            timed = timeInWorker(timing, request_.choice);
        } while (lock_.wasDisturbed());
        return timed;
    }

    BuiltModel build(const std::string& label, ModelKernel TunedTask::* kernel, TimeModels& timing) const {
        BuildModel request = model_.buildWith(kernel);
        request.name = timing.name;
        request.exportsSteps = true;
        request.sharedLibrary = folder_.path() / concat(label, sharedLibrarySuffix(model_.target.os));
        request.weights = folder_.path() / concat(label, ".weights");
        timing.builds.push_back({request.sharedLibrary, request.weights});
        return buildInWorker(request, request_.choice);
    }

    void addTimes(const ModelTimes& baseline, const ModelTimes& tuned, Evaluation& result) const {
        result.rounds = static_cast<int>(tuned.seconds.size());
        result.baseline = latencyOf(baseline.seconds);
        result.tuned = latencyOf(tuned.seconds);
        const Comparison comparison = compareMedians(baseline.seconds, tuned.seconds);
        result.speedup = comparison.ratio;
        result.speedupError = comparison.error;
        result.tie = comparison.tie;
        result.estimatedSeconds = 0;
        for (const network::Step& step : model_.program.steps) {
            const std::size_t index = result.layers.size();
            LayerTiming& layer = result.layers.emplace_back(LayerTiming{step.name, step.op});
            layer.baseline = latencyOf(baseline.stepSeconds.at(index));
            layer.tuned = latencyOf(tuned.stepSeconds.at(index));
            if (const auto* call = std::get_if<network::KernelCall>(&step.work)) {
                const TunedTask& task = model_.taskOf(call->op);
                layer.task = task.task.id;
                layer.trial = task.best ? std::optional(task.best->trial.id) : std::nullopt;
                layer.estimatedSeconds = task.best ? task.best->trial.seconds : std::nullopt;
            } else {
                layer.estimatedSeconds = network::estimatedSeconds(step, model_.threads);
            }
            result.estimatedSeconds = result.estimatedSeconds && layer.estimatedSeconds
                                          ? std::optional(*result.estimatedSeconds + *layer.estimatedSeconds)
                                          : std::nullopt;
        }
    }

    void addChecks(const ModelTimes& baseline, const ModelTimes& tuned, const GivenTensors& expected,
                   Evaluation& result) const {
        for (const TensorInfo& output : model_.program.outputs) {
            const std::size_t index = result.outputs.size();
            OutputCheck& check = result.outputs.emplace_back(OutputCheck{output.name, output.shape});
            if (const auto& values = expected[index]) {
                check.error = errorBetween(tuned.outputs.at(index), *values, output.shape);
            }
            check.errorToBaseline = errorBetween(tuned.outputs.at(index), baseline.outputs.at(index), output.shape);
            if (std::max(check.error.value_or(0), check.errorToBaseline) > request_.tolerance) {
                check.agrees = false;
            } else if (check.error) {
                check.agrees = true;
            }
        }
        noticeUncheckedOutputs(result);
        if (!request_.expected.empty() && request_.inputs.size() < model_.program.inputs.size()) {
            result.notices.emplace_back("An input without a file had random values, so the expected outputs may not "
                                        "be for them. Give each input its file.");
        }
    }

    const EvaluationRequest& request_;
    const TunedModel model_;
    const WorkFolder folder_;
    MachineLock lock_;
};

} // namespace

Evaluation evaluateModel(const EvaluationRequest& request) {
    return Evaluator(request).run();
}

} // namespace tw
