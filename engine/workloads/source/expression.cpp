// A recursive-descent parser with Python's precedences. Each rule gives a closure that evaluates its part.
#include "engine/workloads/source/expression.h"

#include "engine/base/text.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/python_functions.h"
#include "engine/workloads/source/tokens.h"

#include <QScopedValueRollback>

#include <algorithm>
#include <set>
#include <utility>

namespace tw::python {

struct Expression::Scope {
    const Variables& variables;
    /// Those of the comprehensions in progress, the innermost last.
    std::vector<std::pair<std::string, Value>> locals;
    double iterations = 0;
    std::int64_t& steps;
    std::int64_t lastStep = steps + mostSteps;

    static constexpr std::int64_t mostSteps = 2'000'000;

    /// Each value is paid for, whole, as it enters. No operation costs much more than its operands, so this bounds the
    /// time and the memory of texts and lists that double at every turn.
    void payFor(const Value& value) {
        const auto* text = std::get_if<std::string>(&value);
        steps += 1 + (text == nullptr ? 0 : std::ssize(*text));
        if (steps > lastStep) {
            throw ExpressionError(concat("it takes more than ", mostSteps, " steps"));
        }
        if (std::holds_alternative<std::shared_ptr<const List>>(value)) {
            for (const Value& item : listOf(value)) {
                payFor(item);
            }
        }
    }

    Value paid(Value value) {
        payFor(value);
        return value;
    }
};

namespace {

using Node = Expression::Node;
using Scope = Expression::Scope;

template <typename Meaning>
using Signs = std::vector<std::pair<std::string_view, Meaning>>;

Node constant(Value value) {
    return [value = std::move(value)](Scope& scope) { return scope.paid(value); };
}

Node binary(Operation operation, Node left, Node right) {
    return [operation, left = std::move(left), right = std::move(right)](Scope& scope) {
        return calculate(operation, left(scope), right(scope));
    };
}

bool isNotIn(const Value& part, const Value& whole) {
    return !isIn(part, whole);
}

/// `for name in node`, or without a name `if node`.
struct Clause {
    std::string name;
    Node node;
};

void collect(const Node& element, const std::vector<Clause>& clauses, std::size_t depth, Scope& scope, List& values) {
    if (depth == clauses.size()) {
        values.push_back(element(scope));
        return;
    }
    const Value value = clauses[depth].node(scope);
    if (clauses[depth].name.empty()) {
        if (isTrue(value)) {
            collect(element, clauses, depth + 1, scope, values);
        }
        return;
    }
    for (const Value& item : listOf(value)) {
        requireShort(++scope.iterations);
        scope.payFor(item);
        scope.locals.emplace_back(clauses[depth].name, item);
        collect(element, clauses, depth + 1, scope, values);
        scope.locals.pop_back();
    }
}

class Parser {
public:
    Parser(std::string_view text, const std::vector<std::string>& names) : tokens_(text), names_(names) {}

    Node whole() {
        Node root = conditional();
        tokens_.expect("");
        for (const std::string& name : unknown_) {
            if (!bound_.contains(name)) {
                throw ExpressionError(
                    concat("'", name, "' is unknown",
                           names_.empty() ? "" : concat(" (the nearest name is '", nearestName(name, names_), "')")));
            }
        }
        return root;
    }

private:
    /// Bounds the stack, both here and in evaluating. Whoever calls it restores the depth on leaving.
    void deepen() {
        constexpr int deepest = 100;
        if (++depth_ > deepest) {
            throw ExpressionError("it is nested too deeply");
        }
    }

    Node nested(Node (Parser::*rule)()) {
        const QScopedValueRollback outer(depth_);
        deepen();
        return (this->*rule)();
    }

    template <typename Meaning>
    std::optional<Meaning> takeSign(const Signs<Meaning>& signs) {
        const auto found = std::ranges::find_if(signs, [&](const auto& sign) { return tokens_.take(sign.first); });
        return found == signs.end() ? std::nullopt : std::optional(found->second);
    }

