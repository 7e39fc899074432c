#include "engine/tuning/options/options.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/model.h"
#include "engine/study/study.h"
#include "engine/trial/mix.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/tuning/steering/live_run.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

constexpr double yearSeconds = 365.0 * 86400;
constexpr std::int64_t mostTrials = 1'000'000'000'000;

void requireCount(std::string_view name, std::optional<std::int64_t> value, std::int64_t most) {
    if (value && (*value < 1 || *value > most)) {
        throw InputError("bad_option",
                         {theOption(std::string(name)), " is ", *value, "; give a number from 1 to ", most, "."});
    }
}

void requireDuration(std::string_view name, std::optional<double> seconds, bool mayBeZero = false) {
    if (seconds && (std::isnan(*seconds) || *seconds > yearSeconds || (mayBeZero ? *seconds < 0 : *seconds <= 0))) {
        throw InputError("bad_option", {theOption(std::string(name)), " is out of range; give a time ",
                                        mayBeZero ? "from zero to a year." : "above zero and under a year."});
    }
}

void requireChoice(std::string_view name, const std::string& value) {
    const std::vector<std::string>& choices = findOption(name)->choices;
    if (std::find(choices.begin(), choices.end(), value) == choices.end()) {
        throw InputError("bad_option", {theOption(std::string(name)), " is '", value, "'; give ",
                                        choices.size() > 1 ? "one of " : "", join(choices, ", "), "."});
    }
}

void requireErrorBudget(const TuningOptions& options) {
    if (options.maxError && (*options.maxError <= 0 || *options.maxError > 1)) {
        throw InputError("bad_option", {theOption("max-error"), " is ", errorPercentText(*options.maxError),
                                        "; give more than 0 and at most 100%, such as 0.05 or 5%."});
    }
    if (options.maxError && options.samples.empty()) {
        throw InputError("bad_option", {"An error budget needs inputs to measure the error on; name an .npz file in ",
                                        theOption("samples"), "."});
    }
    if (!options.maxError && !options.samples.empty()) {
        throw InputError("bad_option", {"Samples serve only an error budget; give one, such as 5%, in ",
                                        theOption("max-error"), "."});
    }
}

/// What the command line would take from the settings file. One that cannot be read is the run's to report.
TuningOptions optionsInFileOf(const TuningOptions& options) {
    Settings settings;
    try {
        if (const std::filesystem::path file = settingsFileOf(options); !file.empty()) {
            applySettingsFile(file, settings);
        }
    } catch (const InputError&) {
        return {};
    }
    return settings.options;
}

} // namespace

void validate(const TuningOptions& options) {
    requireChoice("tuner", options.tuner);
    if (!options.cache.empty()) {
        requireChoice("cache", options.cache);
    }
    if (!options.target.empty()) {
        parseTarget(options.target);
    }
    requireCount("threads", options.threads, 256);
    requireCount("jobs", options.jobs, 256);
    requireCount("number", options.number, 100'000'000);
    requireCount("repeat", options.repeat, 10'000);
    requireDuration("build-timeout", options.buildTimeoutSeconds);
    requireDuration("run-timeout", options.runTimeoutSeconds);
    requireDuration("cooldown", options.cooldownSeconds, true);
    requireDuration("min-repeat-ms", options.minRepeatMs.value_or(0) / 1000, true);
    requireErrorBudget(options);
}

void validate(const Budget& budget) {
    requireCount("trials", budget.trials, mostTrials);
    requireCount("trials-per-task", budget.trialsPerTask, mostTrials);
    requireCount("early-stopping", budget.earlyStopping, mostTrials);
    requireDuration("time", budget.seconds);
}

Budget defaultBudget(const std::vector<Task>& tasks) {
    // One of a program's trials may take longer than any such time.
    if (std::ranges::any_of(tasks, &Task::isProgram)) {
        return {.trials = 100};
    }
    return {.seconds = std::min(600.0, 15 + 5 * static_cast<double>(tasks.size()))};
}

TuningOptions storedOptions(const Study& study) {
    const std::optional<Run> run = latestOwnRun(study);
    if (!run && !study.runs().empty()) {
        throw InputError("no_run",
                         concat("The results in '", study.path(),
                                "' are imported, so there is no run to "
                                "resume. To tune their tasks here, give that study to tune as the workload."));
    }
    if (!run) {
        throw InputError("no_run",
                         {"The study '", study.path(), "' has no run to resume; ", Remedy{Remedy::StartRun}, "."});
    }
    return optionsOf(*run);
}

std::string commandLineOf(const TuningRequest& request) {
    std::vector<std::string> words = {"tunewright-cli", request.workload ? "tune" : "resume"};
    const auto add = [&](const std::string& option, const std::vector<std::string>& values) {
        for (const std::string& value : values) {
            words.insert(words.end(), {option, shellWord(value)});
        }
    };
    if (request.workload) {
        const ModelOptions sizes{request.workload->dims, request.workload->shapes};
        words.push_back(shellWord(request.workload->source));
        add("--dim", dimTextsOf(sizes));
        add("--shape", shapeTextsOf(sizes));
    } else if (!request.movedModel.empty()) {
        add("--model", {pathText(request.movedModel)});
    }
    add("--study", {pathText(request.study)});
    const TuningOptions inFile = request.options ? optionsInFileOf(*request.options) : TuningOptions();
    if (request.options && !request.options->settingsFile.empty()) {
        add("--settings", {pathText(request.options->settingsFile)});
    }
    for (const Option& option : optionTable()) {
        const std::vector<std::string> values = option.get({request.budget, request.options.value_or(TuningOptions())});
        if (values == option.get({}) && values == option.get({{}, inFile})) {
            continue;
        }
        if (option.kind == Option::Kind::Flag) {
            words.push_back(concat(values.front() == "true" ? "--" : "--no-", option.name));
        } else {
            add("--" + option.name, values);
        }
    }
    return join(words, " ");
}

} // namespace tw
