// The values of one knob: a list, an expression, a range or switches.
#include "engine/base/text.h"
#include "engine/search/portable_math.h"
#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/reading.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <set>

namespace tw {
namespace {

KnobValue knobValueOf(const Entry& entry) {
    const toml::node& node = entry.node();
    if (node.is_integer() || node.is_boolean()) {
        return *node.value<std::int64_t>();
    }
    if (!node.is_floating_point() && !node.is_string()) {
        entry.refuse("a knob's value is a number, a text in quotes, true or false.");
    }
    return node.is_string() ? KnobValue(entry.text()) : KnobValue(entry.number());
}

/// So that a step is shown, and passed, as 0.3 and not as 0.30000000000000004.
double withDigits(double value, int digits) {
    return QString::number(value, 'g', digits).toDouble();
}

std::set<double> stepsOfRange(const Section& table, double low, double high, bool isWhole) {
    constexpr int usualSteps = 200;
    constexpr double mostSteps = 10'000;
    const std::optional<Entry> log = table.find("log");
    const std::optional<Entry> step = table.find("step");
    if (log && !log->node().is_boolean()) {
        log->refuse("give true or false.");
    }
    std::set<double> steps{low};
    if (log && **log->node().as_boolean()) {
        if (low <= 0 || step) {
            log->refuse("a logarithmic range lies above zero, and has no step.");
        }
        for (int index = 1; index < usualSteps; ++index) {
            const double value = low * portableExp(portableLog(high / low) * index / usualSteps);
            steps.insert(std::clamp(isWhole ? std::round(value) : withDigits(value, 4), low, high));
        }
        for (int twos = 0; isWhole && std::ldexp(1, twos) < high; ++twos) {
            steps.insert(std::max(low, std::ldexp(1, twos)));
        }
        steps.insert(high);
        return steps;
    }
    const double width = step       ? step->number()
                         : !isWhole ? (high - low) / usualSteps
                                    : std::ceil((high - low) / mostSteps);
    if (step && (width <= 0 || (high - low) / width > mostSteps)) {
        step->refuse(concat("give a step above zero that makes at most ", mostSteps, " values."));
    }
    for (int index = 1; low + index * width < high + width * 1e-6; ++index) {
        const double value = low + index * width;
        steps.insert(isWhole ? value : std::abs(value) < width * 1e-6 ? 0 : std::min(withDigits(value, 12), high));
    }
    if (!step) {
        steps.insert(high);
    }
    return steps;
}

TableKnob knobOfRange(const std::string& name, const Section& table) {
    const Entry range = *table.find("range");
    std::vector<Entry> numbers = range.list();
    if (numbers.size() != 2 || numbers[0].number() >= numbers[1].number() ||
        std::max(-numbers[0].number(), numbers[1].number()) > 1e15) {
        range.refuse("give its two ends, the lower first and both within 1e15, such as [1, 64] or [0.0, 1.0].");
    }
    if (table.find("step")) {
        numbers.push_back(*table.find("step"));
    }
    const bool isWhole = std::ranges::all_of(
        numbers, [](const Entry& one) { return std::holds_alternative<std::int64_t>(one.numeric({})); });
    const double low = numbers[0].number();
    const double high = numbers[1].number();
    std::set<double> steps = stepsOfRange(table, low, high, isWhole);
    const std::optional<Entry> given = table.find("default");
    const double baseline = given ? given->number() : low;
    if (baseline < low || baseline > high || (isWhole && baseline != std::floor(baseline))) {
        given->refuse(concat("give a ", isWhole ? "whole " : "", "number from ", low, " to ", high, "."));
    }
    const auto position = steps.insert(baseline).first;
    const auto valueOf = [isWhole](double step) {
        return isWhole ? KnobValue(static_cast<std::int64_t>(step)) : KnobValue(step);
    };
    return {Knob{name, transformed(steps, valueOf), true}, KnobKind::Macro,
            static_cast<int>(std::distance(steps.begin(), position))};
}

/// Each is named after its flag, so that a result keeps its meaning when others are added.
std::vector<TableKnob> knobsOfSwitches(const std::string& group, const Entry& switches) {
    static const QRegularExpression separators("[^A-Za-z0-9]+");
    std::vector<TableKnob> knobs;
    for (const Entry& entry : switches.list()) {
        std::vector<KnobValue> values =
            entry.node().is_array() ? knobValuesOf(entry) : std::vector<KnobValue>{"", entry.text()};
        const auto flag = std::ranges::find_if(values, [](const KnobValue& value) { return !textOf(value).empty(); });
        if (flag == values.end()) {
            entry.refuse(
                R"(a switch is a flag such as "-funroll-loops", or a list such as ["", "-fgcse", "-fno-gcse"].)");
        }
        const QStringList words = QString::fromStdString(textOf(*flag)).split(separators, Qt::SkipEmptyParts);
        std::string name = concat(group, "_", words.join('_').toStdString());
        if (std::ranges::any_of(knobs, [&](const TableKnob& other) { return other.knob.name == name; })) {
            entry.refuse(concat("two switches would be named ", name, "; give that flag once."));
        }
        knobs.push_back({Knob{std::move(name), std::move(values)}, KnobKind::Flags});
    }
    if (knobs.empty()) {
        switches.refuse("there are no switches; give at least one.");
    }
    return knobs;
}

} // namespace

std::vector<KnobValue> valuesOfExpression(const std::string& text, const Place& place) {
    try {
        return transformed(python::listOf(python::Expression(text, {}).evaluate()), [](const python::Value& value) {
            const auto* real = std::get_if<double>(&value);
            const auto* word = std::get_if<std::string>(&value);
            return real != nullptr   ? KnobValue(*real)
                   : word != nullptr ? KnobValue(*word)
                                     : KnobValue(python::integerOf(value));
        });
    } catch (const python::ExpressionError& error) {
        place.refuse(concat("\"", text, "\" gives no list of values: ", error.what(), "."));
    }
}

std::vector<KnobValue> knobValuesOf(const Entry& entry) {
    return entry.node().is_string() ? valuesOfExpression(entry.text(), entry.place())
                                    : transformed(entry.list(), knobValueOf);
}

std::vector<TableKnob> knobsOfTable(const std::string& name, const Section& table) {
    Words forms(knobKindKeys.begin(), knobKindKeys.end());
    append(forms, {"range", "switches"});
    Words allowed = forms;
    append(allowed, table.find("range") ? Words{"when", "log", "step", "default"} : Words{"when"});
    table.allowOnly(allowed);
    const auto isGiven = [&](const std::string& form) { return table.find(form).has_value(); };
    if (std::ranges::count_if(forms, isGiven) != 1) {
        table.refuse(R"(give one of flags = ["-O2", "-O3"], switches = ["-funroll-loops"], range = [1, 64], )"
                     R"(values = [8, 16], pragma = ["", "GCC unroll 4"] and compiler = ["gcc", "clang"].)");
    }
    const std::string& form = *std::ranges::find_if(forms, isGiven);
    if (form == "range") {
        return {knobOfRange(name, table)};
    }
    if (form == "switches") {
        return knobsOfSwitches(name, *table.find(form));
    }
    const auto kind = static_cast<KnobKind>(&form - forms.data());
    return {TableKnob{Knob{name, knobValuesOf(*table.find(form))}, kind}};
}

} // namespace tw
