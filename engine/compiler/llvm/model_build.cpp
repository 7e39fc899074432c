#include "engine/compiler/llvm/model_build.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/llvm/build.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"
#include "engine/compiler/llvm/set_choice.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/trial/blas.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

/// By the way of a trial, so that it is the code that was timed.
KernelObject objectOf(const ModelKernel& kernel, int threads) {
    BuildReply reply = build(BuildModule{kernel.spec, kernel.config, kernel.target, threads, {}});
    if (!reply.outcome.ok()) {
        throw WorkError("build_failed",
                        concat("The kernel of ", kernel.spec, " cannot be compiled: ", reply.outcome.log));
    }
    return std::move(reply.object);
}

PlannedModel planModel(const BuildModel& request) {
    graph::Model model =
        graph::loadModel(request.model, parseModelOptions(request.dims, request.shapes), request.precisions);
    network::Program program = network::lower(model);
    network::KernelPlans kernels;
    for (const ModelKernel& kernel : request.kernels) {
        kernels.emplace(kernel.spec,
                        planFor(parseOperator(kernel.spec), kernel.config, kernel.target, request.threads));
    }
    for (const Task& task : graph::tasksOf(model)) {
        if (!kernels.contains(task.spec)) {
            throw InputError("model_changed",
                             concat(request.model, " changed while it was being compiled; try again."));
        }
    }
    network::MemoryPlan memory = network::planMemory(program, kernels);
    return {request, std::move(model), std::move(program), std::move(kernels), std::move(memory), request.name};
}

std::vector<std::string> exportsOf(const BuildModel& request, const network::Program& program) {
    std::vector<std::string> names;
    for (const char* suffix : {"_supported", "_packed_bytes", "_scratch_bytes", "_check_weights", "_input_shape",
                               "_output_shape", runSuffixOf(program)}) {
        names.push_back(request.name + suffix);
    }
    for (std::size_t step = 0; request.exportsSteps && step < program.steps.size(); ++step) {
        names.push_back(stepFunctionName(request.name, step));
    }
    return names;
}

} // namespace

BuiltModel buildModel(const BuildModel& request, const std::optional<Target>& splitFor) {
    return buildModelSets({&request, 1}, splitFor);
}

BuiltModel buildModelSets(std::span<const BuildModel> sets, const std::optional<Target>& splitFor) {
    std::vector<PlannedModel> planned = transformed(sets, planModel);
    const BuildModel& first = planned.at(0).request;
    const WrittenWeights weights = writeWeights(planned);

    SharedLink link{
        first.target, {}, exportsOf(first, planned.front().program), first.sharedLibrary, first.importLibrary};
    if (sets.size() > 1) {
        link.exports.push_back(setNameFunction(first.name));
    }
    std::set<std::string> linked;
    std::int64_t scratchFloats = 0;
    for (PlannedModel& set : planned) {
        const BuildModel& request = set.request;
        std::map<std::string, std::string> symbols;
        for (const ModelKernel& kernel : request.kernels) {
            if (link.blas.empty() && callsBlas(kernel.config)) {
                link.blas = requiredBlas(request.target.os, kernel.blas);
            }
            KernelObject object = objectOf(kernel, request.threads);
            symbols.emplace(kernel.spec, object.symbol);
            if (linked.insert(object.symbol).second) {
                link.objects.push_back(std::move(object.code));
            }
        }
        if (sets.size() > 1) {
            // A hash, so that it meets no name of another static library.
            set.prefix = "tws_" + shortHash(concat(first.name, ' ', nameOf(request.target)));
        }
        IrModule steps = modelIr(set, symbols);
        link.objects.push_back(compile(steps, splitFor.value_or(request.target), Emit::Object));
        scratchFloats = std::max(scratchFloats, set.memory.scratchFloats);
    }
    // These must run on every processor of the family.
    IrModule facts = modelFactsIr(planned, weights, scratchFloats);
    link.objects.push_back(compile(facts, first.target.withoutFeatures(), Emit::Object));

    linkShared(link);
    if (!first.staticLibrary.empty()) {
        linkStatic(first.target, link.objects, first.staticLibrary);
    }
    constexpr std::int64_t bytes = sizeof(float);
    return {weights.floats * bytes, scratchFloats * bytes};
}

} // namespace tw
