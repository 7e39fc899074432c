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

/// What all the passes of a request share.
struct ModelCall {
    explicit ModelCall(const TimeModels& request) : sizes(request.sizes), threads(request.threads, 0) {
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

    const std::vector<std::int64_t>& sizes;
    const KernelThreads threads;
    std::deque<Buffer> buffers;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
};

} // namespace

class LoadedModel {
    using Run = int(const void* const*, void* const*, const void*, void*, const tw_threads*);
    using RunSized = int(const std::int64_t*, const void* const*, void* const*, const void*, void*, const tw_threads*);

public:
    LoadedModel(const TimeModels& request, const ModelPass& files)
        : file_(files.library), library_(files.library), name_(request.name),
          run_(request.sizes.empty() ? library_.function<Run>(name_ + "_run") : nullptr),
          runSized_(request.sizes.empty() ? nullptr : library_.function<RunSized>(name_ + "_run_sized")) {
        weights_.resize(library_.function<std::size_t()>(name_ + "_packed_bytes")(), modelAlignment);
        scratch_.resize(library_.function<std::size_t()>(name_ + "_scratch_bytes")(), modelAlignment);
        const std::span<std::byte> bytes = weights_.bytes();
        std::ifstream(files.weights, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
        const auto check = library_.function<int(const void*, std::size_t)>(name_ + "_check_weights");
        if (check(bytes.data(), bytes.size()) == 0) {
            throw WorkError("damaged_weights", concat(files.weights, " is not as it was written; check the disk."));
        }
    }

    const std::filesystem::path& file() const { return file_; }
    Kernel::Run* step(std::int64_t position) const {
        return library_.function<Kernel::Run>(stepFunctionName(name_, static_cast<std::size_t>(position)));
    }

    template <typename Function, typename... Sizes>
    auto invoke(const ModelCall& call, Function* function, Sizes... sizes) const {
        return function(sizes..., call.inputs.data(), call.outputs.data(), weights_.bytes().data(),
                        scratch_.bytes().data(), call.threads.pool());
    }

    int runWhole(const ModelCall& call) const {
        return run_ != nullptr ? invoke(call, run_) : invoke(call, runSized_, call.sizes.data());
    }

    /// With the scratch poisoned, so that whatever is read before it is written shows.
    int runAfresh(const ModelCall& call) {
        scratch_.fillWithPoison();
        const int status = runWhole(call);
        sizesInScratch_ = status == ModelRan ? std::optional(call.sizes) : std::nullopt;
        return status;
    }

    /// A step takes the call's sizes from the scratch, where only a whole run puts them.
    int prepareSteps(const ModelCall& call) { return sizesInScratch_ == call.sizes ? ModelRan : runAfresh(call); }

    void checkMargins() const { scratch_.checkMargins(); }

private:
    std::filesystem::path file_;
    SharedLibrary library_;
    std::string name_;
    Run* run_;
    RunSized* runSized_;
    Buffer weights_{"the weights"};
    Buffer scratch_{"the scratch"};
    std::optional<std::vector<std::int64_t>> sizesInScratch_;
};

namespace {

class TimedPass {
public:
    TimedPass(const ModelPass& pass, LoadedModel& model, ModelCall& call)
        : model_(model), call_(call), isWhole_(pass.isWhole),
          steps_(transformed(pass.steps, [&](std::int64_t step) { return model.step(step); })) {
        times.stepSeconds.resize(steps_.size());
    }

    int prepare() { return model_.prepareSteps(call_); }

    int computeOutputs() {
        const auto firstOutput = call_.buffers.begin() + std::ssize(call_.inputs);
        const int prepared = isWhole_ ? ModelRan : prepare();
        std::for_each(firstOutput, call_.buffers.end(), [](Buffer& output) { output.fillWithPoison(); });
        const int status = prepared != ModelRan ? prepared : isWhole_ ? model_.runAfresh(call_) : run();
        model_.checkMargins();
        std::for_each(firstOutput, call_.buffers.end(), [&](const Buffer& output) {
            output.checkMargins();
            times.outputs.emplace_back(viewOf(output.bytes()));
        });
        return status;
    }

    /// The first passes win the caches back from the other build. Steps are timed in a pass of their own, since
    /// reading the clock would show in a small model. Neither shows in a long mix, of which a search times many.
    double takeTurn(double sampleSeconds) {
        constexpr double longPassSeconds = 0.003;
        const TimeCalls timeCalls = [this](int calls) {
            return stopwatchSeconds([&] {
                for (int pass = 0; pass < calls; ++pass) {
                    run();
                }
            });
        };
        if (!isWhole_) {
            if (const double seconds = timeSteps(); seconds > longPassSeconds) {
                return seconds;
            }
            std::ranges::for_each(times.stepSeconds, [](std::vector<double>& samples) { samples.pop_back(); });
        }
        takeSample(timeCalls, calls_, sampleSeconds);
        const double seconds = takeSample(timeCalls, calls_, 0);
        timeSteps();
        return seconds;
    }

    ModelTimes times;

private:
    int run() const {
        if (isWhole_) {
            return model_.runWhole(call_);
        }
        for (Kernel::Run* step : steps_) {
            model_.invoke(call_, step);
        }
        return ModelRan;
    }

    /// Gives their sum.
    double timeSteps() {
        double sum = 0;
        for (std::size_t step = 0; step < steps_.size(); ++step) {
            sum += times.stepSeconds[step].emplace_back(stopwatchSeconds([&] { model_.invoke(call_, steps_[step]); }));
        }
        return sum;
    }

    LoadedModel& model_;
    ModelCall& call_;
    bool isWhole_;
    std::vector<Kernel::Run*> steps_;
    int calls_ = 1;
};

} // namespace

TimedModels ModelTimer::time(const TimeModels& request) {
    constexpr double longestSampleSeconds = 0.02;
    std::vector<std::shared_ptr<LoadedModel>> loaded = std::exchange(kept_, {});
    std::erase_if(loaded, [&](const auto& model) {
        return std::ranges::count(request.passes, model->file(), &ModelPass::library) == 0;
    });
    ModelCall call(request);
    std::deque<TimedPass> passes;
    for (const ModelPass& wanted : request.passes) {
        const auto known = std::ranges::find(loaded, wanted.library, &LoadedModel::file);
        LoadedModel& model =
            known != loaded.end() ? **known : *loaded.emplace_back(std::make_shared<LoadedModel>(request, wanted));
        TimedPass& pass = passes.emplace_back(wanted, model, call);
        if (const int status = request.givesOutputs ? pass.computeOutputs() : pass.prepare()) {
            return {.status = status};
        }
    }
    const double sampleSeconds = std::min(longestSampleSeconds, request.seconds / 100);
    const double end = awakeSeconds() + request.seconds;
    std::vector<std::vector<double>> samples = takeTurns(
        static_cast<int>(passes.size()), [&](int pass) { return passes[pass].takeTurn(sampleSeconds); },
        [&](int rounds) { return rounds < request.leastRounds || awakeSeconds() < end; });
    TimedModels reply;
    for (TimedPass& pass : passes) {
        pass.times.seconds = std::move(samples[reply.passes.size()]);
        reply.passes.push_back(std::move(pass.times));
    }
    reply.warnings = warningsAbout(call.threads.conditions());
    if (request.keepsBuilds) {
        kept_ = loaded;
    }
    return reply;
}

} // namespace tw
