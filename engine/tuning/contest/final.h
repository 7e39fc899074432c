#pragma once

#include "engine/tuning/contest/bout.h"
#include "engine/tuning/run_clock.h"

namespace tw {

inline constexpr std::size_t mostFinalists = 5;

/// The rough cost of a task's final: of loading and checking the entrants, and of one round of them.
struct FinalCost {
    FinalCost(TaskRun& task, std::size_t finalists);
    double least() const;

    double setUp = 0;
    double round = 0;
};

/// Times a task's finalists in turn with its baseline, and stores the verdict.
class Final final : public Bout {
public:
    /// It aims to take `seconds`, and begins no second look that would pass the deadline on the clock.
    Final(TaskRun& task, const RunClock& clock, double seconds, std::optional<double> deadline, Notices& notices);

    std::vector<Candidate*> entrants() override;
    RunRequest request(const std::vector<Candidate*>& entrants) override;
    void take(const std::vector<Candidate*>& entrants, const RunReply& reply) override;

private:
    std::vector<std::int64_t> worthASecondLook(std::int64_t firstEntrant) const;
    void storeVerdict();

    const RunClock& clock_;
    Notices& notices_;
    double seconds_;
    double end_;
    std::optional<double> deadline_;
    std::size_t finalists_ = mostFinalists;
    bool hadBaseline_;
    /// The rounds so far, and the trials that get more.
    std::optional<Pairing> pairing_;
    std::vector<std::int64_t> secondLook_;
    bool isOver_ = false;
};

} // namespace tw
