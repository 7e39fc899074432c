#include "engine/tuning/task_jobs.h"

#include "engine/study/study.h"
#include "engine/trial/facts.h"

#include <algorithm>
#include <cmath>

namespace tw {

TaskJobs::TaskJobs(const RunTerms& terms, Task task)
    : terms_(terms), task_(std::move(task)),
      tunable_(workloadNamed(task_.kind).open(terms.workload, task_, terms.conditions)) {}

void TaskJobs::build(Bench& bench, const BuildModule& request, double timeoutSeconds, const Bench::Built& done) const {
    bench.build(request, timeoutSeconds, task_.id,
                [=, this, &bench, saves = tunable_->harmlessSaves()](BuildReply reply) {
                    if (tunable_->harmlessSaves() == saves) {
                        done(std::move(reply));
                    } else {
                        build(bench, request, timeoutSeconds, done);
                    }
                });
}

void TaskJobs::buildReference(Bench& bench, const std::filesystem::path& sibling, std::function<void()> done) const {
    const BuildModule request = tunable_->referenceRequest(sibling);
    build(bench, request, patientBuildSeconds(), [this, request, done = std::move(done)](const BuildReply& reply) {
        tunable_->takeReference(request, reply.outcome);
        done();
    });
}

MeasureRequest TaskJobs::measure(KernelModule module) const {
    return {.spec = task_.spec,
            .threads = terms_.conditions.threads,
            .module = std::move(module),
            .timing = terms_.timing,
            .timeoutSeconds = runTimeoutSeconds(),
            .call = tunable_->call(),
            .program = scoring()};
}

RetimeRequest TaskJobs::retime(std::vector<KernelModule> modules) const {
    return {.spec = task_.spec,
            .threads = terms_.conditions.threads,
            .modules = std::move(modules),
            .timing = terms_.timing,
            // They have all met the limit once; a near miss now should not cost the verdict.
            .timeoutSeconds = std::max(10.0, 2 * runTimeoutSeconds()),
            .call = tunable_->call(),
            .program = scoring()};
}

std::optional<ProgramScoring> TaskJobs::scoring() const {
    std::optional<ProgramScoring> scoring = tunable_->scoring();
    if (scoring) {
        scoring->buildLimitSeconds = buildTimeoutSeconds();
        scoring->checkLimitSeconds = limitAfterBaseline(fact::checkSeconds, 10, 10);
        scoring->startLimitSeconds = baselineOutcome_ ? limitAfterBaseline(fact::startSeconds, 4, 2) : 60;
    }
    return scoring;
}

void TaskJobs::noteBaseline(const Trial& trial) {
    if (trial.baseline && trial.seconds) {
        baselineSeconds_ = task_.reportedUnit ? numberFactOf(trial.outcome, fact::runSeconds) : trial.seconds;
        baselineOutcome_ = Outcome{.facts = trial.outcome.facts};
    }
}

void TaskJobs::noteBaseline(const Study& study, const Trial& trial) {
    noteBaseline(trial.baseline && task_.isProgram() ? study.trial(trial.id).value() : trial);
}

double TaskJobs::limitAfterBaseline(std::string_view fact, double factor, double least) const {
    constexpr double weekSeconds = 7 * 86400;
    return baselineOutcome_ ? std::max(least, std::ceil(factor * numberFactOf(*baselineOutcome_, fact).value_or(0)))
                            : weekSeconds;
}

double TaskJobs::buildTimeoutSeconds() const {
    // The baseline was built alone, and the others share the cores.
    return terms_.options.buildTimeoutSeconds.value_or(
        task_.isProgram() ? limitAfterBaseline(fact::buildSeconds, 20, 60) : 10);
}

double TaskJobs::runTimeoutSeconds() const {
    if (task_.isProgram()) {
        return terms_.options.runTimeoutSeconds.value_or(limitAfterBaseline(fact::runSeconds, 10, 10));
    }
    // Before the baseline has a time, suppose that it is a slow one.
    constexpr double slowFlops = 5e9;
    const double baseline = baselineSeconds_.value_or(static_cast<double>(task_.flop.value_or(0)) / slowFlops);
    return terms_.options.runTimeoutSeconds.value_or(defaultRunTimeoutSeconds(baseline, terms_.timing));
}

double TaskJobs::patientBuildSeconds() const {
    return std::max(buildTimeoutSeconds(), 60.0);
}

Outcome joined(Outcome built, Outcome ran) {
    ran.log.insert(0, built.log);
    if (!ran.ok()) {
        ran.facts.insert(ran.facts.begin(), built.facts.begin(), built.facts.end());
        return ran;
    }
    for (const std::string_view name : {compileFact, fact::code, fact::buildSeconds}) {
        if (std::string known = factOf(built, name); !known.empty()) {
            setFact(ran, name, std::move(known));
        }
    }
    return ran;
}

} // namespace tw
