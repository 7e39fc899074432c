#pragma once

#include "engine/tuning/run_terms.h"

namespace tw {

/// The requests that build and time one task's configs, with their limits.
class TaskJobs {
public:
    /// The terms must outlast it. Throws InputError for a mistake in the workload's files.
    TaskJobs(const RunTerms& terms, Task task);

    const RunTerms& terms() const { return terms_; }
    Tunable& tunable() const { return *tunable_; }

    /// Builds it again if the user saved a file meanwhile.
    void build(Bench& bench, const BuildModule& request, double timeoutSeconds, const Bench::Built& done) const;

    /// Builds the reference that the tunable lacks, beside `sibling`.
    void buildReference(Bench& bench, const std::filesystem::path& sibling, std::function<void()> done) const;

    MeasureRequest measure(KernelModule module) const;
    RetimeRequest retime(std::vector<KernelModule> modules) const;
    double runTimeoutSeconds() const;
    /// For a reference, or a config that has been built before: the limit is only against a builder that hangs.
    double patientBuildSeconds() const;

    /// The default limit grows with the baseline's own time. Other trials are passed over.
    void noteBaseline(const Trial& trial) {
        baselineSeconds_ = trial.baseline && trial.seconds ? trial.seconds : baselineSeconds_;
    }

private:
    const RunTerms& terms_;
    Task task_;
    std::unique_ptr<Tunable> tunable_;
    std::optional<double> baselineSeconds_;
};

/// A trial's outcome from those of its two jobs. A failure on the device keeps what its build knew, such as the source.
Outcome joined(Outcome built, Outcome ran);

} // namespace tw
