// retime: times two stored trials against each other.
#include "app/cli/command.h"
#include "engine/actions/retime/retiming.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace tw::cli {
namespace {

Json retimedJson(const Trial& trial, const Unit& unit) {
    Json config = Json::object();
    for (const auto& [knob, value] : trial.config) {
        config[knob] = valueJson(value);
    }
    return withResult({{"id", trial.id}, {"config", config}, {"samples", samplesJson(unit, trial.samples)}}, unit,
                      trial.seconds);
}

ExitStatus retimeTwo(const Arguments& arguments) {
    const std::vector<std::string> ids = arguments.all("--trial");
    if (ids.size() != 2) {
        throw InputError("usage", "Name two trials, as in --trial 3 --trial 17.");
    }
    const auto idOf = [](const std::string& text) {
        Arguments one;
        one.values["--trial"] = {text};
        return one.trial();
    };
    RetimingRequest request{.study = arguments.study(),
                            .trials = {idOf(ids[0]), idOf(ids[1])},
                            .settingsFile = arguments.path("--settings"),
                            .watcher = interruptWatcher()};
    request.seconds = arguments.settings().budget.seconds.value_or(request.seconds);
    const Retiming result = retime(request);
    const Json notices = printNotes({result.notices.begin(), result.notices.end()});
    std::string text;
    for (const Trial& trial : result.trials) {
        text += concat("Trial ", trial.id, ": ", printable(textOf(trial.config)), "\n");
    }
    const bool hasRatio = isMeaningful(result.comparison.ratio);
    arguments.answer({{"task", result.task.id},
                      {"trials", Json::array({retimedJson(result.trials[0], unitOf(result.task)),
                                              retimedJson(result.trials[1], unitOf(result.task))})},
                      {"speedup", hasRatio ? Json(result.comparison.ratio) : Json()},
                      {"speedup_error", hasRatio ? Json(result.comparison.error) : Json()},
                      {"tie", result.comparison.tie},
                      {"winner", result.winner() == nullptr ? Json() : Json(result.winner()->id)},
                      {"verdict", verdictText(result)},
                      {"notices", notices}},
                     concat(text, verdictText(result), "\n"));
    return Done;
}

} // namespace

Command retimeCommand() {
    return {"retime",
            "Time two trials in turn, and say which is faster; the study stays as it is",
            "--study gemm.tw --trial 3 --trial 17",
            {studyParameter(),
             {"--trial", "ID", "A trial's number; give two", Parameter::Kind::Repeated},
             {"--time", "TIME", "How long to time them at most, beyond 11 rounds; by default 2s"},
             settingsParameter()},
            retimeTwo};
}

} // namespace tw::cli
