#pragma once

#include "engine/results/causes.h"
#include "engine/study/study.h"
#include "engine/tuning/options/options.h"
#include "engine/workers/errands.h"

#include <functional>

namespace tw {

struct RerunRequest {
    std::filesystem::path study;
    std::vector<std::int64_t> trials;
    /// Changes the options of each trial's own run, as for a longer limit or a settings file.
    std::function<void(TuningOptions&)> adjust = [](TuningOptions&) {};
    /// Whether a second try of a trial that timed out, or was ended from outside, takes its place in the study.
    /// A crash or a wrong result is never replaced: passing once would not make it sound.
    bool store = false;
    /// Called while a job is awaited. It may throw Interrupted. What was stored by then is kept.
    std::function<void()> watcher = [] {};
};

struct Rerun {
    /// The stored trial, with the new outcome and times. It has a module only if it was stored.
    Trial trial;
    Outcome before;
    /// The id of the new trial, if it was stored.
    std::optional<std::int64_t> storedAs;
    /// Why the two may differ, such as another CPU.
    std::vector<std::string> notices;
    /// What was built, if it passed.
    KernelObject object;
    Unit unit = Unit::seconds();
};

/// Builds, checks and times each trial's config again, on the device of its run. `onEach` hears of each at once.
std::vector<Rerun> rerunTrials(const RerunRequest& request, const std::function<void(const Rerun&)>& onEach = {});

/// What to offer as a longer limit for a group that timed out.
double longerLimitFor(const Cause& cause);

/// Sets the limit that trials of this status ran into.
void setLimit(TuningOptions& options, Status status, double seconds);

enum class Fate { Passes, FailsAsBefore, FailsOtherwise };

Fate fateOf(const Rerun& rerun);
/// Such as "fails_as_before".
std::string_view nameOf(Fate fate);
/// Words to follow the trial's name, such as "passes now".
std::string_view fateText(const Rerun& rerun);

/// Of one that has passed, such as "41 µs a call".
std::string resultText(const Rerun& rerun, NumberWording number = shortNumber);

/// Such as "Reran 5 trials: 3 pass now, 2 fail as before."
std::string summaryOf(const std::vector<Rerun>& reruns);

} // namespace tw
