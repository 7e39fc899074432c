#pragma once

#include "engine/results/evaluation.h"
#include "engine/results/mixes.h"
#include "engine/results/packed_trials.h"
#include "engine/tuning/steering/live_run.h"
#include "ui/common/format.h"

#include <QObject>

namespace tw::ui {

struct TaskEntry {
    Task task;
    TaskName name;
    /// Of the FLOP of all tasks.
    double share = 0;
    /// Positions in StudyData::trials().
    std::vector<int> trials;
    /// The position of the latest trial of its baseline, or -1.
    int baseline = -1;
    int failures = 0;
    std::optional<Best> best;
    /// How the user has steered it, while a run is live.
    TaskProgress steering;
};

/// Why results no longer hold, by run.
using StaleReasons = std::map<std::int64_t, QString>;

/// What was read from a study since the last time.
struct StudyUpdate {
    /// Set when all that came before is void: at first, and when the tasks or the conditions change.
    std::optional<TaskList> tasks;
    WorkloadRecord workload;
    RunConditions conditions;
    std::vector<Run> runs;
    PackedTrials trials;
    /// At most this many trials are in the study and have not been read yet.
    std::int64_t unread = 0;
    std::vector<Best> bests;
    LiveRun live;
    std::vector<WorkerSpan> spans;
    StaleReasons stale;
    bool winnerRuledOut = false;
    std::optional<MixResults> mixes;
    std::vector<Evaluation> evaluations;
};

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
        /// The part of both that stands for a model's layers that are no tasks.
        double otherLayersSeconds = 0;
    };

    using QObject::QObject;

    void apply(StudyUpdate update);
    void clear() { apply({.tasks = TaskList()}); }

    const std::vector<TaskEntry>& tasks() const { return tasks_; }
    const std::vector<SkippedNode>& skipped() const { return skipped_; }
    /// In the order tried. It lasts until the next update.
    const std::vector<TrialEntry>& trials() const { return trials_.entries.asVector(); }
    const std::vector<Run>& runs() const { return runs_; }
    const std::optional<Run>& latestRun() const { return latestRun_; }
    const WorkloadRecord& workload() const { return workload_; }
    const RunConditions& conditions() const { return conditions_; }
    const Total& total() const { return total_; }
    /// Each task's part of the total. They last until the next update.
    std::vector<Share> shares() const;

    /// What was measured of the tasks: seconds, or their program's own unit.
    Unit measuredUnit() const { return tasks_.empty() ? Unit::seconds() : unitOf(tasks_.front().task).measured(); }
    bool isOfProgram() const { return workload_.kind == programKind; }
    /// Whether every task has a FLOP count. Otherwise times are shown.
    bool countsFlop() const;
    /// As measured by the latest run under these conditions that did so.
    const std::optional<Peak>& peak() const { return peak_; }
    /// What the latest run says of itself, in whichever process it is.
    const LiveRun& live() const { return live_; }
    /// The latest few thousand, oldest first.
    const std::vector<WorkerSpan>& spans() const { return spans_; }
    /// Nothing unless the workload is a model with an error budget.
    const std::optional<MixResults>& mixes() const { return mixes_; }
    /// The latest of the whole model, with the present winners if there is one. It lasts until the next update.
    const Evaluation* evaluation() const { return evaluationFor(evaluations_, runs_, conditions_, winnersKey_); }
    const std::string& winnersKey() const { return winnersKey_; }
    /// evaluation(), but null unless it has the present winners.
    const Evaluation* measuredWhole() const;
    /// Reasons to doubt the times that are shown.
    std::vector<std::string> warnings() const;
    /// Empty unless the kernel's files have changed since it was timed.
    QString staleReason(const TrialEntry& trial) const;
    /// By the kernel file as it is now, although the other results hold.
    bool isWinnerRuledOut() const { return winnerRuledOut_; }

    /// A large study arrives in parts. This is about how many trials are still to come.
    std::int64_t unread() const { return unread_; }

    /// The trials' settings, metrics and messages. They only grow, until the next reset. Another thread takes a copy.
    const PackedTrials& packed() const { return trials_; }
    Config configOf(const TrialEntry& trial) const { return trials_.configOf(trial); }
    QString messageOf(const TrialEntry& trial) const { return qtText(trials_.messages[trial.message]); }

    /// A position in tasks(), or -1.
    int indexOfTask(std::string_view id) const;
    /// The position of the last trial whose id is at most this, or -1.
    int indexUpTo(std::int64_t id) const;
    /// A position in trials(), or -1.
    int indexOfTrial(std::int64_t id) const;
    /// That of the task's best trial, or -1. The task may be -1 too.
    int indexOfBest(int task) const;
    bool isBest(const TrialEntry& trial) const;
    std::int64_t trialsOfRun(std::int64_t run) const;

signals:
    void aboutToReset();
    void wasReset();
    /// Those from this position on are new.
    void trialsAdded(int first);
    void mixesChanged();
    /// Ends every update that brought news.
    void changed();
    /// Ends every update, with news or not.
    void liveChanged();

private:
    void reset(const TaskList& list);
    /// Says whether that changes what is shown of the tasks.
    bool follow(StudyUpdate& update);
    void sumUp();
    std::vector<Best> bests() const;

    std::vector<TaskEntry> tasks_;
    std::vector<SkippedNode> skipped_;
    PackedTrials trials_;
    std::int64_t unread_ = 0;
    std::vector<Run> runs_;
    std::optional<Run> latestRun_;
    std::map<std::int64_t, std::int64_t> trialsByRun_;
    WorkloadRecord workload_;
    RunConditions conditions_;
    Total total_;
    std::optional<Peak> peak_;
    LiveRun live_;
    std::vector<WorkerSpan> spans_;
    StaleReasons stale_;
    bool winnerRuledOut_ = false;
    std::optional<MixResults> mixes_;
    std::vector<Evaluation> evaluations_;
    std::string winnersKey_;
};

} // namespace tw::ui
