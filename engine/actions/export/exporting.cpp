#include "engine/actions/export/exporting.h"

#include "engine/actions/export/config_text.h"
#include "engine/actions/export/library_export.h"
#include "engine/actions/export/rebuild.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/actions/report/report.h"
#include "engine/actions/result_rows.h"
#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/text.h"
#include "engine/interchange/log_format.h"
#include "engine/interchange/output_file.h"
#include "engine/study/latest_run.h"
#include "engine/study/study.h"
#include "engine/workloads/picks.h"
#include "engine/workloads/staleness.h"
#include "engine/workloads/workload.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

TargetSets setsNamed(const std::string& text, const Study& study) {
    const std::optional<Run> latest = latestOwnRun(study);
    TargetSets sets = parseTargetSets(text, latest ? latest->conditions.target.os : Os::Linux);
    // One set may have two features of which neither includes the other. Where it was tuned, its name means it.
    for (const Run& run : study.runs()) {
        if (const Isa& isa = run.conditions.target.isa; nameOf(isa) == text.substr(0, text.find('-'))) {
            return {Target{isa, sets.front().os}};
        }
    }
    return sets;
}

void requireDevices(const std::vector<std::string>& devices, const Study& study) {
    const std::vector<std::string> all =
        transformed(study.runs(), [](const Run& run) { return run.conditions.device; });
    const std::set<std::string> known(all.begin(), all.end());
    for (const std::string& device : devices) {
        if (!known.contains(device)) {
            throw InputError(
                "unknown_device",
                concat("The study has no run on '", device, "'",
                       known.empty() ? "" : concat("; name '", join({known.begin(), known.end()}, "' or '"), "'"),
                       "."));
        }
    }
}

LibraryRequest libraryRequestFor(const ExportRequest& request, const Study& study) {
    LibraryRequest wanted{study.path(), request.out, request.name, request.tasks, request.threads};
    if (wanted.name.empty()) {
        wanted.name = libraryNameFrom(pathText(study.path().stem()));
    }
    if (!request.target.empty()) {
        if (TargetSets sets = setsNamed(request.target, study); sets.size() == 1) {
            wanted.target = sets.front();
        } else {
            wanted.sets = std::move(sets);
        }
    }
    wanted.devices = request.devices;
    wanted.allowsBlas = request.allowsBlas;
    wanted.rebuild = std::bind_front(rebuildTrial, request);
    wanted.benchOf = std::bind_front(benchForExport, request);
    wanted.watcher = request.watcher;
    wanted.onStage = request.onStage;
    wanted.mix = request.mix;
    const auto pickWithId = [&](std::int64_t id) {
        const StoredTrial stored(study, id);
        stored.requireBuildable();
        return pickOfTrial(study, stored.task, stored.run.conditions, stored.trial);
    };
    chooseTrials(study, transformed(request.chosen, pickWithId), wanted);
    return wanted;
}

/// A library of the tasks, or of the whole model.
ExportSummary exportAsCode(const ExportRequest& request, const Study& study) {
    const LibraryRequest wanted = libraryRequestFor(request, study);
    const ExportedLibrary library =
        request.format == "model" ? exportModel(wanted, request.model, request.settingsFile) : exportLibrary(wanted);
    return {.files = library.files, .notices = library.notices, .kernels = library.kernels, .blas = library.blas};
}

ExportSummary exportAsTable(const ExportRequest& request, const Study& study) {
    const bool json = request.format == "json";
    ExportSummary table;
    if (request.bestOnly) {
        const Staleness staleness(study);
        std::vector<Best> bests = study.bests(staleness.preferred(study.runs()));
        std::erase_if(bests, [&](const Best& best) { return !request.includes(best.trial); });
        std::vector<Best> current;
        for (const Best& best : bests) {
            if (const std::string reason = staleness.reasonAtItsThreads(best.trial); !reason.empty()) {
                table.notices.emplace_back("The winner of ", best.task.id, " is left out as stale: ", reason, ".");
            } else {
                table.trials.push_back(best.trial.id);
                current.push_back(best);
            }
        }
        writeOutputFile(request.out, json ? jsonOf(rowsOf(current)) : csvOf(rowsOf(current)));
    } else {
        const RowSource<TrialRow> all = rowsOf(study, {.details = false});
        const RowSource<TrialRow> rows = [&](const auto& visit) {
            table.trials.clear();
            all([&](const TrialRow& row) {
                if (request.includes(row.trial)) {
                    table.trials.push_back(row.trial.id);
                    visit(row);
                }
            });
        };
        writeOutputFile(request.out, [&](const TextSink& write) { (json ? writeJson : writeCsv)(rows, write); });
    }
    return table;
}

