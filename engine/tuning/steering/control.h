#pragma once

#include "engine/study/live_tables.h"

#include <filesystem>
#include <string>
#include <vector>

namespace tw {

/// One instruction to a run.
struct Control {
    enum class Action {
        /// Holds the run after the trials in hand. Paused time is not taken from the budget.
        Pause,
        Continue,
        /// Ends the run at once; it can be resumed.
        Stop,
        /// Ends the search as if the budget were spent: the finalists are still retimed.
        Finish,
        /// Raises the run's limits. Limits of another kind than the run's are spent after it.
        AddBudget,
        Skip,
        Unskip,
        /// Gives the task at least every other round.
        Favour,
        Unfavour,
        /// `value` is "KNOB=VALUE", or several with commas. The search goes on among the other knobs.
        Pin,
        /// `value` names knobs, with commas; empty for all.
        Unpin,
        /// `value` is a config as textOf() writes it. Knobs that it leaves out are as in the task's best trial.
        Try,
        /// `value` names values, as "TILE=16,32". Keep excludes those knobs' others, and Include may name new ones.
        Exclude,
        Keep,
        Include,
        /// `value` is an expression. Unconstrain drops one that was added so, or with none all of those.
        Constrain,
        Unconstrain,
    };

    Action action = Action::Pause;
    /// A task's id, for Skip and those after it.
    std::string task;
    std::string value;
    /// For AddBudget.
    Budget budget;

    bool operator==(const Control&) const = default;
};

/// Such as "pause" or "add".
std::string_view nameOf(Control::Action action);

bool namesTask(Control::Action action);

/// Throws InputError, naming the ids that there are, unless a task has this one.
std::size_t positionOfTask(const std::vector<Task>& tasks, const std::string& id);

/// From the words of `tunewright-cli control`, such as {"pin", TASK, "unroll=4"} or {"add", "trials=100"}.
/// Throws InputError.
Control parseControl(const std::vector<std::string>& words);

/// The words that parseControl() reads back: the action, then the task and the value where there are any.
std::vector<std::string> wordsOf(const Control& control);

ControlRow rowOf(const Control& control);
/// Throws as parseControl() does.
Control controlOf(const ControlRow& row);

/// The tunewright-cli command that does the same.
std::string commandLineOf(const std::filesystem::path& study, const Control& control);

} // namespace tw
