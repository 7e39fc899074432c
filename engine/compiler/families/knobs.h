#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/families/schedule_space.h"

#include <functional>
#include <vector>

namespace tw {

/// The knobs that one operator offers, and the way between their points and a Schedule.
class KnobSet {
public:
    KnobSet(const Operator& op, const ScheduleOptions& options);

    std::vector<Knob> knobs() const;
    Plan planAt(const Point& point) const;

    /// For each field, the first value on offer that is not below it, or else the last.
    Point nearest(const Schedule& schedule) const;

    /// See Space::normalise.
    Point normalForm(const Point& point) const;

private:
    struct Entry {
        Knob knob;
        /// Ascending, one for each of the knob's values.
        std::vector<std::int64_t> numbers;
        std::function<std::int64_t(const Schedule&)> read;
        std::function<void(Schedule&, std::int64_t)> write;
    };

    template <typename Field>
    void offer(const char* name, Field Schedule::* field, const std::vector<Field>& values,
               const std::vector<const char*>& labels = {});
    void offerBlocks(const std::vector<Algorithm>& algorithms);
    void offerThreads(int threads, const Product& product);

    Operator op_;
    Target target_;
    std::vector<Entry> entries_;
    /// Holds the fields that have a single value, and so no knob.
    Schedule fixed_;
    std::vector<std::int64_t> blockRows_, blockColumns_, blockDepths_;
};

} // namespace tw
