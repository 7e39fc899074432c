#include "engine/compiler/graph/size.h"

#include "engine/base/text.h"

#include <cmath>
#include <set>

namespace tw::graph {

struct Size::Open {
    /// Distinct, none with the coefficient 0, and the leading one last.
    std::vector<Summand> summands;
    std::int64_t least = 0, most = 0;
    std::string key;
};

namespace {

using Factors = std::vector<std::shared_ptr<const Factor>>;

/// Doubles count exactly up to here.
constexpr double largestOpenSize = 0x1p52;
constexpr std::size_t longestKey = 4000;

bool factorPrecedes(const std::shared_ptr<const Factor>& a, const std::shared_ptr<const Factor>& b) {
    return a->key < b->key;
}

/// An order that multiplying both by the same factors keeps, as dividing polynomials needs.
bool summandPrecedes(const Summand& a, const Summand& b) {
    return a.factors.size() != b.factors.size()
               ? a.factors.size() < b.factors.size()
               : std::ranges::lexicographical_compare(a.factors, b.factors, factorPrecedes);
}

std::int64_t checkedNumber(double number) {
    if (!(std::abs(number) < largestOpenSize)) {
        throw NotFixed("computes a number from the open sizes that is too large; narrow their ranges");
    }
    return static_cast<std::int64_t>(number);
}

std::pair<double, double> boundsOf(const Summand& summand) {
    std::pair<double, double> bounds(summand.coefficient, summand.coefficient);
    for (const std::shared_ptr<const Factor>& factor : summand.factors) {
        const auto [low, high] = bounds;
        const auto least = static_cast<double>(factor->least);
        const auto most = static_cast<double>(factor->most);
        bounds = std::minmax({low * least, low * most, high * least, high * most});
    }
    return bounds;
}

std::int64_t flooredQuotient(std::int64_t a, std::int64_t b) {
    return a / b - (a % b < 0 ? 1 : 0);
}

bool isAtMost(const Size& a, const Size& b) {
    if (a.most() <= b.least() || a.least() > b.most()) {
        return a.most() <= b.least();
    }
    const Size gap = a - b;
    // A minimum is at most each of its operands, which the ranges alone do not show.
    const auto followsFromMinimum = [&](const Summand& summand) {
        if (summand.coefficient != 1 || summand.factors.size() != 1 || summand.factors[0]->kind != Factor::Minimum) {
            return false;
        }
        const Factor& minimum = *summand.factors[0];
        const Size rest = gap - Size(std::vector{summand});
        return (rest + minimum.left).most() <= 0 || (rest + minimum.right).most() <= 0;
    };
    return gap.most() <= 0 || std::ranges::any_of(gap.summands(), followsFromMinimum);
}

void collectNames(const Size& size, std::set<std::string>& names) {
    for (const Summand& summand : size.summands()) {
        for (const std::shared_ptr<const Factor>& factor : summand.factors) {
            names.insert(factor->name);
            collectNames(factor->left, names);
            collectNames(factor->right, names);
        }
    }
}

} // namespace

Size::Size(std::vector<Summand> summands) {
    std::ranges::sort(summands, summandPrecedes);
    Open open;
    for (Summand& summand : summands) {
        if (open.summands.empty() || summandPrecedes(open.summands.back(), summand)) {
            open.summands.push_back(std::move(summand));
        } else {
            open.summands.back().coefficient += summand.coefficient;
        }
    }
    std::erase_if(open.summands, [](const Summand& summand) { return summand.coefficient == 0; });
    for (const Summand& summand : open.summands) {
        const auto [low, high] = boundsOf(summand);
        open.least = checkedNumber(static_cast<double>(open.least) + low);
        open.most = checkedNumber(static_cast<double>(open.most) + high);
        open.key += concat('+', summand.coefficient, join(summand.factors, "", &Factor::key));
    }
    if (open.key.size() > longestKey) {
        throw NotFixed("computes a size that is too involved to follow; give the open sizes one value each");
    }
    if (open.least == open.most) {
        fixed_ = open.least;
    } else {
        open_ = std::make_shared<const Open>(std::move(open));
    }
}

Size::Size(Factor factor) {
    factor.key = factor.kind == Factor::Named ? concat('#', factor.slot, ';')
                                              : concat(factor.kind == Factor::Quotient ? "q(" : "m(", factor.left.key(),
                                                       ',', factor.right.key(), ')');
    *this = Size(std::vector{Summand{1, {std::make_shared<const Factor>(std::move(factor))}}});
}

Size Size::open(const std::string& name, int slot, std::int64_t least, std::int64_t most) {
    return Size(Factor{.least = least, .most = most, .name = name, .slot = slot});
}

std::int64_t Size::fixed() const {
    if (open_) {
        std::set<std::string> names;
        collectNames(*this, names);
        names.erase("");
        const std::string list = join({names.begin(), names.end()}, "' and '");
        throw NotFixed(concat("cannot leave '", list, "' open; give ", names.size() > 1 ? "each" : "it", " one size"));
    }
    return fixed_;
}

std::int64_t Size::least() const {
    return open_ ? open_->least : fixed_;
}

std::int64_t Size::most() const {
    return open_ ? open_->most : fixed_;
}

std::string Size::key() const {
    return open_ ? open_->key : concat(fixed_);
}

std::vector<Summand> Size::summands() const {
    return open_ ? open_->summands : std::vector(fixed_ == 0 ? 0 : 1, Summand{fixed_});
}

bool Size::isPolynomial() const {
    return key().find('(') == std::string::npos;
}

std::string Size::text() const {
    std::string text;
    const std::vector<Summand> all = summands();
    for (auto summand = all.rbegin(); open_ && summand != all.rend(); ++summand) {
        std::vector<std::string> parts = transformed(summand->factors, [](const std::shared_ptr<const Factor>& factor) {
            return factor->kind == Factor::Named ? factor->name
                                                 : concat(factor->kind == Factor::Quotient ? "div(" : "min(",
                                                          factor->left.text(), ", ", factor->right.text(), ')');
        });
        if (std::abs(summand->coefficient) != 1 || parts.empty()) {
            parts.insert(parts.begin(), concat(std::abs(summand->coefficient)));
        }
        const bool subtracts = summand->coefficient < 0;
        text += concat(text.empty() ? (subtracts ? "-" : "") : (subtracts ? " - " : " + "), join(parts, "*"));
    }
    return open_ ? text : concat(fixed_);
}

bool operator==(const Size& a, const Size& b) {
    return a.open_ && b.open_ ? a.open_->key == b.open_->key : a.known() == b.known();
}

Size operator+(const Size& a, const Size& b) {
    if (!a.open_ && !b.open_) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(a.fixed_) + static_cast<std::uint64_t>(b.fixed_));
    }
    checkedNumber(static_cast<double>(a.fixed_) + static_cast<double>(b.fixed_));
    std::vector<Summand> both = a.summands();
    std::ranges::move(b.summands(), std::back_inserter(both));
    return Size(std::move(both));
}