    Node conditional() {
        Node chosen = nested(&Parser::disjunction);
        if (!tokens_.take("if")) {
            return chosen;
        }
        Node condition = disjunction();
        tokens_.expect("else");
        return [chosen = std::move(chosen), condition = std::move(condition), otherwise = nested(&Parser::conditional)](
                   Scope& scope) { return isTrue(condition(scope)) ? chosen(scope) : otherwise(scope); };
    }

    Node disjunction() { return shortCircuit("or", true, &Parser::conjunction); }
    Node conjunction() { return shortCircuit("and", false, &Parser::negation); }

    Node shortCircuit(std::string_view word, bool decisive, Node (Parser::*operand)()) {
        std::vector<Node> operands;
        do {
            operands.push_back((this->*operand)());
        } while (tokens_.take(word));
        if (operands.size() == 1) {
            return std::move(operands.front());
        }
        return [operands = std::move(operands), decisive](Scope& scope) {
            Value value;
            for (const Node& next : operands) {
                value = next(scope);
                if (isTrue(value) == decisive) {
                    break;
                }
            }
            return value;
        };
    }

    Node negation() {
        if (!tokens_.take("not")) {
            return comparison();
        }
        return [operand = nested(&Parser::negation)](Scope& scope) { return truthValue(!isTrue(operand(scope))); };
    }

    Node comparison() {
        using Comparison = bool (*)(const Value&, const Value&);
        static const Signs<Comparison> comparisons = {
            {"<", [](auto& left, auto& right) { return std::is_lt(orderOf(left, right)); }},
            {"<=", [](auto& left, auto& right) { return std::is_lteq(orderOf(left, right)); }},
            {">", [](auto& left, auto& right) { return std::is_gt(orderOf(left, right)); }},
            {">=", [](auto& left, auto& right) { return std::is_gteq(orderOf(left, right)); }},
            {"==", areEqual},
            {"!=", [](auto& left, auto& right) { return !areEqual(left, right); }},
            {"in", isIn},
            {"not", isNotIn}};
        Node first = arithmetic(0);
        std::vector<std::pair<Comparison, Node>> chain;
        while (const std::optional<Comparison> sign = takeSign(comparisons)) {
            if (sign == isNotIn) {
                tokens_.expect("in");
            }
            chain.emplace_back(*sign, arithmetic(0));
        }
        if (chain.empty()) {
            return first;
        }
        return [first = std::move(first), chain = std::move(chain)](Scope& scope) {
            Value left = first(scope);
            for (const auto& [holds, operand] : chain) {
                Value right = operand(scope);
                if (!holds(left, right)) {
                    return truthValue(false);
                }
                left = std::move(right);
            }
            return truthValue(true);
        };
    }

    Node arithmetic(std::size_t level) {
        // The loosest first.
        static const std::vector<Signs<Operation>> binaryLevels = {{{"|", Operation::Or}},
                                                                   {{"^", Operation::Xor}},
                                                                   {{"&", Operation::And}},
                                                                   {{"<<", Operation::Left}, {">>", Operation::Right}},
                                                                   {{"+", Operation::Add}, {"-", Operation::Subtract}},
                                                                   {{"*", Operation::Multiply},
                                                                    {"/", Operation::Divide},
                                                                    {"//", Operation::FloorDivide},
                                                                    {"%", Operation::Modulo}}};
        if (level == binaryLevels.size()) {
            return unary();
        }
        const QScopedValueRollback outer(depth_);
        Node left = arithmetic(level + 1);
        while (const std::optional<Operation> operation = takeSign(binaryLevels[level])) {
            deepen();
            left = binary(*operation, std::move(left), arithmetic(level + 1));
        }
        return left;
    }

    Node unary() {
        static const Signs<std::pair<Operation, std::int64_t>> signs = {
            {"-", {Operation::Multiply, -1}}, {"+", {Operation::Multiply, 1}}, {"~", {Operation::Xor, -1}}};
        if (const auto sign = takeSign(signs)) {
            return binary(sign->first, constant(sign->second), nested(&Parser::unary));
        }
        Node base = indexed();
        return tokens_.take("**") ? binary(Operation::Power, std::move(base), nested(&Parser::unary)) : base;
    }

