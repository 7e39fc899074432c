#pragma once

#include "engine/results/standing.h"
#include "engine/trial/task.h"
#include "engine/trial/trial.h"

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

// A task's trials in the compact form that every analysis reads.
namespace tw::analysis {

struct TrialFacts {
    std::int64_t id = 0;
    std::int64_t run = 0;
    /// Zero for a failure.
    double seconds = 0;
    /// Unix time; zero where a log did not record it.
    double finishedAt = 0;
    bool baseline = false;

    bool timed() const { return seconds > 0; }
};

struct KnobColumn {
    std::string name;
    /// Those that occur, in the order of comesBefore. A trial without this knob has the value "(none)".
    std::vector<KnobValue> values;
    /// For each trial, a position in `values`.
    std::vector<std::int32_t> levels;

    bool varies() const { return values.size() > 1; }
};

struct TrialSet {
    Task task;
    /// In the order tried.
    std::vector<TrialFacts> trials;
    std::vector<KnobColumn> knobs;
    /// Who led, under the conditions of these trials or of each of them in turn. No filter changes it.
    std::vector<Lead> leads;

    /// Null if there is no such knob.
    const KnobColumn* knob(const std::string& name) const;
};

using TrialPredicate = std::function<bool(const TrialFacts&)>;

/// Numbers by size, then texts as a person sorts them: "[2, 8]" before "[16, 1]".
bool comesBefore(const KnobValue& one, const KnobValue& other);

/// A number itself, or the whole numbers within a text such as "[-1, 8]".
std::vector<double> numbersIn(const KnobValue& value);

/// Keeps four bytes for each knob of each trial.
class TrialCollector {
public:
    /// One knob with one value.
    struct Cell {
        std::size_t column = 0;
        std::int32_t level = 0;
    };

    explicit TrialCollector(Task task) : all_{std::move(task)} {}

    void add(const Trial& trial);
    void add(TrialFacts trial, const std::vector<Cell>& config);
    Cell cellOf(const std::string& knob, const KnobValue& value);

    /// An empty predicate takes all.
    TrialSet select(const TrialPredicate& wanted = {}) const;

private:
    std::int32_t levelOf(std::size_t column, const KnobValue& value);
    void fillGaps(std::size_t column, std::size_t trials);

    /// Its values are in the order first seen.
    TrialSet all_;
    std::vector<std::map<KnobValue, std::int32_t>> levels_;
};

} // namespace tw::analysis
