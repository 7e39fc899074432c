// What the workers are told of a program that the user's own commands build and run.
#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/score.h"

#include <optional>

namespace tw {

/// Makes a builder the worker that runs programs. It answers MeasureRequest and RetimeRequest.
inline constexpr std::string_view programRunnerArgument = "--programs";

/// A program's module is the folder that its commands know as {dir}.
inline constexpr std::string_view programModuleSuffix = ".dir";

/// One config's commands, with every placeholder filled in.
struct ProgramCommands {
    /// Where they start.
    std::filesystem::path folder;
    NamedTexts environment;
    /// The filled templates, by their names in the module.
    NamedTexts files;
    /// Each may be empty but `run`.
    std::vector<std::string> build;
    std::vector<std::string> run;
    std::vector<std::string> check;
    /// The build does not use {dir}, so it would overwrite what other configs' builds have made.
    bool buildsInPlace = false;
    /// If `run` stays alive: the line that asks it for a measurement.
    std::string question;
    /// A file, or "stdout", that must equal the baseline's. It may be empty.
    std::string same;
    /// Of the knobs that reach the commands or the environment.
    NamedTexts knobValues;
};

/// How every config of one program is scored.
struct ProgramScoring {
    /// Equal keys mean equal right output.
    std::string key;
    /// Nothing for the wall time.
    std::optional<Unit> unit;
    /// Finds the score in the output of `run`.
    std::string pattern;
    /// The baseline, built once more, if the output must equal its own.
    std::optional<std::filesystem::path> reference;
    bool isChecked = false;
    /// For a build in place.
    double buildLimitSeconds = 0;
    /// For the check's command, unless a run's limit is longer.
    double checkLimitSeconds = 0;
    /// Added to the limit of a measurement for which a `serve` command must first be started.
    double startLimitSeconds = 0;
};

} // namespace tw
