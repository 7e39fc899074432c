#include "engine/workloads/source/rules.h"

#include "engine/workloads/source/expression.h"

namespace tw {

Rules::Rules(const Space& space, const Scalars& scalars) : baseline_(space.baseline) {
    for (const Knob& knob : space.knobs) {
        names_.push_back(knob.name);
        python::List& list = values_->emplace_back();
        for (const KnobValue& value : knob.values) {
            std::visit([&](const auto& held) { list.emplace_back(held); }, value);
        }
    }
    names_.insert(names_.end(), scalars.names.begin(), scalars.names.end());
    for (const python::Value& value : scalars.values) {
        values_->push_back({value});
    }
}

Verdict Rules::verdictOf(std::string_view text) const {
    const auto expression = std::make_shared<const python::Expression>(text, names_);
    return [expression, values = values_](const Point& point, std::int64_t* steps) {
        const auto variable = [&](std::size_t position) -> const python::Value& {
            return (*values)[position][position < point.size() ? point[position] : 0];
        };
        try {
            return python::isTrue(expression->evaluate(variable, steps));
        } catch (const python::DivisionByZero&) {
            return true; // As in Kernel Tuner.
        }
    };
}

Constraint Rules::constraintOf(const std::string& text, const std::function<bool(const Point&)>& verdict) const {
    constexpr int mostValues = 100;
    for (std::size_t knob = 0; knob < baseline_.size(); ++knob) {
        Point point = baseline_;
        for (point[knob] = 0; point[knob] < mostValues && point[knob] < std::ssize((*values_)[knob]); ++point[knob]) {
            verdict(point);
        }
    }
    return {text, [verdict](const Point& point) {
                try {
                    return verdict(point);
                } catch (const python::ExpressionError&) {
                    return false;
                }
            }};
}

Constraint Rules::constraintOf(const std::string& text) const {
    return constraintOf(text, [verdict = verdictOf(text)](const Point& point) { return verdict(point, nullptr); });
}

} // namespace tw
