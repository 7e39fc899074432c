#include "engine/actions/inspect/inspection.h"

#include "engine/actions/inspect/reproduction.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/error.h"
#include "engine/base/qt/staged_folder.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/runner/reference.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/files.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/tuning/diagnosis.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/build_pool.h"
#include "engine/workloads/source/staleness.h"
#include "engine/workloads/source/wrapper.h"
#include "engine/workloads/workload.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr double listingSeconds = 60;
constexpr double reproductionSeconds = 10;

/// A trial, ready to be built again.
class Inspection {
public:
    Inspection(const Study& study, std::int64_t id, const InspectionOptions& options)
        : study_(study), stored_(study, id), watcher_(options.watcher), scratch_(stored_.run.conditions.target) {
        stored_.requireBuildable();
        options_ = optionsOf(stored_.run);
        options_.settingsFile = options.settingsFile;
    }

    CodeListing source() const {
        const Outcome& outcome = stored_.trial.outcome;
        if (std::string kept = factOf(outcome, fact::sourceText); !kept.empty()) {
            return {std::move(kept), factOf(outcome, fact::source)};
        }
        if (!stored_.isOwnKernel()) {
            throw InputError("no_listing",
                             "A built-in operator is generated as LLVM IR and has no source; see its loops.");
        }
        const fs::path file = kernelFile().source;
        return {validText(bytesOfFile(file).value_or("")), pathText(file), caveat()};
    }

    CodeListing loops() const {
        if (stored_.isOwnKernel()) {
            throw InputError("no_listing", "The loops of your own kernel are those of its source.");
        }
        return listing(Listing::Loops);
    }

    CodeListing listing(Listing kind) const {
        BuildModule build = request();
        if (stored_.isOwnKernel()) {
            build.function = buildFunction();
        }
        return {askBuilder(ListCode{build, kind}).listing, {}, caveat()};
    }

    FolderContents reproduction() const {
        ReproducedCall call{stored_.trial, stored_.task.spec};
        const std::optional<double> ranInto = study_.record(stored_.trial.id)->timeoutSeconds;
        const bool ranTooLong = stored_.trial.outcome.status == Status::RunTimeout && ranInto;
        call.limitSeconds = ranTooLong ? *ranInto : options_.runTimeoutSeconds.value_or(reproductionSeconds);
        return stored_.isOwnKernel() ? kernelReproduction(std::move(call)) : operatorReproduction(std::move(call));
    }

private:
    KernelFile kernelFile() const { return readKernelFile(pathFromText(stored_.workload.source)); }

    BuildModule request() const {
        return openTask(study_, stored_.run, stored_.task)->buildRequest(stored_.trial.config, scratch_.path());
    }

    BuildFunction buildFunction() const {
        return resolveBuildFunction(options_.build, readToolSettings(settingsFileOf(options_)), BuildInput::Source,
                                    stored_.run.conditions.target);
    }

    std::string caveat() const {
        if (stored_.isOwnKernel()) {
            const std::string reason = Staleness(study_).reasonFor(stored_.trial);
            return reason.empty() ? "" : concat("This is the code of today, and the trial is stale: ", reason);
        }
        const bool current = split(stored_.run.conditions.generator, ' ').front() == concat(generatorVersion);
        return current ? ""
                       : "The code generator has changed since the trial; this is what it makes of the config today.";
    }

    /// In a turn for building, so that it disturbs no timing.
    BuildReply askBuilder(const BuildRequest& request) const {
        const std::unique_ptr<Bench> bench = makeLocalBench(1);
        bench->watcher = watcher_;
        bench->takeTurn(MachineUse::Building, [] {});
        BuildReply reply = buildNow(request, listingSeconds);
        if (!reply.outcome.ok()) {
            throw WorkError("no_listing", reply.outcome.message);
        }
        return reply;
    }

