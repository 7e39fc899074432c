#include "engine/base/platform/clock.h"
#include "engine/base/platform/faults.h"
#include "engine/runner/gpu/gpu_jobs.h"
#include "engine/runner/gpu/gpu_rig.h"
#include "engine/runner/models/model_timing.h"
#include "engine/runner/operators/operator_rig.h"
#include "engine/runner/own_kernels/own_kernel_rig.h"
#include "engine/runner/peak.h"
#include "engine/runner/recent_cache.h"
#include "engine/runner/runner.h"
#include "engine/runner/sampling.h"
#include "engine/runner/supervisor_line.h"
#include "engine/runner/worker_setup.h"
#include "engine/trial/facts.h"
#include "engine/trial/fault_facts.h"
#include "engine/trial/statistics.h"

#include <new>
#include <stdexcept>

namespace tw {
namespace {

constexpr std::size_t keptTensorBytes = std::size_t{3} << 29;

/// Tells whether other programs took a part of this thread's core.
class ContentionWatch {
public:
    double seconds() const { return awakeSeconds() - started_; }

    bool contended() const { return cpuAtStart_ && threadCpuSeconds().value_or(0) - *cpuAtStart_ < 0.75 * seconds(); }

private:
    std::optional<double> cpuAtStart_ = threadCpuSeconds();
    double started_ = awakeSeconds();
};

/// A module that is being retimed.
struct Finalist {
    double firstCallSeconds = 0;
    int calls = 1;
};

LastWords lastWordsOf(const FaultStack& stack, std::optional<std::uintptr_t> address) {
    LastWords words{stack.function, address ? "0x" + hexadecimalText(*address) : ""};
    if (!stack.offsets.empty()) {
        const auto codeAt = [&](std::uint64_t offset) { return std::string(stack.base + offset, codeBytesAt(offset)); };
        words.stack.emplace_back(fact::stack, stackText(stack.offsets));
        words.stack.emplace_back(fact::stackCode, shortHash(join(stack.offsets, "", codeAt)));
    }
    return words;
}

class MeasuringChild {
public:
    std::string serve(std::string_view bytes, WorkerChannel& channel) {
        line_.emplace(channel);
        const RunRequest request = decodeRunRequest(bytes);
        try {
            const RunReply reply = std::visit([this](const auto& kind) { return answer(kind); }, request);
            rig_.reset();
            return encode(reply);
        } catch (const Refusal& refusal) {
            line_->refuse(refusal);
        } catch (const Error& error) {
            line_->refuse({Status::LoadError, error.what()});
        } catch (const std::bad_alloc&) {
            line_->refuse(
                {Status::OutOfMemory, "There is not enough memory for the kernel's buffers; tune a smaller shape."});
        }
    }

    void explainFault(std::optional<std::uintptr_t> address) {
        if (!rig_) {
            return;
        }
        constexpr std::size_t mostFrames = 12;
        // The first frame is told at once, since the walk to the others may be the end of this process.
        line_->tell(lastWordsOf(rig_->faultStack(1), address));
        const LastWords words = lastWordsOf(rig_->faultStack(mostFrames), address);
        if (std::optional<Refusal> stray = address ? rig_->strayAccess(*address) : std::nullopt) {
            stray->facts.insert(stray->facts.end(), words.stack.begin(), words.stack.end());
            line_->refuse(*stray);
        }
        line_->tell(words);
    }

private:
    RunReply answer(const HelloRequest& /*request*/) { throw std::logic_error("The supervisor answers a hello."); }

    RunReply answer(const PeakRequest& request) {
        line_->tell(NextStep{Phase::Time});
        return measurePeak(request);
    }

    RunReply answer(const TimeModels& request) {
        line_->tell(NextStep{Phase::Time});
        return models_.time(request);
    }

    RunReply answer(const FindGpus& request) {
        line_->tell(NextStep{Phase::Load});
        return findGpus(request.api);
    }

    RunReply answer(const BuildOnGpu& request) {
        line_->tell(NextStep{Phase::Compile});
        return buildOnGpu(request, *line_);
    }

    RunReply answer(const PrepareRequest& request) {
        tensorsFor(request.spec);
        return PrepareReply{};
    }

    RunReply answer(const MeasureRequest& request) {
        setUpRig(request);
        const double end = awakeSeconds() + request.timeoutSeconds;
        const double firstCallSeconds = loadAndCheck(request.module, 0, request.setup);
        line_->tell(NextStep{Phase::Time});
        rig_->prepareForTiming();
        const bool hopeless = request.bestSeconds && firstCallSeconds > 5 * *request.bestSeconds;
        if (request.timing.adaptive() && firstCallSeconds < settlingSeconds && !hopeless) {
            rig_->settle();
        }

        Samples samples;
        bool contended = false;
        for (int attempt = 0; attempt < 2; ++attempt) {
            const ContentionWatch watch;
            samples =
                takeSamples(timer(), request.timing, {firstCallSeconds, request.bestSeconds, end - awakeSeconds()});
            contended = samples.seconds.size() > 1 && rig_->keepsCallerBusy() && watch.contended();
            coreRotation_ += contended ? 1 : 0;
            // A short look that was disturbed is worth repeating on another core.
            if (!contended || attempt > 0 || !request.timing.adaptive() || watch.seconds() > 0.1) {
                break;
            }
            rig_->rotateCores(coreRotation_);
        }
        rig_->check();

        MeasureReply reply;
        reply.seconds = medianOf(samples.seconds);
        reply.samples = std::move(samples.seconds);
        reply.callsPerSample = samples.calls;
        reply.droppedEarly = samples.droppedEarly;
        reply.error = rig_->largestDeviation().error;
        reply.tolerance = rig_->largestDeviation().tolerance;
        reply.conditions = rig_->conditions();
        reply.conditions.contended = contended;
        reply.outcome.facts = rig_->factsAt(*reply.seconds);
        // A trial that is measured for its own sake, and not as one of a search, may never be retimed.
        if (!request.bestSeconds) {
            checkWithRedrawnInputs(1);
        }
        return reply;
    }

