#include "engine/study/study_merge.h"

#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/study/evaluations.h"
#include "engine/study/imported.h"
#include "engine/study/precision_tables.h"
#include "engine/study/rows.h"
#include "engine/study/run_notes.h"

#include <QHash>

#include "engine/trial/facts.h"
#include <algorithm>
#include <set>

namespace tw {
namespace {

std::string machineName(const RunConditions& conditions) {
    return concat(conditions.cpu, " (", nameOf(conditions.target.os), ")");
}

class Merge {
public:
    Merge(const Study& source, TrialAppender& trials, TrialCounts& counts, const std::string& device)
        : source_(source), trials_(trials), counts_(counts), snapshot_(source_.database(), Transaction::Kind::Read),
          ownRuns_(trials.writer().runs()) {
        for (Run& run : source_.runs()) {
            // A copy that comes back holds this study's own runs, which keep their device.
            const auto isSame = [&](const Run& own) {
                return own.startedAt == run.startedAt && own.conditions == run.conditions;
            };
            if (std::ranges::none_of(ownRuns_, isSame)) {
                run.conditions.device = deviceFor(run.conditions, device);
            }
            const std::uint64_t key = TrialKeys::keyOf(run.conditions);
            runs_[run.id] = {run, key};
        }
    }

    void run(const std::function<bool(double)>& carryOn) {
        constexpr int trialsBetweenLooks = 1000;
        const auto total = static_cast<double>(lastTrialId(source_));
        bool goesOn = true;
        const auto copy = [&](const TrialColumns& trial) {
            copyTrial(trial);
            goesOn = counts_.records % trialsBetweenLooks != 0 || carryOn(static_cast<double>(counts_.records) / total);
            return goesOn;
        };
        mergePrecisionSearches(source_, trials_.writer());
        scanTrials(source_, 0, copy, TrialColumns::Part::Whole);
        copyKernels();
        copyPairings();
        if (goesOn) {
            mergeRunNotes(source_, trials_.writer(), [this](std::int64_t run) { return runFor(run); });
            copyEvaluations();
        }
    }

private:
    struct SourceRun {
        Run run;
        std::uint64_t key = 0;
        /// In the study that it is merged into, once it is there.
        std::int64_t id = 0;
    };

    std::string deviceFor(const RunConditions& conditions, const std::string& given) const {
        const std::string machine = machineName(conditions);
        if (conditions.imported() || (conditions.device != "local" && conditions.device != machine)) {
            return conditions.device;
        }
        if (!given.empty() && conditions.device == "local") {
            // Under one name, the winners of one CPU would hide the other's.
            const auto isAnother = [&](const Run& own) {
                return own.conditions.device == given && machineName(own.conditions) != machine;
            };
            return std::ranges::any_of(ownRuns_, isAnother) ? concat(given, " (", conditions.cpu, ")") : given;
        }
        bool hasLocal = false;
        for (const Run& run : ownRuns_) {
            const std::string& name = run.conditions.device;
            if (machineName(run.conditions) == machine && (name == "local" || name == machine)) {
                return name;
            }
            hasLocal = hasLocal || name == "local";
        }
        return !hasLocal && machine == machineName({.cpu = cpuName(), .target = hostTarget()}) ? "local" : machine;
    }

    std::int64_t workloadFor(std::int64_t id) {
        std::int64_t& own = workloads_[id];
        if (own == 0) {
            const WorkloadRecord workload = source_.workload(id);
            own = trials_.writer().addWorkload(workload);
            for (const Task& task : workload.tasks.tasks) {
                const auto counterpart = source_.database().value<std::string>(
                    "SELECT counterpart FROM imported_tasks WHERE task_id = ?", task.id);
                if (counterpart) {
                    trials_.writer().database().execute(
                        "INSERT OR IGNORE INTO imported_tasks (task_id, counterpart) VALUES (?, ?)", task.id,
                        counterpart);
                }
            }
        }
        return own;
    }

    /// Adds the run when it is first needed. One that was merged before, and has grown since, is carried on.
    std::int64_t runFor(std::int64_t id) {
        SourceRun& entry = sourceRun(id);
        if (entry.id != 0) {
            return entry.id;
        }
        Run run = entry.run;
        run.firstRun = run.firstRun < id ? runFor(run.firstRun) : 0;
        run.workload = workloadFor(run.workload);
        // Nothing will ever finish it here.
        run.state = run.state == RunState::Running ? RunState::Stopped : run.state;
        const auto earlier = std::find_if(ownRuns_.begin(), ownRuns_.end(), [&](const Run& own) {
            return own.startedAt == run.startedAt && own.conditions == run.conditions && own.workload == run.workload;
        });
        StudyWriter& study = trials_.writer();
        if (earlier == ownRuns_.end()) {
            study.addRun(run);
            run.startedAt = entry.run.startedAt;
        } else if (run.elapsedSeconds < earlier->elapsedSeconds) {
            // The copy was made before the run had ended here.
            return entry.id = earlier->id;
        } else {
            run.id = earlier->id;
        }
        study.updateRun(run);
        return entry.id = run.id;
    }

    SourceRun& sourceRun(std::int64_t id) {
        const auto found = runs_.find(id);
        if (found == runs_.end()) {
            refuseDamaged(source_.path(), concat("it lacks run ", id));
        }
        return found->second;
    }

    /// Nothing if the trial was not reached before a cancel.
    std::optional<std::int64_t> trialFor(std::optional<std::int64_t> id) const {
        return id && trialIds_.contains(*id) ? std::optional(trialIds_[*id]) : std::nullopt;
    }

