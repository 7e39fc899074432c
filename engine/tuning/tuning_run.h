#pragma once

#include "engine/tuning/options/options.h"
#include "engine/tuning/steering/progress.h"
#include "engine/workers/bench.h"

#include <atomic>

// A whole run as one call that waits. Session gives it a thread and signals.
namespace tw {

/// Set from any thread, and by the run itself when the study's table of controls says so.
struct RunControls {
    std::atomic<bool> paused = false;
    std::atomic<bool> finishEarly = false;
    std::atomic<bool> stop = false;
};

/// Called on the run's thread.
struct RunListener {
    std::function<void(const RunStart&)> started = [](const RunStart&) {};
    std::function<void(const Trial&)> trialFinished = [](const Trial&) {};
    std::function<void(const Progress&)> progressed = [](const Progress&) {};
    std::function<void(const Notice&)> noticed = [](const Notice&) {};
    std::function<void(const Best&)> verdictReached = [](const Best&) {};
};

using BenchMaker = std::function<std::unique_ptr<Bench>(const TuningOptions&, const std::string& preferredCpu)>;

/// Never throws: the summary says how the run ended. By then the study is closed and the workers are gone.
RunSummary runTuning(const TuningRequest& request, RunControls& controls, const RunListener& listener,
                     const BenchMaker& benchMaker = makeBench);

} // namespace tw
