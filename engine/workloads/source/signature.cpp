#include "engine/workloads/source/signature.h"

#include "engine/base/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>

namespace tw {
namespace {

using Types = std::vector<ElementType>;

std::vector<std::string> splitAtTopCommas(const std::string& list) {
    std::vector<std::string> parts(1);
    int depth = 0;
    for (const char letter : list) {
        depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
        if (letter == ',' && depth == 0) {
            parts.emplace_back();
        } else {
            parts.back() += letter;
        }
    }
    return parts;
}

Parameter parameterFrom(const std::string& written) {
    static const QRegularExpression qualifier(
        R"(\b(?:const|volatile|register|restrict|__restrict(?:__)?|(?:__)?(?:global|constant|local)(?=\s+\w))\b|\bstd::)");
    static const QRegularExpression bounds(R"(\[[^\]]*\])");
    static const QRegularExpression fromStar(R"(\(?\s*\*.*)");
    static const QRegularExpression fromName(R"(\s\w+\s*(?:\[.*)?$)");
    const QString text = QString::fromStdString(written).simplified();
    QString rest = QString(text).remove(qualifier).replace(bounds, "[").simplified();
    const auto stars = static_cast<int>(rest.count('*'));
    const auto depth = stars + static_cast<int>(rest.count('['));
    return {text.toStdString(), rest.remove(stars > 0 ? fromStar : fromName).simplified().toStdString(), depth, stars};
}

/// What a spelling may mean on the systems that we know. Empty if it is not plain.
Types meaningsOf(const std::string& base) {
    using enum ElementType;
    static const std::map<std::string, Types> meanings = {{"float", {F32}},          {"double", {F64}},
                                                          {"char", {I8, U8}},        {"signed char", {I8}},
                                                          {"unsigned char", {U8}},   {"short", {I16}},
                                                          {"unsigned short", {U16}}, {"int", {I32}},
                                                          {"unsigned", {U32}},       {"unsigned int", {U32}},
                                                          {"long", {I32, I64}},      {"unsigned long", {U32, U64}},
                                                          {"long long", {I64}},      {"unsigned long long", {U64}},
                                                          {"size_t", {U64}},         {"ptrdiff_t", {I64}},
                                                          {"int8_t", {I8}},          {"uint8_t", {U8}},
                                                          {"int16_t", {I16}},        {"uint16_t", {U16}},
                                                          {"int32_t", {I32}},        {"uint32_t", {U32}},
                                                          {"int64_t", {I64}},        {"uint64_t", {U64}},
                                                          {"uchar", {U8}},           {"ushort", {U16}},
                                                          {"uint", {U32}},           {"ulong", {U64}}};
    return meanings.contains(base) ? meanings.at(base) : Types();
}

/// The types that hold such an element in just the same way. Each is its own, to the language.
std::vector<std::string> spellingsOf(ElementType type) {
    switch (type) {
    case ElementType::I8:
        return {"signed char", "char"};
    case ElementType::U8:
        return {"unsigned char", "char", "tw_bool"};
    case ElementType::I32:
        return {"int", "tw_int32"};
    case ElementType::U32:
        return {"unsigned", "unsigned tw_int32"};
    case ElementType::I64:
        return {"long long", "int64_t", "tw_int64"};
    case ElementType::U64:
        return {"unsigned long long", "uint64_t", "unsigned tw_int64"};
    default:
        return {cTypeOf(type)};
    }
}

constexpr std::string_view longTypes = R"(#ifdef _WIN32
#define tw_int32 long
#define tw_int64 long long
#else
#define tw_int32 int
#define tw_int64 long
#endif
)";

// To gcc and clang, a function's parameter is compatible with a transparent union if it is so with any member.
constexpr std::string_view unionsInC = R"(#ifdef __GNUC__
#define tw_bool _Bool
#define TW_IS(type, number) (__builtin_types_compatible_p(type, number) || __builtin_types_compatible_p(type, number[]))
#define TW_IS_EITHER(type, number) (TW_IS(type, signed number) || TW_IS(type, unsigned number))
#define TW_IS_NUMBER(type) (TW_IS(type, float) || TW_IS(type, double) || TW_IS(type, long double) || \
    TW_IS(type, char) || TW_IS_EITHER(type, char) || TW_IS_EITHER(type, short) || TW_IS_EITHER(type, int) || \
    TW_IS_EITHER(type, long) || TW_IS_EITHER(type, long long))
