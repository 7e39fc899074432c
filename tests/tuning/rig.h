#pragma once

#include "engine/study/study_writer.h"
#include "engine/tuning/tuning_run.h"
#include "tests/tuning/scripted_bench.h"

#include <set>

// Whole runs, with real spaces, tuners and studies, on a scripted machine.
namespace tw::test {

inline constexpr const char* dense = "dense:m=64,n=64,k=64";

struct Rig {
    Rig() {
        options.tuner = "random";
        listener.noticed = [this](const Notice& notice) { notices += notice.message.text() + "\n"; };
        listener.progressed = [this](const Progress& progress) { reports.push_back(progress); };
        listener.started = [this](const RunStart& start) { followed.emplace(start.study); };
        script.interrupts = [this] {
            const std::vector<Trial> news = followed ? followed->trials({.afterId = lastSeen}) : std::vector<Trial>();
            for (const Trial& trial : news) {
                lastSeen = trial.id;
                onTrial(trial);
            }
            return !news.empty();
        };
    }

    RunSummary run(const std::optional<WorkloadRequest>& workload, const Budget& budget) {
        return run({file, workload, budget, options});
    }

    RunSummary run(const TuningRequest& request) {
        controls.stop = false;
        notices.clear();
        RunSummary summary = runTuning(request, controls, listener,
                                       [this](const BenchPlan&) { return std::make_unique<ScriptedBench>(script); });
        followed.reset();
        lastSeen = Study::isStudy(file) ? std::ssize(trials()) : 0;
        return summary;
    }

    RunSummary tune(const Budget& budget) { return run(WorkloadRequest{dense}, budget); }
    RunSummary resume(const Budget& budget = {}) { return run(std::nullopt, budget); }

    /// A study with several tasks and a budget that is still to be spent.
    void plan(const std::vector<std::string>& specs, const Budget& budget) const {
        WorkloadRecord workload{"operator"};
        for (const std::string& spec : specs) {
            workload.tasks.tasks.push_back(taskFor(parseOperator(spec)));
        }
        StudyWriter study(file);
        Run first{.workload = study.addWorkload(workload), .budget = budget};
        study.addRun(first);
    }

    void stopAfter(std::int64_t id) {
        onTrial = [this, id](const Trial& trial) { controls.stop = trial.id == id; };
    }

    std::vector<Trial> trials() const { return Study(file).trials(); }
    bool said(const std::string& words) const { return notices.find(words) != std::string::npos; }

    ScratchFolder folder;
    std::filesystem::path file = folder / "a.tw";
    Script script;
    TuningOptions options;
    RunControls controls;
    RunListener listener;
    std::function<void(const Trial&)> onTrial = [](const Trial&) {};
    std::optional<Study> followed;
    std::int64_t lastSeen = 0;
    std::string notices;
    std::vector<Progress> reports;
};

inline std::size_t distinctConfigs(const std::vector<Trial>& trials) {
    std::set<std::string> configs;
    for (const Trial& trial : trials) {
        configs.insert(trial.task + textOf(trial.config));
    }
    return configs.size();
}

} // namespace tw::test
