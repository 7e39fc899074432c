#pragma once

#include "engine/results/packed_trials.h"
#include "engine/results/run.h"
#include "engine/results/standing.h"
#include "engine/trial/task.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// A task's trials with a column for each knob, as every analysis reads them.
namespace tw::analysis {

struct TrialFacts {
    std::int64_t id = 0;
    std::int64_t run = 0;
    /// Zero for a failure.
    double seconds = 0;
    /// Unix time; zero where a log did not record it.
    double finishedAt = 0;

    bool timed() const { return seconds > 0; }
};

struct KnobColumn {
    std::string name;
    /// Those that occur, in the order of comesBefore. A trial without this knob has the value "(none)".
    std::vector<KnobValue> values;
    /// For each trial, a position in `values`.
    std::vector<std::int32_t> levels;

    bool varies() const { return values.size() > 1; }
};

struct TrialSet {
    Task task;
    /// In the order tried.
    std::vector<TrialFacts> trials;
    std::vector<KnobColumn> knobs;
    /// Who led, under the conditions of these trials or of each of them in turn. No filter changes it.
    std::vector<Lead> leads;

    /// Null if there is no such knob.
    const KnobColumn* knob(const std::string& name) const;
};

using TrialPredicate = std::function<bool(const TrialFacts&)>;

/// Numbers by size, then texts as a person sorts them: "[2, 8]" before "[16, 1]".
bool comesBefore(const KnobValue& one, const KnobValue& other);

/// Accepts the trials of the runs that had these conditions, since no others can be compared.
TrialPredicate under(const RunConditions& conditions, const std::vector<Run>& runs);

/// From trials that are all of this task. An empty predicate takes all.
TrialSet trialSetOf(const Task& task, const PackedTrials& trials, const TrialPredicate& wanted = {});

} // namespace tw::analysis
