// runs: lists a study's runs, names them, and compares their sources.
#include "app/cli/command.h"
#include "app/cli/tables.h"
#include "engine/actions/runs/run_changes.h"
#include "engine/actions/runs/run_table.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/results/charts/wording.h"

#include <QDateTime>

#include <algorithm>

namespace tw::cli {
namespace {

std::int64_t runNumber(const Arguments& arguments, const std::string& option) {
    if (const std::optional<std::int64_t> id = integerFrom(arguments.text(option))) {
        return *id;
    }
    throw InputError("bad_option", concat(option, " is '", arguments.text(option), "'; give a run's number."));
}

Json runRowJson(const RunRow& row) {
    Json results = Json::array();
    for (const auto& [task, lead] : row.results) {
        const bool hasRatio = lead.speedup() && isMeaningful(*lead.speedup());
        results.push_back(withResult({{"task", task.id},
                                      {"trial", lead.trial},
                                      {"speedup", hasRatio ? Json(*lead.speedup()) : Json()},
                                      {"speedup_error", hasRatio && lead.verified ? Json(lead.error) : Json()},
                                      {"verified", lead.verified}},
                                     unitOf(task), lead.seconds));
    }
    const RunConditions& conditions = row.run.conditions;
    return {{"id", row.run.id},
            {"name", orNull(row.written.name)},
            {"note", orNull(row.written.note)},
            {"started_at", row.run.startedAt},
            {"elapsed_seconds", row.run.elapsedSeconds},
            {"state", row.state},
            {"first_run", row.run.firstRun},
            {"trials", row.counts.trials},
            {"failures", row.counts.failures},
            {"tuner", analysis::tunerOf(row.run)},
            {"device", conditions.device},
            {"cpu", orNull(conditions.cpu)},
            {"target", conditions.imported() ? Json() : Json(nameOf(conditions.target))},
            {"threads", conditions.imported() ? Json() : Json(conditions.threads)},
            {"previous_run", row.previous == 0 ? Json() : Json(row.previous)},
            {"changes", row.changes},
            {"verdict", row.verdict},
            {"results", results}};
}

std::string runTableText(const std::vector<RunRow>& rows) {
    Table table(
        {">Run", "Name", "Started", "State", ">Trials", ">Failed", "Best", "Conditions", "Since the run before"});
    std::string notes;
    for (const RunRow& row : rows) {
        const auto start = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(std::clamp(row.run.startedAt, 0.0, 1e11)));
        table.add({concat(row.run.id), row.written.name, start.toString("yyyy-MM-dd HH:mm").toStdString(), row.state,
                   concat(row.counts.trials), concat(row.counts.failures), row.verdict,
                   analysis::placeText(row.run.conditions), changesText(row)});
        if (!row.written.note.empty()) {
            notes += concat("\nNote on run ", row.run.id, ":\n", printableLines(row.written.note, "  "));
        }
    }
    return table.text() + notes;
}

ExitStatus listRuns(const Arguments& arguments) {
    for (const char* option : {"--name", "--note", "--diff"}) {
        if (arguments.has(option) && !arguments.has("--run")) {
            throw InputError("usage", concat(option, " is about one run; add --run ID."));
        }
    }
    const std::int64_t run = arguments.has("--run") ? runNumber(arguments, "--run") : 0;
    if (arguments.has("--name") || arguments.has("--note")) {
        const auto given = [&](const char* option) {
            return arguments.has(option) ? std::optional(arguments.text(option)) : std::nullopt;
        };
        setRunNote(Study(arguments.study()), run, given("--name"), given("--note"));
    }
    const Study study(arguments.study());
    if (arguments.has("--diff")) {
        const std::int64_t from = runNumber(arguments, "--diff");
        const SourceDifference difference = sourceDifference(study, from, run);
        arguments.answer({{"from", from},
                          {"to", run},
                          {"known", difference.known},
                          {"files", difference.files},
                          {"diff", difference.diff},
                          {"message", difference.summary}},
                         concat(printable(difference.summary), "\n", printableLines(difference.diff)));
        return Done;
    }
    std::vector<RunRow> rows = runTable(study);
    if (arguments.has("--run")) {
        std::erase_if(rows, [run](const RunRow& row) { return row.run.id != run; });
        if (rows.empty()) {
            refuseUnknownRun(run);
        }
    }
    arguments.answer(transformed(rows, runRowJson), runTableText(rows));
    return Done;
}

} // namespace

Command runsCommand() {
    return {"runs",
            "List the runs, name one, or show how the sources of two differ",
            "--study gemm.tw --run 3 --name \"packed B\" --note \"B is packed once\"",
            {studyParameter(),
             {"--run", "ID", "Only this run"},
             {"--name", "TEXT", "Give it this name; an empty one removes it"},
             {"--note", "TEXT", "Give it this note; an empty one removes it"},
             {"--diff", "ID", "Show how its sources differ from those of this other run"}},
            listRuns};
}

} // namespace tw::cli
