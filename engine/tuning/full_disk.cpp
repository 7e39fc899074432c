#include "engine/tuning/full_disk.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/tuner_lock.h"
#include "engine/workers/errands.h"

namespace tw {

bool hasMegabytesFree(const std::filesystem::path& study, std::uintmax_t megabytes) {
    std::error_code unknown;
    const std::filesystem::space_info space = std::filesystem::space(study.parent_path(), unknown);
    return unknown || space.capacity == 0 || space.available >> 20 >= megabytes;
}

bool isDiskFull(const std::filesystem::path& study) {
    return !hasMegabytesFree(study, 1);
}

void refuseFullDisk(const std::filesystem::path& study) {
    throw WorkError("disk_full", concat("The disk that holds '", study, "' is full; free some space and resume."));
}

void waitForRoom(const std::filesystem::path& study, Progress progress, Bench& bench, const RunControls& controls,
                 const RunListener& listener, std::uintmax_t wantedMegabytes) {
    constexpr double longestWaitSeconds = 3600;
    const auto knocked = TunerLock::lastKnock(study);
    listener.noticed({Notice::Level::Warning,
                      concat("The disk that holds '", study, "' is full, so the run is paused. It goes on once ",
                             wantedMegabytes, " MB are free, or ends after an hour; no trial is lost.")});
    progress.activity = Activity::WaitingForRoom;
    progress.trialsPerSecond = 0;
    listener.progressed(progress);
    for (const double start = bench.now(); !hasMegabytesFree(study, wantedMegabytes); bench.wait()) {
        bench.releaseDevices();
        if (controls.stop || TunerLock::lastKnock(study) != knocked) {
            throw Interrupted();
        }
        if (bench.now() - start > longestWaitSeconds) {
            refuseFullDisk(study);
        }
    }
    listener.noticed({Notice::Level::Info, "There is room on the disk again; the run goes on."});
}

} // namespace tw
