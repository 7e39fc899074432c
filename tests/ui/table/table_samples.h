#pragma once

#include "engine/base/text.h"
#include "engine/study/study_writer.h"
#include "engine/study/trial_reader.h"
#include "engine/trial/facts.h"
#include "ui/models/selection.h"

// Qt's moc misreads raw strings, so it is spared these.
#ifndef Q_MOC_RUN
namespace tw::test {

inline constexpr const char* longFailure =
    "The kernel wrote past the end of 'out', at element 4096 of 4096, in the call "
    "with n=64; check the last tile's bounds.";

/// A study that is being written, of a dense task and perhaps a matmul with other knobs.
class TableStudy {
public:
    explicit TableStudy(const std::filesystem::path& file, bool twoTasks = false) : writer_(file) {
        if (!twoTasks) {
            tasks_.pop_back();
        }
        run_.workload = writer_.addWorkload({.kind = "operator", .source = tasks_[0].spec, .tasks = {tasks_}});
        writer_.addRun(run_);
        add(16, "row2", 40);
        add(128, "row10", 10);
        add(48, "Col", std::nullopt);
        add(32, "row2", 20);
        add(4, "row10", 20, 4);
        if (twoTasks) {
            add(Trial{
                .task = tasks_[1].id, .baseline = true, .config = {{"UNROLL", std::int64_t{4}}}, .seconds = 5e-5});
        }
    }

    void add(std::int64_t tile, const std::string& order, std::optional<double> microseconds, int sameAs = 0) {
        Trial trial{.task = tasks_[0].id, .baseline = tile == 16, .config = {{"TILE_N", tile}, {"ORDER", order}}};
        if (microseconds) {
            trial.seconds = *microseconds * 1e-6;
        } else {
            trial.outcome = {Status::Crash, Phase::Check, longFailure};
        }
        // A fact of our own that is a number is no metric.
        setFact(trial.outcome, fact::index, "4096");
        if (sameAs != 0) {
            setFact(trial.outcome, fact::sameAs, concat(sameAs));
        }
        add(trial);
    }

    void add(Trial trial) {
        trial.run = run_.id;
        trial.task = trial.task.empty() ? tasks_[0].id : trial.task;
        writer_.addTrial({trial});
    }

private:
    StudyWriter writer_;
    std::vector<Task> tasks_{taskFor(parseOperator("dense:m=100,n=100,k=100")),
                             taskFor(parseOperator("matmul:m=100,n=100,k=100"))};
    Run run_;
};

/// More trials than are filtered or sorted on the window's thread. A trial's knob `tile` is its id modulo 100.
struct ManyTrials {
    std::vector<Task> tasks{taskFor(parseOperator("dense:m=100,n=100,k=100"))};
    ui::StudyData data;
    ui::Selection selection{&data};
    std::optional<TrialReader> packer;
    std::int64_t count = 0;

    void reset() {
        count = 0;
        packer.emplace(tasks);
        data.apply({.tasks = TaskList{tasks}});
    }

    void add(std::size_t more) {
        for (; more > 0; --more) {
            ++count;
            const std::string config = concat(R"({"tile":)", count % 100, R"(,"order":"row)", count % 13, "\"}");
            packer->add(TrialColumns{.id = count, .run = 1, .task = tasks[0].id, .seconds = 1e-3, .config = config});
        }
        data.apply({.trials = packer->take()});
    }
};

inline std::string cacheWithMetrics() {
    return R"({"device_name": "GPU", "kernel_name": "add", "problem_size": 100, "tune_params_keys": ["block"],
"tune_params": {"block": [32, 64, 128, 256]}, "objective": "energy", "cache": {
"32": {"block": 32, "time": 1.5, "benchmark_time": 12, "GFLOP/s": 90.5, "energy": 0.25},
"64": {"block": 64, "time": 1.0, "benchmark_time": 9, "GFLOP/s": 1000, "energy": 0.125, "<b>\"é\"": 3},
"128": {"block": 128, "time": "CompilationFailedConfig", "compile_time": 7},
"256": {"block": 256, "time": 2.5, "benchmark_time": 20, "GFLOP/s": 200, "energy": 0.5}}
})";
}

inline std::string t4WithMetrics() {
    return R"({"schema_version": "1.0.0", "metadata": {"timeunit": "ms"}, "results": [
{"configuration": {"x": 1}, "times": {"compilation_time": 5, "runtimes": [2]}, "invalidity": "correct",
 "measurements": [{"name": "time", "value": 2, "unit": "ms"}, {"name": "power", "value": 70, "unit": "W"}]},
{"configuration": {"x": 2}, "times": {"compilation_time": 6}, "invalidity": "correctness",
 "measurements": [{"name": "time", "value": 1, "unit": "ms"}, {"name": "power", "value": 80, "unit": "W"}]}]})";
}

inline std::string kttWithMetrics() {
    return R"({"Metadata": {"Device": "GPU", "TimeUnit": "Microseconds"}, "Results": [
{"KernelName": "k", "Status": "Ok", "TotalDuration": 5, "TotalOverhead": 2, "Configuration": [{"Name": "X", "Value": 1}],
 "ComputationResults": [{"KernelFunction": "f", "CompilationData": {"RegistersCount": 40},
   "ProfilingData": {"Counters": [{"Name": "l2.hits", "Value": 0.5}, 7]}}]},
{"KernelName": "k", "Status": "Ok", "TotalDuration": 6, "Configuration": [{"Name": "X", "Value": 2}],
 "ComputationResults": [{"KernelFunction": "f", "Duration": 4}, {"KernelFunction": "g", "Duration": 2}]}]})";
}

} // namespace tw::test
#endif
