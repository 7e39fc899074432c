#include "engine/trial/choices.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

const Knob* findKnob(const Space& space, std::string_view name) {
    const auto found = std::ranges::find(space.knobs, trimmed(name), &Knob::name);
    return found == space.knobs.end() ? nullptr : &*found;
}

const Knob& knobNamed(const Space& space, std::string_view name) {
    if (const Knob* knob = findKnob(space, name)) {
        return *knob;
    }
    throw InputError("unknown_knob", concat("'", name, "' is not a knob of this task; use one of ",
                                            join(space.knobs, ", ", &Knob::name), "."));
}

KnobValue valueNamed(const Knob& knob, std::string_view text) {
    std::vector<std::string> texts;
    for (const KnobValue& value : knob.values) {
        if (trimmed(texts.emplace_back(textOf(value))) == trimmed(text)) {
            return value;
        }
    }
    constexpr std::ptrdiff_t mostListed = 20;
    if (knob.isRange && std::ssize(texts) > mostListed) {
        texts[mostListed / 2] = "...";
        texts.erase(texts.begin() + mostListed / 2 + 1, texts.end() - 1);
    }
    throw InputError("unknown_value",
                     concat("'", text, "' is not a value of ", knob.name, "; use one of ", join(texts, ", "), "."));
}

bool holdsTexts(const Knob& knob) {
    return std::ranges::any_of(knob.values,
                               [](const KnobValue& value) { return std::holds_alternative<std::string>(value); });
}

/// Of the kind that the knob has, since to a compiler 2 is not 2.0.
KnobValue newValueOf(const Knob& knob, std::string_view text) {
    if (holdsTexts(knob)) {
        return std::string(text);
    }
    const bool ofFloats = std::holds_alternative<double>(knob.values.front());
    if (const std::optional<std::int64_t> whole = integerFrom(text); whole && !ofFloats) {
        return *whole;
    }
    if (const std::optional<double> real = numberFrom(text); real && ofFloats) {
        return *real;
    }
    throw InputError("unknown_value", concat("'", text, "' cannot be a value of ", knob.name, "; give a ",
                                             ofFloats ? "number." : "whole number."));
}

/// A comma ends an assignment unless it lies within one of that knob's values, as in "FLAGS=-Wl,-O1".
std::vector<std::string> assignmentsIn(const Space& space, std::string_view text) {
    const auto beginsAValue = [&](const std::string& assignment) {
        const std::size_t equals = assignment.find('=');
        const Knob* knob = equals == std::string::npos ? nullptr : findKnob(space, assignment.substr(0, equals));
        return knob != nullptr && std::ranges::any_of(knob->values, [&](const KnobValue& value) {
                   return textOf(value).starts_with(assignment.substr(equals + 1));
               });
    };
    std::vector<std::string> assignments;
    for (const std::string& piece : split(text, ',')) {
        if (!assignments.empty() && beginsAValue(concat(assignments.back(), ",", piece))) {
            assignments.back() += "," + piece;
        } else if (!trimmed(piece).empty()) {
            assignments.push_back(piece);
        }
    }
    return assignments;
}

/// Knobs that the space lacks, as it may after an edit of a kernel file, are passed over.
Point withPins(const Space& space, Point point, const Config& pins) {
    for (std::size_t index = 0; index < space.knobs.size(); ++index) {
        const Knob& knob = space.knobs[index];
        if (const auto pin = std::ranges::find(pins, knob.name, &Config::value_type::first); pin != pins.end()) {
            const auto value = std::ranges::find(knob.values, valueNamed(knob, textOf(pin->second)));
            point[index] = static_cast<int>(value - knob.values.begin());
        }
    }
    return point;
}

} // namespace

Config withChoices(const Space& space, Config config, std::string_view text) {
    const std::vector<std::string> assignments = assignmentsIn(space, text);
    if (assignments.empty()) {
        throw InputError("bad_config", "No knob is named; write KNOB=VALUE.");
    }
    for (const std::string& assignment : assignments) {
        const std::size_t equals = assignment.find('=');
        const Knob& knob = knobNamed(space, assignment.substr(0, equals));
        if (equals == std::string::npos) {
            throw InputError("bad_config", concat("'", assignment, "' lacks a value; write such as ", knob.name, "=",
                                                  textOf(knob.values.front()), "."));
        }
        const KnobValue value = valueNamed(knob, assignment.substr(equals + 1));
        if (const auto entry = std::ranges::find(config, knob.name, &Config::value_type::first);
            entry != config.end()) {
            entry->second = value;
        } else {
            config.emplace_back(knob.name, value);
        }
    }
    return config;
}

