#pragma once

#include "engine/tuning/task_run.h"
#include "engine/tuning/turns.h"

namespace tw {

/// A few timings of one task's candidates on the home device, each of which decides the next. It runs nothing.
class Bout {
public:
    /// `work` is "control" or "verify".
    Bout(TaskRun& task, const char* work) : task(task), work(work) {}
    virtual ~Bout() = default;

    /// Of the next timing; none once the bout is over. It may be asked again before they are timed.
    virtual std::vector<Candidate*> entrants() = 0;
    virtual RunRequest request(const std::vector<Candidate*>& entrants) = 0;
    virtual void take(const std::vector<Candidate*>& entrants, const RunReply& reply) = 0;

    TaskRun& task;
    const char* work;

protected:
    RetimeRequest retiming(const std::vector<Candidate*>& entrants, double seconds, int leastRounds,
                           int mostRounds) const;
};

/// Carries one bout at a time through the bench, and first builds the entrants that this run has no module for.
class BoutRunner {
public:
    BoutRunner(StudyWriter& study, const Run& run, Bench& bench, Turns& turns)
        : study_(study), run_(run), bench_(bench), turns_(turns) {}

    /// Takes in the jobs that have ended, and starts the next. True once the bout is over.
    bool advance(Bout& bout);
    /// After the bench has abandoned its jobs.
    void forget();
    bool isBuilding() const { return building_ > 0; }

private:
    struct Rebuild {
        std::int64_t trial = 0;
        std::filesystem::path module;
        BuildReply reply;
    };

    void startBuilds(TaskRun& task, const std::vector<Candidate*>& candidates);
    void takeBuilds(TaskRun& task);

    StudyWriter& study_;
    const Run& run_;
    Bench& bench_;
    Turns& turns_;
    int building_ = 0;
    std::vector<Rebuild> rebuilt_;
    /// Those that are being timed.
    std::vector<Candidate*> entrants_;
    std::optional<RunReply> reply_;
};

} // namespace tw
