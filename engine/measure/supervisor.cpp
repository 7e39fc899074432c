#include "engine/measure/kernel_threads.h"
#include "engine/measure/notes.h"
#include "engine/measure/received_files.h"
#include "engine/measure/recent_cache.h"
#include "engine/measure/reference.h"
#include "engine/measure/runner.h"
#include "engine/measure/sampling.h"
#include "engine/measure/worker_setup.h"
#include "engine/platform/host.h"
#include "engine/platform/remote.h"
#include "engine/protocol/blocking_worker.h"
#include "engine/protocol/run_messages.h"
#include "engine/protocol/serve.h"
#include "engine/task/facts.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <new>
#include <thread>

namespace tw {
namespace {

constexpr std::size_t keptReferenceBytes = std::size_t{1} << 29;
/// Bounds what modules can leak, or leave loaded.
constexpr int requestsPerChild = 2000;

/// What the supervisor needs to know of a request.
struct Terms {
    std::string spec;
    double timeoutSeconds = HUGE_VAL;
    /// Whether the timeout starts again with each step.
    bool timeoutPerStep = false;
    std::optional<double> bestSeconds;
    double cooldownSeconds = 0;
    WorkerSetup setup;
};

void require(bool sound, const std::string& rule) {
    if (!sound) {
        throw InputError("bad_timing", rule);
    }
}

void requireSound(int threads, const TimingOptions& timing) {
    require(threads >= 1 && threads <= 1024, "Give from 1 to 1024 threads.");
    require(timing.numberOrDefault() >= 1 && timing.repeatOrDefault() >= 1,
            "Give a number and a repeat of at least 1.");
    require(timing.cooldownSeconds >= 0 && timing.cooldownSeconds <= 86400, "Give a cooldown of at most a day.");
}

Terms termsOf(const PrepareRequest& request) {
    return {.spec = request.spec, .setup = request.setup};
}

Terms termsOf(const MeasureRequest& request) {
    requireSound(request.threads, request.timing);
    return {request.spec,        request.timeoutSeconds,         false,
            request.bestSeconds, request.timing.cooldownSeconds, request.setup};
}

Terms termsOf(const RetimeRequest& request) {
    requireSound(request.threads, request.timing);
    require(!request.modules.empty() && request.minRounds >= 1, "Retiming needs at least one module and one round.");
    return {request.spec, request.timeoutSeconds, true, std::nullopt, request.timing.cooldownSeconds, request.setup};
}

Terms termsOf(const PeakRequest& request) {
    requireSound(request.threads, {});
    return {.timeoutSeconds = 30};
}

/// Follows the child through one request, and says when its time is up.
class TrialWatch {
public:
    explicit TrialWatch(const Terms& terms) : terms_(terms) {}

    void note(Progress progress) {
        if (!progress_ || terms_.timeoutPerStep) {
            limit_ = Deadline(terms_.timeoutSeconds);
        }
        const bool firstCall = progress.phase == Phase::Check && terms_.bestSeconds;
        cutOff_ = Deadline(firstCall ? cutOffSeconds(*terms_.bestSeconds) : HUGE_VAL);
        progress_ = progress;
    }

    bool expired() {
        if (limit_.expired()) {
            return true;
        }
        cutShort_ = cutOff_.expired();
        return cutShort_;
    }

    Refusal timeout() const {
        if (!cutShort_) {
            return {Status::RunTimeout, concat("The kernel took longer than its limit of ", terms_.timeoutSeconds,
                                               " s; raise it with --run-timeout.")};
        }
        return {Status::RunTimeout,
                concat("The kernel was cut short: one call took over ",
                       std::llround(cutOffSeconds(*terms_.bestSeconds) / std::max(*terms_.bestSeconds, 1e-9)),
                       " times as long as the best kernel's.")};
    }

    RunReply failure(const RunRequest& request, const Refusal& refusal) const {
        RunReply reply =
            failureReply(request, {refusal.status, progress_.value_or(Progress{}).phase, validText(refusal.message)});
        if (auto* measured = std::get_if<MeasureReply>(&reply)) {
            measured->cutShort = cutShort_ && refusal.status == Status::RunTimeout;
            measured->error = refusal.error;
            measured->tolerance = refusal.tolerance;
        } else if (auto* retimed = std::get_if<RetimeReply>(&reply); retimed != nullptr && progress_) {
            retimed->failedModule = progress_->moduleIndex;
        }
        return reply;
    }

private:
    const Terms& terms_;
    std::optional<Progress> progress_;
    Deadline limit_{HUGE_VAL};
    Deadline cutOff_{HUGE_VAL};
    bool cutShort_ = false;
};

void recordDeath(Outcome& outcome, const ExitStatus& status) {
    if (!status.crashed) {
        setFact(outcome, fact::exitStatus, concat(status.code));
        return;
    }
    const std::string name = signalNameOf(status);
    setFact(outcome, fact::signal, name);
    if (name == "SIGKILL" || name == "SIGTERM" || name == "SIGHUP" || name == "SIGINT") {
        setFact(outcome, fact::endedBy, "outside");
    }
}

class Supervisor {
public:
    explicit Supervisor(std::vector<std::string> self) : self_(std::move(self)) {}

