#include "engine/results/importance.h"

#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/search/boosted_trees.h"
#include "engine/search/encoding.h"
#include "engine/search/random.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tw::analysis {
namespace {

constexpr std::size_t mostTrials = 4000;
constexpr std::size_t fewestConfigs = 20;
constexpr std::size_t configsPerKnob = 3;
constexpr std::size_t folds = 5;
constexpr double leastExplained = 0.25;

using Rows = std::vector<std::vector<float>>;

/// A distinct config, with the mean log time of its trials.
struct Sample {
    std::vector<std::int32_t> levels;
    double label = 0;
};

template <typename Item>
void shuffle(std::vector<Item>& items, Random& random) {
    for (std::size_t left = items.size(); left > 1; --left) {
        std::swap(items[left - 1], items[random.below(left)]);
    }
}

/// Repeats are merged: a held-out config that the trees had also seen would flatter them.
std::vector<Sample> samplesOf(const TrialSet& set, const std::vector<std::size_t>& rows) {
    std::map<std::vector<std::int32_t>, std::pair<double, int>> sums;
    for (const std::size_t row : rows) {
        auto& [sum, count] = sums[transformed(set.knobs, [row](const KnobColumn& knob) { return knob.levels[row]; })];
        sum += std::log(set.trials[row].seconds);
        ++count;
    }
    return transformed(sums, [](const auto& sum) { return Sample{sum.first, sum.second.first / sum.second.second}; });
}

/// The mean, and the sum of the squared distances from it.
std::pair<double, double> spreadOf(const std::vector<double>& values) {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    const auto addSquare = [mean](double sum, double value) { return sum + std::pow(value - mean, 2); };
    return {mean, std::accumulate(values.begin(), values.end(), 0.0, addSquare)};
}

/// Gives the labels a variance of 1. False if they are all alike.
bool standardise(std::vector<Sample>& samples) {
    const auto [mean, squares] = spreadOf(transformed(samples, &Sample::label));
    const double variance = squares / static_cast<double>(samples.size());
    if (variance < 1e-18) {
        return false;
    }
    for (Sample& sample : samples) {
        sample.label = (sample.label - mean) / std::sqrt(variance);
    }
    return true;
}

std::size_t valuesTried(const std::vector<Sample>& samples, std::size_t knob, std::size_t values) {
    std::vector<bool> tried(values);
    for (const Sample& sample : samples) {
        tried[sample.levels[knob]] = true;
    }
    return std::ranges::count(tried, true);
}

/// What the trees see of each value: its rank and, for text, the numbers in it and which of a few it is.
Rows featuresOfValues(const KnobColumn& knob) {
    constexpr std::size_t mostNumbers = 8, mostNamed = 12;
    const bool hasText = !knob.values.empty() && std::holds_alternative<std::string>(knob.values.back());
    std::size_t numbers = 0;
    for (const KnobValue& value : knob.values) {
        numbers = hasText ? std::clamp(numbersIn(value).size(), numbers, mostNumbers) : 0;
    }
    const std::size_t named = hasText && knob.values.size() <= mostNamed ? knob.values.size() : 0;
    Rows features;
    for (std::size_t level = 0; level < knob.values.size(); ++level) {
        std::vector<double> parts = numbersIn(knob.values[level], /*withSigns=*/true);
        parts.resize(numbers);
        std::vector<float>& row = features.emplace_back(1, static_cast<float>(level));
        for (const double part : parts) {
            row.push_back(static_cast<float>(std::clamp(part, -1e30, 1e30)));
        }
        for (std::size_t other = 0; other < named; ++other) {
            row.push_back(other == level ? 1 : 0);
        }
    }
    return features;
}

/// Fits trees on all folds but one, and asks how much worse they predict that one with a knob's values drawn anew.
class CrossValidation {
public:
    CrossValidation(const TrialSet& set, const std::vector<Sample>& samples, const std::vector<std::size_t>& knobs)
        : samples_(samples), knobs_(knobs), rises_(knobs.size()) {
        for (const std::size_t knob : knobs) {
            features_.push_back(featuresOfValues(set.knobs[knob]));
        }
        for (std::size_t fold = 0; fold < folds; ++fold) {
            holdOut(fold);
        }
    }

    double explained() const { return 1 - squaredError_ / static_cast<double>(samples_.size()); }

    /// For each config, half the rise of its squared error. Their mean is the knob's share.
    const std::vector<double>& rises(std::size_t position) const { return rises_[position]; }

private:
    std::vector<float> rowOf(const Sample& sample) const {
        std::vector<float> row;
        for (std::size_t position = 0; position < knobs_.size(); ++position) {
            const std::vector<float>& features = features_[position][sample.levels[knobs_[position]]];
            row.insert(row.end(), features.begin(), features.end());
        }
        return row;
    }

    void holdOut(std::size_t fold) {
        Rows training, held;
        std::vector<float> labels, truths;
        for (std::size_t index = 0; index < samples_.size(); ++index) {
            const bool isHeld = index % folds == fold;
            (isHeld ? held : training).push_back(rowOf(samples_[index]));
            (isHeld ? truths : labels).push_back(static_cast<float>(samples_[index].label));
        }
        const BoostedTrees trees(training, labels);
        const std::vector<double> errors = errorsOf(trees, held, truths);
        squaredError_ += std::accumulate(errors.begin(), errors.end(), 0.0);

        // Few configs are each drawn several times, so that the luck of the draw adds little to the error.
        const std::size_t draws = std::clamp<std::size_t>(mostTrials / samples_.size(), 1, 16);
        std::size_t offset = 0;
        for (std::size_t position = 0; position < knobs_.size(); ++position) {
            const std::vector<double> blind = errorsOf(trees, redrawn(held, position, offset, draws), truths);
            for (std::size_t index = 0; index < held.size(); ++index) {
                rises_[position].push_back((blind[index] - errors[index]) / 2);
            }
            offset += features_[position].front().size();
        }
    }

