// failures: the trials that went wrong, by cause.
#include "app/cli/tables.h"
#include "app/cli/trial_report.h"
#include "engine/base/text.h"
#include "engine/results/causes.h"

namespace tw::cli {
namespace {

Json jsonOf(const Cause& cause) {
    Json shared = Json::array();
    for (const SharedValue& value : cause.shared) {
        shared.push_back({{"knob", value.knob},
                          {"value", valueJson(value.value)},
                          {"passed_with_it", value.passedWithIt},
                          {"passed", value.passed}});
    }
    return {{"status", nameOf(cause.status)}, {"cause", cause.message},       {"count", cause.trials.size()},
            {"trials", cause.trials},         {"phase", nameOf(cause.phase)}, {"shared", shared}};
}

std::string reportOf(const Cause& cause, const Study& study) {
    std::string text = concat(cause.trials.size(), " x ", nameOf(cause.status), ": ", printable(cause.message), "\n");
    if (!cause.shared.empty()) {
        text +=
            concat("  Knobs:  ", printable(concat(sharedText(cause), "; ", contrastText(cause.shared.front()))), "\n");
    }
    text += concat("  Trials: ", rangesText(cause.trials), "\n");
    const std::string command = study.trial(cause.trials.front())->command;
    return command.empty() ? text : concat(text, "  Repeat: ", printable(command), "\n");
}

ExitStatus listFailures(const Arguments& arguments) {
    const Study study(arguments.study());
    if (arguments.has("--trial")) {
        printTrial(study, arguments.trial(), arguments.json());
        return Done;
    }
    Json json = Json::array();
    std::vector<std::string> texts;
    for (const Cause& cause : study.failures()) {
        json.push_back(jsonOf(cause));
        texts.push_back(reportOf(cause, study));
    }
    texts.emplace_back(texts.empty() ? "No failures.\n" : "Add --trial ID to see one of them in full.\n");
    arguments.answer(json, join(texts, "\n"));
    return Done;
}

} // namespace

Command failuresCommand() {
    return {"failures",
            "Show failed trials grouped by cause, or one of them in full",
            "--study resnet.tw",
            {studyParameter(), trialParameter(Parameter::Kind::Optional)},
            listFailures};
}

} // namespace tw::cli
