#pragma once

#include "engine/results/charts/chart.h"
#include "engine/results/run.h"
#include "engine/results/trial_set.h"

// The progress of several searches of one task, in one chart.
namespace tw::analysis {

enum class Grouping { Runs, Tuners, Devices, Studies };

/// The leader's history during one search.
struct Curve {
    struct Step {
        /// Trials and seconds since the search began.
        double trials = 0, elapsed = 0;
        double seconds = 0;
        /// Zero for a trial of another study.
        std::int64_t trial = 0;
    };

    std::string name;
    /// Each change of the leader, and each verdict. A search that follows another starts from that one's leader.
    std::vector<Step> steps;
    /// The whole search. It took no time if its log has no clock.
    double trials = 0, elapsed = 0;
};

/// One curve for each run, tuner or set of conditions, or one named `study`. A resumed run carries on the one that
/// it resumes, and a tuner's runs follow one another. Runs under unequal conditions never share a curve, and its name
/// says where it ran unless that is `shown`.
std::vector<Curve> curvesOf(const TrialSet& set, const std::vector<Run>& runs, Grouping grouping,
                            const RunConditions& shown, const std::string& study = {});

/// The leads for a filter that shows only these ascending ids. Most were never timed in turn, so the least time leads.
std::vector<Lead> leadsAmong(const TrialSet& set, const std::vector<std::int64_t>& ids, const std::vector<Run>& runs);

/// `filtered` says that the curves come from leadsAmong().
Chart overlayChart(const Task& task, std::vector<Curve> curves, Grouping grouping, bool byTime, bool filtered = false);

} // namespace tw::analysis
