#include "app/cli/trial_report.h"

#include "app/cli/tables.h"
#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/actions/result_rows.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/workloads/source/staleness.h"

#include <charconv>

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

Parameter trialParameter(Parameter::Kind kind) {
    return {"--trial", "ID", "The trial's number", kind};
}

Parameter settingsParameter() {
    return {"--settings", "FILE", "The settings file with the trial's build function, hooks or device"};
}

std::int64_t trialIdIn(const Arguments& arguments) {
    const std::string text = arguments.text("--trial");
    std::int64_t id = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
    if (error != std::errc() || end != text.data() + text.size()) {
        throw InputError("bad_option", concat("--trial is '", text, "'; give a trial's number."));
    }
    return id;
}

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
        row["diagnostics"].push_back({{"file", diagnostic.file.empty() ? Json() : Json(diagnostic.file)},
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
    std::vector<std::string> samples;
    samples.reserve(trial.samples.size());
    for (const double sample : trial.samples) {
        samples.push_back(timeText(sample));
    }
    print(concat(trialTable(rowsOf({trial}, study.tasks())), section("Stale", stale),
                 section("Samples", join(samples, ", ")), outcomeReport(trial.outcome),
                 section("Repeat", trial.command)));
}

std::string printableLines(std::string_view text, std::string_view indent) {
    if (text.ends_with('\n')) {
        text.remove_suffix(1);
    }
    std::string lines;
    for (std::string& line : text.empty() ? std::vector<std::string>() : split(text, '\n')) {
        std::erase(line, '\r');
        std::vector<std::string> cells = split(line, '\t');
        for (std::string& cell : cells) {
            cell = printable(cell);
        }
        lines += concat(indent, join(cells, "\t"), "\n");
    }
    return lines;
}

} // namespace tw::cli
