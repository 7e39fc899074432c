// A library of built-in operators: each task's winner, linked from the very object that was timed where possible.
#include "engine/base/error.h"
#include "engine/base/qt/template_text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/workloads/operator/operator_workload.h"
#include "engine/workloads/operator/winners.h"
#include "engine/workloads/source/names.h"
#include "templates.h"

namespace tw {
namespace {

struct Kernel : ExportedKernel {
    Pick best;
    Operator op;
    KernelObject object;
};

std::string prefixOf(const Task& task, const std::string& name, bool severalTasks) {
    if (task.id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
        throw InputError("damaged_study", concat("The study is damaged: '", task.id, "' is not a task's id."));
    }
    return severalTasks ? concat(name, '_', task.id) : name;
}

/// Compiles the winner's config for the target, or the target's baseline where that config means nothing.
void compileAgain(Kernel& kernel, const Target& target, bool winograd, const LibraryRequest& request) {
    const RunConditions& tuned = kernel.best.conditions;
    const Space space = scheduleSpace(kernel.op, {target, tuned.threads, winograd});
    std::optional<Point> point = space.pointOf(kernel.config);
    if (tuned.target.isa != target.isa || !point || !space.isValid(*point)) {
        point = space.baseline;
        static_cast<ExportedKernel&>(kernel) = {.task = kernel.task, .prefix = kernel.prefix, .baseline = true};
    }
    kernel.timed = false;
    kernel.config = space.configAt(*point);
    if (request.preview) {
        return;
    }
    kernel.object = buildForExport(BuildModule{kernel.best.task.spec, kernel.config, target, tuned.threads, {}},
                                   request, concat("compile ", kernel.task, " for ", nameOf(target)))
                        .object;
}

Kernel kernelOf(const Pick& best, const Study& study, const Winners& winners, const LibraryRequest& request,
                std::vector<Message>& notices) {
    Kernel kernel{exportedKernel(best, prefixOf(best.task, request.name, winners.severalTasks)), best,
                  parseOperator(best.task.spec)};
    // Code that was tuned for a narrower instruction set stays as it is, unless the user named a target.
    const Target& tuned = best.conditions.target;
    const bool fits = request.target ? tuned == winners.target : canRun(winners.target, tuned);
    // The symbol goes into the linker's scripts, and a study may come from anyone.
    constexpr std::size_t longestSymbol = 200;
    std::optional<KernelObject> stored = fits ? study.kernel(best.trial.id) : std::nullopt;
    if (stored && stored->symbol.size() <= longestSymbol && isIdentifier(stored->symbol)) {
        kernel.object = std::move(*stored);
    } else if (fits && !best.isWinner && request.rebuild) {
        RebuiltKernel rebuilt = request.preview ? RebuiltKernel() : request.rebuild(best.trial.id);
        kernel.object = {std::move(rebuilt.symbol), std::move(rebuilt.code)};
        notices.insert(notices.end(), rebuilt.notices.begin(), rebuilt.notices.end());
    } else {
        // Lost code is rebuilt for the instruction set that it was tuned for.
        compileAgain(kernel, fits ? tuned : winners.target, winners.winograd, request);
    }
    return kernel;
}

std::string originOf(const Kernel& kernel) {
    const RunConditions& tuned = kernel.best.conditions;
    const std::string threads = countText(tuned.threads, "thread");
    if (!kernel.trial) {
        return concat("The untuned baseline for ", threads, ". This code was not run or timed.");
    }
    return concat("Trial ", *kernel.trial, kernel.baseline ? ", the baseline, " : ", ", "tuned for ", threads, " on ",
                  tuned.cpu,
                  kernel.timed ? ": " + speedText(kernel.best) : ", compiled again. This code was not run or timed.");
}

void addNotices(const std::vector<Kernel>& kernels, Library& library) {
    std::vector<std::string> compiledAgain, untuned, unverified;
    for (const Kernel& kernel : kernels) {
        if (!kernel.timed) {
            (kernel.trial ? compiledAgain : untuned).push_back(kernel.task);
        } else if (kernel.winner && !kernel.best.lead().verified && !kernel.baseline) {
            unverified.push_back(kernel.task);
        }
    }
    const std::string target = nameOf(library.target);
    noticeTasks(library.notices, {"The winning config was compiled again for ", target, "; that code was not timed."},
                compiledAgain, kernels.size());
    noticeTasks(library.notices,
                {"The study has no config for ", target,
                 ", so the library has its baseline, which was not timed. Tune on such a CPU to do better."},
                untuned, kernels.size());
    noticeTasks(library.notices, unverifiedNotice, unverified, kernels.size());
}

std::string tensorText(const TensorInfo& tensor) {
    return tensor.name + join(tensor.shape, "", [](std::int64_t size) { return concat('[', size, ']'); }) +
           (tensor.type == ElementType::F32 ? "" : ", " + longNameOf(tensor.type));
}

std::string tensorComments(const std::string& array, const std::vector<TensorInfo>& tensors) {
    std::string lines;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        const std::string element = concat(array, '[', i, ']');
        lines += concat(" *   ", element, std::string(14 - element.size(), ' '), tensorText(tensors[i]), '\n');
    }
    return lines;
}

std::string tensorInitialisers(const std::vector<TensorInfo>& tensors) {
    std::string lines;
    for (const TensorInfo& tensor : tensors) {
        // The example fills a narrow tensor with the bytes of floats.
        lines += concat("        tensor(", (tensor.bytes() + 3) / 4, "), /* ", tensorText(tensor), " */\n");
    }
    return tensors.empty() ? "        NULL, /* it has none */\n" : lines;
}

std::string cTypeOfOutput(ElementType type) {
    return type == ElementType::F32 ? "float" : longNameOf(type) + "_t";
}

std::string declarationsOf(const Kernel& kernel) {
    const std::string tensors = tensorComments("constants", constantsOf(kernel.op)) +
                                tensorComments("inputs", inputsOf(kernel.op)) +
                                tensorComments("outputs", {outputOf(kernel.op)});
    return filled(templates::kernel_h_in, {{"PREFIX", kernel.prefix},
                                           {"SPEC", specOf(kernel.op)},
                                           {"TENSORS", tensors},
                                           {"ORIGIN", commentText(originOf(kernel))},
                                           {"CONFIG", commentText(textOf(kernel.config))}});
}

} // namespace

