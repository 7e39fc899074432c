#include "engine/search/replay.h"

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/actions/result_rows.h"
#include "engine/base/text.h"
#include "engine/interchange/tuning_log.h"

namespace tw::cli {
namespace {

void reportDamage(const std::vector<DamagedLine>& damaged) {
    constexpr std::size_t mostListed = 20;
    for (std::size_t index = 0; index < std::min(mostListed, damaged.size()); ++index) {
        printWarning(concat("Line ", damaged[index].line, " is left out: ", damaged[index].reason));
    }
    if (damaged.size() > mostListed) {
        printWarning(concat("So are ", damaged.size() - mostListed, " more damaged lines."));
    }
}

std::string outcomeText(const std::vector<Trial>& trials, const Replay& space) {
    const Trial* best = nullptr;
    for (const Trial& trial : trials) {
        if (trial.seconds && (best == nullptr || *trial.seconds < *best->seconds)) {
            best = &trial;
        }
    }
    const std::string tried = concat("Tried ", trials.size(), " of ", space.size(), " configs. ");
    return best == nullptr ? tried + "None succeeded.\n"
                           : concat(tried, "The best, trial ", best->id, ", takes ", timeText(best->seconds), ": ",
                                    fixedText(*space.optimum() / *best->seconds, 3), " of the optimum's speed.\n");
}

ExitStatus replay(const Arguments& arguments) {
    const Settings settings = arguments.settings();
    const TuningLog log = readTuningLog(arguments.path("FILE"));
    reportDamage(log.damaged);
    std::ranges::for_each(log.notices, printNote);
    const auto tasks =
        transformed(log.tasks, [](const LogTask& task) { return Task{.id = task.id, .flop = task.flop}; });
    const Replay space(trialsOf(log, arguments.text("--task")));
    const std::vector<Trial> trials = space.run(settings.options.tuner, *settings.budget.trials, settings.options.seed);
    print(arguments.json() ? jsonOf(rowsOf(trials, tasks))
                           : concat(trialTable(trials, tasks), "\n", outcomeText(trials, space)));
    return Done;
}

} // namespace

Command replayCommand() {
    return {"replay",
            "Run a tuner against another tool's fully measured space",
            "convolution_A100.json.gz --trials 100 --tuner ga --seed 1",
            {{"FILE", "", "Another tuner's log, such as a Kernel Tuner cache", Parameter::Kind::Required},
             {"--trials", "N", "How many configs the tuner may try", Parameter::Kind::Required},
             parameterFor(*findOption("tuner")),
             parameterFor(*findOption("seed")),
             {"--task", "ID", "Which task, in a log that has several"}},
            replay};
}

} // namespace tw::cli
