#include "engine/results/trial_set.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tw::analysis {
namespace {

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

auto sortKeyOf(const KnobValue& value) {
    const auto* text = std::get_if<std::string>(&value);
    std::string letters = text != nullptr ? *text : "";
    std::erase_if(letters, [](char letter) { return isDigit(letter) || letter == '-'; });
    return std::tuple(text != nullptr, letters, numbersIn(value), value);
}

/// The column for these rows alone, with its values sorted.
KnobColumn narrowed(const KnobColumn& column, const std::vector<std::size_t>& rows) {
    std::vector<bool> occurs(column.values.size());
    for (const std::size_t row : rows) {
        occurs[column.levels[row]] = true;
    }
    std::map<decltype(sortKeyOf({})), std::size_t> sorted;
    for (std::size_t level = 0; level < occurs.size(); ++level) {
        if (occurs[level]) {
            sorted.emplace(sortKeyOf(column.values[level]), level);
        }
    }
    KnobColumn result{column.name};
    std::vector<std::int32_t> newLevels(column.values.size());
    for (const auto& [key, level] : sorted) {
        newLevels[level] = static_cast<std::int32_t>(result.values.size());
        result.values.push_back(column.values[level]);
    }
    result.levels.reserve(rows.size());
    for (const std::size_t row : rows) {
        result.levels.push_back(newLevels[column.levels[row]]);
    }
    return result;
}

} // namespace

const KnobColumn* TrialSet::knob(const std::string& name) const {
    const auto found = std::ranges::find(knobs, name, &KnobColumn::name);
    return found == knobs.end() ? nullptr : &*found;
}

bool comesBefore(const KnobValue& one, const KnobValue& other) {
    return sortKeyOf(one) < sortKeyOf(other);
}

std::vector<double> numbersIn(const KnobValue& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        return {static_cast<double>(*whole)};
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return {*real};
    }
    const auto& text = std::get<std::string>(value);
    std::vector<double> numbers;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (isDigit(text[at])) {
            const double sign = at > 0 && text[at - 1] == '-' ? -1 : 1;
            double number = 0;
            for (; at < text.size() && isDigit(text[at]); ++at) {
                number = number * 10 + (text[at] - '0');
            }
            numbers.push_back(sign * number);
        }
    }
    return numbers;
}

void TrialCollector::add(const Trial& trial) {
    std::vector<Cell> cells;
    cells.reserve(trial.config.size());
    for (const auto& [knob, value] : trial.config) {
        cells.push_back(cellOf(knob, value));
    }
    const double seconds = trial.outcome.ok() ? trial.seconds.value_or(0) : 0;
    add({trial.id, trial.run, seconds, trial.finishedAt, trial.baseline}, cells);
}

void TrialCollector::add(TrialFacts trial, const std::vector<Cell>& config) {
    const std::size_t row = all_.trials.size();
    trial.seconds = std::isfinite(trial.seconds) && trial.timed() ? trial.seconds : 0;
    all_.trials.push_back(trial);
    for (const Cell& cell : config) {
        fillGaps(cell.column, row);
        all_.knobs[cell.column].levels.resize(row + 1, cell.level);
    }
    for (std::size_t column = 0; column < all_.knobs.size(); ++column) {
        fillGaps(column, row + 1);
    }
}

TrialCollector::Cell TrialCollector::cellOf(const std::string& knob, const KnobValue& value) {
    const KnobColumn* known = all_.knob(knob);
    if (known == nullptr) {
        known = &all_.knobs.emplace_back(KnobColumn{knob});
        levels_.emplace_back();
    }
    const auto column = static_cast<std::size_t>(known - all_.knobs.data());
    return {column, levelOf(column, value)};
}

std::int32_t TrialCollector::levelOf(std::size_t column, const KnobValue& value) {
    std::vector<KnobValue>& values = all_.knobs[column].values;
    const auto [entry, isNew] = levels_[column].try_emplace(value, static_cast<std::int32_t>(values.size()));
    if (isNew) {
        values.push_back(value);
    }
    return entry->second;
}

void TrialCollector::fillGaps(std::size_t column, std::size_t trials) {
    if (all_.knobs[column].levels.size() < trials) {
        all_.knobs[column].levels.resize(trials, levelOf(column, std::string("(none)")));
    }
}

TrialSet TrialCollector::select(const TrialPredicate& wanted) const {
    TrialSet set{all_.task};
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < all_.trials.size(); ++row) {
        if (!wanted || wanted(all_.trials[row])) {
            rows.push_back(row);
            set.trials.push_back(all_.trials[row]);
        }
    }
    for (const KnobColumn& column : all_.knobs) {
        set.knobs.push_back(narrowed(column, rows));
    }
    return set;
}

} // namespace tw::analysis