Size operator*(const Size& a, const Size& b) {
    if (!a.open_ && !b.open_) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(a.fixed_) * static_cast<std::uint64_t>(b.fixed_));
    }
    std::vector<Summand> products;
    for (const Summand& left : a.summands()) {
        for (const Summand& right : b.summands()) {
            Factors factors;
            std::ranges::merge(left.factors, right.factors, std::back_inserter(factors), factorPrecedes);
            const double coefficient = static_cast<double>(left.coefficient) * static_cast<double>(right.coefficient);
            products.push_back({checkedNumber(coefficient), std::move(factors)});
        }
    }
    return Size(std::move(products));
}

Size operator/(const Size& a, const Size& b) {
    if (!a.open_ && !b.open_) {
        return flooredQuotient(a.fixed_, std::max<std::int64_t>(b.fixed_, 1));
    }
    if (const std::optional<Size> exact = exactQuotient(a, b)) {
        return *exact;
    }
    const Size divisor = max(b, 1);
    if (a.least() < 0) {
        const std::int64_t raised = -flooredQuotient(a.least(), divisor.fixed());
        return (a + raised * divisor) / divisor - raised;
    }
    const std::int64_t leastDivisor = std::max<std::int64_t>(divisor.least(), 1);
    return Size(Factor{Factor::Quotient, a, divisor, a.least() / divisor.most(), a.most() / leastDivisor});
}

Size min(const Size& a, const Size& b) {
    if (isAtMost(a, b)) {
        return a;
    }
    if (isAtMost(b, a)) {
        return b;
    }
    const bool inOrder = a.key() < b.key();
    return Size(Factor{Factor::Minimum, inOrder ? a : b, inOrder ? b : a, std::min(a.least(), b.least()),
                       std::min(a.most(), b.most())});
}

Size operator-(const Size& a) {
    return a * -1;
}

Size operator-(const Size& a, const Size& b) {
    return a + -b;
}

Size max(const Size& a, const Size& b) {
    return isAtMost(b, a) ? a : isAtMost(a, b) ? b : -min(-a, -b);
}

Size isLess(const Size& a, const Size& b) {
    return isAtMost(b, a) ? 0 : a.most() < b.least() ? 1 : min(max(b - a, 0), 1);
}

std::optional<Size> exactQuotient(const Size& a, const Size& b) {
    if (b == 0 || b == -1) {
        return b == 0 ? std::nullopt : std::optional(-a);
    }
    const Summand leader = b.summands().back();
    Size quotient = 0;
    // Each round takes the leading summand away, unless a product's bounds fold it into a number.
    constexpr int mostRounds = 64;
    Size rest = a;
    for (int round = 0; rest != 0; ++round) {
        const Summand next = rest.summands().back();
        if (round == mostRounds || next.coefficient % leader.coefficient != 0 ||
            !std::ranges::includes(next.factors, leader.factors, factorPrecedes)) {
            return std::nullopt;
        }
        Summand part{next.coefficient / leader.coefficient};
        std::ranges::set_difference(next.factors, leader.factors, std::back_inserter(part.factors), factorPrecedes);
        quotient = quotient + Size(std::vector{part});
        rest = rest - Size(std::vector{part}) * b;
    }
    return quotient;
}

} // namespace tw::graph
