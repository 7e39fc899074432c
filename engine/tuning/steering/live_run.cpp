#include "engine/tuning/steering/live_run.h"

#include "engine/study/columns.h"
#include "engine/tuning/full_disk.h"
#include "engine/tuning/steering/progress_json.h"

#include <array>

namespace tw {
namespace {

/// A run speaks several times a second, unless it is fitting a model or has been suspended.
constexpr double silenceSeconds = 15;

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
    const PublishedRun last = lastPublished(study);
    LiveRun live{.run = last.run, .progress = progressFromJson(last.progress), .updatedAt = last.updatedAt};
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

std::optional<Peak> peakOf(const Run& run) {
    const std::optional<double> gflops = machineNumber(run, peakKey);
    return gflops ? std::optional(Peak{*gflops, machineNumber(run, bandwidthKey).value_or(0)}) : std::nullopt;
}

} // namespace tw