    FolderContents kernelReproduction(ReproducedCall reproduced) const {
        const KernelFile kernel = kernelFile();
        const KernelCall& call = kernel.call;
        reproduced.rtol = call.rtol;
        reproduced.atol = call.atol;
        reproduced.memoryLimitBytes = call.memoryLimitBytes;
        const int draw = factOf(stored_.trial.outcome, drawFact).empty() ? 0 : 1;
        for (Argument argument : call.arguments) {
            if (draw > 0 && argument.expected) {
                argument.expected.reset(); // It is for the first draw.
            }
            reproduced.arguments.push_back(
                {argument,
                 argument.role == Role::Output || argument.role == Role::Scratch ? "" : initialBytes(argument, draw),
                 argument.expected ? fileBytes(argument, *argument.expected) : ""});
        }
        const auto buildOf = [&](const std::string& function, const Config& config) {
            const RunConditions& conditions = stored_.run.conditions;
            return sourceBuildFor(kernel, function, config, conditions.target, conditions.threads, scratch_.path());
        };
        ReproducedSource source{kernel.source, kernel.headers, buildOf(call.entry, stored_.trial.config)};
        if (kernel.needsReference()) {
            source.reference = buildOf(call.referenceFunction.empty() ? call.entry : call.referenceFunction,
                                       kernel.space.configAt(kernel.space.baseline));
        }
        try {
            source.compiler = buildFunction().compiler;
        } catch (const Error&) {
            source.compiler = {}; // The folder may be meant for a machine that has one.
        }
        return reproductionOf(reproduced, source);
    }

    FolderContents operatorReproduction(ReproducedCall call) const {
        const Operator op = parseOperator(stored_.task.spec);
        const Expectation expectation = expectationFor(op);
        const Operands operands = randomOperands(op, expectation.seed);
        const auto bytes = [](const std::vector<float>& values) {
            return std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
        };
        const auto add = [&](const std::vector<TensorInfo>& tensors, const std::vector<std::vector<float>>& values) {
            for (std::size_t index = 0; index < tensors.size(); ++index) {
                const TensorInfo& tensor = tensors[index];
                call.arguments.push_back(
                    {{tensor.name, ElementType::F32, Role::Input, tensor.elements()}, bytes(values[index])});
            }
        };
        add(inputsOf(op), operands.inputs);
        add(constantsOf(op), operands.constants);
        const TensorInfo output = outputOf(op);
        call.arguments.push_back(
            {{output.name, ElementType::F32, Role::Output, output.elements()}, {}, bytes(expectation.output)});
        call.rtol = 0;
        call.atol = expectation.tolerance;

        BuildModule unlinked = request();
        unlinked.module.clear();
        const KernelObject object = askBuilder(unlinked).object;
        return reproductionOf(call, ReproducedOperator{object.symbol, operands.inputs.size(), object.code,
                                                       listing(false).text, listing(true).text});
    }

    const Study& study_;
    StoredTrial stored_;
    std::function<void()> watcher_;
    TuningOptions options_;
    ScratchModule scratch_;
};

} // namespace

CodeListing codeOfTrial(const Study& study, std::int64_t trial, CodeView view, const InspectionOptions& options) {
    const Inspection inspection(study, trial, options);
    if (view == CodeView::Source) {
        return inspection.source();
    }
    return view == CodeView::Loops ? inspection.loops()
                                   : inspection.listing(view == CodeView::Assembly ? Listing::Assembly : Listing::Ir);
}

CodeListing codeOfFile(const fs::path& file) {
    constexpr std::uintmax_t mostBytes = 4 << 20;
    std::error_code absent;
    const std::optional<std::string> bytes =
        fs::file_size(file, absent) <= mostBytes ? bytesOfFile(file) : std::nullopt;
    if (!bytes) {
        throw InputError("missing_source", concat(file, " is gone, or too large to show."));
    }
    return {validText(*bytes), pathText(file), concat(file.filename(), " is shown as it is now.")};
}

std::vector<fs::path> saveReproduction(const Study& study, std::int64_t trial, const fs::path& folder,
                                       const InspectionOptions& options) {
    if (std::error_code unknown;
        fs::exists(folder, unknown) && !(fs::is_directory(folder, unknown) && fs::is_empty(folder, unknown))) {
        throw InputError("folder_in_use", concat(folder, " exists already; name a new or an empty folder."));
    }
    const FolderContents contents = Inspection(study, trial, options).reproduction();
    StagedFolder staged(folder);
    for (const auto& [name, bytes] : contents) {
        staged.add(pathFromText(name), bytes);
    }
    return staged.commit();
}

} // namespace tw
