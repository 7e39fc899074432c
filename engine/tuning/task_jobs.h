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
    double buildTimeoutSeconds() const;
    /// For a reference, or a config that has been built before: the limit is only against a builder that hangs.
    double patientBuildSeconds() const;

    /// The default limits grow with the baseline's own times. Other trials are passed over.
    void noteBaseline(const Trial& trial);
    /// The same for a trial that was read without its details.
    void noteBaseline(const Study& study, const Trial& trial);
    /// About how long a call of a config with this result takes, by the clock.
    double callSeconds(double cost) const { return task_.reportedUnit ? baselineSeconds_.value_or(0) : cost; }

private:
    std::optional<ProgramScoring> scoring() const;
    /// For a step of a program, whose baseline may take any time.
    double limitAfterBaseline(std::string_view fact, double factor, double least) const;

    const RunTerms& terms_;
    Task task_;
    std::unique_ptr<Tunable> tunable_;
    std::optional<double> baselineSeconds_;
    /// Of a program, whose facts say what each step took.
    std::optional<Outcome> baselineOutcome_;
};

/// A trial's outcome from those of its two jobs. A failure on the device keeps what its build knew, such as the source.
Outcome joined(Outcome built, Outcome ran);

} // namespace tw
