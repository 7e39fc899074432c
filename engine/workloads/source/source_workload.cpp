#include "engine/workloads/source/source_workload.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/workloads/source/gpu/t1_file.h"
#include "engine/workloads/source/wrapper.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

class OwnKernel final : public TunableFile {
public:
    OwnKernel(KernelFile kernel, const RunConditions& conditions)
        : TunableFile(std::move(kernel)), target_(conditions.target), threads_(conditions.threads) {}

    ~OwnKernel() override {
        if (std::error_code ignored; referenceModule_) {
            fs::remove(*referenceModule_, ignored);
        }
    }

    BuildModule buildRequest(const Config& config, const fs::path& module) const override {
        return requestFor(kernel_.call.entry, config, module);
    }

    /// Even where files give the right results, it shows how much rounding each of them may carry.
    bool lacksReference() const override {
        return !referenceBuilt_ && (kernel_.needsReference() || !kernel_.call.atol);
    }

    BuildModule referenceRequest(const fs::path& sibling) const override {
        // The study prunes modules that no trial names, but only under its own names.
        return requestFor(kernel_.referenceFunction(), kernel_.baseline(),
                          sibling.parent_path() / concat("reference-", kernel_.task().id, sibling.extension()));
    }

    void takeReference(const BuildModule& request, const Outcome& built) override {
        referenceBuilt_ = built;
        referenceModule_ = built.ok() ? std::optional(request.module) : std::nullopt;
    }

    bool canCheck() const override { return !referenceBuilt_ || referenceModule_ || !kernel_.needsReference(); }

    std::optional<KernelCall> call() const override {
        harmlessSaves();
        KernelCall call = kernel_.call;
        // Only a module that was built is called, so the mistake is the reference's own and not the whole source's.
        if (!canCheck() && referenceBuilt_->status == Status::BuildError && !call.referenceFunction.empty()) {
            throw WorkError("no_reference",
                            concat("The reference ", call.referenceFunction,
                                   " cannot be built, so nothing can be checked. It must be in the source and take the "
                                   "entry's arguments. ",
                                   referenceBuilt_->message));
        }
        call.key = concat(edits_.fingerprint().text(), " ", threads_);
        call.referenceModule = referenceModule_;
        return call;
    }

    std::optional<Reproduction> reproduction(const ReproductionRequest& request) const override {
        return kernel_.gpu ? std::nullopt : std::optional(sourceReproduction(kernel_, request));
    }

private:
    BuildModule requestFor(const std::string& function, const Config& config, const fs::path& module) const {
        harmlessSaves();
        BuildModule request{pathText(kernel_.file), config, target_, threads_, module};
        if (kernel_.gpu && (function == kernel_.call.entry || !kernel_.call.isReferenceOnHost)) {
            request.gpu = gpuBuildFor(kernel_, function, config);
            request.gpu->surroundings = surroundings_;
        } else {
            request.kernel = sourceBuildFor(kernel_.gpu ? hostReferenceOf(kernel_) : kernel_, function, config, target_,
                                            threads_, module);
            request.kernel->surroundings = surroundings_;
        }
        return request;
    }

    std::string surroundings_ = Fingerprint::ofCall(kernel_);
    Target target_;
    int threads_;
    std::optional<Outcome> referenceBuilt_;
    std::optional<fs::path> referenceModule_;
};

} // namespace

fs::path TunableFile::save(const SpaceEdits& edits) const {
    if (isT1Kernel(kernel_.file)) {
        throw InputError("bad_control", "A T1 file is never changed by Tunewright; edit it yourself.");
    }
    saveSpaceEdits(kernel_, edits);
    return kernel_.file;
}

void SourceWorkload::requireOwnKind(const KernelFile& kernel) const {
    if (kernel.task().kind != name()) {
        throw InputError("other_kind", concat("'", kernel.file, "' now describes a ", kernel.task().kind,
                                              ", and the study is of a ", name(), "; tune it in a new study."));
    }
}

bool SourceWorkload::accepts(const std::string& source) const {
    return source.ends_with(".toml") || source.ends_with(".TOML") || isT1Kernel(pathFromText(source));
}

WorkloadRecord SourceWorkload::read(const WorkloadRequest& request) const {
    return workloadOf(readKernelSizes(pathFromText(request.source)));
}

WorkloadRecord SourceWorkload::resumed(const WorkloadRecord& stored, const fs::path& movedTo) const {
    const std::vector<KernelFile> sizes = readKernelSizes(movedTo.empty() ? pathFromText(stored.source) : movedTo);
    requireOwnKind(sizes.front());
    return workloadOf(sizes);
}

std::unique_ptr<Tunable> SourceWorkload::open(const WorkloadRecord& workload, const Task& task,
                                              const RunConditions& conditions) const {
    KernelFile kernel = readKernelOfTask(pathFromText(workload.source), task.id);
    requireOwnKind(kernel);
    return std::make_unique<OwnKernel>(std::move(kernel), conditions);
}

std::optional<GpuNeed> SourceWorkload::gpuNeedOf(const WorkloadRecord& workload) const {
    return summaryOf(workload).gpu;
}

std::map<std::string, std::string> SourceWorkload::textsOf(const WorkloadRecord& stored) const {
    return summaryOf(stored).texts;
}

std::optional<double> SourceWorkload::intensityOf(const Task& task) const {
    const KernelFile kernel = readKernelOfTask(pathFromText(task.spec), task.id);
    const double bytes = crossingBytes(kernel.call);
    return kernel.flop && bytes > 0 ? std::optional(static_cast<double>(*kernel.flop) / bytes) : std::nullopt;
}

const Workload& sourceWorkload() {
    static const SourceWorkload kind;
    return kind;
}

} // namespace tw