    /// The trial that one of them names has another number here.
    OutcomeFacts factsFor(const TrialColumns& trial) const {
        Outcome outcome{.facts = readFacts(source_.database(), trial.facts)};
        if (const auto twin = trialFor(integerFrom(factOf(outcome, fact::sameAs)))) {
            setFact(outcome, fact::sameAs, concat(*twin));
        }
        return std::move(outcome.facts);
    }

    void copyTrial(TrialColumns trial) {
        ++counts_.records;
        counts_.failures += trial.status == Status::Ok ? 0 : 1;
        const SourceRun& source = sourceRun(trial.run);
        const std::uint64_t key = keys_.next(source.key, trial);
        std::optional<std::int64_t> own = trials_.find(key);
        if (!own) {
            trial.run = runFor(trial.run);
            trial.retryOf = trialFor(trial.retryOf);
            own = trials_.add(key, trial, factsFor(trial));
            ++counts_.added;
        }
        if (const auto line = lines_.find(trial.id); line != lines_.end()) {
            keepImportedLine(trials_.writer(), *own, line->second);
        }
        if (!source.run.conditions.imported()) {
            trialIds_.insert(trial.id, *own);
            if (trial.baseline) {
                baselines_.insert(trial.id);
            }
        }
    }

    void copyKernels() {
        for (Statement rows = source_.database().query("SELECT trial_id FROM kernels"); rows.next();) {
            const auto id = rows.read<std::int64_t>();
            const std::optional<std::int64_t> trial = trialFor(id);
            if (const auto kernel = trial && !trials_.writer().kernel(*trial) ? source_.kernel(id) : std::nullopt) {
                trials_.writer().keepKernel(*trial, *kernel);
            }
        }
    }

    void copyEvaluations() {
        for (Evaluation& evaluation : evaluationsOf(source_)) {
            for (LayerTiming& layer : evaluation.layers) {
                layer.trial = trialFor(layer.trial);
            }
            if (evaluation.run) {
                evaluation.device = sourceRun(*evaluation.run).run.conditions.device;
                evaluation.run = runFor(*evaluation.run);
            }
            addEvaluation(trials_.writer(), evaluation);
        }
    }

    void copyPairings() {
        for (const RunConditions& conditions : conditionsOf(source_.runs())) {
            const std::int64_t id = idOf(source_.database(), conditions);
            for (const Task& task : conditions.imported() ? std::vector<Task>() : source_.tasks()) {
                copyPairingsOf(task.id, id);
            }
        }
    }

    void copyPairingsOf(const std::string& task, std::int64_t conditions) {
        StudyWriter& study = trials_.writer();
        std::map<std::int64_t, std::vector<Pairing>> known;
        for (const Pairing& row : pairingsOf(source_.database(), task, conditions)) {
            const std::optional<Pairing> pairing = pairingFor(row, task, conditions);
            if (!pairing) {
                continue;
            }
            const std::int64_t own = idOf(study.database(), sourceRun(row.run).run.conditions);
            if (!known.contains(own)) {
                known[own] = pairingsOf(study.database(), task, own);
            }
            const Pairing::Entrant& first = pairing->entrants.front();
            const auto isSame = [&](const Pairing& other) {
                return other.run == pairing->run && other.verdict == pairing->verdict &&
                       other.find(first.trial) != nullptr && other.find(first.trial)->seconds == first.seconds;
            };
            if (std::ranges::none_of(known[own], isSame)) {
                study.addPairing(task, *pairing);
            }
        }
    }

    /// With this study's ids. Nothing if a cancel came before one of its trials.
    std::optional<Pairing> pairingFor(const Pairing& row, const std::string& task, std::int64_t conditions) {
        // A verdict of schema 2 names the study's last trial, which may be another task's or an imported one.
        const auto last = trialFor(source_.database().value<std::int64_t>(
            "SELECT id FROM trials WHERE id <= ? AND +task_id = ? AND +conditions_id = ? ORDER BY id DESC LIMIT 1",
            row.afterTrial, task, conditions));
        Pairing pairing{.afterTrial = last.value_or(0), .verdict = trialFor(row.verdict)};
        for (const Pairing::Entrant& entrant : row.entrants) {
            if (const auto trial = trialFor(entrant.trial); trial && !entrant.seconds.empty()) {
                pairing.entrants.push_back({*trial, baselines_.contains(entrant.trial), entrant.seconds});
            }
        }
        if (!last || pairing.entrants.empty() || pairing.entrants.size() < row.entrants.size()) {
            return std::nullopt;
        }
        pairing.run = runFor(row.run);
        return pairing;
    }

    const Study& source_;
    TrialAppender& trials_;
    TrialCounts& counts_;
    /// The source may be being tuned.
    Transaction snapshot_;
    std::vector<Run> ownRuns_;
    TrialKeys keys_;
    // By their ids in the source.
    std::map<std::int64_t, std::string> lines_ = importedLines(source_);
    std::map<std::int64_t, SourceRun> runs_;
    std::map<std::int64_t, std::int64_t> workloads_;
    QHash<std::int64_t, std::int64_t> trialIds_;
    std::set<std::int64_t> baselines_;
};

} // namespace

void mergeStudy(const Study& other, TrialAppender& trials, TrialCounts& counts, const std::string& device,
                const std::function<bool(double)>& carryOn) {
    Merge(other, trials, counts, device).run(carryOn);
}

} // namespace tw