ExportSummary exportAsReport(const ExportRequest& request, const Study& study) {
    std::vector<std::string> filters{request.filterText};
    for (const Status status : request.statuses) {
        filters.emplace_back(nameOf(status));
    }
    std::erase(filters, "");
    analysis::Report report = analysis::reportOf(
        study, {.tasks = request.tasks,
                .includes = [&](const Trial& trial) { return request.includes(trial); },
                .includesPlace = [&](const auto& place) { return request.includesPlace(place.device, place.threads); },
                .filterText = join(filters, ", ")});
    writeOutputFile(request.out, report.html);
    return {.trials = std::move(report.trials)};
}

ExportSummary exportAsLog(const LogWriter& writer, const ExportRequest& request, const Study& study) {
    // These formats have no mark for stale trials, so their readers would rank them with the current ones.
    const Staleness staleness(study);
    std::size_t stale = 0;
    const auto passes = [&](const Trial& trial) {
        const bool chosen = request.includes(trial);
        const bool isStale = chosen && !staleness.reasonAtItsThreads(trial).empty();
        stale += isStale ? 1 : 0;
        return chosen && !isStale;
    };
    WrittenLog log;
    writeOutputFile(request.out, [&](const TextSink& write) { log = writer.write(study, passes, write); });
    ExportSummary document{{}, {log.notices.begin(), log.notices.end()}, std::move(log.trials)};
    if (stale > 0) {
        document.notices.emplace_back("Stale trials are left out: ", stale, ".");
    }
    return document;
}

std::string unlessTunedHere(const std::vector<Run>& runs, const WorkloadRecord& /*workload*/) {
    const bool imported = std::ranges::all_of(runs, &RunConditions::imported, &Run::conditions);
    return imported ? "Imported trials have no code." : "";
}

std::string unlessWhole(const std::vector<Run>& runs, const WorkloadRecord& workload) {
    return workloadNamed(workload.kind).runsWhole() ? unlessTunedHere(runs, workload)
                                                    : "Only for a study of an ONNX model.";
}

std::vector<ExportFormat> withLogFormats(std::vector<ExportFormat> formats) {
    for (const LogFormat& log : logFormats()) {
        if (!log.writer) {
            continue;
        }
        const LogWriter& writer = *log.writer;
        const RunConditions own{.generator = concat("import:", log.name)};
        const auto obstacle = [&writer, own](const std::vector<Run>& runs, const WorkloadRecord& /*workload*/) {
            const auto isOwn = [&](const Run& run) { return run.conditions.generator == own.generator; };
            return writer.onlyOwnWinners && std::ranges::none_of(runs, isOwn)
                       ? concat("Only for trials that were imported from ", toolName(own), ".")
                       : "";
        };
        formats.push_back({std::string(log.name),
                           writer.title,
                           writer.meaning,
                           writer.suffix,
                           {"task", writer.onlyOwnWinners ? "best" : "status"},
                           std::bind_front(exportAsLog, writer),
                           obstacle});
    }
    return formats;
}

void refuseUselessOptions(const ExportRequest& request, const ExportFormat& format) {
    const std::pair<const char*, bool> given[] = {
        {"target", !request.target.empty()}, {"model", !request.model.empty()},     {"task", !request.tasks.empty()},
        {"trial", !request.chosen.empty()},  {"status", !request.statuses.empty()}, {"best", request.bestOnly},
        {"mix", request.mix.has_value()},    {"no-blas", !request.allowsBlas}};
    for (const auto& [option, isGiven] : given) {
        if (isGiven && !format.takes(option)) {
            throw InputError("bad_option",
                             {theOption(option), " has no meaning for the format '", format.name, "'; leave it out."});
        }
    }
}

} // namespace

