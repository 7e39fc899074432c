#include "engine/importing/study_merge.h"

#include "engine/platform/host.h"
#include "engine/store/columns.h"
#include "engine/store/trial_rows.h"
#include "engine/task/text.h"

#include <QHash>

#include <algorithm>

namespace tw {
namespace {

std::string machineName(const std::string& cpu, Os os) {
    return concat(cpu, " (", nameOf(os), ")");
}

std::string machineName(const RunConditions& conditions) {
    return machineName(conditions.cpu, conditions.target.os);
}

class Merge {
public:
    Merge(TrialAppender& trials, FileReport& report, const std::string& device)
        : trials_(trials), report_(report), source_(report.file),
          snapshot_(source_.database(), Transaction::Kind::Read), ownRuns_(trials.writer().runs()) {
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
        report_.format = "study";
        copyTrials(carryOn);
        copyKernels();
        copyVerdicts();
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
            return given;
        }
        bool hasLocal = false;
        for (const Run& run : ownRuns_) {
            const std::string& name = run.conditions.device;
            if (machineName(run.conditions) == machine && (name == "local" || name == machine)) {
                return name;
            }
            hasLocal = hasLocal || name == "local";
        }
        return !hasLocal && machine == machineName(cpuName(), hostTarget().os) ? "local" : machine;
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
            study.database().execute("UPDATE runs SET started_at = ? WHERE id = ?", entry.run.startedAt, run.id);
        } else {
            run.id = earlier->id;
            study.updateRun(run);
        }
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

    void copyTrials(const std::function<bool(double)>& carryOn) {
        constexpr int trialsBetweenLooks = 1000;
        const auto total = static_cast<double>(lastTrialId(source_));
        Statement rows = source_.database().query(
            "SELECT t.id, run_id, task_id, config, status, seconds, finished_at, samples, phase, message, log, "
            "baseline, drift, timeout_seconds, retry_of, command, facts, line FROM trials t "
            "LEFT JOIN trial_facts f ON f.trial_id = t.id LEFT JOIN imported_lines l ON l.trial_id = t.id ORDER BY "
            "t.id");
        while (rows.next()) {
            copyTrial(rows);
            if (report_.records % trialsBetweenLooks == 0 && !carryOn(static_cast<double>(report_.records) / total)) {
                return;
            }
        }
    }

    void copyTrial(Statement& row) {
        std::int64_t id = 0;
        std::int64_t run = 0;
        StoredTrial trial;
        std::optional<std::string> facts;
        std::optional<std::string_view> line;
        row.readInto(id, run, trial.task, trial.config, trial.status, trial.seconds, trial.finishedAt, trial.samples,
                     trial.phase, trial.message, trial.log, trial.baseline, trial.drift, trial.timeoutSeconds,
                     trial.retryOf, trial.command, facts, line);
        ++report_.records;
        report_.failures += trial.status == nameOf(Status::Ok) ? 0 : 1;

        const std::uint64_t key = keys_.next(sourceRun(run).key, trial);
        std::optional<std::int64_t> own = trials_.find(key);
        if (!own) {
            trial.retryOf = trialFor(trial.retryOf);
            own = trials_.add(key, runFor(run), trial, readFacts(source_.database(), facts.value_or("[]")));
            ++report_.added;
        }
        if (line) {
            trials_.writer().database().execute("INSERT OR IGNORE INTO imported_lines (trial_id, line) VALUES (?, ?)",
                                                own, line);
        }
        if (!sourceRun(run).run.conditions.imported()) {
            trialIds_.insert(id, *own);
        }
    }

    void copyKernels() {
        Statement rows = source_.database().query("SELECT trial_id, symbol, code FROM kernels");
        while (rows.next()) {
            const auto trial = trialFor(rows.read<std::int64_t>());
            KernelObject kernel;
            rows.readInto(kernel.symbol, kernel.code);
            if (trial && !trials_.writer().kernel(*trial)) {
                trials_.writer().keepKernel(*trial, kernel);
            }
        }
    }

