#include "tests/actions/export/export_fixture.h"

#include "engine/compiler/families/schedule_space.h"
#include "engine/workers/build_pool.h"

namespace tw::test {

namespace fs = std::filesystem;

namespace {

fs::path awkwardFolderIn(const QTemporaryDir& temporary) {
    fs::path folder = pathFromText(temporary.path().toStdString() + "/caf\xc3\xa9 \xe6\xa0\xb8");
    fs::create_directory(folder);
    return folder;
}

} // namespace

ExportFixture::ExportFixture() : root(awkwardFolderIn(temporary)), out(root / "out"), study(root / "a.tw") {}

void ExportFixture::addRun(const std::vector<std::string>& specs, int threads, Target target, const std::string& device,
                           const std::string& blas) {
    WorkloadRecord workload{"operator", join(specs, " ")};
    for (const std::string& spec : specs) {
        workload.tasks.tasks.push_back(taskFor(parseOperator(spec)));
    }
    run = {};
    run.workload = study.addWorkload(workload);
    run.conditions = {device, "Some CPU */ #error\n",     target, threads, concat(generatorVersion),
                      "warm", restrictionsFor(true, blas)};
    study.addRun(run);
}

Trial ExportFixture::addTrial(const std::string& spec, std::size_t choice, double seconds) {
    const RunConditions& conditions = run.conditions;
    const Space space =
        scheduleSpace(parseOperator(spec), {conditions.target, conditions.threads, true, !conditions.blas().empty()});
    const Config config = space.configAt(choice == 0 ? space.baseline : space.suggestions.at(choice - 1));
    const BuildReply reply = buildNow(BuildModule{spec, config, conditions.target, conditions.threads, {}});
    if (!reply.outcome.ok()) {
        throw std::runtime_error(reply.outcome.message);
    }
    return addTrial(spec, config, seconds, &reply.object);
}

Trial ExportFixture::addTrial(const std::string& spec, const Config& config, double seconds,
                              const KernelObject* object) {
    Trial trial{.run = run.id, .task = taskIdOf(parseOperator(spec)), .config = config, .seconds = seconds};
    trial.device = run.conditions.device;
    trial.baseline = study.history(trial.task, run.conditions).empty();
    trial.id = study.addTrial({trial}, object);
    return trial;
}

Trial ExportFixture::addBaseline(const std::string& spec, int threads) {
    addRun({spec}, threads);
    return addTrial(spec, 0, 1e-3);
}

LibraryRequest ExportFixture::options(const std::string& name) const {
    return {study.path(), out, name};
}

std::map<std::string, std::string> snapshot(const fs::path& folder) {
    std::map<std::string, std::string> entries;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        entries[entry.path().lexically_relative(folder).generic_string()] =
            entry.is_directory() ? "" : contentsOf(entry);
    }
    return entries;
}

} // namespace tw::test