#define TW_UNLESS_NUMBER(type) __typeof__(__builtin_choose_expr(TW_IS_NUMBER(type), (void*)0, (type*)0))
)";

constexpr std::string_view proxiesInCpp = R"(#if __cplusplus >= 201103L || defined _MSC_VER
#define tw_bool bool
template <class, class> struct tw_same {};
template <class tw_a> struct tw_same<tw_a, tw_a> { typedef void tw_is; };
template <class tw_a> struct tw_same<tw_a, const tw_a> { typedef void tw_is; };
template <class tw_a> struct tw_only { template <class tw_b, class = typename tw_same<tw_a, tw_b>::tw_is> operator tw_b() const; };
struct tw_any { template <class tw_b> operator tw_b() const; };
template <class tw_a> tw_a tw_some();
template <class... tw_a> constexpr bool tw_takes(long) { return false; }
)";

std::vector<std::string> membersFor(const Argument& argument, const Parameter* parameter) {
    std::vector<std::string> spellings = spellingsOf(argument.type);
    if (argument.role == Role::Scalar) {
        if (argument.type == ElementType::I32) {
            spellings.emplace_back("unsigned"); // An enum's type.
        }
        return spellings;
    }
    std::vector<std::string> members;
    for (const std::string qualifier : {"", "const ", "volatile ", "const volatile "}) {
        members.push_back(qualifier + "void*");
        for (const std::string& spelling : spellings) {
            members.push_back(concat(qualifier, spelling, "*"));
            members.push_back(concat("__typeof__(", qualifier, spelling, " (*)[])"));
        }
        if (parameter != nullptr && !isPlain(*parameter) && parameter->stars < 2) {
            const std::string target = parameter->depth == 0   ? concat("__typeof__(**(", parameter->base, "*)0)")
                                       : parameter->depth == 1 ? parameter->base
                                                               : concat("__typeof__(", parameter->base, "[])");
            members.push_back(concat("TW_UNLESS_NUMBER(", qualifier, target, ")"));
        }
    }
    return members;
}

std::string basesAgree(const std::vector<Argument>& arguments, const std::vector<Parameter>& parameters) {
    std::vector<std::string> conditions;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& base = parameters[index].base;
        std::string condition = concat("!TW_IS_NUMBER(", base, ")");
        for (const std::string& spelling : spellingsOf(arguments[index].type)) {
            condition += concat(" || TW_IS(", base, ", ", spelling, ")");
        }
        conditions.push_back(concat("(", condition, ")"));
    }
    return join(conditions, " && ");
}

std::string mismatchText(const std::string& function, const std::vector<Argument>& arguments) {
    const auto typeText = [](const Argument& one) {
        return concat(nameOf(one.type), one.role == Role::Scalar ? "" : "*");
    };
    return concat("\"The parameters of ", function, " differ from the [[args]] of the kernel file, which are (",
                  join(arguments, ", ", typeText), "); make their types agree, in the same order.\"");
}

} // namespace

std::string cTypeOf(ElementType type) {
    if (isFloat(type)) {
        return type == ElementType::F32 ? "float" : "double";
    }
    return concat(nameOf(type).front() == 'u' ? "uint" : "int", 8 * bytesOf(type), "_t");
}

