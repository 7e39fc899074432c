#pragma once

#include "engine/workloads/proposal/trace.h"

#include <algorithm>
#include <map>

namespace tw::proposal {

/// What traceOf() works with. Expressions are in trace.cpp, statements in trace_flow.cpp, and the standard library in
/// trace_library.cpp.
class Tracer {
public:
    Tracer(const Code& code, const Function& entry, const std::vector<Value>& arguments);
    Trace trace;

private:
    enum class Flow { Next, Break, Continue, Return };
    using Slots = std::vector<Value>;
    struct OutOfSteps {};
    /// The state after one turn of a loop, and how far each comparison in that turn was from tipping.
    struct Turn {
        Slots state;
        std::vector<double> gaps;
        double work = 0;
        double flop = 0;
    };

    Value valueOf(const Node& node);
    /// A pointer to it, with no target if it is no place that is known.
    Value placeOf(const Node& node);
    Value load(const Value& place, double bytes);
    void store(const Value& place, double bytes, const Value& value);
    /// Null unless it points into a buffer.
    Use* touch(const Value& place, double bytes);
    Value operate(const Node& node, const Value& left, Value right);
    Value logical(const Node& node);
    Value assigned(const Node& node);
    Value called(const Node& node);
    template <typename Mark>
    void markSources(const Value& value, const Mark& mark) {
        for (std::size_t at = 0; value.sources != 0 && at < std::min<std::size_t>(trace.uses.size(), 64); ++at) {
            if ((value.sources >> at & 1) != 0) {
                mark(trace.uses[at]);
            }
        }
    }

    Value tested(const Node& condition);
    void assume(const Node& condition, bool holds);
    Value chosen(const Node& node);
    Flow run(const Node& node);
    Flow branch(const Node& node);
    Flow loop(const Node& node);
    bool skipAhead(const std::vector<Turn>& turns, std::size_t gapsOfCondition);
    void merge(const Slots& other);

    Value libraryCall(const Node& node);
    Value pureCall(const Node& node, const std::vector<Value>& values);
    Value memoryCall(const Node& node, const std::vector<Value>& values);

    const Code& code_;
    /// The code's own, then one for each parameter's buffer.
    Slots slots_;
    int firstBuffer_;
    /// Of the slots that are a std::vector.
    std::map<int, Value> lengths_;
    std::vector<double> gaps_;
    Value returned_;
    /// How many conditions are open that the data decides.
    int doubts_ = 0;
    int depth_ = 0;
    std::int64_t steps_ = 0;
};

} // namespace tw::proposal
