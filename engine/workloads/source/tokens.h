#pragma once

#include "engine/workloads/source/python_value.h"

#include <QRegularExpression>

#include <optional>

namespace tw::python {

/// An expression's words, numbers and signs, taken one by one. Every call may throw ExpressionError.
class Tokens {
public:
    explicit Tokens(std::string_view text);

    /// Empty at the end.
    std::string_view next() const { return next_; }

    /// These take the next token if it is of their kind.
    bool take(std::string_view token);
    std::optional<std::string> takeName();
    std::optional<Value> takeLiteral();

    void expect(std::string_view token);
    [[noreturn]] void refuse(std::string_view wanted) const;

private:
    void advance();

    QRegularExpressionMatchIterator rest_;
    QRegularExpressionMatch match_;
    std::string next_;
};

} // namespace tw::python