    Node indexed() {
        const QScopedValueRollback outer(depth_);
        Node node = atom();
        while (tokens_.take("[")) {
            deepen();
            node = [list = std::move(node), index = conditional()](Scope& scope) {
                return itemOf(list(scope), index(scope));
            };
            tokens_.expect("]");
        }
        return node;
    }

    Node atom() {
        if (std::optional<Value> literal = tokens_.takeLiteral()) {
            return constant(std::move(*literal));
        }
        if (const std::optional<std::string> name = tokens_.takeName()) {
            return tokens_.take("(") ? call(functionNamed(*name)) : variable(*name);
        }
        if (tokens_.take("(")) {
            Items inside = items(")");
            return inside.plain ? std::move(inside.plain) : std::move(inside.list);
        }
        if (!tokens_.take("[")) {
            tokens_.refuse("a value");
        }
        return items("]").list;
    }

    Node call(Function function) {
        return [function, given = items(")")](Scope& scope) {
            const Value list = given.list(scope);
            return scope.paid(function(given.comprehension ? List{list} : listOf(list)));
        };
    }

    Node variable(const std::string& name) {
        const auto position = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
        const bool known = position < names_.size();
        if (!known) {
            unknown_.push_back(name);
        }
        return [name, position, known](Scope& scope) {
            for (auto local = scope.locals.rbegin(); local != scope.locals.rend(); ++local) {
                if (local->first == name) {
                    return scope.paid(local->second);
                }
            }
            if (!known) {
                throw ExpressionError(concat("'", name, "' is unknown"));
            }
            return scope.paid(scope.variables(position));
        };
    }

    /// What stands between brackets.
    struct Items {
        Node list;
        /// If it is one expression without a comma; there is no list then between round brackets.
        Node plain;
        bool comprehension = false;
    };

    Items items(std::string_view closing) {
        std::vector<Node> nodes;
        bool comma = false;
        while (tokens_.next() != closing) {
            nodes.push_back(conditional());
            if (nodes.size() == 1 && tokens_.next() == "for") {
                return {comprehension(std::move(nodes.front()), closing), {}, true};
            }
            if (!tokens_.take(",")) {
                break;
            }
            comma = true;
        }
        tokens_.expect(closing);
        // Shared, since copying a closure copies all that it holds.
        const auto shared = std::make_shared<const std::vector<Node>>(std::move(nodes));
        Items found{[shared](Scope& scope) {
            ++scope.steps;
            return listValue(transformed(*shared, [&](const Node& node) { return node(scope); }));
        }};
        if (shared->size() == 1 && !comma) {
            found.plain = [shared](Scope& scope) { return shared->front()(scope); };
        }
        return found;
    }

    Node comprehension(Node element, std::string_view closing) {
        const QScopedValueRollback outer(depth_);
        std::vector<Clause> clauses;
        while (!tokens_.take(closing)) {
            deepen();
            std::optional<std::string> name;
            if (tokens_.take("for")) {
                name = tokens_.takeName();
                if (!name) {
                    tokens_.refuse("a name");
                }
                bound_.insert(*name);
                tokens_.expect("in");
            } else if (!tokens_.take("if")) {
                tokens_.refuse(concat("'", closing, "'"));
            }
            clauses.push_back({name.value_or(""), disjunction()});
        }
        return [element = std::move(element), clauses = std::move(clauses)](Scope& scope) {
            List values;
            collect(element, clauses, 0, scope, values);
            return listValue(std::move(values));
        };
    }

    Tokens tokens_;
    const std::vector<std::string>& names_;
    std::vector<std::string> unknown_;
    std::set<std::string> bound_;
    int depth_ = 0;
};

} // namespace

Expression::Expression(std::string_view text, const std::vector<std::string>& names)
    : root_(Parser(text, names).whole()) {}

Value Expression::evaluate(const Variables& variables, std::int64_t* steps) const {
    std::int64_t uncounted = 0;
    Scope scope{.variables = variables, .steps = steps == nullptr ? uncounted : *steps};
    return root_(scope);
}

} // namespace tw::python
