#pragma once

#include "engine/trial/space.h"
#include "engine/workloads/source/scalars.h"

#include <cstdint>
#include <string_view>

namespace tw {

/// Whether a point meets an expression. It throws ExpressionError, and adds its work to `steps` unless that is null.
using Verdict = std::function<bool(const Point& point, std::int64_t* steps)>;

/// Makes constraints of Python expressions over a space's knobs and a kernel's scalars. A knob hides a scalar of its
/// name.
class Rules {
public:
    Rules(const Space& space, const Scalars& scalars);

    /// Throws ExpressionError for bad syntax or an unknown name.
    Verdict verdictOf(std::string_view text) const;

    /// Tries each knob's values first, so that a mistake of type throws ExpressionError now and not in mid-search.
    Constraint constraintOf(const std::string& text, const std::function<bool(const Point&)>& verdict) const;

    Constraint constraintOf(const std::string& text) const;

private:
    std::vector<std::string> names_;
    /// Each knob's, then each scalar's only one.
    std::shared_ptr<std::vector<python::List>> values_ = std::make_shared<std::vector<python::List>>();
    Point baseline_;
};

} // namespace tw
