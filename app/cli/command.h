#pragma once

#include "app/cli/output.h"
#include "engine/tuning/options/option_table.h"
#include "engine/workers/errands.h"

#include <map>

// A command declares its parameters as data. Only command_line.cpp knows how they are parsed.
namespace tw::cli {

enum ExitStatus { Done = 0, WorkFailed = 1, BadInput = 2, WasInterrupted = 130 };

struct Parameter {
    enum class Kind {
        Optional,
        Required,
        /// By position, it takes all the words that are left.
        Repeated,
        Flag,
        /// A flag that has a --no- form too.
        Switch,
    };

    /// Such as "--study", or "WORKLOAD" for one that is given by position.
    std::string name;
    std::string placeholder;
    std::string help;
    Kind kind = Kind::Optional;
    std::string group = "Options";
};

/// What was given, by the parameter's name. A flag's value is "true" or "false".
struct Arguments {
    std::map<std::string, std::vector<std::string>> values;

    bool has(const std::string& name) const { return values.contains(name); }
    bool json() const { return has("--json"); }
    std::vector<std::string> all(const std::string& name) const;

    /// Empty if it was not given.
    std::string text(const std::string& name) const;
    std::filesystem::path path(const std::string& name) const;
    std::filesystem::path study() const { return path("--study"); }

    /// These throw InputError. The settings are `base` with the options that were given.
    Settings settings(Settings base = {}) const;
    std::optional<int> threads() const;
    std::vector<Status> statuses() const;
    std::int64_t trial() const;
    std::optional<std::int64_t> mix() const;

    /// From WORKLOAD, --dim and --shape.
    WorkloadRequest workload() const;

    /// Prints the result in the form that was asked for.
    void answer(const Json& document, std::string_view text) const;
};

struct Command {
    std::string name;
    std::string summary;
    std::string example;
    std::vector<Parameter> parameters;
    ExitStatus (*run)(const Arguments&) = nullptr;
};

Parameter studyParameter();
Parameter trialParameter(Parameter::Kind kind = Parameter::Kind::Required);
Parameter settingsParameter();
std::vector<Parameter> workloadParameters();
Parameter parameterFor(const Option& option);

/// From now on, Ctrl-C makes this watcher throw Interrupted, so that temporary files are removed.
std::function<void()> interruptWatcher();

/// Makes the run, showing its progress and then its winners.
ExitStatus runSession(const TuningRequest& request, bool json);

Command initCommand();
Command tasksCommand();
Command tuneCommand();
Command resumeCommand();
Command controlCommand();
Command trialsCommand();
Command bestCommand();
Command failuresCommand();
Command rerunCommand();
Command retimeCommand();
Command runsCommand();
Command mixesCommand();
Command importanceCommand();
Command heatMapCommand();
Command inspectCommand();
Command reproduceCommand();
Command exportCommand();
Command evaluateCommand();
Command importCommand();
Command replayCommand();
Command devicesCommand();
Command doctorCommand();

/// Runs the command that the words name, or prints help. Throws InputError for bad usage.
ExitStatus runCommandLine(const std::vector<Command>& commands, const std::vector<std::string>& words);

} // namespace tw::cli
