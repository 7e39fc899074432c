#include "engine/workloads/tunable.h"

#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/study/study.h"
#include "engine/workloads/source/own_kernel.h"
#include "engine/workloads/source/staleness.h"

namespace tw {
namespace {

class BuiltInOperator final : public Tunable {
public:
    BuiltInOperator(const Task& task, const RunConditions& conditions, const TuningOptions& options)
        : request_{task.spec, {}, conditions.target, conditions.threads}, winograd_(options.winograd) {}

    Space space() const override {
        return scheduleSpace(parseOperator(request_.spec), {request_.target, request_.threads, winograd_});
    }

    BuildModule buildRequest(const Config& config, const std::filesystem::path& module) const override {
        BuildModule request = request_;
        request.config = config;
        request.module = module;
        return request;
    }

private:
    BuildModule request_;
    bool winograd_;
};

} // namespace

std::unique_ptr<Tunable> makeTunable(const Task& task, const RunConditions& conditions, const TuningOptions& options) {
    if (isKernelSpec(task.spec)) {
        return makeOwnKernel(pathFromText(task.spec), conditions, options);
    }
    return std::make_unique<BuiltInOperator>(task, conditions, options);
}

std::unique_ptr<Tunable> makeTunable(const Study& study, const Run& run, const Task& task,
                                     const TuningOptions& options) {
    Task present = task;
    if (isKernelSpec(task.spec)) {
        present.spec = study.workload(run.workload).source;
    }
    return makeTunable(present, run.conditions, options);
}

std::string generatorFor(const Study& study, const WorkloadRecord& workload, const std::string& tool) {
    if (workload.kind == "kernel") {
        return kernelGenerator(study, readKernelFile(pathFromText(workload.source)), tool);
    }
    return concat(generatorVersion, tool.empty() ? "" : " ", tool);
}

} // namespace tw
