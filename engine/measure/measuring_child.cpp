#include "engine/measure/notes.h"
#include "engine/measure/peak.h"
#include "engine/measure/recent_cache.h"
#include "engine/measure/runner.h"
#include "engine/measure/sampling.h"
#include "engine/measure/verdict.h"
#include "engine/measure/workbench.h"
#include "engine/platform/clock.h"
#include "engine/protocol/serve.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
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
    explicit Finalist(const KernelModule& file) : kernel(file) {}

    Kernel kernel;
    std::vector<std::byte> packed;
    double firstCallSeconds = 0;
    int calls = 1;
};

class MeasuringChild {
public:
    std::string serve(std::string_view request, WorkerChannel& channel) {
        channel_ = &channel;
        try {
            return encode(std::visit([this](const auto& kind) { return answer(kind); }, decodeRunRequest(request)));
        } catch (const Refusal& refusal) {
            refuse(refusal);
        } catch (const WorkError& error) {
            refuse({Status::LoadError, error.what()});
        } catch (const std::bad_alloc&) {
            refuse({Status::OutOfMemory, "There is not enough memory for the kernel's buffers; tune a smaller shape."});
        }
    }

    /// Only a kernel touches a guard, so no lock of ours or of the allocator can be held when this goes on to use them.
    void explainFault(std::uintptr_t address) {
        if (const std::optional<std::string> place = bench_.strayAddress(address)) {
            refuse({Status::WrongResult, concat("The kernel read or wrote ", *place, ".")});
        }
    }

private:
    RunReply answer(const HelloRequest& /*request*/) { throw std::logic_error("The supervisor answers a hello."); }

    RunReply answer(const PeakRequest& request) {
        tell(Progress{Phase::Time});
        return measurePeak(request);
    }

    RunReply answer(const PrepareRequest& request) {
        tensorsFor(request.spec);
        return PrepareReply{};
    }

    RunReply answer(const MeasureRequest& request) {
        Tensors& tensors = tensorsFor(request.spec);
        std::optional<KernelThreads> threads(std::in_place, request.threads, coreRotation_);
        bench_.setUp(tensors, *threads, request.timing.cache);

        const double end = awakeSeconds() + request.timeoutSeconds;
        tell(Progress{Phase::Load});
        const Kernel kernel(request.module);
        bench_.install(kernel);
        tell(Progress{Phase::Check});
        const double firstCallSeconds = bench_.checkFirstCall();
        tell(Progress{Phase::Time});
        bench_.prepareForTiming();
        const bool hopeless = request.bestSeconds && firstCallSeconds > 5 * *request.bestSeconds;
        if (request.timing.adaptive() && firstCallSeconds < settlingSeconds && !hopeless) {
            bench_.settle();
        }

        Samples samples;
        bool contended = false;
        for (int attempt = 0; attempt < 2; ++attempt) {
            const ContentionWatch watch;
            samples =
                takeSamples(timer(), request.timing, {firstCallSeconds, request.bestSeconds, end - awakeSeconds()});
            contended = samples.seconds.size() > 1 && watch.contended();
            coreRotation_ += contended ? 1 : 0;
            // A short look that was disturbed is worth repeating on another core.
            if (!contended || attempt > 0 || !request.timing.adaptive() || watch.seconds() > 0.1) {
                break;
            }
            threads.emplace(request.threads, coreRotation_);
        }
        bench_.checkAfterTiming();

        MeasureReply reply;
        reply.seconds = medianOf(samples.seconds);
        reply.samples = std::move(samples.seconds);
        reply.callsPerSample = samples.calls;
        reply.droppedEarly = samples.droppedEarly;
        reply.error = bench_.largestError();
        reply.tolerance = tensors.tolerance();
        reply.conditions = threads->conditions();
        reply.conditions.contended = contended;
        return reply;
    }

