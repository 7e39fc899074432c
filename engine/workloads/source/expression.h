#pragma once

#include "engine/workloads/source/python_value.h"

#include <functional>

namespace tw::python {

/// The value of the variable at this position among the expression's names.
using Variables = std::function<const Value&(std::size_t position)>;

/// An expression as Kernel Tuner and T1 files write them. We evaluate it ourselves: it can run nothing.
class Expression {
public:
    /// Throws ExpressionError for bad syntax, or a variable that is not among the names.
    Expression(std::string_view text, const std::vector<std::string>& names);

    /// Throws ExpressionError. Adds the work that it took, counted in values, to `steps`.
    Value evaluate(const Variables& variables = {}, std::int64_t* steps = nullptr) const;

    struct Scope;
    using Node = std::function<Value(Scope&)>;

private:
    Node root_;
};

} // namespace tw::python
