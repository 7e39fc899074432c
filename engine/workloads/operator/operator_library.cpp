// A library of built-in operators: each task's winner, linked from the very object that was timed where possible.
#include "engine/base/error.h"
#include "engine/base/qt/template_text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/trial/blas.h"
#include "engine/workloads/operator/operator_workload.h"
#include "engine/workloads/operator/winners.h"
#include "engine/workloads/picks.h"
#include "engine/workloads/source/names.h"
#include "templates.h"

#include <algorithm>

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
    const bool blas = callsBlas(kernel.config); // chooseWinners has allowed it.
    const Space space = scheduleSpace(kernel.op, {target, tuned.threads, winograd, blas});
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
    } else if (fits && !best.isWinner && request.rebuild &&
               std::ranges::count(request.chosen, best.task, &Pick::task) > 0) {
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

void addNotices(const std::vector<Kernel>& kernels, const Target& set, std::vector<Message>& notices) {
    std::vector<std::string> compiledAgain, untuned, unverified;
    for (const Kernel& kernel : kernels) {
        if (!kernel.timed) {
            (kernel.trial ? compiledAgain : untuned).push_back(kernel.task);
        } else if (kernel.winner && !kernel.best.lead().verified && !kernel.baseline) {
            unverified.push_back(kernel.task);
        }
    }
    const std::string target = nameOf(set);
    noticeTasks(notices, {"The winning config was compiled again for ", target, "; that code was not timed."},
                compiledAgain, kernels.size());
    noticeTasks(notices,
                {"The study has no config for ", target,
                 ", so the library has its baseline, which was not timed. Tune on such a CPU to do better."},
                untuned, kernels.size());
    noticeTasks(notices, unverifiedNotice, unverified, kernels.size());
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

/// A task's kernel for each of the library's instruction sets.
using Alternatives = std::vector<Kernel>;

std::string declarationsOf(const Alternatives& alternatives) {
    const Kernel& kernel = alternatives.front();
    const std::string tensors = tensorComments("constants", constantsOf(kernel.op)) +
                                tensorComments("inputs", inputsOf(kernel.op)) +
                                tensorComments("outputs", {outputOf(kernel.op)});
    const auto origin = [](const Kernel& one) {
        return concat(" * ", one.set, one.set.empty() ? "" : ": ", commentText(originOf(one)),
                      "\n * Config: ", commentText(textOf(one.config)), '\n');
    };
    return filled(templates::kernel_h_in, {{"PREFIX", kernel.prefix},
                                           {"SPEC", specOf(kernel.op)},
                                           {"TENSORS", tensors},
                                           {"ORIGINS", join(alternatives, "", origin)}});
}

/// The request for each instruction set.
std::vector<LibraryRequest> requestsOfSets(const LibraryRequest& request) {
    if (request.sets.empty()) {
        return {request};
    }
    return transformed(request.sets, [&](const Target& set) {
        LibraryRequest own = request;
        own.target = set;
        own.chosen = picksTunedFor(set, request.chosen);
        return own;
    });
}

/// A set's runs may rule out the only winner that a task has. The set then gets its baseline, as for any other's.
void addMissingTasks(Winners& winners, const Winners& others) {
    for (const Pick& other : others.bests) {
        if (std::ranges::count(winners.bests, other.task, &Pick::task) == 0) {
            winners.bests.push_back(other);
        }
    }
}

/// Gives the library its target, its kernels and their notices.
std::vector<Alternatives> chooseKernels(const Study& study, const LibraryRequest& request, Library& library) {
    const std::vector<LibraryRequest> requests = requestsOfSets(request);
    std::vector<Message> notices;
    std::vector<Winners> sets =
        transformed(requests, [&](const LibraryRequest& own) { return chooseWinners(study, own, notices); });
    for (std::size_t set = 1; set < sets.size(); ++set) {
        addMissingTasks(sets.front(), sets[set]);
    }
    const std::vector<Pick> tasks = sets.front().bests;
    std::vector<Alternatives> alternatives(tasks.size());
    for (std::size_t set = 0; set < sets.size(); ++set) {
        Winners& winners = sets[set];
        addMissingTasks(winners, {tasks});
        std::vector<Kernel> kernels;
        for (std::size_t task = 0; task < tasks.size(); ++task) {
            const Pick& best = *std::ranges::find(winners.bests, tasks[task].task, &Pick::task);
            Kernel& kernel = kernels.emplace_back(kernelOf(best, study, winners, requests[set], notices));
            kernel.set = sets.size() > 1 ? nameOf(winners.target.isa) : "";
            alternatives[task].push_back(kernel);
            if (library.blas.empty() && callsBlas(kernel.config)) {
                library.blas = blasAfter(best.conditions, winners.target.os);
            }
        }
        library.kernels.insert(library.kernels.end(), kernels.begin(), kernels.end());
        addNotices(kernels, winners.target, notices);
    }
    library.target = sets.front().target;
    library.sets = request.sets;
    addNewNotices(library.notices, notices);
    return alternatives;
}

} // namespace

Library OperatorWorkload::library(const Study& study, const Task& /*task*/, const LibraryRequest& request) const {
    Library library;
    const std::vector<Alternatives> kernels = chooseKernels(study, request, library);

    const std::string& name = request.name;
    const Kernel& shown = kernels.front().back();
    Fields fields{{"KERNELS", join(kernels, "", declarationsOf)},
                  {"PREFIX", shown.prefix},
                  {"SPEC", specOf(shown.op)},
                  {"THREADS", concat(shown.best.conditions.threads)},
                  {"CONSTANTS", tensorInitialisers(constantsOf(shown.op))},
                  {"INPUTS", tensorInitialisers(inputsOf(shown.op))},
                  {"OUTPUT_TYPE", cTypeOfOutput(shown.op.format.y)},
                  {"OUTPUTS", tensorInitialisers({outputOf(shown.op)})}};
    fields.merge(library.commonFields(name));
    const LibraryLayout layout(name, library.target.os);
    library.contents = {{layout.header, filled(templates::library_h_in, fields)},
                        {layout.exampleFolder + "main.c", filled(templates::example_c_in, fields)}};
    library.addBuiltFiles(name);

    BuildLibrary link{
        .sets = library.sets.empty() ? TargetSets{library.target} : library.sets, .name = name, .blas = library.blas};
    for (const Alternatives& task : kernels) {
        link.kernels.push_back({task.front().prefix, transformed(task, &Kernel::object)});
    }
    library.build = [link, layout, request](const std::filesystem::path& folder) mutable {
        layout.place(link, folder);
        buildForExport(link, request, "link the library");
    };
    return library;
}

} // namespace tw
