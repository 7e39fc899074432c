#include "engine/base/platform/host.h"
#include "engine/base/platform/remote.h"
#include "engine/runner/kernel_threads.h"
#include "engine/runner/notes.h"
#include "engine/runner/received_files.h"
#include "engine/runner/recent_cache.h"
#include "engine/runner/reference.h"
#include "engine/runner/runner.h"
#include "engine/runner/trial_watch.h"
#include "engine/runner/worker_setup.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/messages/serve.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <new>
#include <thread>
#include <utility>

namespace tw {
namespace {

/// Bounds what modules can leak, or leave loaded.
constexpr int requestsPerChild = 2000;

void require(bool sound, const std::string& rule) {
    if (!sound) {
        throw InputError("bad_timing", rule);
    }
}

void requireThreads(int threads) {
    require(threads >= 1 && threads <= 1024, "Give from 1 to 1024 threads.");
}

/// What measuring and retiming share.
template <typename Request>
Terms termsOfTiming(const Request& request) {
    const TimingOptions& timing = request.timing;
    requireThreads(request.threads);
    require(timing.numberOrDefault() >= 1 && timing.repeatOrDefault() >= 1,
            "Give a number and a repeat of at least 1.");
    require(timing.cooldownSeconds >= 0 && timing.cooldownSeconds <= 86400, "Give a cooldown of at most a day.");
    Terms terms{.timeoutSeconds = request.timeoutSeconds,
                .cooldownSeconds = timing.cooldownSeconds,
                .setup = request.setup,
                .call = request.call};
    // An own kernel starts its threads itself. The user's initialiser has the last word on how many.
    constexpr const char* variable = "OMP_NUM_THREADS";
    if (!request.call) {
        terms.op = parseOperator(request.spec);
    } else if (request.call->gpu) {
        terms.setup = withDriverCaches(request.setup, spareFolder);
    } else if (std::ranges::count(terms.setup.environment, variable, &NamedTexts::value_type::first) == 0) {
        terms.setup.environment.emplace_back(variable, concat(request.threads));
    }
    return terms;
}

Terms termsOf(const PrepareRequest& request) {
    return {.op = parseOperator(request.spec), .setup = request.setup};
}

Terms termsOf(const MeasureRequest& request) {
    Terms terms = termsOfTiming(request);
    terms.bestSeconds = request.bestSeconds;
    return terms;
}

Terms termsOf(const RetimeRequest& request) {
    require(!request.modules.empty() && request.minRounds >= 1, "Retiming needs at least one module and one round.");
    Terms terms = termsOfTiming(request);
    terms.timeoutPerStep = true;
    return terms;
}

Terms termsOf(const PeakRequest& request) {
    requireThreads(request.threads);
    return {.timeoutSeconds = 30};
}

/// There is no time limit: the code is our own, a large model may take any time, and the user can cancel.
Terms termsOf(const TimeModels& request) {
    requireThreads(request.threads);
    return {.loadsPeer = request.peer.has_value()};
}

Terms termsOf(const FindGpus& request) {
    return {.timeoutSeconds = 25, .setup = withDriverCaches(request.setup, spareFolder)};
}

/// Windows stops altogether after six resets of a GPU in a minute. A kernel that was killed goes on until one.
void restAfter(const Outcome& outcome, const Terms& terms) {
    if (terms.call && terms.call->gpu && terms.call->gpu->hasWatchdog &&
        (outcome.status == Status::RunTimeout || outcome.status == Status::Crash)) {
        std::this_thread::sleep_for(std::chrono::duration<double>(secondsAfterGpuReset));
    }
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
                          conditionsOn(chooseCores(cores, 1), systemPinsThreads()),
                          systemName(),
                          cpuFeatures(),
                          machineIdentity(),
                          request.claim && !claimMachine(*request.claim)};
    }

    RunReply answer(const BuildOnGpu& request) {
        const Terms terms{.timeoutSeconds = request.timeoutSeconds,
                          .setup = withDriverCaches(request.setup, spareFolder)};
        // A child that has launched other kernels may have been spoilt by one of them.
        for (bool isFresh = !child_;; isFresh = true) {
            built_.reset();
            TrialWatch watch(terms);
            auto reply = std::get<BuiltOnGpu>(runInChild(request, terms, watch));
            Outcome& outcome = reply.outcome;
            if (outcome.status == Status::RunTimeout) {
                outcome.status = Status::BuildTimeout;
                outcome.message = buildTimeoutText(request.timeoutSeconds);
            } else if (built_) {
                return std::move(*built_);
            } else if (outcome.status == Status::Crash && !isFresh) {
                continue;
            } else if (outcome.status == Status::Crash) {
                outcome.status = Status::BuildError;
            }
            return reply;
        }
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
                results_.clear();
            }
        }
    }

    RunReply runInChild(const RunRequest& request, const Terms& terms, TrialWatch& watch) {
        if (terms.runsUsersCodeOnHost()) {
            child_.reset();
        }
        RunReply reply;
        bool failed = true;
        try {
            ensureChild(terms.setup);
            reply = converse(request, terms, watch);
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
            outcomeIn(reply)->log += child_->takeLog();
        }
        // The user's code may leave threads, leaks or state behind, for which no other candidate must pay.
        if (failed || terms.runsUsersCodeOnHost() || ++requestsServed_ == requestsPerChild) {
            child_.reset();
        }
        restAfter(*outcomeIn(reply), terms);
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
    RunReply converse(const RunRequest& request, const Terms& terms, TrialWatch& watch) {
        child_->send(FrameKind::Request, encode(request));
        std::string arriving;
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
            if (const auto* piece = std::get_if<ResultsPiece>(&note)) {
                arriving += piece->bytes;
                if (piece->last) {
                    results_[piece->draw] = std::exchange(arriving, {});
                }
            } else if (const auto* built = std::get_if<BuiltOnGpu>(&note)) {
                built_ = *built;
            } else if (const auto* need = std::get_if<NeedReference>(&note)) {
                sendInPieces(terms.call ? resultsOf(*terms.call, need->draw) : expectationOf(terms.op.value()));
            }
            watch.note(note);
        }
        throw child_->death().empty() ? watch.timeout() : watch.death(child_->death(), child_->exitStatus());
    }

    const std::string& expectationOf(const Operator& op) {
        return expectations_.get(specOf(op), 2 * outputOf(op).elements() * sizeof(float),
                                 [&] { return std::make_unique<std::string>(toWire(expectationFor(op))); });
    }

    /// An own kernel's reference is the user's code, so only a child may run it. A run has one such kernel.
    const std::string& resultsOf(const KernelCall& call, int draw) {
        if (std::exchange(resultsKey_, call.key) != call.key) {
            results_.clear();
        }
        return results_[draw];
    }

    void sendInPieces(std::string_view bytes) {
        child_->send(FrameKind::Note, toWire(std::uint64_t{bytes.size()}));
        for (std::size_t offset = 0; offset < bytes.size(); offset += pieceBytes) {
            child_->send(FrameKind::Note, bytes.substr(offset, pieceBytes));
        }
    }

    std::vector<std::string> self_;
    WorkerSetup setup_;
    /// The right results outlast the children here: operators' by spec, and an own kernel's by draw.
    RecentCache<std::string> expectations_{std::size_t{1} << 29};
    std::map<int, std::string> results_;
    std::string resultsKey_;
    std::optional<BlockingWorker> child_;
    std::optional<BuiltOnGpu> built_;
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
