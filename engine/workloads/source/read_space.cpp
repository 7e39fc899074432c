#include "engine/base/error.h"
#include "engine/base/qt/text_file.h"
#include "engine/base/text.h"
#include "engine/search/constraint_search.h"
#include "engine/trial/choices.h"
#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/reading.h"
#include "engine/workloads/source/rules.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace tw {
namespace {

using Json = nlohmann::json;
using KnobValues = std::vector<KnobValue>;

constexpr std::size_t mostKnobs = 500;
constexpr std::size_t mostConstraints = 200;
constexpr std::size_t mostValuesInAll = 1'000'000;

/// The work that the constraints may take while the file is read, so that reading it always comes to an end.
struct ReadingEffort {
    static constexpr std::int64_t mostSteps = 50'000'000;
    bool counting = true;
    std::int64_t steps = 0;
};

void requireSound(const Knob& knob, KnobKind kind, const Place& place) {
    if (!isIdentifier(knob.name) || knob.name.starts_with("TW_") || knob.name.starts_with("tw_")) {
        place.refuse("name a knob with letters, digits and underscores, and not TW_ first.");
    }
    if (knob.values.empty()) {
        place.refuse("the knob has no values; give it at least one.");
    }
    std::set<KnobValue> seen;
    for (const KnobValue& value : knob.values) {
        if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real)) {
            place.refuse("a value is not finite; remove it.");
        }
        if (!seen.insert(value).second) {
            place.refuse(concat("the value ", textOf(value), " is given twice; give it once."));
        }
        if (textOf(value).find_first_of("\r\n") != std::string::npos || textOf(value).ends_with('\\')) {
            place.refuse("a value must fit on one line, and not end in a backslash; end a folder with /.");
        }
        if (kind != KnobKind::Macro && !std::holds_alternative<std::string>(value)) {
            place.refuse(
                concat("flags, pragmas and compilers are texts in quotes, but ", textOf(value), " is a number."));
        }
    }
}

std::optional<Point> anyValidPoint(const Space& space) {
    constexpr int attempts = 20;
    Random random(0);
    std::optional<Point> found = satisfied(space, space.baseline, random);
    for (int attempt = 0; attempt < attempts && !found; ++attempt) {
        found = satisfied(space, randomPoint(space, random), random);
    }
    for (Point point(space.knobs.size()); !found && space.cartesianSize() <= scanLimit && stepForward(space, point);) {
        found = space.repaired(point);
    }
    return found;
}

/// A knob whose condition fails keeps the baseline's value, so that configs which differ only there are one.
std::function<void(Point&)> resetWhereIdle(const Space& space, const KernelFile& kernel) {
    if (kernel.conditions.empty()) {
        return {};
    }
    const Rules rules(space, kernel.scalars);
    const auto conditions = transformed(kernel.conditions, [&](const auto& condition) {
        return std::pair(std::ranges::find(space.knobs, condition.first, &Knob::name) - space.knobs.begin(),
                         rules.constraintOf(condition.second));
    });
    return [conditions, baseline = space.baseline](Point& point) {
        // One reset may make another knob idle.
        for (bool hasChanged = true; std::exchange(hasChanged, false);) {
            for (const auto& [knob, condition] : conditions) {
                if (point[knob] != baseline[knob] && !condition.holds(point)) {
                    point[knob] = baseline[knob];
                    hasChanged = true;
                }
            }
        }
    };
}

class SpaceReader {
public:
    explicit SpaceReader(KernelFile& kernel) : kernel_(kernel), space_(kernel.space) {}

    void read(const Section& top, bool checksBaseline) {
        if (const std::optional<Entry> t1 = top.find("t1")) {
            readT1(t1->file());
        }
        if (const std::optional<Entry> knobs = top.find("knobs")) {
            readKnobs(Section(*knobs));
        }
        if (space_.knobs.empty()) {
            Place{kernel_.file, 0, "knobs"}.refuse(
                "there is nothing to tune; add [knobs] with such as TILE = [8, 16].");
        }
        for (const Entry& rule : top.list("constraints")) {
            rules_.push_back({rule.text(), rule.place()});
        }
        addConditions();
        addConstraints();
        if (checksBaseline) {
            requireValidBaseline(top.find("t1").has_value());
        }
        effort_->counting = false;
    }

private:
    struct Rule {
        std::string text;
        Place place;
    };

