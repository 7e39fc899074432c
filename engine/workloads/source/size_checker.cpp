#include "engine/workloads/source/size_checker.h"

#include "engine/base/error.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/tool_process.h"
#include "engine/trial/byte_products.h"
#include "engine/trial/facts.h"
#include "engine/workloads/generated_source.h"
#include "engine/workloads/source/wrapper.h"

#include <algorithm>

namespace tw {

SizeChecker::SizeChecker(const KernelFile& kernel, const Run& run, const std::string& baseline, double slowestSeconds,
                         const LibraryRequest& request)
    : kernel_(kernel), conditions_(run.conditions), timeoutSeconds_(std::max(10.0, 100 * slowestSeconds)),
      bench_(request.benchOf(run)), errands_(*bench_, request.watcher) {
    if (const DeviceInfo device = errands_.hello();
        !canRun(withByteProducts(device.target, device.features), conditions_.target)) {
        throw InputError("target_conflict",
                         {"The kernels were tuned for ", nameOf(conditions_.target), ", which ", device.cpu,
                          " cannot run, so they cannot be checked at other sizes. Export where they were tuned, or "
                          "export one size alone",
                          Remedy{Remedy::WithOption, {"task"}}, "."});
    }
    baseline_ = written(baseline);
    const std::string& function = kernel.call.referenceFunction;
    reference_ = function.empty() || !kernel.needsReference()
                     ? written(baseline)
                     : build(sourceBuildFor(kernel, function, kernel.baseline(), conditions_.target,
                                            conditions_.threads, newModule()),
                             "The reference " + function)
                           .module;
}

std::filesystem::path SizeChecker::newModule() {
    return folder_.path() / concat(++modules_, sharedLibrarySuffix(conditions_.target.os));
}

std::filesystem::path SizeChecker::written(const std::string& module) {
    std::filesystem::path file = newModule();
    writeBytes(file, module);
    return file;
}

BuildReply SizeChecker::build(const SourceBuild& sources, const std::string& what) {
    constexpr double patienceSeconds = 120;
    BuildModule request{pathText(kernel_.file), kernel_.baseline(), conditions_.target, conditions_.threads,
                        sources.module};
    request.kernel = sources;
    errands_.takeTurn(MachineUse::Building);
    BuildReply reply = errands_.build(request, patienceSeconds);
    bench_->releaseTurn();
    if (!reply.outcome.ok()) {
        throw WorkError("export_failed", {what, " cannot be built, so export one size alone",
                                          Remedy{Remedy::WithOption, {"task"}}, ". ", reply.outcome.message});
    }
    return reply;
}

bool SizeChecker::hasOwnBuildFunction() const {
    return !bench_->buildFunction(BuildInput::Source, conditions_.target, compilerOf(kernel_, kernel_.baseline()))
                .command.empty();
}

std::string SizeChecker::buildGlue(const std::string& source, const std::vector<std::string>& exports) {
    const std::filesystem::path module = newModule();
    const SourceBuild glue{.sources = {generatedSource(source, ".c", module)},
                           .macros = macrosOf(kernel_.baseline(), kernel_.knobKinds),
                           .libraries = conditions_.target.os == Os::Linux ? Words{"dl", "m"} : Words(),
                           .exports = exports,
                           .target = conditions_.target,
                           .module = module,
                           .compiler = compilerOf(kernel_, kernel_.baseline())};
    return build(glue, "The entry that picks among the sizes").object.code;
}

Outcome SizeChecker::check(const std::filesystem::path& module, const KernelFile& kernel) {
    KernelCall call = kernel.call;
    call.key = sizeText(kernel.size);
    call.referenceModule = reference_;
    // Nothing is timed, so this may share the machine with another tuner's builds.
    errands_.takeTurn(MachineUse::Building);
    const MeasureReply reply = errands_.measure({.spec = pathText(kernel.file),
                                                 .threads = conditions_.threads,
                                                 .module = KernelModule{module, std::string(callSymbol)},
                                                 .timing = {.number = 1, .repeat = 1},
                                                 .timeoutSeconds = timeoutSeconds_,
                                                 .call = call});
    bench_->releaseTurn();
    return reply.outcome;
}

Probe SizeChecker::probeFor(const std::string& module, bool isBaseline) {
    return [this, file = written(module), isBaseline](const KernelFile& kernel) -> Probed {
        const Outcome outcome = check(file, kernel);
        if (outcome.ok()) {
            return {Probed::Right};
        }
        const bool lacksReference = !factOf(outcome, noReferenceFact).empty();
        const bool baselineFails = !lacksReference && kernel.space.isValid(kernel.space.baseline) &&
                                   (isBaseline || !check(baseline_, kernel).ok());
        // At a tiny size, a sound reference may give results that are too plain to check anything with.
        const bool isUnsound = baselineFails || (lacksReference && outcome.status != Status::WrongResult);
        if (isUnsound && std::ranges::count(unsound_, sizeText(kernel.size)) == 0) {
            unsound_.push_back(sizeText(kernel.size));
        }
        const bool isExcused = lacksReference || (baselineFails && !isBaseline);
        return {isExcused ? Probed::Unproven : Probed::Wrong, std::string(nameOf(outcome.status))};
    };
}

} // namespace tw
