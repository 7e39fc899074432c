#pragma once

#include "engine/runner/own_kernels/blind_spots.h"
#include "engine/runner/supervisor_line.h"

namespace tw {

/// What is known of one draw of the inputs.
struct Findings {
    /// By argument.
    std::vector<RightResult> results;
    /// Why they could prove nothing; empty if they can.
    std::string complaint;
    /// Of the results, and in the first draw's of the second's too.
    std::string digest;
};

/// Learns from an own kernel's reference what is right, and judges results by it. The supervisor keeps all that is
/// learnt, so no question is put to the reference twice in a run. The checks throw Refusal.
///
/// Only the first question must be answered. Before each other, what holds without the answer is kept: if the reference
/// then crashes or hangs, the supervisor gives the request to a new child, which goes on from there.
class Referee {
public:
    /// `callReference` makes one call with the arguments as they are.
    Referee(const KernelCall& call, Arguments& arguments, SupervisorLine& line, std::function<void()> callReference);

    /// Sets the arguments to the inputs that every trial gets. Throws if their results could prove nothing.
    void useFirstDraw();
    /// Sets them to other seeded values. False, with no change, if there are no right results for those.
    bool useSecondDraw();

    /// Of what the arguments hold now. It may call the reference, after which they hold no results.
    Deviation judge();

    const std::string& digest() const { return findings_.digest; }

private:
    void learn();
    void learnFromOtherDraws(const Observation& first);
    bool provesNothing(const std::vector<BlindSpot>& spots, const Observation& first);
    void tryFarRanges(const std::vector<BlindSpot>& spots, const Observation& first);
    void measureTerms();

    Observation observe(Contents inputs);
    /// A call that need not succeed.
    void callAside();
    void complain(std::string complaint);
    void keep();

    const KernelCall& call_;
    Arguments& arguments_;
    SupervisorLine& line_;
    std::function<void()> callReference_;
    int draw_ = 0;
    /// Of the draw in use.
    Findings findings_;
};

} // namespace tw
