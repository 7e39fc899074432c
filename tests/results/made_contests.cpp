#include "tests/results/made_contests.h"

#include "engine/base/text.h"
#include "engine/trial/kernel_call.h"

#include <algorithm>

namespace tw::test {

std::string MadeContests::keyOf(const Task& task, const RunConditions& conditions) {
    return concat(task.id, conditions.cpu, conditions.threads, conditions.generator, conditions.timing);
}

double MadeContests::trueSeconds(const Task& task, const Config& config, const RunConditions& conditions) {
    const std::string hash = shortHash(keyOf(task, conditions) + textOf(config));
    return 1e-4 * (1 + 0.3 * (std::stoi(hash.substr(4, 4), nullptr, 16) % 6));
}

/// The baseline, the leader and that trial. Each has a spike in one of its rounds.
Pairing MadeContests::pairingOf(const Study& study, const Run& run, const Task& task, std::int64_t lastTrial) {
    const Lead lead = *study.standing(task, run.conditions).lead();
    Pairing pairing{run.id, lastTrial};
    for (const std::int64_t id : std::set{lead.baseline->trial, lead.trial, lastTrial}) {
        const Trial trial = study.trial(id).value();
        const double seconds = trueSeconds(task, trial.config, run.conditions);
        double& best = bestPaired_.try_emplace(keyOf(task, run.conditions), seconds).first->second;
        best = std::min(best, seconds);
        std::vector<double> rounds(15);
        for (double& round : rounds) {
            round = seconds * slowness_ * (1 + 0.01 * uniform());
        }
        rounds[random_() % rounds.size()] *= 5;
        pairing.entrants.push_back({id, trial.baseline, rounds});
    }
    return pairing;
}

void MadeContests::search(StudyWriter& study, const Run& run, const MadeTask& made) {
    const std::vector<TrialRecord> history = study.history(made.task.id, run.conditions);
    const KernelObject code{"symbol", "code"};
    std::int64_t last = 0;
    for (const Config& config : made.configs) {
        const bool baseline = config == made.configs.front();
        const auto tried = [&](const TrialRecord& record) { return record.trial.config == config; };
        if (std::ranges::any_of(history, tried) || (!baseline && chance(0.5))) {
            continue;
        }
        slowness_ = chance(0.3) ? 1 + 2 * uniform() : slowness_;
        const double luck = baseline || chance(0.7) ? 1 : 0.2 + 3 * uniform();
        TrialRecord record{{.run = run.id, .task = made.task.id, .baseline = baseline, .config = config}};
        if (!baseline && chance(0.1)) {
            record.trial.outcome = {Status::Crash, Phase::Check, "It crashed."};
            study.addTrial(record);
            continue;
        }
        record.trial.seconds = trueSeconds(made.task, config, run.conditions) * slowness_ * luck;
        record.trial.outcome.facts = {{std::string(compileFact), "cc -c scale.c"}};
        record.drift = 0.3 + 3 * uniform();
        last = study.addTrial(record, !made.task.isOperator() ? &code : nullptr);
        if (baseline || chance(0.7)) {
            study.addPairing(made.task.id, pairingOf(study, run, made.task, last));
        }
    }
    if (last != 0 && chance(0.6)) {
        Pairing finalists = pairingOf(study, run, made.task, last);
        finalists.verdict = study.standing(made.task, run.conditions).verdictOn(finalists);
        study.addPairing(made.task.id, finalists);
    }
}

void MadeContests::addRun(const std::filesystem::path& file, const WorkloadRecord& workload,
                          const std::vector<MadeTask>& tasks, const RunConditions& conditions) {
    StudyWriter study(file);
    Run run{.workload = study.addWorkload(workload),
            .conditions = conditions,
            .machine = workload.kind == "model" ? concat(R"({"other_layers_seconds": )", 1e-4 * uniform(), "}") : "{}",
            .state = RunState::Finished};
    study.addRun(run);
    for (const MadeTask& made : tasks) {
        search(study, run, made);
    }
}

} // namespace tw::test
