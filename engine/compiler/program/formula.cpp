#include "engine/compiler/program/formula.h"

#include "engine/base/text.h"

#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <span>

namespace tw::network {
namespace {

void collect(const Term* term, std::set<const Term*>& seen, std::vector<const Term*>& terms) {
    if (seen.insert(term).second) {
        for (const Formula& operand : term->operands) {
            collect(operand.term(), seen, terms);
        }
        terms.push_back(term);
    }
}

bool isOne(const Formula& formula) {
    return formula.term()->adapts && formula.term()->real == 1;
}

ElementType widestOf(std::span<const Formula> operands) {
    const auto width = [](const Formula& each) {
        return std::tuple(!each.term()->adapts, isFloat(each.type()), each.type() != ElementType::Bool,
                          bytesOf(each.type()));
    };
    return std::ranges::max_element(operands, {}, width)->type();
}

Term termOf(Operation operation, std::vector<Formula> operands) {
    const std::span values = std::span(operands).subspan(operation == Operation::Select ? 1 : 0);
    ElementType type = widestOf(values);
    if (operation >= Operation::Round && !isFloat(type)) {
        type = ElementType::F64;
    } else if (operation >= Operation::And && operation < Operation::Round && isFloat(type)) {
        type = ElementType::I64;
    }
    for (Formula& value : values) {
        value = convert(value, type);
    }
    const bool compares = operation == Operation::Less || operation == Operation::Equal;
    return {operation,
            compares                            ? ElementType::Bool
            : operation == Operation::AsInteger ? ElementType::I32
                                                : type,
            std::move(operands)};
}

} // namespace

Formula::Formula(Term term) : term_(std::make_shared<Term>(std::move(term))) {}

Formula::Formula(double constant) : Formula(Term{.real = constant, .adapts = true}) {}

Formula::Formula(View view) : Formula(Term{.operation = Operation::Read, .type = view.type, .view = std::move(view)}) {}

Formula::Formula(Operation operation, std::vector<Formula> operands)
    : Formula(termOf(operation, std::move(operands))) {}

ElementType Formula::type() const {
    return term_->type;
}

const View* Formula::view() const {
    return term_->operation == Operation::Read && term_->view.buffer != counting ? &term_->view : nullptr;
}

std::vector<const Term*> Formula::terms() const {
    std::set<const Term*> seen;
    std::vector<const Term*> terms;
    collect(term(), seen, terms);
    return terms;
}

std::vector<const View*> Formula::reads() const {
    std::vector<const View*> views;
    for (const Term* term : terms()) {
        if (term->operation == Operation::Read) {
            views.push_back(&term->view);
        }
    }
    return views;
}

Formula Formula::withViews(const std::function<View(const View&)>& change) const {
    std::map<const Term*, Formula> copies;
    for (const Term* term : terms()) {
        Term copy = *term;
        copy.operands = transformed(term->operands, [&](const Formula& each) { return copies.at(each.term()); });
        copy.view = term->operation == Operation::Read ? change(term->view) : View();
        copies.emplace(term, Formula(std::move(copy)));
    }
    return copies.at(term());
}

bool isSigned(ElementType type) {
    return type >= ElementType::I8 && type <= ElementType::I64;
}

Formula constantOf(const Tensor& tensor) {
    return Formula(
        Term{.type = tensor.type, .real = tensor.at(0), .bits = isFloat(tensor.type) ? 0 : tensor.integerAt(0)});
}

Formula whole(const Size& size) {
    if (const std::optional<std::int64_t> known = size.known()) {
        return constantOf(tensorOf({ElementType::I64}, Integers{*known}));
    }
    return View{counting, {}, {}, size, ElementType::I64};
}

Formula extremeOf(ElementType type, bool greatest) {
    if (isFloat(type) || type == ElementType::Bool) {
        return convert(isFloat(type) ? (greatest ? HUGE_VAL : -HUGE_VAL) : greatest ? 1 : 0, type);
    }
    return withElementType(type, [&]<typename Number>(Number) {
        using Limits = std::numeric_limits<Number>;
        return constantOf(tensorOf({type}, std::vector{greatest ? Limits::max() : Limits::lowest()}));
    });
}

Formula total(ElementType type) {
    return Formula(Term{Operation::Total, type});
}

Formula convert(const Formula& x, ElementType type) {
    const Term& term = *x.term();
    if (bytesOf(type) == 0) {
        return x;
    }
    // An exponent such as 2 stays a constant, whatever type the model gives it.
    const bool isSmall = term.operation == Operation::Constant && isFloat(type) && bytesOf(type) >= 4 &&
                         std::abs(term.real) <= 0x1p24 && term.real == std::floor(term.real);
    if (term.adapts || isSmall) {
        const double bounded = std::isnan(term.real) ? 0 : std::clamp(term.real, -0x1p62, 0x1p62);
        Tensor number{{isFloat(type) ? ElementType::I64 : type}};
        number.appendBits(static_cast<std::uint64_t>(static_cast<std::int64_t>(bounded)));
        return isFloat(type) ? Formula(Term{.type = type, .real = term.real}) : constantOf(number);
    }
    return term.type == type ? x : Formula(Term{Operation::Convert, type, {x}});
}

Formula operator+(const Formula& a, const Formula& b) {
    return {Operation::Add, {a, b}};
}

Formula operator-(const Formula& a, const Formula& b) {
    return {Operation::Subtract, {a, b}};
}

Formula operator*(const Formula& a, const Formula& b) {
    return isOne(a) ? b : isOne(b) ? a : Formula(Operation::Multiply, {a, b});
}

Formula operator/(const Formula& a, const Formula& b) {
    return {Operation::Divide, {a, b}};
}

Formula operator-(const Formula& x) {
    return x * -1;
}

Formula operator&(const Formula& a, const Formula& b) {
    return {Operation::And, {a, b}};
}

Formula operator|(const Formula& a, const Formula& b) {
    return {Operation::Or, {a, b}};
}

Formula operator!(const Formula& truth) {
    return {Operation::Xor, {convert(truth, ElementType::Bool), 1}};
}

Formula multiplyAdd(const Formula& a, const Formula& b, const Formula& c) {
    return {Operation::MultiplyAdd, {a, b, c}};
}

Formula less(const Formula& a, const Formula& b) {
    return {Operation::Less, {a, b}};
}

Formula equal(const Formula& a, const Formula& b) {
    return {Operation::Equal, {a, b}};
}

Formula select(const Formula& condition, const Formula& yes, const Formula& no) {
    return {Operation::Select, {convert(condition, ElementType::Bool), yes, no}};
}

Formula ifLess(const Formula& a, const Formula& b, const Formula& yes, const Formula& no) {
    return select(less(a, b), yes, no);
}

Formula atLeast(const Formula& x, const Formula& bound) {
    return {Operation::Maximum, {x, bound}};
}

Formula atMost(const Formula& x, const Formula& bound) {
    return {Operation::Minimum, {x, bound}};
}

Formula absolute(const Formula& x) {
    return {Operation::Absolute, {x}};
}

Formula rounded(const Formula& x) {
    return {Operation::Round, {x}};
}

Formula squareRoot(const Formula& x) {
    return {Operation::SquareRoot, {x}};
}

Formula exponential(const Formula& x) {
    return {Operation::Exponential, {x}};
}

Formula logarithm(const Formula& x) {
    return {Operation::Logarithm, {x}};
}

Formula power(const Formula& x, const Formula& exponent) {
    return {Operation::Power, {x, exponent}};
}

} // namespace tw::network
