#include "engine/trial/space.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {

const Constraint* Space::brokenBy(const Point& point) const {
    const auto broken = std::find_if(constraints.begin(), constraints.end(),
                                     [&](const Constraint& constraint) { return !constraint.holds(point); });
    return broken == constraints.end() ? nullptr : &*broken;
}

bool Space::isValid(const Point& point) const {
    return repaired(point) == point;
}

std::optional<Point> Space::repaired(Point point) const {
    if (normalise) {
        normalise(point);
    }
    if (brokenBy(point) != nullptr) {
        return std::nullopt;
    }
    return point;
}

double Space::cartesianSize() const {
    double size = 1;
    for (const Knob& knob : knobs) {
        size *= static_cast<double>(knob.values.size());
    }
    return size;
}

Config Space::configAt(const Point& point) const {
    Config config;
    config.reserve(knobs.size());
    for (std::size_t index = 0; index < knobs.size(); ++index) {
        config.emplace_back(knobs[index].name, knobs[index].values.at(point.at(index)));
    }
    return config;
}

std::optional<Point> Space::pointOf(const Config& config) const {
    if (config.size() != knobs.size()) {
        return std::nullopt;
    }
    Point point;
    for (const Knob& knob : knobs) {
        const auto entry = std::ranges::find(config, knob.name, &Config::value_type::first);
        if (entry == config.end()) {
            return std::nullopt;
        }
        const auto value = std::find(knob.values.begin(), knob.values.end(), entry->second);
        if (value == knob.values.end()) {
            return std::nullopt;
        }
        point.push_back(static_cast<int>(value - knob.values.begin()));
    }
    return point;
}

std::string textOf(const KnobValue& value) {
    return std::visit([](const auto& held) { return concat(held); }, value);
}

std::string textOf(const Config& config) {
    return join(config, ",", [](const auto& pair) { return concat(pair.first, "=", textOf(pair.second)); });
}

} // namespace tw
