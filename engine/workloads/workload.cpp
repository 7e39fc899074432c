#include "engine/workloads/workload.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/model.h"
#include "engine/interchange/own_tasks.h"
#include "engine/study/study.h"
#include "engine/workloads/source/fingerprint.h"

#include <QFile>
#include <QRegularExpression>
#include <nlohmann/json.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// A file of that name comes first. A drive's letter is too short to be taken for an operator's name.
bool isOperator(const std::string& source) {
    static const QRegularExpression form(R"(^\s*(\w{2,}\s*:(?![/\\])|(matmul|dense|conv2d)\s*$))");
    std::error_code error;
    return !fs::exists(pathFromText(source), error) && form.match(QString::fromStdString(source)).hasMatch();
}

WorkloadRecord readOwnKernel(const Workload& workload) {
    if (!workload.dims.empty() || !workload.shapes.empty()) {
        throw InputError("bad_option", "--dim and --shape are for models; write a kernel's sizes in its kernel file.");
    }
    return workloadOf(readKernelFile(pathFromText(workload.source)));
}

bool isSourceFile(const fs::path& file) {
    return file.extension() == ".c" || file.extension() == ".cpp" || file.extension() == ".cc";
}

} // namespace

std::string sha256Of(const fs::path& file) {
    std::string hash = fileHashOf(file);
    if (hash.empty()) {
        throw InputError("unreadable_file", concat("'", file, "' cannot be read; check its path and permissions."));
    }
    return hash;
}

TaskList readTasks(const Workload& workload) {
    if (trimmed(workload.source).empty()) {
        throw InputError("no_workload",
                         "No workload is named; give an ONNX file, a kernel file, or an operator such as "
                         "dense:m=128,n=768,k=768.");
    }
    if (isKernelSpec(workload.source)) {
        return readOwnKernel(workload).tasks;
    }
    if (isOperator(workload.source)) {
        if (!workload.dims.empty() || !workload.shapes.empty()) {
            throw InputError("bad_option", "--dim and --shape are for models; write an operator's sizes in its spec.");
        }
        return {{taskFor(parseOperator(workload.source))}};
    }
    const fs::path file = pathFromText(workload.source);
    if (hasImportedTasks(file)) {
        return ownTasksOf(file);
    }
    if (Study::isStudy(file)) {
        throw InputError("not_a_model", concat("'", file, "' is a study, not a model; name it with --study."));
    }
    if (isKernelSpec(pathText(file.stem()))) {
        throw InputError("not_a_model", concat("An editor has added ", file.extension(), " to the name of '", file,
                                               "'; rename it to '", file.stem(), "'."));
    }
    if (isSourceFile(file)) {
        throw InputError("not_a_model", concat("'", file,
                                               "' is a source file; name the kernel file (.toml) that "
                                               "describes its knobs and arguments, as the examples do."));
    }
    return tasksOfModel(file, {workload.dims, workload.shapes});
}

WorkloadRecord readWorkload(const Workload& workload) {
    if (isKernelSpec(workload.source)) {
        return readOwnKernel(workload);
    }
    TaskList tasks = readTasks(workload);
    if (isOperator(workload.source)) {
        std::string spec = tasks.tasks.front().spec;
        return {.kind = "operator", .source = std::move(spec), .tasks = std::move(tasks)};
    }
    // A model that is a link keeps its own place, since its weights may lie beside the link.
    const fs::path given = fs::absolute(pathFromText(workload.source));
    const fs::path file = fs::weakly_canonical(given.parent_path()) / given.filename();
    if (hasImportedTasks(file)) {
        return {.kind = "operator", .source = pathText(fs::weakly_canonical(file)), .tasks = std::move(tasks)};
    }
    const nlohmann::json options = {{"dims", workload.dims}, {"shapes", workload.shapes}};
    return {"model", pathText(file), sha256Of(file),
            options.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), std::move(tasks)};
}

WorkloadRecord workloadToResume(const WorkloadRecord& stored) {
    return stored.kind == "kernel" ? readWorkload({stored.source}) : stored;
}

std::optional<std::string> modelNotice(const WorkloadRecord& stored) {
    if (stored.kind != "model") {
        return std::nullopt;
    }
    std::error_code error;
    const fs::path file = pathFromText(stored.source);
    if (!fs::is_regular_file(file, error) || !QFile(file).open(QIODevice::ReadOnly)) {
        return concat("The study's model is no longer at '", file,
                      "'. Its tasks are kept; resume --model FILE says "
                      "where it is now.");
    }
    if (sha256Of(file) != stored.hash) {
        return concat("The model '", file, "' has changed since its tasks were read; tune it again to read them anew.");
    }
    return std::nullopt;
}

} // namespace tw