    void copyVerdicts() {
        Statement rows =
            source_.database().query("SELECT run_id, trial_id, baseline_trial_id, last_trial_id, seconds, "
                                     "baseline_seconds, speedup, error, samples FROM verdicts ORDER BY id");
        bool added = false;
        while (rows.next()) {
            added = copyVerdict(rows) || added;
        }
        if (added) {
            orderVerdicts(trials_.writer().database());
        }
    }

    bool copyVerdict(Statement& row) {
        TaskVerdict verdict;
        std::int64_t last = 0;
        row.readInto(verdict.run, verdict.trial, verdict.baselineTrial, last, verdict.seconds, verdict.baselineSeconds,
                     verdict.speedup, verdict.error);
        std::map<std::int64_t, std::vector<double>> samples;
        readColumn(row.read<std::string>(), samples);
        for (auto& [trial, seconds] : samples) {
            verdict.samples[trialFor(trial).value_or(0)] = std::move(seconds);
        }
        // The last trial of all may have been an imported one.
        const auto lastOwn = trialFor(source_.database().value<std::int64_t>(
            "SELECT max(t.id) FROM trials t, trials w WHERE w.id = ? AND t.id <= ? AND t.task_id = w.task_id AND "
            "t.conditions_id = w.conditions_id",
            verdict.trial, last));
        const auto winner = trialFor(verdict.trial);
        if (!winner || !lastOwn ||
            trials_.writer().database().value<int>("SELECT 1 FROM verdicts WHERE trial_id = ? AND seconds = ?", winner,
                                                   verdict.seconds)) {
            return false;
        }
        const std::int64_t run = runFor(verdict.run);
        trials_.writer().database().execute(
            "INSERT INTO verdicts (run_id, trial_id, baseline_trial_id, last_trial_id, seconds, baseline_seconds, "
            "speedup, error, samples) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            run, winner, trialFor(verdict.baselineTrial), lastOwn, verdict.seconds, verdict.baselineSeconds,
            verdict.speedup, verdict.error, columnOf(verdict.samples));
        return true;
    }

    /// A study takes its last verdict for the latest, and trials with higher ids for newer than that. After a merge
    /// ids no longer follow time, so this makes both true again.
    static void orderVerdicts(const Database& database) {
        database.script(R"sql(
            UPDATE verdicts SET id = -place FROM (
                SELECT v.id AS old, row_number() OVER (ORDER BY started_at, v.id) AS place
                FROM verdicts v JOIN runs r ON r.id = run_id) WHERE id = old;
            UPDATE verdicts SET id = -id WHERE id < 0;
            UPDATE verdicts SET last_trial_id = coalesce((
                SELECT coalesce(nullif(min(t.id) FILTER (WHERE later.started_at > own.started_at) - 1, 0), max(t.id))
                FROM trials winner, runs own, trials t, runs later
                WHERE winner.id = verdicts.trial_id AND own.id = verdicts.run_id AND later.id = t.run_id
                    AND t.task_id = winner.task_id AND t.conditions_id = winner.conditions_id), last_trial_id)
            WHERE NOT EXISTS (SELECT 1 FROM trials t, trials winner WHERE winner.id = verdicts.trial_id
                AND t.run_id = verdicts.run_id AND t.task_id = winner.task_id AND t.id > last_trial_id)
        )sql");
    }

    TrialAppender& trials_;
    FileReport& report_;
    Study source_;
    /// The source may be being tuned.
    Transaction snapshot_;
    std::vector<Run> ownRuns_;
    TrialKeys keys_;
    // By their ids in the source.
    std::map<std::int64_t, SourceRun> runs_;
    std::map<std::int64_t, std::int64_t> workloads_;
    QHash<std::int64_t, std::int64_t> trialIds_;
};

} // namespace

void mergeStudy(TrialAppender& trials, FileReport& report, const std::string& device,
                const std::function<bool(double)>& carryOn) {
    Merge(trials, report, device).run(carryOn);
}

} // namespace tw
