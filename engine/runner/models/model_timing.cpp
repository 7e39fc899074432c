#include "engine/runner/models/model_timing.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/onnx_runtime_library.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/text.h"
#include "engine/runner/kernel.h"
#include "engine/runner/models/onnx_runtime.h"
#include "engine/runner/sampling.h"
#include "engine/runner/stopwatch.h"
#include "engine/trial/element_bytes.h"
#include "engine/trial/messages/bounded_log.h"

#include <algorithm>
#include <deque>
#include <fstream>
#include <utility>

namespace tw {
namespace {

constexpr std::size_t modelAlignment = 64;

} // namespace

ModelCall::ModelCall(const TimeModels& request) : sizes(request.sizes), threads(request.threads, 0) {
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

class OwnPass final : public Contender {
public:
    OwnPass(const ModelPass& pass, LoadedModel& model, ModelCall& call)
        : model_(model), call_(call), isWhole_(pass.isWhole),
          steps_(transformed(pass.steps, [&](std::int64_t step) { return model.step(step); })) {}

    int prepare() override { return model_.prepareSteps(call_); }

    int computeOutputs(std::vector<std::string>& outputs) override {
        const auto firstOutput = call_.buffers.begin() + std::ssize(call_.inputs);
        int status = isWhole_ ? ModelRan : prepare();
        std::for_each(firstOutput, call_.buffers.end(), [](Buffer& output) { output.fillWithPoison(); });
        if (isWhole_) {
            status = model_.runAfresh(call_);
        } else if (status == ModelRan) {
            run();
        }
        model_.checkMargins();
        std::for_each(firstOutput, call_.buffers.end(), [&](const Buffer& output) {
            output.checkMargins();
            outputs.emplace_back(viewOf(output.bytes()));
        });
        return status;
    }

    void run() override {
        if (isWhole_) {
            model_.runWhole(call_);
            return;
        }
        for (Kernel::Run* step : steps_) {
            model_.invoke(call_, step);
        }
    }

    std::size_t steps() const override { return steps_.size(); }
    void runStep(std::size_t step) override { model_.invoke(call_, steps_[step]); }

private:
    LoadedModel& model_;
    ModelCall& call_;
    bool isWhole_;
    std::vector<Kernel::Run*> steps_;
};

class TimedContender {
public:
    /// A pass that takes longer than `coldSeconds` gets no warm-up.
    TimedContender(std::unique_ptr<Contender> contender, double coldSeconds)
        : contender_(std::move(contender)), coldSeconds_(coldSeconds) {
        times.stepSeconds.resize(contender_->steps());
    }

    int start(bool givesOutputs) {
        return givesOutputs ? contender_->computeOutputs(times.outputs) : contender_->prepare();
    }

    double takeTurn(double sampleSeconds) {
        const double first = timeSteps();
        if (first > coldSeconds_) {
            return first;
        }
        std::ranges::for_each(times.stepSeconds, [](std::vector<double>& samples) { samples.pop_back(); });
        if (first > longPassSeconds) {
            return timeSteps();
        }
        const TimeCalls timeCalls = [this](int calls) {
            return stopwatchSeconds([&] {
                for (int pass = 0; pass < calls; ++pass) {
                    contender_->run();
                }
            });
        };
        takeSample(timeCalls, calls_, sampleSeconds);
        const double seconds = takeSample(timeCalls, calls_, 0);
        timeSteps();
        return seconds;
    }

    ModelTimes times;

private:
    /// Gives their sum, which like every time is never zero.
    double timeSteps() {
        double sum = 0;
        for (std::size_t step = 0; step < times.stepSeconds.size(); ++step) {
            sum += times.stepSeconds[step].emplace_back(
                std::max(stopwatchSeconds([&] { contender_->runStep(step); }), 1e-9));
        }
        return sum;
    }

    std::unique_ptr<Contender> contender_;
    double coldSeconds_;
    int calls_ = 1;
};

/// Nothing if it is not to be had, or refuses the model.
std::optional<TimedContender> startPeer(const TimeModels& request, ModelCall& call, PeerTimes& reply) {
    try {
        const std::optional<std::filesystem::path> library = findOnnxRuntime(request.peer->setting);
        if (!library) {
            return std::nullopt;
        }
        reply.library = pathText(*library);
        const OnnxRuntime runtime(*library);
        reply.version = runtime.version();
        if (request.peer->file.empty()) {
            return std::nullopt;
        }
        TimedContender peer(runtime.open(request, call), veryLongPassSeconds);
        peer.start(!request.peer->optimises);
        return peer;
    } catch (const WorkError& error) {
        reply.problem = validText(error.what());
        return std::nullopt;
    }
}

} // namespace

TimedModels ModelTimer::time(const TimeModels& request) {
    constexpr double longestSampleSeconds = 0.02;
    std::vector<std::shared_ptr<LoadedModel>> loaded = std::exchange(kept_, {});
    std::erase_if(loaded, [&](const auto& model) {
        return std::ranges::count(request.passes, model->file(), &ModelPass::library) == 0;
    });
    ModelCall call(request);
    std::deque<TimedContender> passes;
    for (const ModelPass& wanted : request.passes) {
        const auto known = std::ranges::find(loaded, wanted.library, &LoadedModel::file);
        LoadedModel& model =
            known != loaded.end() ? **known : *loaded.emplace_back(std::make_shared<LoadedModel>(request, wanted));
        // A search times many mixes, which share their weights.
        TimedContender& pass = passes.emplace_back(std::make_unique<OwnPass>(wanted, model, call),
                                                   wanted.isWhole ? veryLongPassSeconds : longPassSeconds);
        if (const int status = pass.start(request.givesOutputs)) {
            return {.status = status};
        }
    }
    TimedModels reply;
    if (std::optional<TimedContender> peer = request.peer ? startPeer(request, call, reply.peer) : std::nullopt) {
        passes.push_back(std::move(*peer));
    }
    const double sampleSeconds = std::min(longestSampleSeconds, request.seconds / 100);
    const double end = awakeSeconds() + request.seconds;
    std::vector<std::vector<double>> samples = takeTurns(
        static_cast<int>(passes.size()), [&](int pass) { return passes[pass].takeTurn(sampleSeconds); },
        [&](int rounds) { return rounds < request.leastRounds || awakeSeconds() < end; });
    for (std::size_t index = 0; index < passes.size(); ++index) {
        passes[index].times.seconds = std::move(samples[index]);
        (index < request.passes.size() ? reply.passes.emplace_back() : reply.peer.times) =
            std::move(passes[index].times);
    }
    reply.warnings = warningsAbout(call.threads.conditions());
    if (request.keepsBuilds) {
        kept_ = loaded;
    }
    return reply;
}

} // namespace tw