    /// One of the same name is replaced.
    void addKnob(Knob knob, KnobKind kind, const Place& place, int baseline = 0) {
        valueCount_ += knob.values.size();
        if (space_.knobs.size() >= mostKnobs || valueCount_ > mostValuesInAll) {
            place.refuse(concat("a kernel may have ", mostKnobs, " knobs with ", mostValuesInAll,
                                " values among them; leave some out."));
        }
        requireSound(knob, kind, place);
        kernel_.knobKinds[knob.name] = kind;
        const auto index = std::ranges::find(space_.knobs, knob.name, &Knob::name) - space_.knobs.begin();
        space_.knobs.resize(std::max<std::size_t>(space_.knobs.size(), index + 1));
        space_.baseline.resize(space_.knobs.size());
        space_.knobs[index] = std::move(knob);
        space_.baseline[index] = baseline;
    }

    void readKnobs(const Section& knobs) {
        for (const std::string& name : knobs.keys()) {
            const Entry entry = *knobs.find(name);
            if (!entry.node().is_table()) {
                addKnob({name, knobValuesOf(entry)}, KnobKind::Macro, entry.place());
                continue;
            }
            const Section table(entry);
            for (auto& [knob, kind, baseline] : knobsOfTable(name, table)) {
                if (kind == KnobKind::Compiler &&
                    (!kernel_.compiler.empty() || std::exchange(hasCompilerKnob_, true))) {
                    entry.refuse("the compiler is chosen already; name it in one place.");
                }
                if (table.find("switches")) {
                    kernel_.switches[name].push_back(knob.name);
                }
                if (const std::optional<Entry> when = table.find("when")) {
                    kernel_.conditions.emplace_back(knob.name, when->text());
                    conditions_.push_back({when->text(), when->place()});
                }
                addKnob(std::move(knob), kind, entry.place(), baseline);
            }
        }
    }

    void addConditions() {
        const Rules maker(space_, kernel_.scalars);
        for (const Rule& rule : conditions_) {
            try {
                maker.constraintOf(rule.text);
            } catch (const python::ExpressionError& error) {
                rule.place.refuse(concat("in \"", rule.text, "\", ", error.what(), "."));
            }
        }
        space_.normalise = resetWhereIdle(space_, kernel_);
    }

    void readT1Parameter(const Json& parameter, const std::filesystem::path& file) {
        const Place place{file, 0, parameter.at("Name").get<std::string>()};
        const auto valuesIn = [](const Json& list) {
            return transformed(list, [](const Json& value) {
                return value.is_string()         ? KnobValue(value.get<std::string>())
                       : value.is_number_float() ? KnobValue(value.get<double>())
                       : value.is_boolean()      ? KnobValue(std::int64_t{value.get<bool>() ? 1 : 0})
                                                 : KnobValue(value.get<std::int64_t>());
            });
        };
        const Json& given = parameter.at("Values");
        Knob knob{place.key, given.is_string() ? valuesOfExpression(given.get<std::string>(), place) : valuesIn(given)};
        // Real files give the default both bare and in a list, and either is a range to Json.
        const KnobValues defaults = valuesIn(parameter.value("Default", Json()));
        const auto preferred = std::ranges::find_first_of(knob.values, defaults);
        const auto baseline = preferred == knob.values.end() ? 0 : preferred - knob.values.begin();
        addKnob(std::move(knob), KnobKind::Macro, place, static_cast<int>(baseline));
    }

    void readT1(const std::filesystem::path& file) {
        try {
            const Json document = documentOfT1(file);
            const Json& configuration = document.at("ConfigurationSpace");
            for (const Json& parameter : configuration.at("TuningParameters")) {
                readT1Parameter(parameter, file);
            }
            const Json none = Json::array();
            for (const Json& condition : configuration.contains("Conditions") ? configuration["Conditions"] : none) {
                rules_.push_back({condition.at("Expression").get<std::string>(), Place{file, 0, "Conditions"}});
            }
        } catch (const Json::exception& error) {
            refuseAsT1(file, error, "a ConfigurationSpace with TuningParameters");
        }
    }

