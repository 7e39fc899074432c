#include "engine/workloads/source/python_functions.h"

#include "engine/base/text.h"
#include "engine/workloads/source/names.h"

#include <QtNumeric>

#include <algorithm>
#include <cmath>

namespace tw::python {
namespace {

void requireCount(const List& arguments, std::size_t least, std::size_t most) {
    if (arguments.size() < least || arguments.size() > most) {
        throw ExpressionError(concat("it gives a function ", arguments.size(), " arguments where it takes ", least,
                                     least == most ? "" : concat(" to ", most)));
    }
}

const Value& only(const List& arguments) {
    requireCount(arguments, 1, 1);
    return arguments.front();
}

Value extreme(const List& arguments, std::partial_ordering beats) {
    const List& values = arguments.size() == 1 ? listOf(arguments.front()) : arguments;
    if (values.empty()) {
        throw ExpressionError("it takes the min or max of nothing");
    }
    return *std::ranges::min_element(
        values, [&](const Value& one, const Value& other) { return orderOf(one, other) == beats; });
}

Value range(const List& arguments) {
    requireCount(arguments, 1, 3);
    const std::size_t given = arguments.size();
    const std::int64_t start = given > 1 ? integerOf(arguments[0]) : 0;
    const std::int64_t end = integerOf(arguments[given > 1 ? 1 : 0]);
    const std::int64_t step = given > 2 ? integerOf(arguments[2]) : 1;
    if (step == 0) {
        throw ExpressionError("it has a range with a step of 0");
    }
    List values;
    for (std::int64_t next = start; step > 0 ? next < end : next > end;) {
        values.emplace_back(next);
        requireShort(static_cast<double>(values.size()));
        if (qAddOverflow(next, step, &next)) {
            break;
        }
    }
    return listValue(std::move(values));
}

Value whole(const Value& value, double rounded) {
    return std::holds_alternative<std::int64_t>(value) || !(std::abs(rounded) < 0x1p63)
               ? value
               : Value(static_cast<std::int64_t>(rounded));
}

Value sum(const List& arguments) {
    Value total = std::int64_t{0};
    for (const Value& value : listOf(only(arguments))) {
        total = calculate(Operation::Add, total, value);
    }
    return total;
}

struct NamedFunction {
    std::string name;
    Function function;
};

} // namespace

Function functionNamed(std::string_view name) {
    static const std::vector<NamedFunction> functions{
        {"abs",
         [](const List& given) {
             const Value zero = std::int64_t{0};
             return std::is_lt(orderOf(only(given), zero)) ? calculate(Operation::Subtract, zero, given[0]) : given[0];
         }},
        {"all", [](const List& given) { return truthValue(std::ranges::all_of(listOf(only(given)), isTrue)); }},
        {"any", [](const List& given) { return truthValue(std::ranges::any_of(listOf(only(given)), isTrue)); }},
        {"float", [](const List& given) { return Value(realOf(only(given))); }},
        {"int", [](const List& given) { return whole(only(given), std::trunc(realOf(only(given)))); }},
        {"len", [](const List& given) { return Value(static_cast<std::int64_t>(listOf(only(given)).size())); }},
        {"list", [](const List& given) { return listValue(listOf(only(given))); }},
        {"max", [](const List& given) { return extreme(given, std::partial_ordering::greater); }},
        {"min", [](const List& given) { return extreme(given, std::partial_ordering::less); }},
        {"pow",
         [](const List& given) {
             requireCount(given, 2, 2);
             return calculate(Operation::Power, given[0], given[1]);
         }},
        {"range", range},
        {"round", [](const List& given) { return whole(only(given), std::nearbyint(realOf(only(given)))); }},
        {"sum", sum},
    };
    const auto found = std::ranges::find(functions, name, &NamedFunction::name);
    if (found == functions.end()) {
        throw ExpressionError(concat("'", name, "' is not a function (the nearest is '",
                                     nearestName(name, transformed(functions, &NamedFunction::name)), "')"));
    }
    return found->function;
}

} // namespace tw::python
