#include "engine/tuning/steering/live_run.h"

#include "engine/study/columns.h"
#include "engine/study/database.h"
#include "engine/tuning/full_disk.h"
#include "engine/tuning/machine_facts.h"
#include "engine/tuning/steering/progress_json.h"

#include <array>

namespace tw {
namespace {

/// A run speaks several times a second, unless it is fitting a model or has been suspended.
constexpr double silenceSeconds = 15;

LiveRun lastPublished(const Study& study) {
    const Transaction snapshot(study.database(), Transaction::Kind::Read);
    LiveRun live;
    live.run = latestOwnRun(study);
    if (live.run) {
        Statement row =
            study.database().query("SELECT updated_at, state FROM run_states WHERE run_id = ?", live.run->id);
        if (row.next()) {
            live.updatedAt = row.read<double>();
            live.progress = progressFromJson(row.read<std::string>());
        }
    }
    return live;
}

/// Such a run cannot say so, since it cannot write.
bool waitsForRoom(const Study& study, const LiveRun& live) {
    constexpr double quietSeconds = 2;
    const bool cutOff = live.run && (live.run->state == RunState::Failed || live.run->state == RunState::Running);
    return cutOff && live.updatedAt > 0 && unixTimeNow() - live.updatedAt > quietSeconds &&
           !hasMegabytesFree(study.path(), megabytesToGoOn);
}

} // namespace

std::string_view nameOf(LiveRun::State state) {
    constexpr std::array names = {"idle", "starting", "live", "silent", "dead"};
    return names.at(static_cast<std::size_t>(state));
}

LiveRun liveRunOf(const Study& study) {
    using State = LiveRun::State;
    // The system frees a dead tuner's lock. It is looked at twice, since a run may begin or end in between.
    const bool wasHeld = study.isBeingTuned();
    LiveRun live = lastPublished(study);
    const bool running = live.run && live.run->state == RunState::Running;
    if (!study.isBeingTuned() && !(running && wasHeld)) {
        live.state = running ? State::Dead : State::Idle;
    } else if (waitsForRoom(study, live)) {
        live.state = State::Live;
        live.progress.activity = Activity::WaitingForRoom;
        live.progress.trialsPerSecond = 0;
    } else if (!running || live.updatedAt == 0) {
        live.state = State::Starting;
    } else {
        live.state = unixTimeNow() - live.updatedAt > silenceSeconds ? State::Silent : State::Live;
    }
    if (!live.canBeSteered()) {
        for (WorkerProgress& worker : live.progress.workers) {
            worker = {.name = worker.name, .isDevice = worker.isDevice, .jobsDone = worker.jobsDone};
        }
        live.progress.trialsPerSecond = 0;
        live.progress.queued = 0;
    }
    return live;
}

std::vector<WorkerSpan> workerSpans(const Study& study, std::int64_t afterId) {
    std::vector<WorkerSpan> spans;
    Statement rows = study.database().query(
        "SELECT id, worker, work, task_id, failed, started_at, ended_at FROM worker_spans WHERE id > ? ORDER BY id",
        afterId);
    while (rows.next()) {
        WorkerSpan& span = spans.emplace_back();
        rows.readInto(span.id, span.worker, span.work, span.task, span.failed, span.startedAt, span.endedAt);
    }
    return spans;
}

std::optional<Peak> peakOf(const Run& run) {
    const std::optional<double> gflops = machineNumber(run, peakKey);
    return gflops ? std::optional(Peak{*gflops, machineNumber(run, bandwidthKey).value_or(0)}) : std::nullopt;
}

} // namespace tw
