#include "engine/base/qt/template_text.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/workloads/model/model_workers.h"
#include "engine/workloads/model/tuned_model.h"
#include "engine/workloads/picks.h"
#include "templates.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tw {
namespace {

using network::ModelTensor;

/// Float32 goes without saying.
std::string namedShape(const ModelTensor& tensor) {
    return commentText(concat(tensor.name, ", ", graph::textOf(tensor.shape),
                              tensor.type == ElementType::F32 ? "" : ", " + longNameOf(tensor.type)));
}

template <typename Item, typename Describe>
std::string headerLines(std::string_view array, const std::vector<Item>& items, const Describe& describe) {
    std::string lines;
    for (std::size_t index = 0; index < items.size(); ++index) {
        lines += concat(" *   ", array, '[', index, "]  ", describe(items[index]), '\n');
    }
    return lines;
}

std::string sizeLines(const network::Program& program) {
    const auto range = [](const graph::OpenSize& open) {
        return concat(commentText(open.name), ", from ", open.least, " to ", open.most);
    };
    const auto condition = [](const graph::Size& size) {
        return concat(" *   and ", commentText(size.text()), " >= 0\n");
    };
    return headerLines("sizes", program.openSizes, range) + join(program.conditions, "", condition);
}

/// A letter of Python's struct module, and E for bfloat16.
char formatOf(ElementType type) {
    return std::string_view("fdbhiqBHIQ?eE").at(static_cast<std::size_t>(type));
}

/// C has no empty arrays, so the list ends with one that is not used.
std::string programTensors(const std::vector<ModelTensor>& tensors) {
    const auto line = [](const ModelTensor& one) {
        return concat("    {'", formatOf(one.type), "', ", bytesOf(one.type), ", ", usualIntegerOf(one.name), "}, /* ",
                      namedShape(one), " */\n");
    };
    return join(tensors, "", line) + "    {0, 0, 0}\n";
}

/// A JSON string in ASCII is a Python string too.
std::string scriptText(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string scriptTensors(const std::vector<ModelTensor>& tensors) {
    return join(tensors, "", [](const ModelTensor& tensor) {
        return concat("    (", scriptText(tensor.name), ", \"", formatOf(tensor.type), "\", ",
                      usualIntegerOf(tensor.name), "),\n");
    });
}

std::string kernelLines(const TunedTask& task) {
    return concat(" *   ", task.task.count, " x ", task.task.spec, "\n *       ",
                  task.best ? concat("trial ", task.best->trial.id) : "untuned", ": ",
                  commentText(textOf(task.tuned.config)), '\n');
}

std::string precisionLines(const TunedModel& model) {
    if (!model.mix || !lowersAny(model.mix->mix().precisions)) {
        return {};
    }
    const MixResults& results = model.mix->results;
    return concat(
        " *\n * Precisions are lowered. ", results.errorSentence(model.mix->position),
        "\n * That is the largest measured, over samples and outputs, of |found - float32's| / |float32's|, in "
        "the Euclidean norm.\n * The budget was ",
        errorPercentText(results.maxError), ", and ", results.search.calibrating,
        " other samples served for calibration. Inputs unlike these may have a larger error.\n");
}

/// One for each instruction set.
std::vector<TunedModel> tunedModelsOf(const ModelChoice& choice, const TargetSets& sets) {
    if (sets.empty()) {
        return {readTunedModel(choice)};
    }
    return transformed(sets, [&](const Target& set) {
        ModelChoice own = choice;
        own.target = set;
        own.chosen = picksTunedFor(set, choice.chosen);
        return readTunedModel(own);
    });
}

void addKernels(const TunedModel& model, const std::string& name, Library& library) {
    for (const TunedTask& task : model.tasks) {
        ExportedKernel kernel{.task = task.task.id, .prefix = name, .baseline = true, .config = task.tuned.config};
        if (task.best) {
            kernel = exportedKernel(*task.best, name);
            kernel.timed = task.best->conditions.target == task.tuned.target;
        }
        kernel.set = library.sets.empty() ? "" : nameOf(model.target.isa);
        library.kernels.push_back(std::move(kernel));
        library.blas = library.blas.empty() ? task.tuned.blas : library.blas;
    }
    addNewNotices(library.notices, model.notices);
}

} // namespace

Library modelLibrary(const ModelChoice& choice, const std::string& name, const TargetSets& sets) {
    const std::vector<TunedModel> models = tunedModelsOf(choice, sets);
    Library library{.target = models.front().target, .sets = sets};
    for (const TunedModel& one : models) {
        addKernels(one, name, library);
    }
    requireChosenIn(library, choice.chosen);

    const auto kernelsOfSet = [&](const TunedModel& one) {
        return (sets.empty()
                    ? ""
                    : concat(" * For ", nameOf(one.target.isa), " and ", countText(one.threads, "thread"), ":\n")) +
               join(one.tasks, "", kernelLines);
    };
    const TunedModel& model = *std::ranges::max_element(models, {}, &TunedModel::threads);
    const network::Program& program = model.program;
    const LibraryLayout layout(name, model.target.os);
    const graph::Integers sizes = completedSizes(program);
    Fields fields{{"MODEL", commentText(pathText(model.file.filename()))},
                  {"THREADS", concat(model.threads)},
                  {"SHARED", layout.sharedLibrary},
                  {"TENSORS", sizeLines(program) + headerLines("inputs", program.inputs, namedShape) +
                                  headerLines("outputs", program.outputs, namedShape) + precisionLines(model)},
                  {"KERNELS", join(models, "", kernelsOfSet)},
                  {"RUN", name + runSuffixOf(program)},
                  {"SIZES_PARAMETER", sizes.empty() ? "" : "const int64_t* sizes, "},
                  {"SIZES_ARGUMENT", sizes.empty() ? "" : "sizes, "},
                  {"SIZES", join(sizes, "", [](std::int64_t size) { return concat(size, ", "); })},
                  {"SIZES_TEXT", sizes.empty() ? "none" : commentText(sizesText(program, sizes))},
                  {"SIZE_LIST", join(sizes, ", ", std::identity())},
                  {"INPUT_COUNT", concat(program.inputs.size())},
                  {"OUTPUT_COUNT", concat(program.outputs.size())},
                  {"INPUT_TYPES", programTensors(program.inputs)},
                  {"OUTPUT_TYPES", programTensors(program.outputs)},
                  {"INPUTS", scriptTensors(program.inputs)},
                  {"OUTPUTS", scriptTensors(program.outputs)}};
    fields.merge(library.commonFields(name));
    library.contents = {{layout.header, filled(templates::model_h_in, fields)},
                        {layout.exampleFolder + "main.c", filled(templates::model_example_c_in, fields)},
                        {layout.exampleFolder + "main.py", filled(templates::model_example_py_in, fields)},
                        {name + ".weights"}};
    library.addBuiltFiles(name);
    BuildModelSets request{transformed(models, [](const TunedModel& one) { return one.buildWith(&TunedTask::tuned); })};
    library.build = [=](const std::filesystem::path& folder) mutable {
        BuildModel& first = request.sets.front();
        first.name = name;
        first.weights = folder / (name + ".weights");
        layout.place(first, folder);
        buildInWorker(request, choice);
    };
    return library;
}

} // namespace tw
