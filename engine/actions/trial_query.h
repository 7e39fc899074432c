#pragma once

#include "engine/results/packed_trials.h"
#include "engine/trial/task.h"
#include "engine/workloads/source/expression.h"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

// The text filter of the window and of `trials --where`.
namespace tw {

struct TrialQuery {
    /// Each must be part of one of a trial's settings, or of its message. "unroll=1" does not match "unroll=16".
    std::vector<std::string> words;
    /// In the constraints' language, over knobs, metrics and builtInNames(). Empty for any trial.
    std::string condition;
};

/// What the user typed: a condition if it looks like one, whether sound or not, and otherwise words.
TrialQuery queryOf(std::string_view text, const PackedTrials& trials);

/// What every trial has, unless a knob or a metric takes the name.
std::vector<std::string> builtInNames();

/// Says which trials a query keeps. It looks once at each distinct setting, message and combination of named values.
class TrialMatcher {
public:
    TrialMatcher() = default;

    /// Throws InputError if the condition cannot be parsed, names what none of the trials has, or is too slow.
    TrialMatcher(const TrialQuery& query, std::vector<Task> tasks, const PackedTrials& trials);

    /// The trials may have grown since. One that lacks a named knob does not match, nor one for which the condition has
    /// no value. A time or a metric that it lacks is NaN, so that `seconds < 1 or status != 'ok'` keeps the failures.
    bool matches(const PackedTrials& trials, const TrialEntry& trial);

    /// Throws InputError if the condition has held for no trial so far, and made no sense for some.
    void requireSense() const;

    /// Where a name's value comes from. The built-in ones are in the order of their names.
    enum class Source { Id, Run, Task, Status, Seconds, Gflops, Baseline, Message, Score, Knob, Metric };

    struct Variable {
        std::string name;
        Source source = Source::Id;
        std::uint32_t field = 0;
    };

private:
    struct Word {
        std::string text;
        /// Which of the settings and messages hold it.
        std::vector<bool> settings;
        std::vector<bool> messages;

        bool isIn(const PackedTrials& trials, const TrialEntry& trial);
    };

    /// A number that stands for the value. Nothing for a knob that the trial lacks.
    std::optional<double> codeOf(const Variable& variable, const PackedTrials& trials, const TrialEntry& trial) const;
    python::Value valueOf(Source source, double code, const PackedTrials& trials) const;
    bool conditionHolds(const PackedTrials& trials, const TrialEntry& trial);
    void requireFewSteps(const PackedTrials& trials);
    bool evaluate(const PackedTrials& trials);

    std::vector<Task> tasks_;
    std::vector<Word> words_;
    std::optional<python::Expression> condition_;
    /// Those that the condition names, and their codes and values for the trial in hand.
    std::vector<Variable> variables_;
    std::vector<double> codes_;
    std::vector<python::Value> values_;
    /// By the bytes of the codes.
    std::unordered_map<std::string, bool> answers_;
    std::string key_;
    /// The work of the latest evaluation, apart from reading texts.
    std::int64_t steps_ = 0;
    bool hasHeld_ = false;
    std::string firstProblem_;
};

} // namespace tw
