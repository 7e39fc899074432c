#include "engine/search/encoding.h"

#include "engine/base/text.h"
#include "engine/search/constraint_search.h"
#include "engine/search/portable_math.h"

#include <numeric>
#include <set>

namespace tw {
namespace {

/// Beside going from a number's least value to its greatest: making another choice, and what is peculiar to one
/// value of a number.
constexpr double choiceRelevance = 1.0 / 3;
constexpr double quirkRelevance = 0.1;

bool isPowerOfTwo(double number) {
    int exponent = 0;
    return std::frexp(number, &exponent) == 0.5;
}

} // namespace

std::vector<double> numbersIn(const KnobValue& value, bool withSigns) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        return {static_cast<double>(*whole)};
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return {std::isfinite(*real) ? *real : 0};
    }
    constexpr double largest = 1e18;
    constexpr const char* digits = "0123456789";
    const auto& text = std::get<std::string>(value);
    std::vector<double> numbers;
    for (std::size_t at = text.find_first_of(digits); at != std::string::npos; at = text.find_first_of(digits, at)) {
        const bool negative = withSigns && at > 0 && text[at - 1] == '-';
        double number = 0;
        for (; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++at) {
            number = std::min(number * 10 + (text[at] - '0'), largest);
        }
        numbers.push_back(negative ? -number : number);
    }
    return numbers;
}

Encoding::Encoding(const Space& space) : space_(space) {
    for (std::size_t knob = 0; knob < space.knobs.size(); ++knob) {
        addKnob(knob);
    }
    if (space.features) {
        addFeatures();
    }
}

std::vector<float> Encoding::rowOf(const Point& point) const {
    std::vector<float> row =
        transformed(knobColumns_, [&](const KnobColumn& column) { return column.cells[point[column.knob]]; });
    if (!featureColumns_.empty()) {
        const std::vector<float> features = space_.features(point);
        for (const FeatureColumn& column : featureColumns_) {
            const float cell = (features.at(column.feature) - column.lowest) / column.range;
            row.push_back(std::isfinite(cell) ? cell : 0);
        }
    }
    return row;
}

std::vector<std::vector<float>> Encoding::rowsOf(const std::vector<Point>& points) const {
    return transformed(points, [&](const Point& point) { return rowOf(point); });
}

void Encoding::addKnob(std::size_t knob) {
    const std::vector<KnobValue>& values = space_.knobs[knob].values;
    if (space_.knobs[knob].isRange) {
        addRange(knob);
        return;
    }
    std::vector<std::vector<double>> parts(numbersIn(values.front()).size());
    for (const KnobValue& value : values) {
        const std::vector<double> numbers = numbersIn(value);
        if (numbers.size() != parts.size()) {
            parts.clear();
        }
        for (std::size_t part = 0; part < parts.size(); ++part) {
            parts[part].push_back(numbers[part]);
        }
    }
    const std::size_t before = columns_.size();
    if (values.size() > 2) {
        for (const std::vector<double>& numbers : parts) {
            addNumbers(knob, numbers);
        }
    }
    std::vector<float> identities(values.size());
    std::iota(identities.begin(), identities.end(), 0.0F);
    addColumn(knob, std::move(identities), {true, columns_.size() > before ? quirkRelevance : choiceRelevance});
}

/// Its steps are even on the scale that the user has chosen.
void Encoding::addRange(std::size_t knob) {
    const std::vector<KnobValue>& values = space_.knobs[knob].values;
    std::vector<float> places;
    std::vector<float> powersOfTwo;
    for (const KnobValue& value : values) {
        const auto* whole = std::get_if<std::int64_t>(&value);
        places.push_back(static_cast<float>(places.size()) / static_cast<float>(values.size()));
        powersOfTwo.push_back(whole != nullptr && isPowerOfTwo(static_cast<double>(*whole)) ? 1 : 0);
    }
    addColumn(knob, std::move(places), {});
    addColumn(knob, std::move(powersOfTwo), {true, quirkRelevance});
}

void Encoding::addNumbers(std::size_t knob, const std::vector<double>& numbers) {
    const std::set<double> distinct(numbers.begin(), numbers.end());
    if (distinct.size() < 2) {
        return;
    }
    const std::vector<double> sorted(distinct.begin(), distinct.end());
    // Sizes act by their ratios. Where 0 or less is among them, only their order can be trusted.
    const auto magnitude = [&](double number) {
        return sorted.front() > 0
                   ? portableLog(number)
                   : static_cast<double>(std::lower_bound(sorted.begin(), sorted.end(), number) - sorted.begin());
    };
    const double lowest = magnitude(sorted.front());
    const double range = std::max(magnitude(sorted.back()) - lowest, 1e-9);
    std::vector<float> magnitudes;
    std::vector<float> powersOfTwo;
    for (const double number : numbers) {
        magnitudes.push_back(static_cast<float>((magnitude(number) - lowest) / range));
        powersOfTwo.push_back(isPowerOfTwo(number) ? 1 : 0);
    }
    addColumn(knob, std::move(magnitudes), {});
    addColumn(knob, std::move(powersOfTwo), {true, choiceRelevance});
}

void Encoding::addColumn(std::size_t knob, std::vector<float> cells, ModelColumn column) {
    if (std::adjacent_find(cells.begin(), cells.end(), std::not_equal_to()) != cells.end()) {
        knobColumns_.push_back({knob, std::move(cells)});
        columns_.push_back(column);
    }
}

void Encoding::addFeatures() {
    constexpr int attempts = 2000;
    constexpr std::size_t enoughSamples = 200;
    std::vector<Point> points = space_.suggestions;
    Random random(0);
    for (int attempt = 0; attempt < attempts && points.size() < enoughSamples; ++attempt) {
        if (std::optional<Point> point = space_.repaired(randomPoint(space_, random))) {
            points.push_back(std::move(*point));
        }
    }
    std::vector<float> lowest;
    std::vector<float> highest;
    for (const Point& point : points) {
        const std::vector<float> features = space_.features(point);
        lowest.resize(features.size(), HUGE_VALF);
        highest.resize(features.size(), -HUGE_VALF);
        for (std::size_t feature = 0; feature < features.size(); ++feature) {
            if (std::isfinite(features[feature])) {
                lowest[feature] = std::min(lowest[feature], features[feature]);
                highest[feature] = std::max(highest[feature], features[feature]);
            }
        }
    }
    for (std::size_t feature = 0; feature < lowest.size(); ++feature) {
        if (highest[feature] > lowest[feature]) {
            featureColumns_.push_back({feature, lowest[feature], highest[feature] - lowest[feature]});
            columns_.push_back({});
        }
    }
}

} // namespace tw