    /// Copies of the rows, in each of which the knob has the value of some other config.
    Rows redrawn(const Rows& rows, std::size_t position, std::size_t offset, std::size_t copies) {
        Rows result;
        for (std::size_t index = 0; index < rows.size() * copies; ++index) {
            const std::vector<float>& drawn = features_[position][random_.among(samples_).levels[knobs_[position]]];
            std::ranges::copy(drawn, result.emplace_back(rows[index % rows.size()]).data() + offset);
        }
        return result;
    }

    /// For each truth, the mean squared error over the copies of its row.
    static std::vector<double> errorsOf(const BoostedTrees& trees, const Rows& rows, const std::vector<float>& truths) {
        const std::vector<float> predictions = trees.predict(rows);
        const double weight = static_cast<double>(truths.size()) / static_cast<double>(rows.size());
        std::vector<double> errors(truths.size());
        for (std::size_t index = 0; index < rows.size(); ++index) {
            const std::size_t truth = index % truths.size();
            errors[truth] += weight * std::pow(predictions[index] - truths[truth], 2);
        }
        return errors;
    }

    const std::vector<Sample>& samples_;
    const std::vector<std::size_t>& knobs_;
    std::vector<Rows> features_;
    std::vector<std::vector<double>> rises_;
    double squaredError_ = 0;
    Random random_{2};
};

KnobImportance summarise(const std::vector<double>& rises) {
    const auto count = static_cast<double>(rises.size());
    const auto [mean, squares] = spreadOf(rises);
    return {.share = std::clamp(mean, 0.0, 1.0), .error = 2 * std::sqrt(squares / (count - 1) / count)};
}

std::vector<std::size_t> timedRows(const TrialSet& set) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < set.trials.size(); ++row) {
        if (set.trials[row].timed()) {
            rows.push_back(row);
        }
    }
    return rows;
}

} // namespace

Importance importanceOf(const TrialSet& set) {
    using enum Importance::Finding;
    Random random(1);
    std::vector<std::size_t> rows = timedRows(set);
    const auto fastest = std::ranges::min_element(rows, {}, [&](std::size_t row) { return set.trials[row].seconds; });
    const std::size_t fastestRow = fastest == rows.end() ? 0 : *fastest;
    Importance result{.sampled = rows.size() > mostTrials};
    shuffle(rows, random);
    rows.resize(std::min(rows.size(), mostTrials));
    std::vector<Sample> samples = samplesOf(set, rows);
    shuffle(samples, random);

    std::vector<std::size_t> varied;
    for (std::size_t knob = 0; knob < set.knobs.size(); ++knob) {
        if (valuesTried(samples, knob, set.knobs[knob].values.size()) > 1) {
            varied.push_back(knob);
        }
    }
    result.configs = samples.size();
    result.needed = std::max(fewestConfigs, configsPerKnob * varied.size());
    if (result.configs < result.needed) {
        return result;
    }
    if (!standardise(samples)) {
        result.finding = NothingVaries;
        return result;
    }
    const CrossValidation validation(set, samples, varied);
    result.explained = std::max(validation.explained(), 0.0);
    result.finding = result.explained < leastExplained ? Unexplained : Ranked;
    for (std::size_t position = 0; result.finding == Ranked && position < varied.size(); ++position) {
        const KnobColumn& column = set.knobs[varied[position]];
        KnobImportance& knob = result.knobs.emplace_back(summarise(validation.rises(position)));
        knob.knob = column.name;
        knob.values = valuesTried(samples, varied[position], column.values.size());
        knob.fastestValue = column.values[column.levels[fastestRow]];
    }
    std::ranges::sort(result.knobs, [](const KnobImportance& one, const KnobImportance& other) {
        return one.share != other.share ? one.share > other.share : one.knob < other.knob;
    });
    return result;
}

std::string_view codeOf(Importance::Finding finding) {
    constexpr std::array names{"ranked", "too_few_trials", "nothing_varies", "unexplained"};
    return names.at(static_cast<std::size_t>(finding));
}

std::string explanationOf(const Importance& importance) {
    const std::string configs = counted(importance.configs, "timed config");
    switch (importance.finding) {
    case Importance::Finding::TooFewTrials:
        return concat("Too few trials to rank the knobs: ", configs, ", and it takes ", importance.needed, ".");
    case Importance::Finding::NothingVaries:
        return concat("All ", configs, " took the same time, so no knob mattered.");
    case Importance::Finding::Unexplained:
        return concat("No ranking can be trusted: the knobs predict only ", percent(importance.explained),
                      " of the variation among ", configs,
                      ". Either noise hides their effect, or it takes more trials.");
    case Importance::Finding::Ranked:
        break;
    }
    return concat("From ", importance.sampled ? "a sample of " : "", configs, ", whose knobs predict ",
                  percent(importance.explained), " of the variation in time.",
                  importance.explained < 0.6 ? " That is a rough fit: more trials may change the order." : "");
}

} // namespace tw::analysis
