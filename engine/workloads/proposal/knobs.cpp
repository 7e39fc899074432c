#include "engine/workloads/proposal/knobs.h"

#include "engine/base/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>
#include <set>

namespace tw::proposal {
namespace {

constexpr auto fewAtOnce = "unroll|(^|_)(n?acc|accs|accum\\w*|lanes?|vec\\w*|simd|ways?|ilp|streams?|regs?|mr|nr|jam|"
                           "interleave|factor|ur|uf|vl|vw|tm|tn|rows_per|per)(_|$)|tile_size_[xyz]";
constexpr auto manyAtOnce = "tile|block|blk|chunk|strip|panel|batch|group|cutoff|leaf|(^|_)(pf|prefetch|dist\\w*)(_|$)|"
                            "^(b[mnkxyzijs]|[mnk][cb]|cb\\d?|t[ijkxyzs])$";
constexpr auto notForSpeed =
    "debug|verbose|trace|(^|_)(test\\w*|main|demo|bench\\w*|check\\w*|asserts?|print\\w*|timing|"
    "profile|standalone|export\\w*|api|dll|double|single|float\\d*|fp\\d+|precision|eps\\w*|"
    "seed|approx\\w*|h|hpp|included)_*$|^(m_pi|restrict|inline|ndebug|null|true|false)$";
constexpr auto partOfTheProblem = "(^|_)(iters?|iterations|steps|rounds|radius|order|taps|bins|nbins|shift|bits|scale|"
                                  "channels|dims?|thresh\\w*)$";

bool soundsLikeTuning(const std::string& name) {
    return isNamed(name, fewAtOnce) || isNamed(name, manyAtOnce);
}

bool isOfThePlatform(const std::string& name) {
    return name.starts_with('_') || name.starts_with("TW_") ||
           isNamed(name, "^(win32|win64|linux|unix|apple|have_.*|has_.*|.*_endian|byte_order|u?int\\w*_max|size_max)$");
}

bool isName(const std::string& token) {
    return token[0] == '_' || (token[0] >= 'A' && token[0] <= 'Z') || (token[0] >= 'a' && token[0] <= 'z');
}

/// Such as 64, 0x40u or (1 << 6).
std::optional<std::int64_t> wholeNumberIn(const std::string& text) {
    static const QRegularExpression number(R"(^\(*(0x[[:xdigit:]]+|\d+)[uUlL]*(?:(<<|\*)(\d+)[uUlL]*)?\)*$)");
    const QRegularExpressionMatch match = number.match(QString::fromStdString(text));
    const std::int64_t first = match.captured(1).toInt(nullptr, 0);
    const std::int64_t second = match.captured(3).toInt();
    return !match.hasMatch()           ? std::nullopt
           : match.captured(2) == "<<" ? std::optional(first << std::min<std::int64_t>(second, 30))
                                       : std::optional(match.captured(2) == "*" ? first * second : first);
}

/// What the directives say of one name.
struct MacroUse {
    bool isAskedAfter = false;
    bool isTestedByValue = false;
    std::set<std::int64_t> comparedWith;
    /// Its first definition, and whether that is only made if it has none.
    std::optional<std::string> definition;
    bool isDefault = false;
    /// Whether a type depends on it.
    bool shapesTypes = false;
};

class DirectiveScan {
public:
    explicit DirectiveScan(const std::vector<TokenLine>& lines) {
        for (const TokenLine& line : lines) {
            if (line.size() > 1 && line[0] == "#") {
                read(line);
            } else if (line[0] == "typedef" || (line[0] == "using" && line.size() > 2 && line[2] == "=")) {
                noteType(line);
            }
        }
    }

    std::vector<std::string> order;
    std::map<std::string, MacroUse> uses;

private:
    MacroUse& useOf(const std::string& name) {
        if (!uses.contains(name)) {
            order.push_back(name);
        }
        return uses[name];
    }

    void noteType(const TokenLine& line) {
        const auto isReal = [](const std::string& token) { return token == "float" || token == "double"; };
        const bool isVector = std::ranges::count(line, "(") > 0;
        if (!conditions_.empty() && !isVector && std::ranges::any_of(line, isReal)) {
            for (const std::string& name : conditions_.back()) {
                useOf(name).shapesTypes = true;
            }
        }
    }

    void read(const TokenLine& line) {
        const std::string& directive = line[1];
        if (directive.starts_with("if")) {
            conditions_.emplace_back();
        }
        if (directive == "endif" && !conditions_.empty()) {
            conditions_.pop_back();
        } else if ((directive.starts_with("if") || directive.starts_with("elif")) && !conditions_.empty()) {
            readCondition(line);
        } else if (directive == "define" && line.size() > 2 && !useOf(line[2]).definition) {
            MacroUse& use = useOf(line[2]);
            use.definition = join(TokenLine(line.begin() + 3, line.end()), "");
            use.isDefault = !conditions_.empty() && conditions_.back().contains(line[2]);
            if (!use.isDefault) {
                noteType(line);
            }
        }
    }

