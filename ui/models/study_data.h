#pragma once

#include "engine/store/records.h"
#include "ui/common/format.h"

#include <QObject>

namespace tw::ui {

/// What plots and tables need of a trial. The inspector reads the rest from the study.
struct TrialEntry {
    std::int64_t id = 0;
    std::int64_t run = 0;
    /// Positions in StudyData::tasks(), and among that task's trials from 1.
    int task = 0;
    int number = 0;
    Status status = Status::Ok;
    bool baseline = false;
    bool shortcut = false;
    std::optional<double> seconds;
    std::optional<double> gflops;
    /// The config, after the message if the trial failed.
    QString details;
};

struct TaskEntry {
    Task task;
    TaskName name;
    /// Of the FLOP of all tasks.
    double share = 0;
    /// Positions in StudyData::trials().
    std::vector<int> trials;
    int failures = 0;
    std::optional<Best> best;
};

/// What was read from a study since the last time.
struct StudyUpdate {
    /// Set when all that came before is void: at first, and when the tasks or the conditions change.
    std::optional<TaskList> tasks;
    WorkloadRecord workload;
    RunConditions conditions;
    std::vector<Run> runs;
    bool beingTuned = false;
    std::vector<TrialEntry> trials;
    std::vector<Best> bests;
};

/// Whether its algorithm does fewer multiplications than its GFLOPS count.
bool usesShortcut(const Config& config);
TrialEntry entryOf(const Trial& trial, const Task& task, int taskIndex);

/// A study's trials under one set of conditions, since no others can be compared. Every view reads this one copy.
class StudyData : public QObject {
    Q_OBJECT

public:
    /// All tasks as one: a sum over them, and so an estimate.
    struct Total {
        double flop = 0;
        std::int64_t failures = 0;
        int tasksWithResult = 0;
        int tasksVerified = 0;
        /// Known once every task has a result.
        std::optional<double> seconds;
        std::optional<double> baselineSeconds;
    };

    using QObject::QObject;

    void apply(StudyUpdate update);
    void clear() { apply({.tasks = TaskList()}); }

    const std::vector<TaskEntry>& tasks() const { return tasks_; }
    const std::vector<SkippedNode>& skipped() const { return skipped_; }
    /// In the order tried.
    const std::vector<TrialEntry>& trials() const { return trials_; }
    const std::vector<Run>& runs() const { return runs_; }
    const WorkloadRecord& workload() const { return workload_; }
    const RunConditions& conditions() const { return conditions_; }
    const Total& total() const { return total_; }

    /// A position in trials(), or -1.
    int indexOfTrial(std::int64_t id) const;
    bool isBest(const TrialEntry& trial) const;
    std::int64_t trialsOfRun(std::int64_t run) const;

signals:
    void aboutToReset();
    void wasReset();
    /// Those from this position on are new.
    void trialsAdded(int first);
    /// Ends every update that brought news.
    void changed();

private:
    void reset(const TaskList& list);
    void sumUp();

    std::vector<TaskEntry> tasks_;
    std::vector<SkippedNode> skipped_;
    std::vector<TrialEntry> trials_;
    std::vector<Run> runs_;
    std::map<std::int64_t, std::int64_t> trialsByRun_;
    WorkloadRecord workload_;
    RunConditions conditions_;
    Total total_;
};

} // namespace tw::ui
