#include "engine/runner/model_timing.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/text.h"
#include "engine/runner/buffer.h"
#include "engine/runner/kernel.h"
#include "engine/runner/kernel_threads.h"
#include "engine/runner/sampling.h"
#include "engine/runner/stopwatch.h"
#include "engine/trial/element_bytes.h"

#include <algorithm>
#include <deque>
#include <fstream>
#include <utility>

namespace tw {
namespace {

constexpr std::size_t modelAlignment = 64;

/// A model's inputs and outputs, which all its builds share.
struct ModelTensors {
    explicit ModelTensors(const TimeModels& request) {
        const auto add = [&](const char* role, std::size_t position, std::size_t bytes) {
            Buffer& buffer = buffers.emplace_back(concat(role, ' ', position + 1));
            buffer.resize(bytes, modelAlignment);
            return buffer.bytes().data();
        };
        for (const std::string& bytes : request.inputs) {
            std::byte* const first = add("input", inputs.size(), bytes.size());
            std::ranges::copy(std::as_bytes(std::span(bytes)), first);
            inputs.push_back(first);
        }
        for (const std::int64_t bytes : request.outputBytes) {
            outputs.push_back(add("output", outputs.size(), static_cast<std::size_t>(bytes)));
        }
    }

    std::deque<Buffer> buffers;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
};

class LoadedModel {
    using Run = int(const void* const*, void* const*, const void*, void*, const tw_threads*);
    using RunSized = int(const std::int64_t*, const void* const*, void* const*, const void*, void*, const tw_threads*);

    template <typename Function, typename... Sizes>
    auto call(Function* function, Sizes... sizes) const {
        return function(sizes..., tensors_.inputs.data(), tensors_.outputs.data(), weights_.bytes().data(),
                        scratch_.bytes().data(), threads_.pool());
    }

    int runWhole() const { return run_ != nullptr ? call(run_) : call(runSized_, sizes_.data()); }

public:
    LoadedModel(const TimeModels& request, const ModelFiles& files, ModelTensors& tensors, const KernelThreads& threads)
        : library_(files.library), tensors_(tensors), threads_(threads), sizes_(request.sizes),
          run_(sizes_.empty() ? library_.function<Run>(request.name + "_run") : nullptr),
          runSized_(sizes_.empty() ? nullptr : library_.function<RunSized>(request.name + "_run_sized")) {
        weights_.resize(library_.function<std::size_t()>(request.name + "_packed_bytes")(), modelAlignment);
        scratch_.resize(library_.function<std::size_t()>(request.name + "_scratch_bytes")(), modelAlignment);
        const std::span<std::byte> bytes = weights_.bytes();
        std::ifstream(files.weights, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
        const auto check = library_.function<int(const void*, std::size_t)>(request.name + "_check_weights");
        if (check(bytes.data(), bytes.size()) == 0) {
            throw WorkError("damaged_weights", concat(files.weights, " is not as it was written; check the disk."));
        }
        for (std::size_t step = 0; std::cmp_less(step, request.steps); ++step) {
            steps_.push_back(library_.function<Kernel::Run>(stepFunctionName(request.name, step)));
        }
        times.stepSeconds.resize(steps_.size());
    }

    /// With the scratch and the outputs poisoned, so that whatever is read before it is written shows.
    int computeOutputs() {
        const auto firstOutput = tensors_.buffers.begin() + std::ssize(tensors_.inputs);
        scratch_.fillWithPoison();
        std::for_each(firstOutput, tensors_.buffers.end(), [](Buffer& output) { output.fillWithPoison(); });
        const int status = runWhole();
        scratch_.checkMargins();
        std::for_each(firstOutput, tensors_.buffers.end(), [&](const Buffer& output) {
            output.checkMargins();
            times.outputs.emplace_back(viewOf(output.bytes()));
        });
        return status;
    }

    /// The first passes win the caches back from the other build. Steps are timed in a pass of their own, since
    /// reading the clock would show in a small model.
    double takeTurn(double sampleSeconds) {
        const TimeCalls timeCalls = [this](int calls) {
            return stopwatchSeconds([&] {
                for (int pass = 0; pass < calls; ++pass) {
                    runWhole();
                }
            });
        };
        takeSample(timeCalls, calls_, sampleSeconds);
        const double seconds = takeSample(timeCalls, calls_, 0);
        for (std::size_t step = 0; step < steps_.size(); ++step) {
            times.stepSeconds[step].push_back(stopwatchSeconds([&] { call(steps_[step]); }));
        }
        return seconds;
    }

    ModelTimes times;

private:
    SharedLibrary library_;
    ModelTensors& tensors_;
    const KernelThreads& threads_;
    const std::vector<std::int64_t>& sizes_;
    Run* run_;
    RunSized* runSized_;
    std::vector<Kernel::Run*> steps_;
    Buffer weights_{"the weights"};
    Buffer scratch_{"the scratch"};
    int calls_ = 1;
};

} // namespace

TimedModels timeModels(const TimeModels& request) {
    constexpr int leastRounds = 7;
    constexpr double longestSampleSeconds = 0.02;
    const KernelThreads threads(request.threads, 0);
    ModelTensors tensors(request);
    std::deque<LoadedModel> models;
    for (const ModelFiles& files : request.builds) {
        if (const int status = models.emplace_back(request, files, tensors, threads).computeOutputs()) {
            return {.status = status};
        }
    }
    const double sampleSeconds = std::min(longestSampleSeconds, request.seconds / 100);
    const double end = awakeSeconds() + request.seconds;
    std::vector<std::vector<double>> samples = takeTurns(
        static_cast<int>(models.size()), [&](int model) { return models[model].takeTurn(sampleSeconds); },
        [&](int rounds) { return rounds < leastRounds || awakeSeconds() < end; });
    TimedModels reply;
    for (LoadedModel& model : models) {
        model.times.seconds = std::move(samples[reply.builds.size()]);
        reply.builds.push_back(std::move(model.times));
    }
    reply.warnings = warningsAbout(threads.conditions());
    return reply;
}

} // namespace tw
