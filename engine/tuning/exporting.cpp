#include "engine/tuning/exporting.h"

#include "engine/deploy/library_export.h"
#include "engine/formats/output_file.h"
#include "engine/store/study.h"
#include "engine/task/error.h"
#include "engine/task/text.h"
#include "engine/tuning/workload.h"

#include <algorithm>

namespace tw {
namespace {

ExportSummary exportAsLibrary(const ExportRequest& request, const Study& study) {
    LibraryExportOptions options{.study = study.path(), .folder = request.out};
    options.name = request.name.empty() ? libraryNameFrom(pathText(study.path().stem())) : request.name;
    options.tasks = request.tasks;
    options.threads = request.threads;
    if (!request.target.empty()) {
        const std::vector<Run> runs = study.runs();
        options.target = parseTarget(request.target, runs.empty() ? Os::Linux : runs.back().conditions.target.os);
    }
    ExportedLibrary library = exportLibrary(options);
    return {std::move(library.files), std::move(library.notices)};
}

ExportSummary exportAsTable(const ExportRequest& request, const Study& study) {
    if (!request.target.empty()) {
        throw InputError("bad_option", "--target rebuilds a library; leave it out for a table.");
    }
    const auto isLeftOut = [&](const Trial& trial) {
        return (request.threads && trial.threads != *request.threads) ||
               (!request.tasks.empty() && std::count(request.tasks.begin(), request.tasks.end(), trial.task) == 0);
    };
    const auto textFor = [&](const auto& rows) { return request.format == "json" ? jsonOf(rows) : csvOf(rows); };
    ExportRecord record{request.format, std::filesystem::absolute(request.out)};
    if (request.bestOnly) {
        std::vector<Best> bests = study.bests();
        std::erase_if(bests, [&](const Best& best) { return isLeftOut(best.trial); });
        for (const Best& best : bests) {
            record.trials.push_back(best.trial.id);
        }
        writeOutputFile(record.path, textFor(rowsOf(bests)));
    } else {
        std::vector<Trial> trials = study.trials();
        std::erase_if(trials, isLeftOut);
        for (const Trial& trial : trials) {
            record.trials.push_back(trial.id);
        }
        writeOutputFile(record.path, textFor(rowsOf(std::move(trials), study.tasks())));
    }

    ExportSummary summary{{record.path}};
    try {
        std::error_code error;
        record.hash = std::filesystem::is_regular_file(record.path, error) ? sha256Of(record.path) : "";
        study.recordExport(record);
    } catch (const Error& error) {
        summary.notices.push_back(concat("The export was written but not recorded in the study. ", error.what()));
    }
    return summary;
}

} // namespace

std::vector<TrialRow> rowsOf(std::vector<Trial> trials, const std::vector<Task>& tasks) {
    std::map<std::string, std::optional<std::int64_t>> flops;
    for (const Task& task : tasks) {
        flops[task.id] = task.flop;
    }
    std::vector<TrialRow> rows;
    rows.reserve(trials.size());
    for (Trial& trial : trials) {
        const std::optional<std::int64_t> flop = flops[trial.task];
        rows.push_back({std::move(trial), flop});
    }
    return rows;
}

std::vector<BestRow> rowsOf(const std::vector<Best>& bests) {
    std::vector<BestRow> rows;
    rows.reserve(bests.size());
    for (const Best& best : bests) {
        const auto error = best.verdict ? std::optional(best.verdict->error) : std::nullopt;
        rows.push_back({{best.trial, best.task.flop}, best.task.spec, best.speedup, error, verdictText(best)});
    }
    return rows;
}

std::vector<std::string> exportFormats() {
    return {"library", "json", "csv"};
}

ExportSummary exportStudy(const ExportRequest& request) {
    const std::vector<std::string> formats = exportFormats();
    if (std::find(formats.begin(), formats.end(), request.format) == formats.end()) {
        throw InputError("bad_format",
                         concat("'", request.format, "' is not an export format; use ", join(formats, ", "), "."));
    }
    if (request.out.empty()) {
        throw InputError("bad_option", "The export's path is empty; give one with --out.");
    }
    const Study study(request.study);
    if (study.occupies(request.out)) {
        throw InputError("bad_option", concat("'", request.out, "' belongs to the study; export to another path."));
    }
    for (const std::string& id : request.tasks) {
        study.requireTask(id);
    }
    return request.format == "library" ? exportAsLibrary(request, study) : exportAsTable(request, study);
}

} // namespace tw
