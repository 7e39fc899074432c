#include "engine/tuning/rerun.h"

#include "engine/task/error.h"
#include "engine/task/text.h"
#include "engine/tuning/diagnosis.h"
#include "engine/tuning/option_table.h"
#include "engine/tuning/run_plan.h"

#include <algorithm>

namespace tw {
namespace {

template <typename Row, typename Id>
Row rowWithId(const std::vector<Row>& rows, const Id& id) {
    const auto found = std::find_if(rows.begin(), rows.end(), [&](const Row& row) { return row.id == id; });
    if (found == rows.end()) {
        throw InputError("damaged_study", "The study lacks the trial's run or task; restore it from a copy.");
    }
    return *found;
}

Trial storedTrial(const Study& study, std::int64_t id) {
    std::optional<Trial> trial = study.trial(id);
    if (!trial) {
        throw InputError("unknown_trial", concat("The study has no trial ", id, "; the trials command lists them."));
    }
    return std::move(*trial);
}

} // namespace

TuningOptions optionsOfTrial(const Study& study, std::int64_t trial) {
    return optionsOf(rowWithId(study.runs(), storedTrial(study, trial).run));
}

Rerun rerunTrial(const Study& study, std::int64_t id, const TuningOptions& options, Bench& bench) {
    validate(options);
    Rerun rerun{storedTrial(study, id)};
    Trial& trial = rerun.trial;
    const Run run = rowWithId(study.runs(), trial.run);
    const Task task = rowWithId(study.tasks(), trial.task);
    const TimingOptions timing = timingFor(options, study.workload(run.workload));

    const DeviceInfo device = bench.hello();
    const Target target = targetFor(device, std::string(nameOf(run.conditions.target.isa)));
    if (device.cpu != run.conditions.cpu) {
        rerun.notices.push_back(concat("The trial was made on another CPU: ", run.conditions.cpu, "."));
    }
    if (conditionsFor({}, device, timing).generator != run.conditions.generator) {
        rerun.notices.emplace_back(
            "The code generator has changed since the trial, so its config may mean other code.");
    }

    const ScratchModule module(target);
    bench.takeTurn(MachineUse::Building, [] {});
    const BuildReply built =
        bench.build({{task.spec, trial.config, target, trial.threads, module.path()}}, options.buildTimeoutSeconds)
            .front();
    MeasureReply reply{built.outcome};
    if (built.outcome.ok()) {
        const std::vector<TrialRecord> history = study.history(task.id, run.conditions);
        const auto baseline = std::find_if(history.begin(), history.end(), [](const TrialRecord& record) {
            return record.trial.baseline && record.trial.seconds;
        });
        const double limit =
            runTimeoutFor(options, timing, task, baseline == history.end() ? std::nullopt : baseline->trial.seconds);
        bench.takeTurn(MachineUse::Timing, [] {});
        reply = bench.measure({task.spec, trial.threads, {module.path(), built.object.symbol}, timing, {}, limit});
        reply.outcome.log.insert(0, built.outcome.log);
    }
    bench.releaseTurn();
    trial.outcome = reply.outcome;
    trial.seconds = reply.seconds;
    trial.samples = reply.samples;
    trial.module.clear();
    return rerun;
}

} // namespace tw