std::vector<std::vector<Parameter>> definitionsOf(const std::string& code, const std::string& function) {
    const QRegularExpression definition(
        QString(R"((?<![\w:.])%1\s*\(((?:[^(){};#<&]++|\((?1)\))*+)\)\s*\{)").arg(QString::fromStdString(function)));
    std::vector<std::vector<Parameter>> definitions;
    for (const QRegularExpressionMatch& match : definition.globalMatch(QString::fromStdString(code))) {
        definitions.push_back(transformed(splitAtTopCommas(match.captured(1).toStdString()), parameterFrom));
    }
    return definitions;
}

bool isPlain(const Parameter& parameter) {
    return !meaningsOf(parameter.base).empty();
}

bool contradicts(const Parameter& parameter, const Argument& argument) {
    const bool scalar = argument.role == Role::Scalar;
    if (scalar && parameter.depth > 0) {
        return true;
    }
    if (parameter.base == "half" || parameter.base == "__half" || (argument.isHalf && isPlain(parameter))) {
        return argument.isHalf == isPlain(parameter) || scalar != (parameter.depth == 0);
    }
    const bool pointsToPointers = parameter.stars > 1;
    return isPlain(parameter) && (scalar != (parameter.depth == 0) || pointsToPointers ||
                                  std::ranges::count(meaningsOf(parameter.base), argument.type) == 0);
}

std::string signatureCheckInC(const std::string& function, const std::vector<Argument>& arguments,
                              const std::vector<Parameter>& parameters) {
    std::string text = concat(longTypes, unionsInC);
    const auto ending = [&](const std::string& condition) {
        return concat("__extension__ _Static_assert(", condition, ",\n    ", mismatchText(function, arguments),
                      ");\n#endif\n");
    };
    // No union can hold a pointer to arrays of arrays of any size.
    if (std::ranges::any_of(parameters, [](const Parameter& one) { return one.depth > 2; })) {
        return text + ending(basesAgree(arguments, parameters));
    }
    std::vector<std::string> types;
    std::vector<std::string> zeros(arguments.size(), "0");
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::vector<std::string> members =
            membersFor(arguments[index], parameters.empty() ? nullptr : &parameters[index]);
        types.push_back(members.size() == 1 ? members.front() : concat("tw_type_", index));
        if (members.size() > 1) {
            text += "__extension__ typedef union __attribute__((__transparent_union__)) {";
            for (std::size_t member = 0; member < members.size(); ++member) {
                text += concat(" ", members[member], " tw_", member, ";");
            }
            text += concat(" } ", types.back(), ";\n");
        }
    }
    return text + ending(concat("__builtin_types_compatible_p(__typeof__(", function, "), __typeof__(", function, "(",
                                join(zeros, ", "), "))(", join(types, ", "), "))"));
}

std::string signatureCheckInCpp(const std::string& function, const std::vector<Argument>& arguments) {
    const std::vector<std::string> types = transformed(
        arguments, [](const Argument& one) { return concat(cTypeOf(one.type), one.role == Role::Scalar ? "" : "*"); });
    std::string text = concat(longTypes, proxiesInCpp,
                              "template <class... tw_a> constexpr auto tw_takes(int) -> decltype((void)::", function,
                              "(tw_some<tw_a>()...), true) { return true; }\n");
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (arguments[index].role != Role::Scalar) {
            continue;
        }
        const auto takes = [&](const std::string& proxy) {
            std::vector<std::string> tried = types;
            tried[index] = proxy;
            return concat("tw_takes<", join(tried, ", "), ">(0)");
        };
        // A template deduces the right type, and takes no proxy.
        text += concat("static_assert(!", takes("tw_any"));
        for (const std::string& spelling : spellingsOf(arguments[index].type)) {
            text += concat(" || ", takes(concat("tw_only<", spelling, ">")));
        }
        text += concat(",\n    ", mismatchText(function, arguments), ");\n");
    }
    return text + "#endif\n";
}

} // namespace tw
