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
        const auto add = [&](const char* role, std::size_t position, std::size_t floats) -> Buffer& {
            Buffer& buffer = buffers.emplace_back(concat(role, ' ', position + 1));
            buffer.resize(floats * sizeof(float), modelAlignment);
            return buffer;
        };
        for (const std::vector<float>& values : request.inputs) {
            const std::span<float> floats = add("input", inputs.size(), values.size()).floats();
            std::ranges::copy(values, floats.begin());
            inputs.push_back(floats.data());
        }
        for (const std::int64_t floats : request.outputFloats) {
            outputs.push_back(add("output", outputs.size(), static_cast<std::size_t>(floats)).bytes().data());
        }
    }

    std::deque<Buffer> buffers;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
};

class LoadedModel {
public:
    LoadedModel(const TimeModels& request, const ModelFiles& files, ModelTensors& tensors, const KernelThreads& threads)
        : library_(files.library), tensors_(tensors), threads_(threads),
          run_(library_.function<Kernel::Run>(request.name + "_run")) {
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
    void computeOutputs() {
        const auto firstOutput = tensors_.buffers.begin() + std::ssize(tensors_.inputs);
        scratch_.fillWithPoison();
        std::for_each(firstOutput, tensors_.buffers.end(), [](Buffer& output) { output.fillWithPoison(); });
        call(run_);
        scratch_.checkMargins();
        std::for_each(firstOutput, tensors_.buffers.end(), [&](const Buffer& output) {
            output.checkMargins();
            times.outputs.emplace_back(output.floats().begin(), output.floats().end());
        });
    }

    /// The first passes win the caches back from the other build. Steps are timed in a pass of their own, since
    /// reading the clock would show in a small model.
    double takeTurn(double sampleSeconds) {
        const TimeCalls timeCalls = [this](int calls) {
            return stopwatchSeconds([&] {
                for (int pass = 0; pass < calls; ++pass) {
                    call(run_);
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
    void call(Kernel::Run* function) const {
        function(tensors_.inputs.data(), tensors_.outputs.data(), weights_.bytes().data(), scratch_.bytes().data(),
                 threads_.pool());
    }

    SharedLibrary library_;
    ModelTensors& tensors_;
    const KernelThreads& threads_;
    Kernel::Run* run_;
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
        models.emplace_back(request, files, tensors, threads).computeOutputs();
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