    RunReply answer(const RetimeRequest& request) {
        setUpRig(request);
        std::vector<Finalist> finalists;
        const int count = static_cast<int>(request.modules.size());
        for (int index = 0; index < count; ++index) {
            finalists.push_back({loadAndCheck(request.modules[index], index, request.setup),
                                 request.timing.adaptive() ? 1 : request.timing.numberOrDefault()});
            rig_->setAside();
        }

        if (checkWithRedrawnInputs(count)) {
            rig_->restoreInputs();
        }

        const ContentionWatch watch;
        const auto turn = [&](int index) {
            line_->tell(NextStep{Phase::Time, index});
            rig_->select(index);
            return takeTurn(finalists[index], request.timing);
        };
        const auto goOn = [&](int rounds) {
            return rounds < request.minRounds ||
                   (rounds < request.maxRounds && watch.seconds() < request.budgetSeconds);
        };
        RetimeReply reply;
        reply.samples = takeTurns(count, turn, goOn);
        reply.conditions = rig_->conditions();
        reply.conditions.contended = rig_->keepsCallerBusy() && watch.contended();
        coreRotation_ += reply.conditions.contended ? 1 : 0;
        return reply;
    }

    template <typename Request>
    void setUpRig(const Request& request) {
        if (!request.call) {
            rig_ = std::make_unique<OperatorRig>(memory_, tensorsFor(request.spec), request.threads, coreRotation_,
                                                 request.timing.cache);
            return;
        }
        if (request.call->gpu) {
            rig_ = std::make_unique<GpuRig>(*request.call, request.setup, request.timing.cache, *line_);
        } else {
            rig_ = std::make_unique<OwnKernelRig>(*request.call, request.setup, request.threads, request.timing.cache,
                                                  *line_);
        }
        rig_->rotateCores(coreRotation_);
        rig_->learnRightResults();
    }

    /// Gives the first call's time.
    double loadAndCheck(const KernelModule& module, int index, const WorkerSetup& setup) {
        line_->tell(NextStep{Phase::Load, index});
        prepareToLoad(setup, module.file);
        rig_->load(module);
        line_->tell(NextStep{Phase::Check, index});
        const double seconds = rig_->timeCalls(1);
        rig_->check();
        return seconds;
    }

    /// False if the inputs cannot be redrawn.
    bool checkWithRedrawnInputs(int modules) {
        if (!rig_->redrawInputs()) {
            return false;
        }
        for (int index = 0; index < modules; ++index) {
            line_->tell(NextStep{.phase = Phase::Check, .moduleIndex = index, .redrawn = true});
            rig_->select(index);
            rig_->timeCalls(1);
            rig_->check();
        }
        return true;
    }

    double takeTurn(Finalist& finalist, const TimingOptions& timing) {
        constexpr double sampleSeconds = 0.001;
        constexpr double longerThanAnyWarmUp = 0.02;
        if (finalist.firstCallSeconds < longerThanAnyWarmUp) {
            rig_->timeCalls(1);
        }
        if (timing.adaptive() && finalist.firstCallSeconds < settlingSeconds) {
            rig_->settle();
        }
        const bool calibrated = timing.adaptive() && timing.cache != CacheMode::Flush;
        const double seconds =
            takeSample(timer(), finalist.calls, calibrated ? sampleSeconds : timing.minRepeatSeconds.value_or(0));
        rig_->check();
        return seconds;
    }

    TimeCalls timer() {
        return [this](int calls) { return rig_->timeCalls(calls); };
    }

    Tensors& tensorsFor(const std::string& spec) {
        const Operator op = parseOperator(spec);
        return tensors_.get(spec, Tensors::bytesFor(op), [&] {
            auto expectation = fromWire<Expectation>(line_->fetchResults());
            return std::make_unique<Tensors>(op, std::move(expectation));
        });
    }

    std::optional<SupervisorLine> line_;
    RecentCache<Tensors> tensors_{keptTensorBytes};
    KernelMemory memory_;
    ModelTimer models_;
    /// That of the request in hand.
    std::unique_ptr<Rig> rig_;
    int coreRotation_ = 0;
};

} // namespace

int runMeasuringChild() {
    // Never destroyed: a kernel may call exit() while its buffers and threads are in use.
    static auto* const child = new MeasuringChild;
    onFault([](std::optional<std::uintptr_t> address) { child->explainFault(address); });
    return serveChannel(
        [](std::string_view request, WorkerChannel& channel) { return child->serve(request, channel); });
}

} // namespace tw