Library OperatorWorkload::library(const Study& study, const Task& /*task*/, const LibraryRequest& request) const {
    Library library;
    const Winners winners = chooseWinners(study, request, library.notices);
    library.target = winners.target;
    const std::vector<Kernel> kernels = transformed(
        winners.bests, [&](const Pick& best) { return kernelOf(best, study, winners, request, library.notices); });
    library.kernels.assign(kernels.begin(), kernels.end());
    addNotices(kernels, library);

    const std::string& name = request.name;
    const Kernel& shown = kernels.front();
    const Fields fields{{"NAME", name},
                        {"TARGET", nameOf(library.target)},
                        {"KERNELS", join(kernels, "", declarationsOf)},
                        {"PREFIX", shown.prefix},
                        {"SPEC", specOf(shown.op)},
                        {"THREADS", concat(shown.best.conditions.threads)},
                        {"CONSTANTS", tensorInitialisers(constantsOf(shown.op))},
                        {"INPUTS", tensorInitialisers(inputsOf(shown.op))},
                        {"OUTPUT_TYPE", cTypeOfOutput(shown.op.format.y)},
                        {"OUTPUTS", tensorInitialisers({outputOf(shown.op)})}};
    const LibraryLayout layout(name, library.target.os);
    library.contents = {{layout.header, filled(templates::library_h_in, fields)},
                        {layout.exampleFolder + "main.c", filled(templates::example_c_in, fields)}};
    library.addBuiltFiles(name);

    BuildLibrary link{library.target};
    for (const Kernel& kernel : kernels) {
        link.kernels.push_back({kernel.prefix, kernel.object});
    }
    library.build = [link, layout, request](const std::filesystem::path& folder) mutable {
        layout.place(link, folder);
        buildForExport(link, request, "link the library");
    };
    return library;
}

} // namespace tw