    RunReply answer(const RetimeRequest& request) {
        Tensors& tensors = tensorsFor(request.spec);
        const KernelThreads threads(request.threads, coreRotation_);
        bench_.setUp(tensors, threads, request.timing.cache);

        std::deque<Finalist> finalists;
        const int count = static_cast<int>(request.modules.size());
        for (int index = 0; index < count; ++index) {
            tell(Progress{Phase::Load, index});
            Finalist& finalist = finalists.emplace_back(request.modules[index]);
            bench_.install(finalist.kernel);
            tell(Progress{Phase::Check, index});
            finalist.firstCallSeconds = bench_.checkFirstCall();
            finalist.packed.assign(bench_.packed().begin(), bench_.packed().end());
            finalist.calls = request.timing.adaptive() ? 1 : request.timing.numberOrDefault();
        }

        const ContentionWatch watch;
        const auto turn = [&](int index) {
            tell(Progress{Phase::Time, index});
            return takeTurn(finalists[index], request.timing);
        };
        const auto goOn = [&](int rounds) {
            return rounds < request.minRounds ||
                   (rounds < request.maxRounds && watch.seconds() < request.budgetSeconds);
        };
        RetimeReply reply;
        reply.samples = takeTurns(count, turn, goOn);
        reply.conditions = threads.conditions();
        reply.conditions.contended = watch.contended();
        coreRotation_ += reply.conditions.contended ? 1 : 0;
        return reply;
    }

    double takeTurn(Finalist& finalist, const TimingOptions& timing) {
        constexpr double sampleSeconds = 0.001;
        constexpr double longerThanAnyWarmUp = 0.02;
        bench_.reinstall(finalist.kernel, finalist.packed);
        if (finalist.firstCallSeconds < longerThanAnyWarmUp) {
            bench_.timeCalls(1);
        }
        if (timing.adaptive() && finalist.firstCallSeconds < settlingSeconds) {
            bench_.settle();
        }
        const bool calibrated = timing.adaptive() && timing.cache != CacheMode::Flush;
        const double seconds =
            takeSample(timer(), finalist.calls, calibrated ? sampleSeconds : timing.minRepeatSeconds.value_or(0));
        bench_.checkAfterTiming();
        return seconds;
    }

    TimeCalls timer() {
        return [this](int calls) { return bench_.timeCalls(calls); };
    }

    Tensors& tensorsFor(const std::string& spec) {
        const Operator op = parseOperator(spec);
        return tensors_.get(spec, Tensors::bytesFor(op),
                            [&] { return std::make_unique<Tensors>(op, fetchExpectation(op)); });
    }

    Expectation fetchExpectation(const Operator& op) {
        tell(NeedReference{});
        const auto header = fromWire<ReferenceHeader>(channel_->receive().payload);
        const std::size_t elements = outputOf(op).elements();
        std::vector<float> output = receiveFloats(elements);
        return {header.seed, header.tolerance, std::move(output), receiveFloats(header.mirrored ? elements : 0)};
    }

    std::vector<float> receiveFloats(std::size_t count) {
        std::vector<float> values(count);
        for (std::span<std::byte> rest = std::as_writable_bytes(std::span(values)); !rest.empty();) {
            const std::string piece = channel_->receive().payload;
            std::memcpy(rest.data(), piece.data(), piece.size());
            rest = rest.subspan(piece.size());
        }
        return values;
    }

    void tell(const Note& note) { channel_->send(FrameKind::Note, toWire(note)); }

    [[noreturn]] void refuse(const Refusal& refusal) {
        // Several of a kernel's threads may fault at once. The first speaks for all.
        static std::mutex speaking;
        speaking.lock();
        std::fflush(stdout);
        tell(refusal);
        std::_Exit(1);
    }

    WorkerChannel* channel_ = nullptr;
    RecentCache<Tensors> tensors_{keptTensorBytes};
    Workbench bench_;
    int coreRotation_ = 0;
};

} // namespace

int runMeasuringChild() {
    static MeasuringChild child;
    onMemoryFault([](std::uintptr_t address) { child.explainFault(address); });
    return serveChannel([](std::string_view request, WorkerChannel& channel) { return child.serve(request, channel); });
}

} // namespace tw
