#include "engine/workloads/source/own_kernel.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/wrapper.h"

#include <algorithm>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Notices an edit during a run, whose results would otherwise be filed under the sources that it began with.
class EditWatch {
public:
    explicit EditWatch(const KernelFile& kernel) : kernel_(kernel), files_(filesOf(kernel)) {}

    const std::string& fingerprint() const { return fingerprint_; }

    void requireNoEdit() {
        const std::vector<Stamp> now = stamps();
        if (now == stamps_) {
            return;
        }
        const std::vector<std::string> changes = Fingerprint(kernel_).changesSince(Fingerprint(fingerprint_));
        if (!changes.empty()) {
            throw WorkError("source_changed", concat("Tuning stopped because ", join(changes, " and "),
                                                     " meanwhile. Resume the study to tune the new version."));
        }
        stamps_ = now;
    }

private:
    using Stamp = std::pair<std::uintmax_t, fs::file_time_type>;

    std::vector<Stamp> stamps() const {
        std::vector<Stamp> found;
        for (const fs::path& file : files_) {
            std::error_code absentIsAStampToo;
            found.emplace_back(fs::file_size(file, absentIsAStampToo), fs::last_write_time(file, absentIsAStampToo));
        }
        return found;
    }

    const KernelFile& kernel_;
    std::vector<fs::path> files_;
    std::vector<Stamp> stamps_ = stamps();
    std::string fingerprint_ = Fingerprint(kernel_).text();
};

class OwnKernel final : public Tunable {
public:
    OwnKernel(const fs::path& file, const RunConditions& conditions, const TuningOptions& options)
        : kernel_(readKernelFile(file)), target_(conditions.target), threads_(conditions.threads),
          buildTimeoutSeconds_(options.buildTimeoutSeconds) {}
    OwnKernel(const OwnKernel&) = delete;
    OwnKernel& operator=(const OwnKernel&) = delete;

    ~OwnKernel() override {
        if (std::error_code ignored; referenceModule_) {
            fs::remove(*referenceModule_, ignored);
        }
    }

    Space space() const override { return kernel_.space; }

    BuildModule buildRequest(const Config& config, const fs::path& module) const override {
        return requestFor(kernel_.call.entry, config, module);
    }

    void prepare(Bench& bench, const std::function<fs::path()>& newModulePath) override {
        // Even where files give the right results, it shows how much rounding each of them may carry.
        if (!prepared_ && (kernel_.needsReference() || !kernel_.call.atol)) {
            buildReference(bench, newModulePath());
        }
        prepared_ = true;
    }

    bool canCheck() const override { return !prepared_ || !kernel_.needsReference() || referenceModule_; }

    std::optional<KernelCall> call() const override {
        edits_.requireNoEdit();
        KernelCall call = kernel_.call;
        call.key = concat(edits_.fingerprint(), " ", threads_);
        call.referenceModule = referenceModule_;
        return call;
    }

private:
    Config baseline() const { return kernel_.space.configAt(kernel_.space.baseline); }

    BuildModule requestFor(const std::string& function, const Config& config, const fs::path& module) const {
        edits_.requireNoEdit();
        BuildModule request{pathText(kernel_.file), config, target_, threads_, module};
        request.kernel = {sourceBuildFor(kernel_, function, config, target_, threads_, module), kernel_.source};
        return request;
    }

    /// If the baseline does not build either, that is left for its trial to record, with source and diagnostics.
    void buildReference(Bench& bench, const fs::path& spare) {
        // The study prunes modules that no trial names, but only under its own names.
        const fs::path module = spare.parent_path() / concat("reference-", kernel_.task().id, spare.extension());
        const double patienceSeconds = std::max(30.0, buildTimeoutSeconds_);
        const KernelCall& call = kernel_.call;
        const std::string& function = call.referenceFunction.empty() ? call.entry : call.referenceFunction;
        const Outcome outcome =
            bench.build({requestFor(function, baseline(), module)}, patienceSeconds).front().outcome;
        if (outcome.ok()) {
            referenceModule_ = module;
            return;
        }
        if (outcome.status == Status::BuildError && kernel_.needsReference() && !call.referenceFunction.empty() &&
            bench.build({buildRequest(baseline(), spare)}, patienceSeconds).front().outcome.ok()) {
            throw WorkError("no_reference",
                            concat("The reference ", kernel_.call.referenceFunction,
                                   " cannot be built, so nothing can be checked. It must be in the source and take the "
                                   "entry's arguments. ",
                                   outcome.message));
        }
    }

    KernelFile kernel_;
    mutable EditWatch edits_{kernel_};
    Target target_;
    int threads_;
    double buildTimeoutSeconds_;
    bool prepared_ = false;
    std::optional<fs::path> referenceModule_;
};

} // namespace

std::unique_ptr<Tunable> makeOwnKernel(const fs::path& file, const RunConditions& conditions,
                                       const TuningOptions& options) {
    return std::make_unique<OwnKernel>(file, conditions, options);
}

} // namespace tw
