#include "engine/tuning/steering/space_edits.h"

#include "engine/base/text.h"
#include "engine/workloads/source/rules.h"

#include <algorithm>

namespace tw {
namespace {

bool isAmong(const auto& item, const auto& items) {
    return std::ranges::find(items, item) != items.end();
}

void addOnce(auto& items, const auto& item) {
    if (!isAmong(item, items)) {
        items.push_back(item);
    }
}

void keepOnly(const Config& kept, const Space& space, SpaceEdits& edits) {
    for (const Knob& knob : space.knobs) {
        if (std::ranges::count(kept, knob.name, &Config::value_type::first) == 0) {
            continue;
        }
        std::erase_if(edits.excluded, [&](const auto& setting) { return setting.first == knob.name; });
        for (const KnobValue& value : knob.values) {
            if (!isAmong(std::pair(knob.name, value), kept)) {
                edits.excluded.emplace_back(knob.name, value);
            }
        }
    }
}

void dropConstraint(const std::string& text, SpaceEdits& edits) {
    if (text.empty()) {
        edits.constraints.clear();
    } else if (std::erase(edits.constraints, text) == 0) {
        throw InputError("bad_control", concat("\"", text,
                                               "\" is not among the constraints that were added to this run; "
                                               "write it as it was added, or give none to drop them all."));
    }
}

Constraint exclusionsOf(const Space& space, std::size_t position, const Config& excluded) {
    const Knob& knob = space.knobs[position];
    std::vector<std::string> names;
    const std::vector<bool> allowed = transformed(knob.values, [&](const KnobValue& value) {
        const bool isExcluded = isAmong(std::pair(knob.name, value), excluded);
        if (isExcluded) {
            names.push_back(textOf(value));
        }
        return !isExcluded;
    });
    if (names.size() == knob.values.size()) {
        throw InputError("bad_control", concat("That would leave ", knob.name, " no value; keep at least one."));
    }
    return {concat(knob.name, " is not ", join(names, " or ")),
            [position, allowed](const Point& point) { return allowed[point[position]]; }};
}

} // namespace

bool editsSpace(Control::Action action) {
    return action >= Control::Action::Exclude;
}

SpaceEdits editsAfter(const Control& control, SpaceEdits edits, const Tunable& task) {
    const Space space = task.widenedSpace(edits.added);
    switch (control.action) {
    case Control::Action::Exclude:
        for (const auto& setting : valuesIn(space, control.value)) {
            addOnce(edits.excluded, setting);
        }
        break;
    case Control::Action::Keep:
        keepOnly(valuesIn(space, control.value), space, edits);
        break;
    case Control::Action::Include:
        for (const auto& setting : valuesIn(space, control.value, NewValues::Allow)) {
            std::erase(edits.excluded, setting);
            if (!hasValue(space, setting)) {
                addOnce(edits.added, setting);
            }
        }
        break;
    case Control::Action::Constrain:
        addOnce(edits.constraints, std::string(trimmed(control.value)));
        break;
    default:
        dropConstraint(std::string(trimmed(control.value)), edits);
    }
    editedSpace(task, edits);
    return edits;
}

std::vector<Control> controlsBetween(const SpaceEdits& from, const SpaceEdits& to, const std::string& task) {
    std::vector<Control> controls;
    const auto forNew = [&](Control::Action action, const auto& items, const auto& known, const auto& wordsFor) {
        for (const auto& item : items) {
            if (!isAmong(item, known)) {
                controls.push_back({action, task, wordsFor(item)});
            }
        }
    };
    const auto assignment = [](const Config::value_type& setting) { return textOf(Config{setting}); };
    forNew(Control::Action::Include, to.added, from.added, assignment);
    forNew(Control::Action::Include, from.excluded, to.excluded, assignment);
    forNew(Control::Action::Unconstrain, from.constraints, to.constraints, std::identity());
    forNew(Control::Action::Exclude, to.excluded, from.excluded, assignment);
    forNew(Control::Action::Constrain, to.constraints, from.constraints, std::identity());
    return controls;
}

SpaceEdits editsThatApply(SpaceEdits edits, const Tunable& task) {
    const Space written = task.space();
    std::erase_if(edits.added, [&](const auto& setting) {
        return hasValue(written, setting) || isAmong(setting, edits.excluded) ||
               std::ranges::count(written.knobs, setting.first, &Knob::name) == 0;
    });
    std::erase_if(edits.excluded, [&](const auto& setting) { return !hasValue(written, setting); });
    std::erase_if(edits.constraints, [&](const std::string& text) {
        return std::ranges::count(written.constraints, text, &Constraint::description) > 0;
    });
    return edits;
}

Space editedSpace(const Tunable& task, const SpaceEdits& edits) {
    Space space = task.widenedSpace(edits.added);
    for (std::size_t position = 0; position < space.knobs.size(); ++position) {
        if (std::ranges::count(edits.excluded, space.knobs[position].name, &Config::value_type::first) > 0) {
            space.constraints.push_back(exclusionsOf(space, position, edits.excluded));
        }
    }
    for (const std::string& text : edits.constraints) {
        try {
            space.constraints.push_back(Rules(space, task.scalars()).constraintOf(text));
        } catch (const python::ExpressionError& error) {
            throw InputError("bad_control", concat("In \"", text, "\", ", error.what(), "."));
        }
    }
    std::erase_if(space.suggestions, [&](const Point& point) { return !space.isValid(point); });
    return space;
}

} // namespace tw
