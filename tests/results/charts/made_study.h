#pragma once

#include "engine/study/database.h"
#include "engine/study/study_writer.h"

#include <array>

// Studies whose answer is known.
namespace tw::test {

inline const std::string markup = "<b>=1+1</b> \"$(x)\" */ <script>&amp;";

inline Task matmulTask(int size = 64) {
    return taskFor({Matmul{1, size, size, size}});
}

struct MadeRun {
    std::vector<Task> tasks{matmulTask()};
    std::string tuner = "random";
    int threads = 1;
    /// Of each task. All 120 configs are distinct.
    int trials = 120;
    /// Multiplies every time.
    double slowness = 1;
    /// The names of the knob that matters most, and of the one that does not.
    std::string strong = "tile", idle = "idle";
};

/// Time falls as `strong` grows, and a little as "layout" does. The first trial is the baseline, and every eleventh
/// crashes.
inline Trial madeTrial(const MadeRun& made, int number) {
    const int point = number * 37 % 120, tile = point % 5, layout = point / 5 % 4, idle = point / 20;
    constexpr std::array layouts{"[1,16]", "[2,8]", "[4,4]", "[16,1]"};
    Trial trial{.baseline = number == 0,
                .config = {{made.strong, std::int64_t{4} << tile},
                           {"layout", layouts.at(layout)},
                           {made.idle, idle == 5 ? KnobValue(markup) : KnobValue(std::int64_t{idle})}}};
    if (number % 11 == 10) {
        trial.outcome = {.status = Status::Crash, .message = "It crashed: " + markup};
    } else {
        trial.seconds = made.slowness * 1e-4 / (1 << tile) / (1 + 0.25 * layout) * (1 + 0.001 * idle);
    }
    return trial;
}

/// Adds a run, and makes the study if need be.
inline void addRun(const std::filesystem::path& file, const MadeRun& made = {}) {
    StudyWriter study(file);
    Run run{.workload =
                study.addWorkload({.kind = "operator", .source = made.tasks.front().spec, .tasks = {made.tasks}}),
            .conditions = {.cpu = "Test CPU", .threads = made.threads, .generator = "1", .timing = "warm"},
            .settings = R"({"tuner": ")" + made.tuner + R"("})",
            .machine = R"({"peak_gflops": 200, "bandwidth_gbs": 10})"};
    study.addRun(run);
    for (const Task& task : made.tasks) {
        for (int number = 0; number < made.trials; ++number) {
            Trial trial = madeTrial(made, number);
            trial.run = run.id;
            trial.task = task.id;
            trial.finishedAt = run.startedAt + 0.5 * (number + 1);
            study.addTrial({trial});
        }
    }
    run.state = RunState::Finished;
    study.updateRun(run);
}

/// Copies of the first run's trials, each a little slower than the last.
inline void multiplyTrials(const std::filesystem::path& file, int copies) {
    const StudyWriter writer(file);
    writer.database().execute(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
        "INSERT INTO trials (run_id, task_id, conditions_id, baseline, config, status, phase, message, seconds, "
        "drift, finished_at, samples, log) SELECT run_id, task_id, conditions_id, 0, config, status, phase, "
        "message, seconds * (1 + i / 2000.0), drift, finished_at, samples, log FROM n, trials WHERE id <= 120",
        copies);
}

} // namespace tw::test
