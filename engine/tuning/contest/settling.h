#pragma once

#include "engine/tuning/attempt.h"
#include "engine/tuning/contest/bout.h"
#include "engine/tuning/run_clock.h"

namespace tw {

/// Whether a new trial looks so much faster than the leader that the two should be paired at once.
bool threatensLead(const Attempt& attempt);

/// Keeps luck and drift from misleading the search. It times the leader again, as a control, and puts a batch's
/// correct trials on the board with their times corrected by that. Those that may be faster then duel with the leader.
class Settling final : public Bout {
public:
    /// The attempts are recorded, and of one task.
    Settling(std::vector<Attempt> batch, const RunClock& clock, Notices& notices);

    std::vector<Candidate*> entrants() override;
    RunRequest request(const std::vector<Candidate*>& entrants) override;
    void take(const std::vector<Candidate*>& entrants, const RunReply& reply) override;

    /// The batch with its steady times. If the bout is not over, the final retiming will sort them out.
    std::vector<Attempt> finish();

private:
    enum class Step { Control, Duels, Over };

    bool mayDuel() const;
    void takeControl(const Candidate& leader, const MeasureReply& control);
    void admitBatch(std::optional<double> toBeat);
    void admitExactBatch(double toBeat);
    void takeDuel(const std::vector<Candidate*>& entrants, const RetimeReply& reply);
    void renewNominations(const std::vector<Candidate*>& entrants, const RetimeReply& reply);

    std::vector<Attempt> batch_;
    const RunClock& clock_;
    Notices& notices_;
    Leaderboard& board_;
    Step step_ = Step::Control;
    std::size_t duels_ = 0;
    double duelStartedAt_ = 0;
    /// Which of the ever longer looks the next duel takes.
    std::size_t look_ = 0;
};

} // namespace tw