const std::vector<ExportFormat>& exportFormats() {
    static const std::vector<ExportFormat> formats = withLogFormats({
        {"library",
         "C library",
         "Each task's best kernel, with a header and an example.",
         "",
         {"target", "task", "trial", "best", "no-blas"},
         exportAsCode,
         unlessTunedHere},
        {"model",
         "Whole model",
         "One library that runs the network, with its weights.",
         "",
         {"target", "model", "mix", "trial", "no-blas"},
         exportAsCode,
         unlessWhole},
        {"html",
         "Report",
         "One web page: verdicts, progress, knobs and failures.",
         "html",
         {"task", "status"},
         exportAsReport},
        {"csv", "CSV", "Trials or best configs, for spreadsheets.", "csv", {"task", "status", "best"}, exportAsTable},
        {"json", "JSON", "Trials or best configs, for scripts.", "json", {"task", "status", "best"}, exportAsTable},
        {"flags", "-D Flags", "One config, for a compiler.", "txt", {"task", "trial"}, configAsFlags, {}, true},
        {"config", "JSON", "One config, for scripts.", "json", {"task", "trial"}, configAsJson, {}, true},
        {"cmake", "CMake", "One config, for a CMake target.", "cmake", {"task", "trial"}, configAsCMake, {}, true},
        {"sh",
         "sh",
         "A program's commands.",
         "sh",
         {"task", "trial"},
         std::bind_front(configAsScript, Shell::Sh),
         {},
         true},
        {"powershell",
         "PowerShell",
         "A program's commands.",
         "ps1",
         {"task", "trial"},
         std::bind_front(configAsScript, Shell::PowerShell),
         {},
         true},
    });
    return formats;
}

bool ExportFormat::takes(std::string_view option) const {
    return std::ranges::count(options, option) > 0;
}

bool ExportRequest::includes(const Trial& trial) const {
    const auto allows = [](const auto& list, const auto& item) {
        return list.empty() || std::ranges::find(list, item) != list.end();
    };
    return includesPlace(trial.device, trial.threads) && allows(tasks, trial.task) &&
           allows(statuses, trial.outcome.status) && (!trials || std::ranges::binary_search(*trials, trial.id));
}

bool ExportRequest::includesPlace(const std::string& device, int threadCount) const {
    return threadCount == threads.value_or(threadCount) && (devices.empty() || std::ranges::count(devices, device) > 0);
}

void recordExport(const Study& study, ExportRecord record, const std::filesystem::path& file,
                  std::vector<Message>& notices) {
    try {
        std::error_code error;
        record.hash = std::filesystem::is_regular_file(file, error) ? fileHashOf(file) : "";
        study.recordExport(record);
    } catch (const Error& error) {
        notices.emplace_back("The export is complete, but the study could not record it. ", error.message());
    }
}

std::vector<ExportedKernel> previewExport(const ExportRequest& request) {
    const Study study(request.study);
    LibraryRequest wanted = libraryRequestFor(request, study);
    wanted.preview = true;
    return (request.format == "model" ? wholeModelOf(wanted, request.model) : libraryOf(study, wanted)).kernels;
}

ExportSummary exportStudy(ExportRequest request) {
    const auto format = std::ranges::find(exportFormats(), request.format, &ExportFormat::name);
    if (format == exportFormats().end()) {
        throw InputError("bad_format", {"'", request.format, "' is not an export format; use ",
                                        join(exportFormats(), ", ", &ExportFormat::name), "."});
    }
    refuseUselessOptions(request, *format);
    if (request.out.empty() && !format->isText) {
        throw InputError("bad_option", {"The export has no path; give one", Remedy{Remedy::WithOption, {"out"}}, "."});
    }
    const Study study(request.study);
    if (!request.out.empty() && study.occupies(request.out)) {
        throw InputError("bad_option", concat("'", request.out, "' belongs to the study; export to another path."));
    }
    for (const std::string& id : request.tasks) {
        study.requireTask(id);
    }
    requireDevices(request.devices, study);
    if (request.out.empty()) {
        return format->write(request, study);
    }
    request.out = std::filesystem::absolute(request.out);
    ExportSummary summary = format->write(request, study);
    if (format->isText) {
        writeOutputFile(request.out, summary.text);
    }
    if (!format->isCode()) {
        summary.files = {request.out};
        if (summary.trials.empty()) {
            summary.notices.emplace_back("The export holds no trials.");
        }
        recordExport(study, {.format = format->name, .path = request.out, .trials = summary.trials}, request.out,
                     summary.notices);
    }
    return summary;
}

} // namespace tw
