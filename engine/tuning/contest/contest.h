#pragma once

#include "engine/study/study_writer.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/tuning/contest/leaderboard.h"
#include "engine/tuning/notices.h"

namespace tw {

/// Who leads one task under a run's conditions: its Standing, kept in step with the study, and the candidates.
class Contest {
public:
    /// The run need not have its id yet.
    Contest(StudyWriter& study, const Run& run, Task task, Notices& notices);

    const Standing& standing() const { return standing_; }
    std::optional<double> bestSeconds() const;

    /// Reads the Standing again, after a trial that may lead by its own time alone.
    void reread();
    /// Stores the present leader as a pairing of one, after which no trial can lead that way.
    void open();
    Pairing pairingOf(const std::vector<Candidate*>& entrants, const RetimeReply& reply) const;
    /// Stores the pairing, and the code of whoever leads after it.
    void record(const Pairing& pairing);
    void storeDrifts(const std::vector<Candidate*>& candidates);
    /// Takes a candidate that failed when it was built or run again out of the contest, and says so.
    void disqualify(std::int64_t trial, const Outcome& outcome);

    Leaderboard board;
    /// The seconds that pairings may still take without finding a new leader. Trials earn more.
    double pairingAllowance = 0.25;
    /// As MeasureReply::isExact. One trial then tells the truth, and a pairing costs next to nothing.
    bool isExact = false;
    /// The task's latest trial under the run's conditions; zero if it has none.
    std::int64_t lastTrial = 0;
    /// Whether a verdict covers all of its trials.
    bool verified = false;

private:
    void follow(Standing standing);

    StudyWriter& study_;
    const Run& run_;
    Task task_;
    Notices& notices_;
    Standing standing_;
};

} // namespace tw
