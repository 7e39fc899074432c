#include "engine/workers/build_pool.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/workers/programs.h"

namespace tw {
namespace {

constexpr int buildsPerWorker = 500;

BuildReply failure(Status status, std::string message) {
    return {{status, Phase::Compile, std::move(message)}};
}

BuildReply bareReply(const JobResult& result, double timeoutSeconds) {
    if (result.end == JobResult::End::TimedOut) {
        return failure(Status::BuildTimeout, buildTimeoutText(timeoutSeconds));
    }
    if (result.end == JobResult::End::Died) {
        return failure(Status::BuildError, concat("The builder ", result.death, "."));
    }
    try {
        return decodeBuildReply(result.reply);
    } catch (const WorkError& error) {
        return failure(Status::BuildError, error.what());
    }
}

BuildReply replyFrom(const JobResult& result, double timeoutSeconds) {
    BuildReply reply = bareReply(result, timeoutSeconds);
    Announcements announced = announcementsIn(result.log);
    if (result.end != JobResult::End::Replied) {
        reply.outcome.log = std::move(announced.printed);
        reply.outcome.facts = std::move(announced.facts);
        keepSource(reply.outcome, pathFromText(factOf(reply.outcome, fact::source)));
    }
    reply.outcome.log = boundedText(reply.outcome.log) + announced.rest;
    reply.outcome.message = validText(reply.outcome.message);
    return reply;
}

} // namespace

WorkerCommand localBuilder() {
    return {findProgram(builderProgramName)};
}

BuildPool::BuildPool(int jobs, FailureHandler onFailure, WorkerCommand builder)
    : pool_({.command = std::move(builder), .workers = jobs, .jobsPerWorker = buildsPerWorker, .triesTwice = true},
            std::move(onFailure)) {}

void BuildPool::build(const BuildRequest& request, double timeoutSeconds, std::function<void(BuildReply)> done) {
    pool_.submit(encode(request), timeoutSeconds, [timeoutSeconds, done = std::move(done)](const JobResult& result) {
        done(replyFrom(result, timeoutSeconds));
    });
}

BuildReply buildNow(const BuildRequest& request, double timeoutSeconds, const WorkerCommand& builder,
                    const std::function<void()>& watcher) {
    BlockingWorker worker(builder.program, builder.arguments);
    worker.send(FrameKind::Request, encode(request));
    Deadline deadline(timeoutSeconds);
    JobResult result;
    const auto expired = [&] {
        watcher();
        return deadline.expired();
    };
    if (std::optional<Frame> frame = worker.receive(expired)) {
        result.reply = std::move(frame->payload);
    } else {
        result.death = worker.death();
        result.end = result.death.empty() ? JobResult::End::TimedOut : JobResult::End::Died;
    }
    result.log = worker.takeLog();
    return replyFrom(result, timeoutSeconds);
}

} // namespace tw
