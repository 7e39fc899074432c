#pragma once

#include "engine/results/trial_set.h"

// Which knobs mattered: permutation importance, on trials held out from boosted trees that predict log time.
namespace tw::analysis {

struct KnobImportance {
    std::string knob;
    /// The part of the variance of log time that the knob has a hand in: an estimate of its total Sobol index.
    /// Knobs that act together each count what they share, so the sum can exceed 1.
    double share = 0;
    /// Two standard errors.
    double error = 0;
    /// How many values were tried.
    std::size_t values = 0;
    KnobValue fastestValue;

    /// Whether it can be told from a knob that does nothing.
    bool mattered() const { return share > error && share >= 0.01; }
};

struct Importance {
    enum class Finding { Ranked, TooFewTrials, NothingVaries, Unexplained };

    Finding finding = Finding::TooFewTrials;
    /// The knobs that varied, the most important first. Empty unless they could be ranked.
    std::vector<KnobImportance> knobs;
    /// Distinct timed configs: how many were used, and how many a ranking needs.
    std::size_t configs = 0, needed = 0;
    /// Whether those were drawn from more.
    bool sampled = false;
    /// R² on configs that the trees had not seen.
    double explained = 0;
};

/// Takes under a second, however many trials there are. The same trials give the same answer.
Importance importanceOf(const TrialSet& set);

/// For scripts, such as "too_few_trials".
std::string_view codeOf(Importance::Finding finding);

/// What the ranking rests on, or why there is none.
std::string explanationOf(const Importance& importance);

} // namespace tw::analysis
