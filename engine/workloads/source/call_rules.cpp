// A constraint becomes C by being evaluated with symbols for the scalars: arithmetic on them builds code, and each
// comparison of them is answered both ways, in an evaluation of its own.
#include "engine/workloads/source/call_rules.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tw {
namespace {

/// Thrown for a comparison that has no answer yet.
struct OpenQuestion {
    std::string code;
};

/// By the comparison's code.
using GivenAnswers = std::map<std::string, bool>;

class CNumber final : public python::Symbol {
public:
    using Value = python::Value;

    CNumber(std::string code, const GivenAnswers& answers) : code_(std::move(code)), answers_(answers) {}

    static Value of(const std::string& code, const GivenAnswers& answers) {
        constexpr std::size_t longest = 2000;
        if (code.size() > longest) {
            throw python::ExpressionError("it is too long");
        }
        return std::shared_ptr<const Symbol>(std::make_shared<CNumber>(concat("TW_EXACT(", code, ")"), answers));
    }

    Value calculate(python::Operation operation, const Value& left, const Value& right) const override {
        using enum python::Operation;
        if (operation == Left || operation == Right) {
            const Value factor = python::calculate(Left, std::int64_t{1}, python::integerOf(right));
            return calculate(operation == Left ? Multiply : FloorDivide, left, factor);
        }
        const std::string one = codeOf(left);
        const std::string other = codeOf(right);
        if (operation >= Divide && operation <= Modulo && other == "0") {
            throw python::DivisionByZero();
        }
        static const std::map<python::Operation, std::pair<const char*, const char*>> forms = {
            {Add, {"(", " + "}},
            {Subtract, {"(", " - "}},
            {Multiply, {"(", " * "}},
            {Divide, {"(", " / "}},
            {FloorDivide, {"tw_quotient(", ", "}},
            {Modulo, {"tw_remainder(", ", "}},
            {Power, {"pow(", ", "}},
            {And, {"(double)((int64_t)", " & (int64_t)"}},
            {Or, {"(double)((int64_t)", " | (int64_t)"}},
            {Xor, {"(double)((int64_t)", " ^ (int64_t)"}}};
        return of(concat(forms.at(operation).first, one, forms.at(operation).second, other, ")"), answers_);
    }

    bool isLess(const Value& left, const Value& right) const override { return answer(left, " < ", right); }
    bool isEqual(const Value& left, const Value& right) const override { return answer(left, " == ", right); }

    static std::string codeOf(const Value& value) {
        if (const auto* symbol = std::get_if<std::shared_ptr<const Symbol>>(&value)) {
            return dynamic_cast<const CNumber&>(**symbol).code_;
        }
        if (!(std::abs(python::realOf(value)) < 0x1p53)) {
            throw python::ExpressionError("a double cannot hold its number");
        }
        return numberText(python::realOf(value));
    }

private:
    bool answer(const Value& left, const char* sign, const Value& right) const {
        const std::string question = concat(codeOf(left), sign, codeOf(right));
        if (!answers_.contains(question)) {
            throw OpenQuestion{question};
        }
        return answers_.at(question);
    }

    std::string code_;
    const GivenAnswers& answers_;
};

python::List symbolsFor(const Scalars& scalars, const GivenAnswers& answers) {
    python::List symbols(scalars.values.size());
    for (std::size_t position = 0; position < symbols.size(); ++position) {
        symbols[position] = CNumber::of(concat("tw_v[", position, "]"), answers);
    }
    return symbols;
}

std::string decisionTree(const std::function<std::string()>& evaluate, GivenAnswers& answers, int& branches) {
    constexpr int mostBranches = 100;
    std::string question;
    try {
        return evaluate();
    } catch (const OpenQuestion& open) {
        question = open.code;
    }
    if (++branches > mostBranches) {
        throw python::ExpressionError("it has too many cases");
    }
    answers[question] = true;
    const std::string yes = decisionTree(evaluate, answers, branches);
    answers[question] = false;
    const std::string no = decisionTree(evaluate, answers, branches);
    answers.erase(question);
    return yes == no ? yes : concat("(", question, " ? ", yes, " : ", no, ")");
}

} // namespace

CallRules::CallRules(const KernelFile& kernel, const Config& config) : scalars_(kernel.scalars) {
    types_ = transformed(scalars_.names, [&](const std::string& name) {
        return std::ranges::find(kernel.call.arguments, name, &Argument::name)->type;
    });
    knobs_ = transformed(config, [](const auto& knob) {
        return std::visit([](const auto& held) { return python::Value(held); }, knob.second);
    });
    names_ = transformed(config, &Config::value_type::first);
    names_.insert(names_.end(), scalars_.names.begin(), scalars_.names.end());
    rules_ = transformed(kernel.space.constraints, [&](const Constraint& rule) {
        return std::pair(rule.description, python::Expression(rule.description, names_));
    });
}

bool CallRules::meets(const python::Expression& rule, const python::Variables& scalar) const {
    try {
        return python::isTrue(rule.evaluate([&](std::size_t position) -> const python::Value& {
            return position < knobs_.size() ? knobs_[position] : scalar(position - knobs_.size());
        }));
    } catch (const python::DivisionByZero&) {
        return true; // As in the search.
    }
}

bool CallRules::hold(const python::List& scalars) const {
    try {
        return std::ranges::all_of(rules_, [&](const auto& rule) {
            return meets(rule.second, [&](std::size_t position) -> const python::Value& { return scalars[position]; });
        });
    } catch (const python::ExpressionError&) {
        return false;
    }
}

/// With the same values for the scalars that it reads, a constraint comes out the same.
std::string CallRules::asTuned(const python::Expression& rule) const {
    std::set<std::size_t> read;
    meets(rule, [&](std::size_t position) -> const python::Value& {
        read.insert(position);
        return scalars_.values[position];
    });
    return "1" + join(read, "", [&](std::size_t position) {
               return concat(" && tw_v[", position, "] == (", cTypeOf(types_[position]), ")",
                             python::realOf(scalars_.values[position]));
           });
}

std::optional<std::string> CallRules::numberInC(const std::string& expression) const {
    GivenAnswers answers;
    python::List values = symbolsFor(scalars_, answers);
    values.insert(values.begin(), knobs_.begin(), knobs_.end());
    try {
        const python::Expression parsed(expression, names_);
        int branches = 0;
        return decisionTree(
            [&] { return CNumber::codeOf(parsed.evaluate([&](std::size_t at) -> const auto& { return values[at]; })); },
            answers, branches);
    } catch (const python::ExpressionError&) {
        return std::nullopt;
    }
}

CallRules::Translation CallRules::inC() const {
    GivenAnswers answers;
    const python::List symbols = symbolsFor(scalars_, answers);
    const python::Variables symbol = [&](std::size_t position) -> const python::Value& { return symbols[position]; };
    Translation all;
    for (const auto& rule : rules_) {
        std::string code;
        try {
            answers.clear();
            int branches = 0;
            code = decisionTree([&] { return meets(rule.second, symbol) ? "1" : "0"; }, answers, branches);
        } catch (const python::ExpressionError&) {
            code = asTuned(rule.second);
            all.untranslated.push_back(rule.first);
        }
        if (code != "1") {
            all.texts.push_back(rule.first);
            all.code += " && " + code;
        }
    }
    return all;
}

} // namespace tw
