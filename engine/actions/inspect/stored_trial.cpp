#include "engine/actions/inspect/stored_trial.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/workloads/workload.h"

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

Trial trialWithId(const Study& study, std::int64_t id) {
    std::optional<Trial> trial = study.trial(id);
    if (!trial) {
        throw InputError("unknown_trial",
                         {"The study has no trial ", id, "; ", Remedy{Remedy::Listing, {"trials"}}, " lists them."});
    }
    return std::move(*trial);
}

} // namespace

StoredTrial::StoredTrial(const Study& study, std::int64_t id)
    : trial(trialWithId(study, id)), run(rowWithId(study.runs(), trial.run)),
      task(rowWithId(study.tasks(), trial.task)), workload(study.workload(run.workload)), studyFile(study.path()) {}

bool StoredTrial::isBuiltFromSource() const {
    return !task.isProgram() && workloadNamed(task.kind).buildInput() == BuildInput::Source;
}

std::string StoredTrial::script(Shell shell) const {
    const bool isKept = !trial.module.empty();
    const std::filesystem::path dir =
        isKept ? trial.module : studyFile.parent_path() / pathFromText(concat(studyFile.stem(), "-trial-", trial.id));
    return ProgramConfig(workload, trial.config).script(shell, dir, !isKept);
}

bool StoredTrial::isOnGpu() const {
    return workloadNamed(task.kind).gpuNeedOf(workload).has_value();
}

void StoredTrial::requireBuildable() const {
    if (run.conditions.imported()) {
        throw InputError("imported_trial", concat("Trial ", trial.id, " was imported from another tuner, whose code ",
                                                  "Tunewright cannot build; tune its task here instead."));
    }
}

} // namespace tw
