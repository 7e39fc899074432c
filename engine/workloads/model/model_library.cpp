#include "engine/base/qt/template_text.h"
#include "engine/workloads/model/model_workers.h"
#include "engine/workloads/model/tuned_model.h"
#include "engine/workloads/picks.h"
#include "templates.h"

#include <nlohmann/json.hpp>

namespace tw {
namespace {

std::string namedShape(const TensorInfo& tensor) {
    return concat(commentText(tensor.name), ", ", graph::textOf(tensor.shape));
}

std::string headerLines(std::string_view array, const std::vector<TensorInfo>& tensors) {
    std::string lines;
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        lines += concat(" *   ", array, '[', index, "]  ", namedShape(tensors[index]), '\n');
    }
    return lines;
}

/// C has no empty arrays, so the list ends with a zero.
std::string programSizes(const std::vector<TensorInfo>& tensors) {
    const auto line = [](const TensorInfo& one) {
        return concat("    ", one.elements(), ", /* ", namedShape(one), " */\n");
    };
    return join(tensors, "", line) + "    0\n";
}

/// A JSON string in ASCII is a Python string too.
std::string scriptTensors(const std::vector<TensorInfo>& tensors) {
    return join(tensors, "", [](const TensorInfo& tensor) {
        const std::string name =
            nlohmann::json(tensor.name).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
        return concat("    (", name, ", ", nlohmann::json(tensor.shape).dump(), "),\n");
    });
}

std::string kernelLines(const TunedTask& task) {
    return concat(" *   ", task.task.count, " x ", task.task.spec, "\n *       ",
                  task.best ? concat("trial ", task.best->trial.id) : "untuned", ": ",
                  commentText(textOf(task.tuned.config)), '\n');
}

} // namespace

Library modelLibrary(const ModelChoice& choice, const std::string& name) {
    const TunedModel model = readTunedModel(choice);
    const network::Program& program = model.program;
    const LibraryLayout layout(name, model.target.os);
    const Fields fields{{"NAME", name},
                        {"MODEL", commentText(pathText(model.file.filename()))},
                        {"TARGET", nameOf(model.target)},
                        {"THREADS", concat(model.threads)},
                        {"SHARED", layout.sharedLibrary},
                        {"TENSORS", headerLines("inputs", program.inputs) + headerLines("outputs", program.outputs)},
                        {"KERNELS", join(model.tasks, "", kernelLines)},
                        {"INPUT_COUNT", concat(program.inputs.size())},
                        {"OUTPUT_COUNT", concat(program.outputs.size())},
                        {"INPUT_SIZES", programSizes(program.inputs)},
                        {"OUTPUT_SIZES", programSizes(program.outputs)},
                        {"INPUTS", scriptTensors(program.inputs)},
                        {"OUTPUTS", scriptTensors(program.outputs)}};
    Library library{model.target, {}, model.notices};
    for (const TunedTask& task : model.tasks) {
        ExportedKernel kernel{.task = task.task.id, .prefix = name, .baseline = true, .config = task.tuned.config};
        if (task.best) {
            kernel = exportedKernel(*task.best, name);
            kernel.timed = task.best->conditions.target == task.tuned.target;
        }
        library.kernels.push_back(std::move(kernel));
    }
    requireChosenIn(library, choice.chosen);
    library.contents = {{layout.header, filled(templates::model_h_in, fields)},
                        {layout.exampleFolder + "main.c", filled(templates::model_example_c_in, fields)},
                        {layout.exampleFolder + "main.py", filled(templates::model_example_py_in, fields)},
                        {name + ".weights"}};
    library.addBuiltFiles(name);
    library.build = [=, request = model.buildWith(&TunedTask::tuned)](const std::filesystem::path& folder) mutable {
        request.name = name;
        request.weights = folder / (name + ".weights");
        layout.place(request, folder);
        buildInWorker(request, choice);
    };
    return library;
}

} // namespace tw