    void addConstraints() {
        if (rules_.size() > mostConstraints) {
            rules_[mostConstraints].place.refuse(
                concat("a kernel may have ", mostConstraints, " constraints; join some with 'and'."));
        }
        const Rules maker(space_, kernel_.scalars);
        for (const Rule& rule : rules_) {
            try {
                const auto counted = [verdict = maker.verdictOf(rule.text), effort = effort_,
                                      place = rule.place](const Point& point) {
                    if (effort->counting && effort->steps > ReadingEffort::mostSteps) {
                        place.refuse("the constraints take too long to check, or no config meets them; make them "
                                     "simpler, and put a valid value first in each knob.");
                    }
                    return verdict(point, effort->counting ? &effort->steps : nullptr);
                };
                space_.constraints.push_back(maker.constraintOf(rule.text, counted));
            } catch (const python::ExpressionError& error) {
                rule.place.refuse(concat("in \"", rule.text, "\", ", error.what(), "."));
            }
        }
    }

    /// A T1 file promises no valid default, and its user may not want to edit it.
    void requireValidBaseline(bool mayChoose) {
        const Constraint* broken = space_.brokenBy(space_.baseline);
        if (broken == nullptr) {
            return;
        }
        const Place& place = rules_[broken - space_.constraints.data()].place;
        const std::optional<Point> valid = anyValidPoint(space_);
        try {
            if (!valid) {
                // Finding the constraints to blame scans the space once more.
                effort_->steps = 0;
                throwEmptySpace(space_);
            }
        } catch (const InputError& error) {
            if (error.code() != "empty_space") {
                throw;
            }
            throw InputError(error.code(), place.described(error.what()));
        }
        const std::string mistake =
            concat("the baseline, ", textOf(space_.configAt(space_.baseline)), ", breaks \"", broken->description, "\"",
                   kernel_.size.empty() ? "" : " at ", sizeText(kernel_.size));
        const std::string instead = textOf(space_.configAt(*valid));
        if (!mayChoose) {
            place.refuse(concat(mistake, ". It is made of each knob's first value; put valid ones first, such as ",
                                instead, "."));
        }
        kernel_.notices.push_back(concat("As given, ", mistake, ", so it is ", instead, " instead."));
        space_.baseline = *valid;
    }

    KernelFile& kernel_;
    Space& space_;
    std::vector<Rule> rules_;
    std::vector<Rule> conditions_;
    std::size_t valueCount_ = 0;
    bool hasCompilerKnob_ = false;
    std::shared_ptr<ReadingEffort> effort_ = std::make_shared<ReadingEffort>();
};

} // namespace

Json documentOfT1(const std::filesystem::path& file) {
    // Copying a value recurses, and no T1 file nests half as deep.
    const auto requireShallow = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        if (depth > 64) {
            Place{file}.refuse("it is nested more than 64 deep; name a T1 file.");
        }
        return true;
    };
    return Json::parse(wholeText(file), requireShallow);
}

void refuseAsT1(const std::filesystem::path& file, const std::exception& error, std::string_view needs) {
    const std::string_view reason = error.what();
    Place{file}.refuse(concat("it is not a sound T1 file (", trimmed(reason.substr(reason.find(']') + 1)),
                              "); it needs ", needs, "."));
}

Space KernelFile::widenedSpace(const Config& added) const {
    Space wider = space;
    if (added.empty()) {
        return wider;
    }
    for (Knob& knob : wider.knobs) {
        for (const auto& setting : added) {
            if (setting.first == knob.name && !hasValue(wider, setting)) {
                knob.values.push_back(setting.second);
                knob.isRange = false;
                requireSound(knob, knobKinds.at(knob.name), {file, 0, knob.name});
            }
        }
    }
    const Rules rules(wider, scalars);
    try {
        wider.normalise = resetWhereIdle(wider, *this);
    } catch (const python::ExpressionError& error) {
        throw InputError("unknown_value",
                         concat("With ", textOf(added), ", in a knob's condition, ", error.what(), "."));
    }
    for (Constraint& constraint : wider.constraints) {
        try {
            constraint = rules.constraintOf(constraint.description);
        } catch (const python::ExpressionError& error) {
            throw InputError("unknown_value", concat("With ", textOf(added), ", in \"", constraint.description, "\", ",
                                                     error.what(), "."));
        }
    }
    return wider;
}

void readSpace(const Section& top, KernelFile& kernel) {
    // Only where it is tuned must the baseline hold.
    SpaceReader(kernel).read(top, kernel.size.empty() || std::ranges::count(kernel.sizes, kernel.size) > 0);
}

} // namespace tw
