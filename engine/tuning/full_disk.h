#pragma once

#include "engine/tuning/tuning_run.h"
#include "engine/workers/bench.h"

// A full disk is nobody's fault: the run stops where it is, waits for room, and is then resumed.
namespace tw {

/// Well above "full", or the run would stop again at once.
inline constexpr std::uintmax_t megabytesToGoOn = 16;

/// True too where the file system does not say, or reports no size at all.
bool hasMegabytesFree(const std::filesystem::path& study, std::uintmax_t megabytes);

/// Whether so little is free beside the study that any failure may be for that reason.
bool isDiskFull(const std::filesystem::path& study);

/// Throws the WorkError "disk_full".
[[noreturn]] void refuseFullDisk(const std::filesystem::path& study);

/// Tells the listener, and returns once there is room. Throws Interrupted on a stop, or on a knock at the study's lock.
/// Throws "disk_full" after an hour, so that an unattended script still comes to an end.
void waitForRoom(const std::filesystem::path& study, Progress progress, Bench& bench, const RunControls& controls,
                 const RunListener& listener, std::uintmax_t wantedMegabytes = megabytesToGoOn);

} // namespace tw