    RunReply answer(const HelloRequest& request) {
        const std::vector<Core>& cores = usableCores();
        return DeviceInfo{cpuName(),
                          hostTarget(),
                          static_cast<int>(cores.size()),
                          static_cast<int>(std::ranges::count(cores, true, &Core::fast)),
                          conditionsOn(chooseCores(cores, 1)),
                          systemName(),
                          cpuFeatures(),
                          machineIdentity(),
                          request.claim && !claimMachine(*request.claim)};
    }

    template <typename Request>
    RunReply answer(const Request& request) {
        try {
            const Terms terms = termsOf(request);
            RunReply reply = runInChild(request, terms);
            if (factOf(*outcomeIn(reply), fact::endedBy) == "outside") {
                reply = runInChild(request, terms);
            }
            std::this_thread::sleep_for(std::chrono::duration<double>(terms.cooldownSeconds));
            return reply;
        } catch (const InputError& error) {
            return failureReply(request, {Status::InvalidConfig, Phase::Load, error.what()});
        }
    }

private:
    RunReply runInChild(const RunRequest& request, const Terms& terms) {
        const Operator op = std::holds_alternative<PeakRequest>(request) ? Operator{} : parseOperator(terms.spec);
        TrialWatch watch(terms);
        RunReply reply;
        bool failed = true;
        try {
            ensureChild(terms.setup);
            reply = converse(request, op, watch);
            failed = false;
        } catch (const Refusal& refusal) {
            reply = watch.failure(request, refusal);
        } catch (const WorkError& error) {
            reply = watch.failure(request, {Status::Crash, error.what()});
        } catch (const std::bad_alloc&) {
            reply = watch.failure(
                request, {Status::OutOfMemory, "There is not enough memory for the reference; tune a smaller shape."});
        }
        if (child_) {
            outcomeIn(reply)->log = child_->takeLog();
            if (child_->exitStatus()) {
                recordDeath(*outcomeIn(reply), *child_->exitStatus());
            }
        }
        if (failed || ++requestsServed_ == requestsPerChild) {
            child_.reset();
        }
        return reply;
    }

    void ensureChild(const WorkerSetup& setup) {
        if (child_ && !child_->hasEnded() && setup == setup_) {
            return;
        }
        child_.reset();
        setup_ = setup;
        applyEnvironment(setup);
        std::vector<std::string> arguments(self_.begin() + 1, self_.end());
        arguments.emplace_back(measuringChildFlag);
        child_.emplace(pathFromText(self_.front()), arguments);
        requestsServed_ = 0;
    }

    /// Throws Refusal if the child does not get as far as a reply.
    RunReply converse(const RunRequest& request, const Operator& op, TrialWatch& watch) {
        child_->send(FrameKind::Request, encode(request));
        while (const std::optional<Frame> frame = child_->receive([&] { return watch.expired(); })) {
            if (frame->kind == FrameKind::Reply) {
                // Otherwise an overrun would count or not by when the deadline was last looked at.
                if (watch.expired()) {
                    throw watch.timeout();
                }
                return decodeRunReply(frame->payload);
            }
            const auto note = fromWire<Note>(frame->payload);
            if (const auto* progress = std::get_if<Progress>(&note)) {
                watch.note(*progress);
            } else if (const auto* refusal = std::get_if<Refusal>(&note)) {
                throw Refusal(*refusal);
            } else {
                sendReference(op);
            }
        }
        throw child_->death().empty() ? watch.timeout()
                                      : Refusal{Status::Crash, concat("The kernel ", child_->death(), ".")};
    }

    void sendReference(const Operator& op) {
        const Expectation& expectation = references_.get(specOf(op), 2 * outputOf(op).elements() * sizeof(float), [&] {
            return std::make_unique<Expectation>(expectationFor(op));
        });
        child_->send(FrameKind::Note, toWire(ReferenceHeader{expectation.seed, expectation.tolerance,
                                                             !expectation.mirroredOutput.empty()}));
        constexpr std::size_t pieceBytes = 1 << 16;
        for (const std::vector<float>* output : {&expectation.output, &expectation.mirroredOutput}) {
            const std::string_view bytes(reinterpret_cast<const char*>(output->data()), output->size() * sizeof(float));
            for (std::size_t offset = 0; offset < bytes.size(); offset += pieceBytes) {
                child_->send(FrameKind::Note, bytes.substr(offset, pieceBytes));
            }
        }
    }

    std::vector<std::string> self_;
    WorkerSetup setup_;
    RecentCache<Expectation> references_{keptReferenceBytes};
    std::optional<BlockingWorker> child_;
    int requestsServed_ = 0;
};

} // namespace

int runSupervisor(std::vector<std::string> self) {
    Supervisor supervisor(self.empty() ? std::vector{pathText(executablePath())} : std::move(self));
    ReceivedFiles files;
    bool remote = false;
    const auto answer = [&](std::string_view bytes, WorkerChannel& channel) {
        RunRequest request = decodeRunRequest(bytes);
        if (const auto* hello = std::get_if<HelloRequest>(&request); hello != nullptr && hello->remote && !remote) {
            remote = true;
            channel.startPulse();
        } else if (remote) {
            request = decodeRunRequest(encode(request, [&](const auto& number) { return files.pathOf(number); }));
        }
        return encode(std::visit([&](const auto& kind) { return supervisor.answer(kind); }, request));
    };
    return serveChannel(answer, [&](std::string_view note) { files.apply(fromWire<FileNote>(note)); });
}

} // namespace tw
