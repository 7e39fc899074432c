#include "engine/actions/export/model_export.h"

#include "engine/actions/export/export_folder.h"
#include "engine/actions/export/library_export.h"
#include "engine/actions/export/model_files.h"
#include "engine/base/error.h"
#include "engine/base/qt/staged_folder.h"
#include "engine/study/study.h"
#include "engine/workloads/model/model_workers.h"

namespace tw {

ExportedModel exportModel(const ModelChoice& choice, const std::filesystem::path& folder, const std::string& name) {
    validateLibraryName(name);
    if (folder.empty()) {
        throw InputError("unwritable_output", "Name a folder to export the model to.");
    }
    const TunedModel model = readTunedModel(choice);
    const ExportFolder out(folder, name, model.target.os);
    const std::string weights = name + ".weights";
    std::vector<TextFile> texts = modelTextFiles(name, model);
    out.requireNoStrangers(texts, weights);
    texts.push_back(threadPoolFile());

    StagedFolder stage(out.path);
    for (const TextFile& text : texts) {
        stage.add(text.path, text.contents);
    }
    BuildModel request = model.buildWith(&TunedTask::tuned);
    request.name = name;
    request.weights = stage.add(weights);
    request.sharedLibrary = stage.add(out.layout.sharedLibrary);
    request.staticLibrary = stage.add(out.layout.staticLibrary);
    if (!out.layout.importLibrary.empty()) {
        request.importLibrary = stage.add(out.layout.importLibrary);
    }
    buildInWorker(request, choice);
    ExportedModel exported{stage.commit(), model.notices};

    out.noticeOtherSystems(exported.notices);
    if (!choice.study.empty()) {
        std::vector<std::int64_t> trials;
        for (const TunedTask& task : model.tasks) {
            if (task.best) {
                trials.push_back(task.best->trial.id);
            }
        }
        out.record(Study(choice.study), "model", trials, exported.notices);
    }
    return exported;
}

} // namespace tw