    void readCondition(const TokenLine& line) {
        for (std::size_t at = 2; at < line.size(); ++at) {
            if (!isName(line[at]) || line[at] == "defined") {
                continue;
            }
            if (line[at].starts_with("__has_")) {
                return;
            }
            MacroUse& use = useOf(line[at]);
            conditions_.back().insert(line[at]);
            const bool asks = line[1].ends_with("def") || line[at - 1] == "defined" || line[at - 2] == "defined";
            (asks ? use.isAskedAfter : use.isTestedByValue) = true;
            if (const auto other = at + 2 < line.size() ? wholeNumberIn(line[at + 2]) : std::nullopt) {
                use.comparedWith.insert({*other, line[at + 1] == ">" ? *other + 1 : *other});
            }
        }
    }

    /// The names that each open #if tests.
    std::vector<std::set<std::string>> conditions_;
};

std::vector<std::int64_t> plausibleValues(const std::string& name, std::int64_t usual, const MacroUse& use) {
    std::set<std::int64_t> values;
    const bool isFlag = isNamed(name, "^(use|enable|with|do|no)_") && usual <= 1;
    const bool isChoice = isNamed(name, "order|variant|method|mode|algo|strategy|kind|version|impl|scheme|layout") ||
                          (use.isTestedByValue && !soundsLikeTuning(name) && usual <= 3);
    if (!isFlag && usual <= 64 && isNamed(name, "(^|_)(pf|prefetch)_\\w*(dist|ahead)|distance")) {
        values = {usual == 0 ? 0 : 4, 8, 16, 32, 64};
    } else if (isFlag || isChoice || usual == 0 || (usual == 1 && !soundsLikeTuning(name))) {
        values = use.comparedWith;
        // The value that no test names is for the #else.
        values.insert(values.empty() || *values.begin() <= 1 ? 0 : 1);
        values.insert(1);
    } else if (isNamed(name, "(^|_)(log2?|lg|shift|bits)(_|$)")) {
        values = {std::max<std::int64_t>(1, usual - 4), std::max<std::int64_t>(1, usual - 2), usual + 1, usual + 2};
    } else if (usual <= 4 || (usual <= 8 && !isNamed(name, manyAtOnce))) {
        values = {isNamed(name, "vec|simd|lanes") ? 4 : 1, isNamed(name, "vec|simd|lanes") ? 4 : 2, 4, 8, 16};
    } else {
        values = {usual / 4, usual / 2, usual * 2, usual * 4};
    }
    values.erase(usual);
    std::vector<std::int64_t> all = {usual};
    all.insert(all.end(), values.begin(), values.end());
    return all;
}

/// Letters that are swapped make a slip, and not a macro of its own.
bool isSlipFor(const std::string& name, const DirectiveScan& scan) {
    return name.size() > 3 && std::ranges::any_of(scan.uses, [&](const auto& known) {
               return known.first != name && known.second.definition && std::ranges::is_permutation(known.first, name);
           });
}

std::string firstGuessFor(const std::string& name) {
    return isNamed(name, "(^|_)(log2?|lg)(_|$)")                               ? "6"
           : isNamed(name, "^(use|enable|with|do)_")                           ? "0"
           : isNamed(name, fewAtOnce)                                          ? "4"
           : isNamed(name, manyAtOnce)                                         ? "32"
           : isNamed(name, partOfTheProblem)                                   ? "4"
           : isNamed(name, "^(n|m|k|n[xyz]|width|height|rows|cols|size|len)$") ? "128"
                                                                               : "8";
}

} // namespace

std::unique_ptr<Unit> parsedWithOpenMacros(const ProposalRequest& request, NamedTexts& macros) {
    static const QRegularExpression unknown("^(use of undeclared identifier|unknown type name) '(\\w+)'(; did)?");
    constexpr int mostRounds = 4;
    for (int round = 1;; ++round) {
        auto unit = std::make_unique<Unit>(request, macros);
        const DirectiveScan scan(unit->lines());
        const std::size_t before = macros.size();
        const std::vector<SourceError> errors = unit->errors();
        const bool lacksHeader =
            std::ranges::any_of(errors, [](const SourceError& one) { return one.message.ends_with("file not found"); });
        for (const SourceError& error : round < mostRounds ? errors : std::vector<SourceError>()) {
            const QRegularExpressionMatch match = unknown.match(QString::fromStdString(error.message));
            const std::string name = match.captured(2).toStdString();
            const bool isUpper = match.captured(2).isUpper() && (!lacksHeader || soundsLikeTuning(name));
            // Kernel Tuner's users write such as block_size_x.
            const bool isLikeKnob = match.captured(3).isEmpty() && soundsLikeTuning(name) && name.size() > 5;
            if (match.hasMatch() && (isUpper || isLikeKnob) && !isOfThePlatform(name) && !isSlipFor(name, scan) &&
                std::ranges::count(macros, name, &NamedTexts::value_type::first) == 0) {
                const bool isType = match.captured(1).startsWith("unknown");
                macros.emplace_back(name, isType ? "float" : firstGuessFor(name));
            }
        }
        // `#ifndef TILE` and `#error`: the source insists on it.
        const std::vector<TokenLine> lines = unit->lines();
        for (std::size_t at = 0; round == 1 && at + 1 < lines.size(); ++at) {
            if (lines[at].size() == 3 && lines[at][1] == "ifndef" && lines[at + 1].size() > 1 &&
                lines[at + 1][1] == "error" && !isOfThePlatform(lines[at][2]) &&
                std::ranges::count(macros, lines[at][2], &NamedTexts::value_type::first) == 0) {
                macros.emplace_back(lines[at][2], firstGuessFor(lines[at][2]));
            }
        }
        if (macros.size() == before) {
            return unit;
        }
    }
}

ProposalRequest withSlipsPatched(ProposalRequest request, const Unit& unit) {
    static const QRegularExpression slip("^use of undeclared identifier '(\\w+)'$");
    const std::vector<TokenLine> lines = unit.lines();
    for (const SourceError& error : unit.errors()) {
        const std::string name = slip.match(QString::fromStdString(error.message)).captured(1).toStdString();
        // One that is declared elsewhere, or is called or indexed, cannot be a number.
        const auto isOtherwise = [&](const TokenLine& line) {
            return std::ranges::adjacent_find(line, [&](const std::string& one, const std::string& next) {
                       return (one == name && (next == "(" || next == "[" || next == "=")) ||
                              (next == name && isName(one) && one != "return");
                   }) != line.end();
        };
        if (!name.empty() && std::ranges::none_of(lines, isOtherwise)) {
            request.parserFlags.push_back(concat("-D", name, "=1"));
        }
    }
    return request;
}

std::vector<Macro> macrosOf(const Unit& unit, const NamedTexts& open, std::vector<std::string>& notes) {
    const std::vector<TokenLine> lines = unit.lines();
    DirectiveScan scan(lines);
    std::vector<Macro> macros;
    for (const auto& [name, value] : open) {
        const std::optional<std::int64_t> number = wholeNumberIn(value);
        const bool tunes = number && (soundsLikeTuning(name) || !isNamed(name, partOfTheProblem));
        macros.push_back({name, tunes ? Macro::Kind::Number : Macro::Kind::Fixed,
                          plausibleValues(name, number.value_or(0), scan.uses[name]), value, soundsLikeTuning(name)});
        std::erase(scan.order, name);
    }
    for (const std::string& name : scan.order) {
        const MacroUse& use = scan.uses[name];
        const std::optional<std::int64_t> usual = use.definition ? wholeNumberIn(*use.definition) : 0;
        const bool tunes = soundsLikeTuning(name);
        if (isOfThePlatform(name) || !usual || use.shapesTypes || isNamed(name, notForSpeed) ||
            (!tunes && *usual > 1 && isNamed(name, partOfTheProblem) && !isNamed(name, "loop|radix|digit|table"))) {
            continue;
        }
        if (use.definition && !use.isDefault) {
            if (tunes) {
                notes.push_back(concat(name, " could be a knob, but the source defines it outright; put that line ",
                                       "inside #ifndef ", name, ", and add it to the knobs."));
            }
        } else if (use.definition || use.isTestedByValue) {
            macros.push_back({name, Macro::Kind::Number, plausibleValues(name, *usual, use), "", tunes || *usual == 0});
        } else if (use.isAskedAfter) {
            // With `#ifdef UNROLL` around a use of its value, being defined is not enough.
            const bool hasValue = std::ranges::any_of(
                lines, [&](const TokenLine& line) { return line[0] != "#" && std::ranges::count(line, name) > 0; });
            macros.push_back({name, Macro::Kind::Switch,
                              hasValue ? plausibleValues(name, *wholeNumberIn(firstGuessFor(name)), use)
                                       : std::vector<std::int64_t>()});
        }
    }
    return macros;
}

} // namespace tw::proposal
