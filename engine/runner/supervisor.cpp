#include "engine/base/platform/host.h"
#include "engine/base/platform/remote.h"
#include "engine/runner/kept_references.h"
#include "engine/runner/kernel_threads.h"
#include "engine/runner/notes.h"
#include "engine/runner/received_files.h"
#include "engine/runner/runner.h"
#include "engine/runner/trial_watch.h"
#include "engine/runner/worker_setup.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/messages/serve.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <new>
#include <thread>

namespace tw {
namespace {

/// Bounds what modules can leak, or leave loaded.
constexpr int requestsPerChild = 2000;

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

/// An own kernel starts its threads itself. The user's initialiser has the last word on how many.
template <typename Request>
WorkerSetup withThreads(const Request& request) {
    WorkerSetup setup = request.setup;
    constexpr const char* variable = "OMP_NUM_THREADS";
    if (request.call && std::ranges::count(setup.environment, variable, &NamedTexts::value_type::first) == 0) {
        setup.environment.emplace_back(variable, concat(request.threads));
    }
    return setup;
}

Terms termsOf(const PrepareRequest& request) {
    return {.spec = request.spec, .setup = request.setup};
}

Terms termsOf(const MeasureRequest& request) {
    requireSound(request.threads, request.timing);
    return {request.spec,        request.timeoutSeconds,         false,
            request.bestSeconds, request.timing.cooldownSeconds, withThreads(request),
            request.call};
}

Terms termsOf(const RetimeRequest& request) {
    requireSound(request.threads, request.timing);
    require(!request.modules.empty() && request.minRounds >= 1, "Retiming needs at least one module and one round.");
    return {request.spec, request.timeoutSeconds,         true,
            std::nullopt, request.timing.cooldownSeconds, withThreads(request),
            request.call};
}

Terms termsOf(const PeakRequest& request) {
    requireSound(request.threads, {});
    return {.timeoutSeconds = 30};
}

bool wasEndedFromOutside(RunReply& reply) {
    return factOf(*outcomeIn(reply), fact::endedBy) == "outside";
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
            RunReply reply = runPastAsides(request, terms);
            if (wasEndedFromOutside(reply)) {
                reply = runPastAsides(request, terms);
            }
            std::this_thread::sleep_for(std::chrono::duration<double>(terms.cooldownSeconds));
            return reply;
        } catch (const InputError& error) {
            return failureReply(request, {Status::InvalidConfig, Phase::Load, error.what()});
        }
    }

private:
    /// A child that fails while it puts a dispensable question to the reference has left word not to ask again.
    RunReply runPastAsides(const RunRequest& request, const Terms& terms) {
        // One for the other draws, and one for the terms of each of two.
        constexpr int mostAsides = 3;
        for (int asides = 0;; ++asides) {
            TrialWatch watch(terms);
            RunReply reply = runInChild(request, terms, watch);
            if (outcomeIn(reply)->ok() || !watch.isDispensable() || asides == mostAsides) {
                return reply;
            }
            if (wasEndedFromOutside(reply)) {
                references_.forgetResults();
            }
        }
    }

    RunReply runInChild(const RunRequest& request, const Terms& terms, TrialWatch& watch) {
        const bool ofOperator = !terms.call && !std::holds_alternative<PeakRequest>(request);
        const Operator op = ofOperator ? parseOperator(terms.spec) : Operator{};
        if (terms.call) {
            child_.reset();
        }
        RunReply reply;
        bool failed = true;
        try {
            ensureChild(terms.setup);
            reply = converse(request, op, terms, watch);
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
        }
        // The user's code may leave threads, leaks or state behind, for which no other candidate must pay.
        if (failed || terms.call || ++requestsServed_ == requestsPerChild) {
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
        try {
            child_.emplace(pathFromText(self_.front()), arguments);
        } catch (const WorkError&) {
            // It may have been killed as it started, which is no candidate's fault.
            child_.emplace(pathFromText(self_.front()), arguments);
        }
        requestsServed_ = 0;
    }

    /// Throws Refusal if the child does not get as far as a reply.
    RunReply converse(const RunRequest& request, const Operator& op, const Terms& terms, TrialWatch& watch) {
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
            if (const auto* refusal = std::get_if<Refusal>(&note)) {
                throw Refusal(*refusal);
            }
            if (const auto* piece = std::get_if<ResultsPiece>(&note); piece != nullptr && terms.call) {
                references_.keep(*piece);
            } else if (const auto* need = std::get_if<NeedReference>(&note)) {
                terms.call ? references_.send(terms.call->key, need->draw, *child_) : references_.send(op, *child_);
            }
            watch.note(note);
        }
        throw child_->death().empty() ? watch.timeout() : watch.death(child_->death(), child_->exitStatus());
    }

    std::vector<std::string> self_;
    WorkerSetup setup_;
    KeptReferences references_;
    std::optional<BlockingWorker> child_;
    int requestsServed_ = 0;
};

} // namespace

int runSupervisor(std::vector<std::string> self) {
    Supervisor supervisor(self.empty() ? commandForSelf() : std::move(self));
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
