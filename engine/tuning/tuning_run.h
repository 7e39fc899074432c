#pragma once

#include "engine/tuning/notices.h"
#include "engine/tuning/options/options.h"
#include "engine/tuning/steering/progress.h"
#include "engine/workers/bench.h"

#include <atomic>

namespace tw {

// A whole run as one call that waits. Session gives it a thread and signals.

/// Set from any thread, and by the run itself when the study's table of controls says so.
struct RunControls {
    std::atomic<bool> paused = false;
    std::atomic<bool> stop = false;
};

/// Sent once the study is open and can be read, before the first trial. A resumed study that finishes its stored
/// budget and then spends one of another kind makes two runs, and sends two of these. A run that chooses
/// precisions sends one without tasks first.
struct RunStart {
    /// Absolute.
    std::filesystem::path study;
    Run run;
    TaskList tasks;
};

/// Called on the run's thread. Trials and verdicts are read from the study.
struct RunListener {
    std::function<void(const RunStart&)> started = [](const RunStart&) {};
    /// Hears what the run publishes in the study, and that the disk is too full for that.
    std::function<void(const Progress&)> progressed = [](const Progress&) {};
    std::function<void(const Notice&)> noticed = [](const Notice&) {};
};

struct RunSummary {
    /// Finished, Stopped or Failed.
    RunState state = RunState::Finished;
    /// For a failure: its code for scripts, its sentence for people, and whether the input was at fault.
    std::string errorCode;
    Message errorMessage;
    bool badInput = false;

    /// The winners of the run's tasks under its conditions.
    std::vector<Best> bests;
    /// Of this session alone.
    std::int64_t trials = 0;
    std::int64_t failures = 0;
    double elapsedSeconds = 0;
    /// Seconds spent on "start", "propose", "build", "check", "time", "control", "store", "verify", "model" and "wait".
    std::map<std::string, double> profile;
};

using BenchMaker = std::function<std::unique_ptr<Bench>(BenchPlan)>;

/// Never throws: the summary says how the run ended. By then the study is closed and the workers are gone.
RunSummary runTuning(const TuningRequest& request, RunControls& controls, const RunListener& listener,
                     const BenchMaker& benchMaker = makeBench);

} // namespace tw
