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
                           excerptOf(factOf(outcome, fact::sourceText), diagnostic.line));
        }
    }
    return {};
}

std::string drawnErrors(const Outcome& outcome) {
    const std::optional<ErrorMap> map = errorMapFrom(factOf(outcome, fact::wrongMap));
    if (!map) {
        return {};
    }
    std::string picture = join(map->cells, "\n");
    for (char& cell : picture) {
        cell = cell == '0' ? '.' : cell == '9' ? '#' : cell == '\n' ? cell : '+';
    }
    return section(concat(printable(factOf(outcome, fact::buffer)), ", ", captionOf(*map), " (# all wrong, + some)"),
                   picture);
}

std::string nextSteps(const StoredTrial& stored) {
    const Outcome& outcome = stored.trial.outcome;
    if (!stored.isBuiltFromSource() || !deservesSanitizer(outcome)) {
        return {};
    }
    return concat("\n", factOf(outcome, fact::stack).empty() ? "" : "inspect --show stack finds its source line. ",
                  "rerun --sanitize runs it under AddressSanitizer.\n");
}

Json jsonOfFrame(const StackFrame& frame) {
    return {{"function", orNull(frame.function)},
            {"file", orNull(frame.file)},
            {"line", frame.line > 0 ? Json(frame.line) : Json()},
            {"column", frame.column > 0 ? Json(frame.column) : Json()},
            {"inlined", frame.inlined}};
}

} // namespace

Json jsonOfStack(std::int64_t trial, const SourceStack& stack) {
    return {{"id", trial},
            {"place", stack.place ? jsonOfFrame(*stack.place) : Json()},
            {"frames", transformed(stack.frames, jsonOfFrame)},
            {"caveat", orNull(stack.caveat)}};
}

std::string stackReport(const SourceStack& stack) {
    const auto lineOf = [](const StackFrame& frame) {
        return concat(nameOf(frame), frame.file.empty() ? "" : " at " + placeOf(frame));
    };
    const std::string excerpt = stack.place
                                    ? section(printable(concat(stack.place->file, ", line ", stack.place->line)),
                                              excerptOf(stack.sourceText, stack.place->line))
                                    : "";
    return excerpt + section("Stack", join(stack.frames, "\n", lineOf));
}

Json detailedJsonOf(const Trial& trial, const Study& study) {
    const Outcome& outcome = trial.outcome;
    const Task task = tasksById(study.tasks())[trial.task];
    Json row = Json::parse(jsonOf(std::vector{rowOf(trial, task)})).front();
    row["phase"] = nameOf(outcome.phase);
    row["log"] = outcome.log;
    row["samples"] = samplesJson(unitOf(task), trial.samples);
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
    std::string text = twinOf(outcome) ? concat("\n", twinText(*twinOf(outcome)), "\n") : "";
    if (!outcome.ok()) {
        text += concat("\nFailed in the ", nameOf(outcome.phase), " phase: ", printable(outcome.message), "\n");
        for (const auto& [title, value] : findingsOf(outcome)) {
            text += concat("  ", title, ": ", printable(value), "\n");
        }
        text += printableLines(adviceFor(outcome)) + markedSource(outcome) + drawnErrors(outcome);
    }
    return text + section("Built with", factOf(outcome, fact::command)) + section("Log", outcome.log);
}

void printTrial(const Study& study, std::int64_t id, bool json) {
    const StoredTrial stored(study, id);
    const Trial& trial = stored.trial;
    const std::string stale = Staleness(study).reasonFor(trial);
    if (json) {
        Json row = detailedJsonOf(trial, study);
        if (!stale.empty()) {
            row["stale"] = stale;
        }
        if (stored.task.isProgram()) {
            row["commands"] = {{"sh", stored.script(Shell::Sh)}, {"powershell", stored.script(Shell::PowerShell)}};
        }
        print(documentOf(row));
        return;
    }
    const auto sampleText = [unit = unitOf(stored.task)](double cost) { return measuredText(unit, cost); };
    print(concat(trialTable({trial}, study.tasks()), section("Stale", stale),
                 section("Samples", join(trial.samples, ", ", sampleText)), outcomeReport(trial.outcome),
                 section("Commands", stored.task.isProgram() ? stored.script(usualShell()) : ""),
                 section("Repeat", trial.command), nextSteps(stored)));
}

} // namespace tw::cli
