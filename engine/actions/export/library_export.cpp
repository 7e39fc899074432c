#include "engine/actions/export/library_export.h"

#include "engine/actions/export/export_folder.h"
#include "engine/actions/export/library_files.h"
#include "engine/actions/export/own_kernel_files.h"
#include "engine/actions/export/winners.h"
#include "engine/base/error.h"
#include "engine/base/qt/staged_folder.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/workers/build_pool.h"
#include "engine/workloads/source/names.h"

#include <QString>

namespace tw {
namespace {

constexpr double buildTimeoutSeconds = 120;

enum class Source { Timed, SameConfig, TargetsBaseline };

struct Kernel {
    Best best;
    KernelDescription description;
    KernelObject object;
    Source source = Source::Timed;
};

BuildReply build(const BuildRequest& request, const LibraryExportOptions& options, const std::string& what) {
    const WorkerCommand builder = options.builder.empty() ? localBuilder() : WorkerCommand{options.builder};
    BuildReply reply = buildNow(request, buildTimeoutSeconds, builder);
    if (!reply.outcome.ok()) {
        throw WorkError("export_failed", std::string(trimmed(concat("Cannot ", what, ": ", reply.outcome.message, '\n',
                                                                    reply.outcome.log))));
    }
    return reply;
}

std::string prefixOf(const Task& task, const std::string& name, bool severalTasks) {
    if (task.id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
        throw InputError("damaged_study", concat("The study is damaged: '", task.id, "' is not a task's id."));
    }
    return severalTasks ? concat(name, '_', task.id) : name;
}

/// Compiles the winner's config for the target, or the target's baseline where that config means nothing.
void compileAgain(Kernel& kernel, const Target& target, bool winograd, const LibraryExportOptions& options) {
    const RunConditions& tuned = kernel.best.conditions;
    const Space space = scheduleSpace(kernel.description.op, {target, tuned.threads, winograd});
    const std::optional<Point> point = space.pointOf(kernel.description.config);
    const bool keepConfig = tuned.target.isa == target.isa && point && space.isValid(*point);
    kernel.source = keepConfig ? Source::SameConfig : Source::TargetsBaseline;
    kernel.description.config = space.configAt(keepConfig ? *point : space.baseline);
    kernel.object = build(BuildModule{kernel.best.task.spec, kernel.description.config, target, tuned.threads, {}},
                          options, concat("compile ", kernel.best.task.id, " for ", nameOf(target)))
                        .object;
}

std::string originOf(const Kernel& kernel) {
    const Best& best = kernel.best;
    const std::string threads = concat(best.conditions.threads, best.conditions.threads == 1 ? " thread" : " threads");
    if (kernel.source == Source::TargetsBaseline) {
        return concat("The untuned baseline for ", threads, ". This code was not run or timed.");
    }
    const std::string trial = concat("Trial ", best.trial.id, best.trial.baseline ? ", the baseline, " : ", ",
                                     "tuned for ", threads, " on ", best.conditions.cpu);
    if (kernel.source == Source::SameConfig) {
        return trial + ", compiled again. This code was not run or timed.";
    }
    const std::string microseconds = QString::number(best.trial.seconds.value_or(0) * 1e6, 'f', 2).toStdString();
    return concat(trial, ": ", microseconds, " us a call; ", verdictText(best), '.');
}

Kernel kernelOf(const Best& best, const Study& study, const Winners& winners, const LibraryExportOptions& options) {
    Kernel kernel{best,
                  {prefixOf(best.task, options.name, winners.severalTasks), parseOperator(best.task.spec),
                   best.trial.config, best.conditions.threads}};
    // Code that was tuned for a narrower instruction set stays as it is, unless the user named a target.
    const Target& tuned = best.conditions.target;
    const bool fits = options.target ? tuned == winners.target : canRun(winners.target, tuned);
    // The symbol goes into the linker's scripts, and a study may come from anyone.
    constexpr std::size_t longestSymbol = 200;
    std::optional<KernelObject> stored = fits ? study.kernel(best.trial.id) : std::nullopt;
    if (stored && stored->symbol.size() <= longestSymbol && isIdentifier(stored->symbol)) {
        kernel.object = std::move(*stored);
    } else {
        // Lost code is rebuilt for the instruction set that it was tuned for.
        compileAgain(kernel, fits ? tuned : winners.target, winners.winograd, options);
    }
    kernel.description.origin = originOf(kernel);
    return kernel;
}

void addNotices(const std::vector<Kernel>& kernels, ExportedLibrary& library) {
    const auto noticeFor = [&](const std::string& text, const auto& applies) {
        std::vector<std::string> tasks;
        for (const Kernel& kernel : kernels) {
            if (applies(kernel)) {
                tasks.push_back(kernel.best.task.id);
            }
        }
        const bool all = tasks.size() == kernels.size() && tasks.size() > 1;
        if (!tasks.empty()) {
            library.notices.push_back(concat(text, " This concerns ", all ? "every task" : join(tasks, ", "), '.'));
        }
    };
    const std::string target = nameOf(library.target);
    noticeFor(concat("The winning config was compiled again for ", target, "; that code was not timed."),
              [](const Kernel& kernel) { return kernel.source == Source::SameConfig; });
    noticeFor(concat("The study has no config for ", target,
                     ", so the library has its baseline, which was not timed. Tune on such a CPU to do better."),
              [](const Kernel& kernel) { return kernel.source == Source::TargetsBaseline; });
    noticeFor("The winner is correct, but its lead over the baseline is unverified. Resume the study to verify it.",
              [](const Kernel& kernel) {
                  return kernel.source == Source::Timed && !kernel.best.lead().verified && !kernel.best.trial.baseline;
              });
}

void record(const Study& study, const ExportFolder& folder, ExportedLibrary& library) {
    std::vector<std::int64_t> trials;
    for (const ExportedKernel& kernel : library.kernels) {
        if (kernel.trial) {
            trials.push_back(*kernel.trial);
        }
    }
    folder.noticeOtherSystems(library.notices);
    folder.record(study, "library", trials, library.notices);
}

ExportedLibrary exportOwnKernel(const Study& study, const Task& task, const LibraryExportOptions& options) {
    ExportedLibrary library;
    const std::vector<TextFile> files = ownKernelFiles(study, task, options, library);
    const ExportFolder folder(options.folder, options.name, library.target.os);
    folder.requireNoStrangers(files);
    StagedFolder stage(folder.path);
    for (const TextFile& file : files) {
        stage.add(file.path, file.contents);
    }
    library.files = stage.commit();
    record(study, folder, library);
    return library;
}

} // namespace

ExportedLibrary exportLibrary(const LibraryExportOptions& options) {
    validateLibraryName(options.name);
    if (options.folder.empty()) {
        throw InputError("unwritable_output", "Name a folder to export the library to.");
    }
    const Study study(options.study);
    if (const std::optional<Task> own = ownKernelToExport(study, options)) {
        return exportOwnKernel(study, *own, options);
    }
    ExportedLibrary library;
    const Winners winners = chooseWinners(study, options, library.notices);
    library.target = winners.target;
    library.threads = winners.threads;

    std::vector<Kernel> kernels;
    std::vector<KernelDescription> descriptions;
    BuildLibrary link{winners.target};
    for (const Best& best : winners.bests) {
        const Kernel& kernel = kernels.emplace_back(kernelOf(best, study, winners, options));
        descriptions.push_back(kernel.description);
        link.kernels.push_back({kernel.description.prefix, kernel.object});
        const bool untuned = kernel.source == Source::TargetsBaseline;
        library.kernels.push_back({best.task.id, kernel.description.prefix,
                                   untuned ? std::nullopt : std::optional(best.trial.id),
                                   untuned || best.trial.baseline, kernel.source == Source::Timed});
    }
    addNotices(kernels, library);

    const ExportFolder folder(options.folder, options.name, winners.target.os);
    const LibraryLayout& layout = folder.layout;
    std::vector<TextFile> texts = libraryTextFiles(options.name, winners.target, descriptions);
    folder.requireNoStrangers(texts);
    texts.push_back(threadPoolFile());
    StagedFolder stage(folder.path);
    for (const TextFile& text : texts) {
        stage.add(text.path, text.contents);
    }
    link.sharedLibrary = stage.add(layout.sharedLibrary);
    link.staticLibrary = stage.add(layout.staticLibrary);
    if (!layout.importLibrary.empty()) {
        link.importLibrary = stage.add(layout.importLibrary);
    }
    build(link, options, "link the library");
    library.files = stage.commit();

    record(study, folder, library);
    return library;
}

} // namespace tw
