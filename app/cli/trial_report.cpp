#include "app/cli/trial_report.h"

#include "app/cli/tables.h"
#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/actions/result_rows.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/workloads/staleness.h"

namespace tw::cli {
namespace {

std::string section(std::string_view title, std::string_view body) {
    return body.empty() ? "" : concat("\n", title, ":\n", printableLines(body, "  "));
}

std::string markedSource(const Outcome& outcome) {
    for (const Diagnostic& diagnostic : parseDiagnostics(outcome.log)) {
        if (diagnostic.severity == Diagnostic::Severity::Error &&
            pointsInto(diagnostic, factOf(outcome, fact::source))) {
            return section(printable(concat(diagnostic.file, ", line ", diagnostic.line)),
                           excerptOf(factOf(outcome, fact::sourceText), diagnostic));
        }
    }
    return {};
}

} // namespace

Json detailedJsonOf(const Trial& trial, const Study& study) {
    const Outcome& outcome = trial.outcome;
    Json row = Json::parse(jsonOf(rowsOf({trial}, study.tasks()))).front();
    row["phase"] = nameOf(outcome.phase);
    row["log"] = outcome.log;
    row["samples"] = trial.samples;
    row["facts"] = Json::object();
    for (const auto& [name, value] : outcome.facts) {
        row["facts"][name] = value;
    }
    row["diagnostics"] = Json::array();
    for (const Diagnostic& diagnostic : parseDiagnostics(outcome.log)) {
        row["diagnostics"].push_back({{"file", orNull(diagnostic.file)},
                                      {"line", diagnostic.line > 0 ? Json(diagnostic.line) : Json()},
                                      {"column", diagnostic.column > 0 ? Json(diagnostic.column) : Json()},
                                      {"severity", nameOf(diagnostic.severity)},
                                      {"message", diagnostic.message}});
    }
    return row;
}

std::string outcomeReport(const Outcome& outcome) {
    std::string text;
    if (!outcome.ok()) {
        text = concat("\nFailed in the ", nameOf(outcome.phase), " phase: ", printable(outcome.message), "\n");
        for (const auto& [title, value] : findingsOf(outcome)) {
            text += concat("  ", title, ": ", printable(value), "\n");
        }
        text += printableLines(adviceFor(outcome)) + markedSource(outcome);
    }
    return text + section("Built with", factOf(outcome, fact::command)) + section("Log", outcome.log);
}

void printTrial(const Study& study, std::int64_t id, bool json) {
    const Trial trial = StoredTrial(study, id).trial;
    const std::string stale = Staleness(study).reasonFor(trial);
    if (json) {
        Json row = detailedJsonOf(trial, study);
        if (!stale.empty()) {
            row["stale"] = stale;
        }
        print(documentOf(row));
        return;
    }
    print(concat(trialTable({trial}, study.tasks()), section("Stale", stale),
                 section("Samples", join(trial.samples, ", ", durationText)), outcomeReport(trial.outcome),
                 section("Repeat", trial.command)));
}

} // namespace tw::cli
