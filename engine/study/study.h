#pragma once

#include "engine/study/records.h"
#include "engine/trial/kernel_object.h"

#include <functional>
#include <memory>

namespace tw {

class Database;

struct TrialFilter {
    std::optional<std::string> task;
    std::optional<Status> status;
    /// Only later trials, for following a study that is being tuned.
    std::int64_t afterId = 0;
    /// Without details a trial has no log, facts, samples or command, and is much quicker to read.
    bool details = true;
    /// At most so many, for reading a page at a time.
    std::optional<std::int64_t> limit;
    /// Only those of runs under these.
    std::optional<RunConditions> conditions;
};

/// A study, open for reading. It never blocks a tuner, and each call sees all that was committed before it.
/// Use an object from one thread at a time. Every call throws InputError if the file turns out to be damaged.
class Study {
public:
    /// Throws InputError, and leaves the file as it was, if it is missing, damaged, too new or not a study.
    explicit Study(const std::filesystem::path& file);
    Study(Study&&) noexcept;
    Study& operator=(Study&&) noexcept;
    ~Study();

    /// Whether the file's header is a study's.
    static bool isStudy(const std::filesystem::path& file);

    /// Absolute.
    const std::filesystem::path& path() const { return path_; }

    /// Whether the path is the study's own, or that of its log or its lock.
    bool occupies(const std::filesystem::path& file) const;

    /// Whether it is of a schema that is read from a copy, which later changes to the file do not reach.
    bool isCopy() const;

    /// Whether a tuner has it now, in this process or another.
    bool isBeingTuned() const;

    /// In the order in which they were added.
    std::vector<Task> tasks() const;
    std::vector<Run> runs() const;

    /// Throws InputError unless the study has a task with this id.
    void requireTask(const std::string& id) const;

    /// Throws InputError if it has a task with one of their ids whose results mean something else.
    void requireRoomFor(const std::vector<Task>& added) const;

    /// A model that moved together with the study is given with its new path.
    WorkloadRecord workload(std::int64_t id) const;

    /// All tasks, with the skipped nodes and the notices of the latest workload. Of a model that was tuned in several
    /// mixes of precisions, only one mix's tasks are listed: the latest under the conditions, or else the latest.
    TaskList taskList(const std::optional<RunConditions>& conditions = {}) const;

    /// In the order tried. A trial's module is empty unless the file exists within the study's folder.
    std::vector<Trial> trials(const TrialFilter& filter = {}) const;
    std::optional<Trial> trial(std::int64_t id) const;

    /// The same, with what only the search needs to know.
    std::vector<TrialRecord> records(const TrialFilter& filter = {}) const;
    std::optional<TrialRecord> record(std::int64_t id) const;

    /// Reads a page at a time, so that a million trials never lie in memory at once.
    void forEachRecord(TrialFilter filter, const std::function<void(const TrialRecord&)>& visit) const;

    /// A task's trials under these conditions, without details.
    std::vector<TrialRecord> history(const std::string& task, const RunConditions& conditions) const;

    /// The largest group first, without the timeouts that were retried since.
    std::vector<Cause> failures() const;
    /// The same for a caller that asks again and again: only trials that the census lacks are read.
    std::vector<Cause> failures(FailureCensus& census, const std::optional<RunConditions>& conditions) const;

    Standing standing(const Task& task, const RunConditions& conditions) const;
    std::optional<Best> best(const Task& task, const RunConditions& conditions) const;

    /// Under the first of these conditions that has one. A winner that the very first rules out is passed over.
    std::optional<Best> best(const Task& task, const std::vector<RunConditions>& preferred) const;

    /// One for each task, device and thread count that has a winner, in the order of the tasks. Unless the conditions
    /// are given, they are preferred as in latestFirst().
    std::vector<Best> bests(std::vector<RunConditions> preferred = {}) const;

    /// Whether it has a verdict that covers all of its task's trials.
    bool isSettled(const Best& best) const;

    /// The object code that was timed. It is kept for winners and baselines. Code that has no checksum, or does not
    /// match it, counts as lost.
    std::optional<KernelObject> kernel(std::int64_t trial) const;

    std::vector<ExportRecord> exports() const;

    /// The one change that needs no StudyWriter, so that a study can be exported while it is being tuned.
    /// Throws Error if the file cannot be written.
    void recordExport(const ExportRecord& record) const;

    /// Defined in database.h, so only this folder can call it.
    auto& database() const;

protected:
    Study();

    std::filesystem::path path_;
    std::unique_ptr<Database> database_;
};

} // namespace tw
