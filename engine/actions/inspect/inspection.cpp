#include "engine/actions/inspect/inspection.h"

#include "engine/actions/inspect/reproduction.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/error.h"
#include "engine/base/qt/staged_folder.h"
#include "engine/base/text.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/files.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/known_good.h"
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
        const std::optional<SourceBuild> build = open()->buildRequest(stored_.trial.config, scratch_.path()).kernel;
        if (!build) {
            throw InputError("no_listing",
                             "A built-in operator is generated as LLVM IR and has no source; see its loops.");
        }
        const fs::path& file = build->mainSource();
        return {validText(bytesOfFile(file).value_or("")), pathText(file), caveat()};
    }

    CodeListing listing(Listing view) const {
        if (view == Listing::Loops && kind().buildInput() == BuildInput::Source) {
            throw InputError("no_listing", "The loops of this kernel are those of its source.");
        }
        BuildModule build = open()->buildRequest(stored_.trial.config, scratch_.path());
        build.function = buildFunction(build);
        std::string doubt = caveat();
        const ToolIdentities tools{[this](const std::string& compiler) { return buildFunction(compiler).identity; },
                                   identityOf(toolSettings().worker)};
        if (doubt.empty() && build.kernel &&
            kind().fingerprint(study_, stored_.workload, tools) != stored_.run.conditions.generator) {
            doubt = "The compiler or its settings have changed since the trial; this is what it makes today.";
        }
        return {askBuilder(ListCode{build, view}).listing, {}, doubt};
    }

    FolderContents reproduction() const {
        const Trial& trial = stored_.trial;
        const std::unique_ptr<Tunable> task = open();
        ReproductionRequest request{trial, task->buildRequest(trial.config, scratch_.path()),
                                    [this](const BuildRequest& job) { return askBuilder(job); }};
        try {
            request.build.function = buildFunction(request.build);
        } catch (const Error&) {
            request.build.function = {}; // The folder may be meant for a machine that has one.
        }
        const std::optional<Reproduction> made = task->reproduction(request);
        if (!made) {
            throw InputError("no_listing",
                             {"Trial ", trial.id, " cannot be repeated without Tunewright; rerun it instead."});
        }
        const std::optional<double> ranInto = study_.record(trial.id)->timeoutSeconds;
        const bool ranTooLong = trial.outcome.status == Status::RunTimeout && ranInto;
        return folderOf(*made, trial, stored_.task.spec,
                        ranTooLong ? *ranInto : options_.runTimeoutSeconds.value_or(reproductionSeconds));
    }

private:
    const Workload& kind() const { return workloadNamed(stored_.task.kind); }
    std::unique_ptr<Tunable> open() const { return openTask(study_, stored_.run, stored_.task); }
    std::string caveat() const { return kind().caveatAbout(study_, stored_.run, stored_.trial); }

    /// Generated code is shown as the builder itself makes it.
    BuildFunction buildFunction(const BuildModule& build) const {
        return build.kernel ? buildFunction(build.kernel->compiler) : BuildFunction();
    }

    BuildFunction buildFunction(const std::string& compiler) const {
        return resolveBuildFunction(options_.build, toolSettings(), BuildInput::Source, stored_.run.conditions.target,
                                    compiler);
    }

    ToolSettings toolSettings() const { return readToolSettings(settingsFileOf(options_)); }

    /// In a turn for building, so that it disturbs no timing.
    BuildReply askBuilder(const BuildRequest& request) const {
        const std::unique_ptr<Bench> bench = makeBench({});
        Errands(*bench, watcher_).takeTurn(MachineUse::Building);
        BuildReply reply = buildNow(request, listingSeconds, localBuilder(), watcher_);
        if (!reply.outcome.ok()) {
            throw WorkError("no_listing", storedMessage(reply.outcome.message));
        }
        return reply;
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
    return inspection.listing(view == CodeView::Loops ? Listing::Loops
                              : view == CodeView::Ir  ? Listing::Ir
                                                      : Listing::Assembly);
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
