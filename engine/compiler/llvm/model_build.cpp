#include "engine/compiler/llvm/model_build.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/llvm/build.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"
#include "engine/compiler/program/call_sizes.h"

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
    return {request, std::move(model), std::move(program), std::move(kernels), std::move(memory)};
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
    const PlannedModel planned = planModel(request);
    const std::uint64_t checksum = writeWeights(planned);

    SharedLink link{
        request.target, {}, exportsOf(request, planned.program), request.sharedLibrary, request.importLibrary};
    std::map<std::string, std::string> symbols;
    for (const ModelKernel& kernel : request.kernels) {
        KernelObject object = objectOf(kernel, request.threads);
        symbols.emplace(kernel.spec, std::move(object.symbol));
        link.objects.push_back(std::move(object.code));
    }
    IrModule steps = modelIr(planned, symbols);
    link.objects.push_back(compile(steps, splitFor.value_or(request.target), Emit::Object));
    // These must run on every processor of the family.
    IrModule facts = modelFactsIr(planned, checksum);
    link.objects.push_back(compile(facts, request.target.withoutFeatures(), Emit::Object));

    linkShared(link);
    if (!request.staticLibrary.empty()) {
        linkStatic(request.target, link.objects, request.staticLibrary);
    }
    constexpr std::int64_t bytes = sizeof(float);
    return {planned.memory.weightFloats * bytes, planned.memory.scratchFloats * bytes};
}

} // namespace tw
