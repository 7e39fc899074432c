#include "engine/actions/inspect/inspection.h"

#include "engine/actions/inspect/rebuilt_trial.h"
#include "engine/actions/inspect/reproduction.h"
#include "engine/actions/inspect/source_files.h"
#include "engine/base/error.h"
#include "engine/base/qt/staged_folder.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/trial/facts.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr double reproductionSeconds = 10;

CodeListing sourceOfTrial(const RebuiltTrial& rebuilt) {
    const Trial& trial = rebuilt.stored().trial;
    if (std::string kept = factOf(trial.outcome, fact::sourceText); !kept.empty()) {
        return {std::move(kept), factOf(trial.outcome, fact::source)};
    }
    if (rebuilt.stored().task.isProgram()) {
        const std::filesystem::path file = pathFromText(rebuilt.stored().workload.source);
        return {textOfFile(file).value_or(""), pathText(file), rebuilt.caveat()};
    }
    const BuildModule build = rebuilt.open()->buildRequest(trial.config, rebuilt.module());
    if (!build.kernel && !build.gpu) {
        throw InputError("no_listing", "A built-in operator is generated as LLVM IR and has no source; see its loops.");
    }
    const fs::path& file = build.gpu ? build.gpu->source : build.kernel->mainSource();
    return {textOfFile(file).value_or(""), pathText(file), rebuilt.caveat()};
}

FolderContents reproductionOfTrial(const Study& study, const RebuiltTrial& rebuilt, const fs::path& folder) {
    const Trial& trial = rebuilt.stored().trial;
    if (rebuilt.stored().task.isProgram()) {
        const ProgramConfig config(rebuilt.stored().workload, trial.config);
        return {
            {"repeat.sh", config.script(Shell::Sh, folder / "dir", true)},
            {"repeat.ps1", utf8Mark + config.script(Shell::PowerShell, folder / "dir", true)},
            {"README.md", concat("Run `sh repeat.sh`, or `repeat.ps1` in PowerShell, to build and run trial ", trial.id,
                                 ".\nThey work in the program's own folder, and write to `dir` here.\n")}};
    }
    const std::unique_ptr<Tunable> task = rebuilt.open();
    ReproductionRequest request{trial, task->buildRequest(trial.config, rebuilt.module()),
                                [&](const BuildRequest& job) { return rebuilt.askBuilder(job); }};
    try {
        request.build.function = rebuilt.buildFunction(request.build);
    } catch (const Error&) {
        request.build.function = {}; // The folder may be meant for a machine that has one.
    }
    const std::optional<Reproduction> made = task->reproduction(request);
    if (!made) {
        throw InputError("no_listing",
                         {"Trial ", trial.id, " cannot be repeated without Tunewright; rerun it instead."});
    }
    const std::optional<double> ranInto = study.record(trial.id)->timeoutSeconds;
    const bool ranTooLong = trial.outcome.status == Status::RunTimeout && ranInto;
    return folderOf(*made, trial, rebuilt.stored().task.spec,
                    ranTooLong ? *ranInto : rebuilt.options().runTimeoutSeconds.value_or(reproductionSeconds));
}

} // namespace

CodeListing codeOfTrial(const Study& study, std::int64_t trial, CodeView view, const InspectionOptions& options) {
    if (view == CodeView::Assembly) {
        TrialAssembly listed = assemblyOfTrial(study, trial, options);
        return {listed.code.text(), {}, std::move(listed.caveat)};
    }
    const RebuiltTrial rebuilt(study, trial, options);
    if (view == CodeView::Source) {
        return sourceOfTrial(rebuilt);
    }
    if (view == CodeView::Loops && rebuilt.stored().isBuiltFromSource()) {
        throw InputError("no_listing", "The loops of this kernel are those of its source.");
    }
    if (rebuilt.stored().isOnGpu()) {
        return {rebuilt.ptx(), {}, rebuilt.caveat()};
    }
    const ListCode request{rebuilt.build(), view == CodeView::Loops ? Listing::Loops : Listing::Ir};
    return {rebuilt.askBuilder(request).listing, {}, rebuilt.caveatWithTools()};
}

TrialAssembly assemblyOfTrial(const Study& study, std::int64_t trial, const InspectionOptions& options) {
    const RebuiltTrial rebuilt(study, trial, options);
    BuildModule build = rebuilt.build();
    if (build.kernel) {
        addLineTables(build.function, *build.kernel);
    }
    const auto isEntry = [&](std::string_view symbol) {
        if (!build.kernel) {
            return symbol.ends_with("_run");
        }
        // On Windows only the linker gives the wrapper the entry's name. Apple puts an underscore first.
        const std::string& entry = build.kernel->exports.front();
        return symbol == entry || symbol == "tw_entry" || (build.target.os == Os::MacOs && symbol == '_' + entry);
    };
    TrialAssembly listed{trial, readAssembly(rebuilt.askBuilder(ListCode{build, Listing::Assembly}).listing, isEntry)};
    listed.caveat = rebuilt.caveatWithTools();
    listed.sources.resize(listed.code.files.size());
    std::vector<bool> read(listed.sources.size());
    for (AssemblyLine& line : listed.code.lines) {
        if (line.line > 0 && build.kernel && !read[line.file]) {
            read[line.file] = true;
            const fs::path file = fileNamedBy(listed.code.files[line.file], *build.kernel);
            listed.code.files[line.file] = pathText(file);
            listed.sources[line.file] = isGenerated(file, *build.kernel) ? "" : textOfFile(file).value_or("");
        }
        line.line = line.line > 0 && !listed.sources[line.file].empty() ? line.line : 0;
    }
    return listed;
}

CodeListing codeOfFile(const fs::path& file) {
    std::optional<std::string> text = textOfFile(file);
    if (!text) {
        throw InputError("missing_source", concat(file, " is gone, or too large to show."));
    }
    return {std::move(*text), pathText(file), concat(file.filename(), " is shown as it is now.")};
}

std::vector<fs::path> saveReproduction(const Study& study, std::int64_t trial, const fs::path& folder,
                                       const InspectionOptions& options) {
    if (std::error_code unknown;
        fs::exists(folder, unknown) && !(fs::is_directory(folder, unknown) && fs::is_empty(folder, unknown))) {
        throw InputError("folder_in_use", concat(folder, " exists already; name a new or an empty folder."));
    }
    const FolderContents contents =
        reproductionOfTrial(study, RebuiltTrial(study, trial, options), fs::absolute(folder));
    StagedFolder staged(folder);
    for (const auto& [name, bytes] : contents) {
        staged.add(pathFromText(name), bytes);
    }
    return staged.commit();
}

} // namespace tw
