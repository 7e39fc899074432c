#pragma once

#include "engine/compiler/families/family.h"

#include <functional>
#include <vector>

namespace tw {

/// The knobs that one operator offers, and the way between their points and a Schedule.
class KnobSet {
public:
    KnobSet(const Operator& op, const ScheduleOptions& options);

    /// Those that fit the operator.
    std::vector<const KernelFamily*> families;
    std::vector<Knob> knobs;

    Plan planAt(const Point& point) const;

    /// For each field, the first value on offer that is not below it, or else the last.
    Point nearest(const Schedule& schedule) const;

    /// See Space::normalise.
    Point normalForm(const Point& point) const;

private:
    struct Entry {
        /// Ascending, one for each of the knob's values.
        std::vector<std::int64_t> numbers;
        std::function<std::int64_t(const Schedule&)> read;
        std::function<void(Schedule&, std::int64_t)> write;
        /// Which families it matters to; null for all. For the others it has the value at `idle`.
        bool FamilyKnobs::* mattersIf = nullptr;
        int idle = 0;
    };

    template <typename Field>
    void offer(const char* name, Field Schedule::* field, const std::vector<Field>& values,
               bool FamilyKnobs::* mattersIf = nullptr, const std::vector<const char*>& labels = {});
    void offerFamilies(const ScheduleOptions& options);
    bool mattersToAny(bool FamilyKnobs::* knob) const;

    Operator op_;
    Target target_;
    std::vector<Entry> entries_;
    /// Holds the fields that have a single value, and so no knob.
    Schedule fixed_;
    std::vector<std::int64_t> blockRows_, blockColumns_;
};

/// Valid, distinct points chosen by rules of thumb, the most promising first. There is always at least one.
std::vector<Point> startingPoints(const Operator& op, const ScheduleOptions& options, const KnobSet& knobs);

} // namespace tw
