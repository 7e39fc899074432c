#pragma once

#include "engine/tuning/run_terms.h"
#include "engine/workloads/model/mix_probe.h"

namespace tw {

/// Finds the fastest mix of a model's precisions within the options' error budget. Each figure is stored as it is
/// measured, and none that the study has is measured again.
class MixSearch {
public:
    /// The terms are those of the model as it is. Reads the samples, and changes nothing. Throws InputError.
    MixSearch(StudyWriter& study, const RunTerms& terms, const MixProbe::Listener& listener);

    /// Without a mix.
    const PrecisionGoal& goal() const { return goal_; }

    /// Gives the model's workload in the chosen mix.
    WorkloadRecord run();

    const std::set<std::string>& warnings() const { return probe_->warnings(); }

private:
    void measureLayers();
    void measureSensitivities();
    const Mix& measured(const Precisions& precisions);

    StudyWriter& study_;
    WorkloadRecord workload_;
    PrecisionGoal goal_;
    PrecisionSearch search_;
    std::optional<MixProbe> probe_;
};

/// Throws InputError unless the options' error budget, if they have one, can serve that workload.
void requireFitForMixes(const WorkloadRecord& workload, const TuningOptions& options);

/// Whether a resumed workload needs a search: it has no mix yet, or one for another budget, other samples or other
/// conditions. A mix whose model or samples are gone stays, since tuning needs neither.
bool needsMixSearch(const WorkloadRecord& stored, const TuningOptions& options, const TuningOptions& storedOptions,
                    const RunConditions& conditions);

} // namespace tw
