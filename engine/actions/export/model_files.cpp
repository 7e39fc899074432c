#include "engine/actions/export/model_files.h"

#include "engine/base/qt/template_text.h"
#include "engine/base/text.h"
#include "export_templates.h"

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
    std::string lines;
    for (const TensorInfo& tensor : tensors) {
        lines += concat("    ", tensor.elements(), ", /* ", namedShape(tensor), " */\n");
    }
    return lines + "    0\n";
}

/// A JSON string in ASCII is a Python string too.
std::string scriptTensors(const std::vector<TensorInfo>& tensors) {
    std::string lines;
    for (const TensorInfo& tensor : tensors) {
        const std::string name =
            nlohmann::json(tensor.name).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
        lines += concat("    (", name, ", ", nlohmann::json(tensor.shape).dump(), "),\n");
    }
    return lines;
}

std::string kernelLines(const std::vector<TunedTask>& tasks) {
    std::string lines;
    for (const TunedTask& task : tasks) {
        lines += concat(" *   ", task.task.count, " x ", task.task.spec, "\n *       ",
                        task.best ? concat("trial ", task.best->trial.id) : "untuned", ": ",
                        commentText(textOf(task.tuned.config)), '\n');
    }
    return lines;
}

} // namespace

std::vector<TextFile> modelTextFiles(const std::string& name, const TunedModel& model) {
    const network::Program& program = model.program;
    const LibraryLayout layout(name, model.target.os);
    const Fields fields{{"NAME", name},
                        {"MODEL", commentText(pathText(model.file.filename()))},
                        {"TARGET", nameOf(model.target)},
                        {"THREADS", concat(model.threads)},
                        {"SHARED", layout.sharedLibrary},
                        {"TENSORS", headerLines("inputs", program.inputs) + headerLines("outputs", program.outputs)},
                        {"KERNELS", kernelLines(model.tasks)},
                        {"INPUT_COUNT", concat(program.inputs.size())},
                        {"OUTPUT_COUNT", concat(program.outputs.size())},
                        {"INPUT_SIZES", programSizes(program.inputs)},
                        {"OUTPUT_SIZES", programSizes(program.outputs)},
                        {"INPUTS", scriptTensors(program.inputs)},
                        {"OUTPUTS", scriptTensors(program.outputs)}};
    std::vector<TextFile> files{{layout.header, filled(templates::model, fields)},
                                {concat("examples/", name, "/main.c"), filled(templates::modelProgram, fields)},
                                {concat("examples/", name, "/main.py"), filled(templates::modelScript, fields)}};
    for (TextFile& file : cmakeFiles(name, model.target)) {
        files.push_back(std::move(file));
    }
    return files;
}

} // namespace tw
