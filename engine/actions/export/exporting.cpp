#include "engine/actions/export/exporting.h"

#include "engine/actions/export/library_export.h"
#include "engine/actions/export/model_export.h"
#include "engine/actions/inspect/rerun.h"
#include "engine/actions/report/report.h"
#include "engine/actions/result_rows.h"
#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/text.h"
#include "engine/interchange/output_file.h"
#include "engine/interchange/writers.h"
#include "engine/study/latest_run.h"
#include "engine/study/study.h"
#include "engine/workloads/source/staleness.h"
#include "engine/workloads/workload.h"

#include <algorithm>

namespace tw {
namespace {

std::string libraryName(const ExportRequest& request, const Study& study) {
    return request.name.empty() ? libraryNameFrom(pathText(study.path().stem())) : request.name;
}

std::optional<Target> targetOf(const ExportRequest& request, const Study& study) {
    if (request.target.empty()) {
        return std::nullopt;
    }
    const std::optional<Run> run = latestOwnRun(study);
    return parseTarget(request.target, run ? run->conditions.target.os : Os::Linux);
}

ExportSummary exportAsLibrary(const ExportRequest& request, const Study& study) {
    const auto rebuild = [&](std::int64_t trial) {
        return rebuildOwnKernel(study.path(), trial, request.settingsFile);
    };
    ExportedLibrary library = exportLibrary({.study = study.path(),
                                             .folder = request.out,
                                             .name = libraryName(request, study),
                                             .tasks = request.tasks,
                                             .threads = request.threads,
                                             .target = targetOf(request, study),
                                             .rebuild = rebuild});
    return {std::move(library.files), std::move(library.notices)};
}

ExportSummary exportAsModel(const ExportRequest& request, const Study& study) {
    ExportedModel model = exportModel({study.path(), request.model, request.threads, targetOf(request, study)},
                                      request.out, libraryName(request, study));
    return {std::move(model.files), std::move(model.notices)};
}

bool includes(const ExportRequest& request, const Trial& trial) {
    const auto allows = [](const auto& list, const auto& item) {
        return list.empty() || std::ranges::find(list, item) != list.end();
    };
    return (!request.threads || trial.threads == *request.threads) && allows(request.tasks, trial.task) &&
           allows(request.statuses, trial.outcome.status) &&
           (!request.trials || std::ranges::binary_search(*request.trials, trial.id));
}

std::filesystem::path outputOf(const ExportRequest& request) {
    return std::filesystem::absolute(request.out);
}

/// What an export that is one file holds.
struct Document {
    std::vector<std::int64_t> trials;
    std::vector<std::string> notices;
};

/// The trials that pass, whose ids it notes in the document.
RowSource<TrialRow> chosenRows(RowSource<TrialRow> all, std::function<bool(const Trial&)> passes, Document& document) {
    return [all = std::move(all), passes = std::move(passes), &document](const auto& visit) {
        document.trials.clear();
        all([&](const TrialRow& row) {
            if (passes(row.trial)) {
                document.trials.push_back(row.trial.id);
                visit(row);
            }
        });
    };
}

ExportSummary recordWritten(const ExportRequest& request, const Study& study, Document document) {
    ExportRecord record{.format = request.format, .path = outputOf(request), .trials = std::move(document.trials)};
    ExportSummary summary{{record.path}, std::move(document.notices)};
    if (record.trials.empty()) {
        summary.notices.emplace_back("The export holds no trials.");
    }
    try {
        std::error_code error;
        record.hash = std::filesystem::is_regular_file(record.path, error) ? fileHashOf(record.path) : "";
        study.recordExport(record);
    } catch (const Error& error) {
        summary.notices.push_back(concat("The export was written but not recorded in the study. ", error.what()));
    }
    return summary;
}

ExportSummary exportAsTable(const ExportRequest& request, const Study& study) {
    const bool json = request.format == "json";
    Document table;
    if (request.bestOnly) {
        std::vector<Best> bests = study.bests(preferredConditions(study));
        std::erase_if(bests, [&](const Best& best) { return !includes(request, best.trial); });
        const Staleness staleness(study);
        std::vector<Best> current;
        for (const Best& best : bests) {
            if (const std::string reason = staleness.reasonAtItsThreads(best.trial); !reason.empty()) {
                table.notices.push_back(concat("The winner of ", best.task.id, " is left out as stale: ", reason, "."));
            } else {
                table.trials.push_back(best.trial.id);
                current.push_back(best);
            }
        }
        writeOutputFile(outputOf(request), json ? jsonOf(rowsOf(current)) : csvOf(rowsOf(current)));
    } else {
        const auto passes = [&](const Trial& trial) { return includes(request, trial); };
        const RowSource<TrialRow> rows = chosenRows(rowsOf(study, {.details = false}), passes, table);
        writeOutputFile(outputOf(request), [&](const TextSink& write) { (json ? writeJson : writeCsv)(rows, write); });
    }
    return recordWritten(request, study, std::move(table));
}

ExportSummary exportAsReport(const ExportRequest& request, const Study& study) {
    std::vector<std::string> filters{request.filterText};
    for (const Status status : request.statuses) {
        filters.emplace_back(nameOf(status));
    }
    std::erase(filters, "");
    analysis::Report report = analysis::reportOf(
        study,
        {.tasks = request.tasks,
         .includes = [&](const Trial& trial) { return includes(request, trial); },
         .includesPlace = [&](const auto& place) { return place.threads == request.threads.value_or(place.threads); },
         .filterText = join(filters, ", ")});
    writeOutputFile(outputOf(request), report.html);
    return recordWritten(request, study, {std::move(report.trials)});
}

ExportSummary exportAsT4(const ExportRequest& request, const Study& study) {
    // The format has no mark for stale trials, so its readers would rank them with the current ones.
    const Staleness staleness(study);
    std::size_t stale = 0;
    const auto passes = [&](const Trial& trial) {
        const bool chosen = includes(request, trial);
        const bool isStale = chosen && !staleness.reasonAtItsThreads(trial).empty();
        stale += isStale ? 1 : 0;
        return chosen && !isStale;
    };
    Document document;
    const RowSource<TrialRow> rows = chosenRows(rowsOf(study, {.details = true}), passes, document);
    writeOutputFile(outputOf(request), [&](const TextSink& write) { writeT4(rows, write); });
    if (stale > 0) {
        document.notices.push_back(concat("Stale trials are left out: ", stale, "."));
    }
    return recordWritten(request, study, std::move(document));
}

ExportSummary exportForAutoTvm(const ExportRequest& request, const Study& study) {
    AutoTvmBests bests = autoTvmBestsOf(study, [&](const Trial& trial) { return includes(request, trial); });
    writeOutputFile(outputOf(request), bests.text);
    return recordWritten(request, study, {std::move(bests.trials), std::move(bests.notices)});
}

struct Format {
    std::string_view name;
    ExportSummary (*write)(const ExportRequest&, const Study&);
    /// Those that it has a use for, apart from --name and --threads.
    std::vector<std::string_view> options;
};

const std::vector<Format>& formats() {
    static const std::vector<Format> table{
        {"library", exportAsLibrary, {"--target", "--task", "--best"}},
        {"model", exportAsModel, {"--target", "--model"}},
        {"json", exportAsTable, {"--task", "--status", "--best"}},
        {"csv", exportAsTable, {"--task", "--status", "--best"}},
        {"t4", exportAsT4, {"--task", "--status"}},
        {"autotvm", exportForAutoTvm, {"--task", "--best"}},
        {"html", exportAsReport, {"--task", "--status"}},
    };
    return table;
}

void refuseUselessOptions(const ExportRequest& request, const Format& format) {
    const std::pair<std::string_view, bool> given[] = {{"--target", !request.target.empty()},
                                                       {"--model", !request.model.empty()},
                                                       {"--task", !request.tasks.empty()},
                                                       {"--status", !request.statuses.empty()},
                                                       {"--best", request.bestOnly}};
    for (const auto& [option, isGiven] : given) {
        if (isGiven && std::ranges::count(format.options, option) == 0) {
            throw InputError("bad_option",
                             concat(option, " has no meaning for the format '", format.name, "'; leave it out."));
        }
    }
}

} // namespace

std::vector<std::string> exportFormats() {
    std::vector<std::string> names;
    for (const Format& format : formats()) {
        names.emplace_back(format.name);
    }
    return names;
}

ExportSummary exportStudy(const ExportRequest& request) {
    const auto format = std::ranges::find(formats(), request.format, &Format::name);
    if (format == formats().end()) {
        throw InputError("bad_format", concat("'", request.format, "' is not an export format; use ",
                                              join(exportFormats(), ", "), "."));
    }
    refuseUselessOptions(request, *format);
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
    return format->write(request, study);
}

} // namespace tw
