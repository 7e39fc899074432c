#pragma once

#include "engine/compiler/graph/not_known.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tw::graph {

struct Factor;

struct Summand {
    std::int64_t coefficient = 0;
    std::vector<std::shared_ptr<const Factor>> factors;
};

/// A whole number that may depend on a model's open sizes: a polynomial in them, and in quotients and minima that
/// their ranges do not decide. It has no order, so that no rule can take a side that only the call knows.
///
/// Arithmetic throws NotFixed if an open result grows too large or too involved.
class Size {
public:
    Size(std::int64_t fixed = 0) : fixed_(fixed) {}
    explicit Size(std::vector<Summand> summands);

    /// `slot` tells it from the others, and says where a compiled model keeps it.
    static Size open(const std::string& name, int slot, std::int64_t least, std::int64_t most);

    std::optional<std::int64_t> known() const { return open_ ? std::nullopt : std::optional(fixed_); }
    /// Throws NotFixed.
    std::int64_t fixed() const;
    /// Bounds, which need not be reached.
    std::int64_t least() const;
    std::int64_t most() const;

    std::vector<Summand> summands() const;
    /// Whether it has no quotient or minimum.
    bool isPolynomial() const;
    /// Such as "64*length + 1".
    std::string text() const;

    /// Whether they are written alike. Others may be equal in some calls, or even in all.
    friend bool operator==(const Size& a, const Size& b);
    friend Size operator+(const Size& a, const Size& b);
    friend Size operator*(const Size& a, const Size& b);
    /// Rounded down, for a divisor that is positive.
    friend Size operator/(const Size& a, const Size& b);
    friend Size min(const Size& a, const Size& b);

private:
    struct Open;
    explicit Size(Factor factor);
    std::string key() const;

    std::int64_t fixed_ = 0;
    std::shared_ptr<const Open> open_;
};

struct Factor {
    enum Kind { Named, Quotient, Minimum };

    Kind kind = Named;
    /// A quotient's operands are not negative, and its divisor is not zero.
    Size left, right;
    std::int64_t least = 0, most = 0;
    std::string name;
    int slot = 0;
    /// Equal factors have equal keys.
    std::string key;
};

Size operator-(const Size& a);
Size operator-(const Size& a, const Size& b);
Size min(const Size& a, const Size& b);
Size max(const Size& a, const Size& b);
/// 1 where a < b, and elsewhere 0.
Size isLess(const Size& a, const Size& b);
/// The quotient, if it leaves no remainder in any call.
std::optional<Size> exactQuotient(const Size& a, const Size& b);

/// In any kind of number, given that of each open size.
template <typename Number, typename Named>
Number valueOf(const Size& size, const Named& named) {
    using std::min;
    Number sum = 0;
    for (const Summand& summand : size.summands()) {
        Number product = summand.coefficient;
        for (const std::shared_ptr<const Factor>& factor : summand.factors) {
            if (factor->kind == Factor::Named) {
                product = product * named(*factor);
                continue;
            }
            const auto left = valueOf<Number>(factor->left, named);
            const auto right = valueOf<Number>(factor->right, named);
            product = product * (factor->kind == Factor::Quotient ? left / right : min(left, right));
        }
        sum = sum + product;
    }
    return sum;
}

} // namespace tw::graph