Point parsePoint(const Space& space, std::string_view text) {
    return trimmed(text).empty() ? space.baseline : withPins(space, space.baseline, withChoices(space, {}, text));
}

Config withoutKnobs(const Space& space, Config pins, std::string_view text) {
    if (trimmed(text).empty()) {
        return {};
    }
    for (const std::string& word : split(text, ',')) {
        const std::string& name = knobNamed(space, word.substr(0, word.find('='))).name;
        std::erase_if(pins, [&](const auto& pin) { return pin.first == name; });
    }
    return pins;
}

Config editedConfig(const Space& space, const Config& base, std::string_view text) {
    const Config choices = withChoices(space, {}, text);
    const Point point = withPins(space, space.pointOf(base).value_or(space.baseline), choices);
    if (const std::optional<Point> valid = space.repaired(point)) {
        return space.configAt(*valid);
    }
    Point normal = point;
    if (space.normalise) {
        space.normalise(normal);
    }
    const Constraint* broken = space.brokenBy(normal);
    throw InputError("bad_config", concat("The config ", textOf(space.configAt(point)), " breaks the rule '",
                                          broken == nullptr ? "" : broken->description, "'; change one of its knobs."));
}

Space pinnedSpace(Space space, const Config& pins, const Config& best) {
    if (pins.empty()) {
        return space;
    }
    const Point wanted = withPins(space, Point(space.knobs.size(), -1), pins);
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        if (const int value = wanted[index]; value >= 0) {
            space.constraints.push_back(
                {concat(space.knobs[index].name, " is pinned to ", textOf(space.knobs[index].values[value])),
                 [index, value](const Point& point) { return point[index] == value; }});
        }
    }
    std::vector<Point> starts = std::exchange(space.suggestions, {});
    starts.insert(starts.begin(), {space.pointOf(best).value_or(space.baseline), space.baseline});
    for (const Point& start : starts) {
        const std::optional<Point> point = space.repaired(withPins(space, start, pins));
        if (point && *point != space.baseline && std::ranges::count(space.suggestions, *point) == 0) {
            space.suggestions.push_back(*point);
        }
    }
    return space;
}

std::string textOf(const SpaceEdits& edits) {
    std::vector<std::string> parts;
    for (const auto& [word, text] :
         {std::pair("without ", textOf(edits.excluded)), std::pair("with ", textOf(edits.added)),
          std::pair("where ", join(edits.constraints, ", "))}) {
        if (!text.empty()) {
            parts.push_back(word + text);
        }
    }
    return join(parts, "; ");
}

Config valuesIn(const Space& space, std::string_view text, NewValues newValues) {
    std::vector<std::pair<const Knob*, std::string>> written;
    for (const std::string& piece : assignmentsIn(space, text)) {
        const std::size_t equals = piece.find('=');
        const bool continues = !written.empty() && (equals == std::string::npos || trimmed(piece).starts_with('-'));
        if (continues && newValues == NewValues::Allow && holdsTexts(*written.back().first)) {
            written.back().second += "," + piece;
        } else if (continues) {
            written.emplace_back(written.back().first, piece);
        } else if (const Knob& knob = knobNamed(space, piece.substr(0, equals)); equals != std::string::npos) {
            written.emplace_back(&knob, piece.substr(equals + 1));
        }
    }
    if (written.empty()) {
        throw InputError("bad_config", "No value is named; write KNOB=VALUE.");
    }
    return transformed(written, [newValues](const auto& one) {
        const Knob& knob = *one.first;
        const bool isKnown = std::ranges::any_of(
            knob.values, [&](const KnobValue& value) { return textOf(value) == trimmed(one.second); });
        return std::pair(knob.name, isKnown || newValues == NewValues::Refuse ? valueNamed(knob, one.second)
                                                                              : newValueOf(knob, trimmed(one.second)));
    });
}

bool hasValue(const Space& space, const Config::value_type& setting) {
    const Knob* knob = findKnob(space, setting.first);
    return knob != nullptr && std::ranges::count(knob->values, setting.second) > 0;
}

bool agreesWith(const Config& config, const Config& pins) {
    return std::ranges::all_of(pins, [&](const auto& pin) { return std::ranges::count(config, pin) > 0; });
}

} // namespace tw
