#include "engine/workloads/proposal/proposal.h"

#include "engine/base/qt/toml_edit.h"
#include "engine/workloads/proposal/adapter.h"
#include "engine/workloads/proposal/gpu_problem.h"
#include "engine/workloads/proposal/knobs.h"
#include "engine/workloads/proposal/problem.h"

#include <algorithm>

namespace tw {
namespace {

using namespace proposal;

/// In lines that fit an editor.
std::string commentOf(const std::string& sentence) {
    constexpr std::size_t width = 110;
    std::string text = "#";
    for (std::size_t start = 0; const std::string& word : split(sentence, ' ')) {
        if (text.size() - start + word.size() > width) {
            start = text.size();
            text += "\n#";
        }
        text += " " + word;
        std::replace_if(
            text.end() - std::ssize(word), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
    }
    return text + "\n";
}

/// A macro that changes what is touched is part of the problem, and another value would give other results.
bool changesTheProblem(const Macro& macro, const ProposalRequest& request, NamedTexts defined, const Problem& problem) {
    std::erase_if(defined, [&](const auto& one) { return one.first == macro.name; });
    defined.emplace_back(macro.name, concat(macro.values.back()));
    const Unit unit(request, defined);
    const Function entry = entriesOf(unit, request).entry;
    if (entry.parameters.size() != problem.values.size()) {
        return true;
    }
    const Trace trace = traceOf(codeOf(entry), entry, problem.values);
    const auto extent = [](const Use& use) { return use.touched.high; };
    return unit.errors().empty() && !std::ranges::equal(trace.uses, problem.trace.uses, {}, extent, extent);
}

std::string knobLines(const std::vector<Macro>& macros, const ProposalRequest& request, Proposal& proposal) {
    std::string lines;
    bool varies = false;
    for (const Macro& macro : macros) {
        varies |= macro.kind != Macro::Kind::Fixed;
        if (macro.kind == Macro::Kind::Number) {
            lines += concat(macro.name, " = ", tomlLiteral(macro.values), "\n");
        } else if (macro.kind == Macro::Kind::Switch) {
            std::vector<std::string> flags =
                transformed(macro.values, [&](std::int64_t value) { return concat("-D", macro.name, "=", value); });
            flags.insert(flags.begin(), macro.values.empty() ? std::initializer_list<std::string>{"", "-D" + macro.name}
                                                             : std::initializer_list<std::string>{""});
            lines += concat(macro.name, " = { flags = ", tomlLiteral(flags), " }\n");
        } else if (!macro.needed.empty()) {
            lines +=
                concat(macro.name, " = [", integerFrom(macro.needed) ? macro.needed : tomlLiteral(macro.needed), "]\n");
            proposal.notes.push_back(concat("The source leaves ", macro.name, " open, and its results depend on it; ",
                                            macro.needed, " is a guess."));
        }
    }
    if (!varies) {
        using Flags = std::vector<std::string>;
        const Flags levels = request.isMsvc ? Flags{"/O2", "/O1", "/O2 /fp:fast"}
                                            : Flags{"-O2", "-O3", "-O3 -funroll-loops", "-O3 -ffast-math"};
        lines += concat("OPTIMISE = { flags = ", tomlLiteral(levels), " }\n");
        proposal.notes.push_back(concat("The source has no macro to vary, so only the compiler's flags are tuned. For "
                                        "more, give a tile or unroll size a default inside #ifndef."));
    }
    return lines;
}

std::string argumentTables(const Function& entry, const Problem& problem, Proposal& proposal) {
    std::string text;
    for (std::size_t at = 0; at < entry.parameters.size(); ++at) {
        const Parameter& parameter = entry.parameters[at];
        ProposedArgument argument = problem.arguments[at];
        text += concat("\n[[args]]\nname = ", tomlLiteral(parameter.name), "\n");
        if (!parameter.obstacle.empty()) {
            proposal.fillIn.push_back(concat("The parameter ", parameter.name, " ", parameter.obstacle, "."));
            continue;
        }
        text += concat("type = ", tomlLiteral(argument.type.empty() ? nameOf(parameter.type) : argument.type), "\n");
        for (const auto& [key, value] : {std::pair("value", argument.value), std::pair("size", argument.size),
                                         std::pair("role", argument.role.empty() ? "" : tomlLiteral(argument.role)),
                                         std::pair("range", argument.range)}) {
            text += value.empty() ? "" : concat(key, " = ", value, "\n");
        }
        if (!parameter.guess.empty()) {
            argument.doubts.push_back(parameter.guess);
        }
        for (const std::string& doubt : argument.doubts) {
            proposal.notes.push_back(concat(parameter.name, ": ", doubt, "."));
        }
    }
    const auto isResult = [](const ProposedArgument& one) { return one.role == "output" || one.role == "inout"; };
    if (proposal.fillIn.empty() && std::ranges::none_of(problem.arguments, isResult)) {
        proposal.fillIn.push_back(
            concat(entry.name, " has no result that could be checked; give it one, or choose another entry."));
    }
    return text;
}

Proposal withText(Proposal proposal, const ProposalRequest& request, const std::string& body) {
    proposal.text = commentOf(concat("Proposed by Tunewright from ", request.source.filename(),
                                     ". Make the scalars and ranges those of your real problem."));
    for (const std::string& need : proposal.fillIn) {
        proposal.text += commentOf("FILL IN: " + need);
    }
    for (const std::string& note : proposal.notes) {
        proposal.text += commentOf("Note: " + note);
    }
    proposal.text += "\n" + body;
    return proposal;
}

Proposal gpuProposalFor(const ProposalRequest& request, const Unit& unit, const NamedTexts& open) {
    Entries entries = entriesOf(unit, request);
    Proposal proposal{entries.entry.name, entries.others};
    std::vector<Macro> macros = macrosOf(unit, open, proposal.notes);
    const GpuProblem made = gpuProblemOf(entries.entry, unit, macros);
    proposal.notes.emplace_back(
        "The launch and the buffers' sizes are guessed from names; make them those of your host code.");
    if (entries.entry.cursor.kind == CXCursor_FunctionTemplate) {
        proposal.fillIn.push_back(
            concat("Give the entry its template's arguments, as in \"", proposal.entry, "<float, TILE>\"."));
    }
    std::string body =
        concat("source = ", tomlLiteral(pathText(request.source.filename())), "\nentry = ",
               tomlLiteral(concat(entries.entry.scope, entries.entry.scope.empty() ? "" : "::", proposal.entry)), "\n");
    body += "\n[knobs]  # The first values make the baseline.\n" + knobLines(macros, request, proposal) + made.launch;
    body += argumentTables(entries.entry, made.problem, proposal);
    return withText(proposal, request, body);
}

/// `proposal` holds what is known so far.
Proposal proposalFor(const ProposalRequest& request, const Unit& unit, const NamedTexts& open, Proposal proposal) {
    const Entries entries = entriesOf(unit, request);
    const Function& entry = entries.entry;
    proposal.entry = entry.name;
    std::vector<Macro> macros = macrosOf(unit, open, proposal.notes);
    double largestTile = 0;
    for (const Macro& macro : macros) {
        const auto usual = static_cast<double>(macro.kind == Macro::Kind::Number ? macro.values.front() : 0);
        largestTile = std::max(largestTile, macro.isPlainlyForTuning && usual <= 256 ? usual : 0);
    }
    const Problem problem = problemOf(entry, codeOf(entry), largestTile);
    ProposalRequest same = request;
    same.entry = entry.name;
    for (Macro& macro : macros) {
        if (macro.kind == Macro::Kind::Number && !macro.isPlainlyForTuning &&
            changesTheProblem(macro, same, open, problem)) {
            macro.kind = Macro::Kind::Fixed;
        }
    }

    std::string body = concat("source = ", tomlLiteral(pathText(request.source.filename())),
                              "\nentry = ", tomlLiteral(entry.name), "\n");
    body += entry.scope.empty() ? "" : concat("namespace = ", tomlLiteral(entry.scope), "\n");
    body += problem.flop.empty() ? "" : concat("flop = ", problem.flop, "\n");
    // Apple's clang and MSVC start from much older standards than a kernel of today is written in.
    body += unit.isCpp() ? concat("flags = [\"", request.isMsvc ? "/std:c++20" : "-std=gnu++20", "\"]\n") : "";
    body += "\n[knobs]  # The first values make the baseline.\n" + knobLines(macros, request, proposal);
    body += argumentTables(entry, problem, proposal);
    body += entries.reference.empty() ? "" : concat("\n[check]\nreference = ", tomlLiteral(entries.reference), "\n");
    return withText(proposal, request, body);
}

} // namespace

Proposal analyseSource(const ProposalRequest& request) {
    constexpr std::size_t mostErrors = 3;
    NamedTexts open;
    std::unique_ptr<Unit> unit = parsedWithOpenMacros(request, open);
    // Its own compiler knows far more than the stand-ins, so errors here say little.
    if (gpuApiOf(request.source)) {
        return gpuProposalFor(request, *unit, open);
    }
    Proposal proposal;
    for (const SourceError& error : unit->errors()) {
        const std::string note = concat(error.place, ": ", error.message, error.message.ends_with('?') ? "" : ".",
                                        " What depends on that line may be proposed wrongly.");
        if (proposal.notes.size() < mostErrors && std::ranges::count(proposal.notes, note) == 0) {
            proposal.notes.push_back(note);
        }
    }
    const ProposalRequest patched = withSlipsPatched(request, *unit);
    if (patched.parserFlags != request.parserFlags) {
        unit = std::make_unique<Unit>(patched, open);
    }
    const Entries entries = entriesOf(*unit, patched);
    proposal.otherEntries = entries.others;
    const std::optional<ProposalRequest> adapted = adapterFor(entries.entry, patched, unit->isCpp());
    if (!adapted) {
        return proposalFor(patched, *unit, open, proposal);
    }
    proposal.adapterName = pathText(adapted->source.filename());
    proposal.adapterText = adapted->text;
    proposal.notes.push_back(concat("A kernel file passes and checks only numbers and buffers of them, so ",
                                    proposal.adapterName, " calls ", entries.entry.name, " for it."));
    return proposalFor(*adapted, Unit(*adapted, open), open, proposal);
}

} // namespace tw
