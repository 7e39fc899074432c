#include "engine/workloads/model/tuned_model.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/text.h"
#include "engine/compiler/families/micro_kernel.h"
#include "engine/compiler/families/product.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/study/study.h"
#include "engine/trial/blas.h"
#include "engine/trial/byte_products.h"
#include "engine/workloads/model/lowering_choice.h"
#include "engine/workloads/model/model_workload.h"
#include "engine/workloads/picks.h"

#include <algorithm>

namespace tw {
namespace {

namespace fs = std::filesystem;

std::optional<WorkloadRecord> latestModel(const Study& study, bool needsMixes) {
    for (const Run& run : latestFirst(study.runs())) {
        if (WorkloadRecord workload = study.workload(run.workload);
            workload.kind == modelKind && (!needsMixes || goalOf(workload))) {
            return workload;
        }
    }
    if (needsMixes) {
        throw InputError("no_mixes", {"The study has no mixes of precisions; tune a model with ",
                                      theOption("max-error"), " and ", theOption("samples"), "."});
    }
    return std::nullopt;
}

/// The tuned sizes hold where the choice leaves them open, and this model has such an input or dimension.
void addTunedSizes(const ModelOptions& tuned, bool keepsRanges, TunedModel& model) {
    if (tuned == ModelOptions()) {
        return;
    }
    const ModelOptions given = model.sizes;
    for (const ModelInput& input : inputsOfModel(model.file)) {
        if (given == ModelOptions() && tuned.shapes.contains(input.name)) {
            model.sizes.shapes.emplace(input.name, tuned.shapes.at(input.name));
        }
        for (const InputDimension& dimension : input.dimensions) {
            if (given.shapes.empty() && tuned.dims.contains(dimension.name)) {
                const SizeRange& range = tuned.dims.at(dimension.name);
                SizeRange& size = model.sizes.dims.emplace(dimension.name, range).first->second;
                size = keepsRanges && !size.open && range.low <= size.low && size.low <= range.high ? range : size;
            }
        }
    }
}

/// Its ranges and its error hold only for the weights and the layers that they were measured on.
void findMix(const Study& study, const WorkloadRecord& stored, bool isSameFile, std::optional<std::int64_t> number,
             TunedModel& model) {
    const std::optional<MixResults> results = mixResultsOf(study, stored);
    if (!results) {
        return;
    }
    if (!number && !results->chosen) {
        model.notices.emplace_back("The search for precisions has not ended, so nothing is lowered. Resume the study "
                                   "to finish it.");
        return;
    }
    const UsedMix used{*results, number ? positionOfMix(results->search, *number) : *results->chosen};
    if (lowersAny(used.mix().precisions)) {
        const graph::Model plain = graph::loadModel(model.file, model.sizes);
        if (!isSameFile || goalOf(stored)->weights != externalWeightsHashOf(plain.graph) ||
            !areSameLayers(mixLayersOf(plain), results->search.layers)) {
            throw InputError("stale_mix", {"Mix ", used.position + 1, " was measured on other weights or layers than '",
                                           model.file, "' now has. Tune it again, or take float32, which is ",
                                           Remedy{Remedy::OptionValue, {"mix", "1"}}, "."});
        }
        model.notices.emplace_back(results->errorSentence(used.position),
                                   used.mix().error > results->maxError ? " That is over the budget." : "");
    }
    model.precisions = choiceOfMix(used.mix().precisions, calibrationOf(study, results->search.key));
    model.mix = used;
}

/// A mix with integer kernels was timed with their instructions, which the run that followed may have had no use for.
Target targetOfMix(const TunedModel& model, const Target& tuned) {
    const bool hasIntegers = model.mix && std::ranges::count(model.mix->mix().precisions, Precision::I8) > 0;
    return hasIntegers && model.mix->results.search.target.isa.includes(tuned.isa)
               ? Target{model.mix->results.search.target.isa, tuned.os}
               : tuned;
}

void findModel(const Study& study, const ModelChoice& choice, TunedModel& model) {
    const Remedy withModel{Remedy::WithOption, {"model"}};
    const std::optional<WorkloadRecord> stored = latestModel(study, choice.mix.has_value());
    if (!stored) {
        if (choice.model.empty()) {
            throw InputError("no_model",
                             {study.path(),
                              " was not tuned for a model. Tune an ONNX file, or name one that has these tasks",
                              withModel, "."});
        }
        return;
    }
    model.file = choice.model.empty() ? pathFromText(stored->source) : model.file;
    if (std::error_code ignored; choice.model.empty() && !fs::is_regular_file(model.file, ignored)) {
        throw InputError("model_moved", {"The study's model is no longer at '", model.file, "'; say where it is now",
                                         Remedy{Remedy::WithOption, {"model", "FILE"}}, "."});
    }
    const bool same = fileHashOf(model.file) == stored->hash;
    if (!same && choice.model.empty()) {
        throw InputError("model_changed",
                         {"The model '", model.file, "' has changed since it was tuned. Tune it again, or name it",
                          withModel, " to use it as it is now."});
    }
    addTunedSizes(sizesOf(*stored), choice.keepsRanges, model);
    if (!same) {
        model.notices.emplace_back(
            "'", model.file,
            "' is not the file that was tuned. Its layers get the study's winners where they are the same tasks.");
    }
    findMix(study, *stored, same, choice.mix, model);
}

/// The conditions whose winners may be used, the preferred ones first.
std::vector<RunConditions> usableConditions(const Study& study, const ModelChoice& choice, const std::string& device) {
    std::vector<Run> runs = latestFirst(study.runs());
    std::erase_if(runs, [&](const Run& run) {
        return !std::ranges::all_of(study.workload(run.workload).tasks.tasks, &Task::isOperator) ||
               (choice.target && run.conditions.target.isa != choice.target->isa);
    });
    std::vector<RunConditions> usable =
        nearestTo({choice.threads, choice.target, device.empty() ? std::nullopt : std::optional(device)},
                  onDevices(choice.devices, conditionsOf(runs)));
    // One library has one thread count and one instruction set.
    std::erase_if(usable, [first = usable.empty() ? RunConditions() : usable.front()](const RunConditions& own) {
        return own.threads != first.threads || !canRun(first.target, {own.target.isa, first.target.os});
    });
    return usable;
}

void findWinner(const Study& study, const std::vector<RunConditions>& usable, const ModelChoice& choice,
                TunedTask& task) {
    std::optional<Pick> best = pickOf(study, task.task, usable, choice.chosen);
    if (!best || !task.tuned.target.isa.includes(best->conditions.target.isa)) {
        return;
    }
    const bool calledBlas = callsBlas(best->trial.config);
    best = withinBlasRule(study, std::move(*best), task.tuned.target.os, choice.allowsBlas, choice.chosen);
    if (!best) {
        return;
    }
    const bool blas = callsBlas(best->trial.config);
    task.lostBlas = calledBlas && !blas;
    const RunConditions& conditions = best->conditions;
    // The kernels of a layer with open rows share weights that are laid out for one vector and one micro-kernel.
    const Operator op = parseOperator(task.task.spec);
    const auto layoutFor = [&](const Target& target) {
        return std::pair(target.lanes(), narrowMicroKernel(op, target.isa));
    };
    if (hasOpenRows(op) && layoutFor(conditions.target) != layoutFor(task.tuned.target)) {
        return;
    }
    const Target target{conditions.target.isa, task.tuned.target.os};
    const Space space = scheduleSpace(op, {target, conditions.threads, conditions.allowsWinograd(), blas});
    if (const std::optional<Point> point = space.pointOf(best->trial.config); point && space.isValid(*point)) {
        task.tuned = {task.task.spec, best->trial.config, target, blas ? blasAfter(conditions, target.os) : ""};
        task.best = std::move(best);
    }
}

void noticeUntimedTasks(TunedModel& model) {
    std::vector<std::string> untuned, compiledAgain, withoutBlas;
    for (const TunedTask& task : model.tasks) {
        if (task.lostBlas) {
            withoutBlas.push_back(task.task.id);
        }
        if (!task.best) {
            untuned.push_back(task.task.id);
        } else if (task.best->conditions.target != task.tuned.target ||
                   task.best->conditions.generator != concat(generatorVersion)) {
            compiledAgain.push_back(task.task.id);
        }
    }
    noticeTasks(model.notices,
                {"A task that was not tuned for ", nameOf(model.target.isa), " and ", threadsOption(model.threads),
                 " has its baseline."},
                untuned, model.tasks.size());
    noticeTasks(model.notices,
                {"A winner from another system, build function or version of Tunewright was compiled again for ",
                 nameOf(model.target), "; that code was not timed."},
                compiledAgain, model.tasks.size());
    noticeTasks(model.notices, withoutBlasNotice, withoutBlas, model.tasks.size());
}

} // namespace

void TunedModel::lower(const graph::Model& graph, bool winograd) {
    program = network::lower(graph);
    tasks = transformed(graph::tasksOf(graph), [&](const Task& task) {
        const Space space = scheduleSpace(parseOperator(task.spec), {target, threads, winograd});
        const ModelKernel baseline{task.spec, space.configAt(space.baseline), target};
        return TunedTask{task, baseline, baseline};
    });
}

BuildModel TunedModel::buildWith(ModelKernel TunedTask::* kernel) const {
    BuildModel request{file, dimTextsOf(sizes), shapeTextsOf(sizes), target, threads};
    request.kernels = transformed(tasks, kernel);
    request.precisions = precisions;
    return request;
}

const TunedTask& TunedModel::taskOf(const Operator& op) const {
    return *std::ranges::find(tasks, specOf(op), [](const TunedTask& task) { return task.task.spec; });
}

MixResults latestMixResults(const Study& study) {
    return mixResultsOf(study, latestModel(study, true).value()).value();
}

TunedModel readTunedModel(const ModelChoice& choice, const std::string& device) {
    TunedModel model{choice.model.empty() ? fs::path() : fs::absolute(choice.model), choice.sizes};
    std::optional<Study> study;
    std::vector<RunConditions> usable;
    // Those of the latest run hold for baselines too, where the study has no winners for the choice.
    std::optional<RunConditions> latest;
    if (!choice.study.empty() || choice.model.empty() || choice.mix) {
        findModel(study.emplace(choice.study), choice, model);
        usable = usableConditions(*study, choice, device);
        const std::vector<RunConditions> any =
            usable.empty() ? usableConditions(*study, {.devices = choice.devices}, device) : usable;
        latest = any.empty() ? latest : any.front();
    }
    const graph::Model graph = graph::loadModel(model.file, model.sizes, model.precisions);
    const RunConditions usual = latest.value_or(
        RunConditions{.target = usualTarget(withByteProducts(hostTarget()), hasIntegerKernels(graph::tasksOf(graph)))});
    model.target = choice.target.value_or(targetOfMix(model, usual.target));
    model.threads = choice.threads.value_or(usual.threads);
    model.lower(graph, usual.allowsWinograd());
    for (TunedTask& task : model.tasks) {
        if (study) {
            findWinner(*study, usable, choice, task);
        }
    }
    noticeUntimedTasks(model);
    return model;
}

} // namespace tw
