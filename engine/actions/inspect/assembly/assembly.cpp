#include "engine/actions/inspect/assembly/assembly.h"

#include "engine/actions/inspect/assembly/listing.h"
#include "engine/base/text.h"

#include <QHash>
#include <QSet>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace tw {
namespace listed {
namespace {

std::vector<int> statementsOf(const Function& function) {
    std::vector<int> all(function.end - function.begin);
    std::iota(all.begin(), all.end(), function.begin);
    return all;
}

/// Follows calls from the entry, and functions whose address is taken, as for OpenMP or a pool of threads.
class HotLoopSearch {
public:
    HotLoopSearch(const Listing& listing, const IsEntry& isEntry)
        : listing_(listing), traits_(listing.statements.size()), depths_(listing.statements.size()) {
        for (const Function& function : listing.functions) {
            for (const int at : statementsOf(function)) {
                if (isInstruction(at)) {
                    traits_[at] = traitsOf(listing.statements[at], listing.syntax, function.hasFramePointer);
                }
            }
            named_[function.name] = &function;
        }
        for (const Function& function : listing.functions) {
            if (isEntry(function.name.toStdString())) {
                holder = holder == nullptr ? &function : holder;
                visit(function, 0);
            }
        }
    }

    InstructionCounts countsOf(const std::vector<int>& statements) const {
        InstructionCounts counts;
        for (const int at : statements) {
            counts.instructions += isInstruction(at) ? 1 : 0;
            counts.vector += traits_[at].isVector ? 1 : 0;
            counts.spills += traits_[at].isSpill ? 1 : 0;
        }
        return counts;
    }

    /// Null if there is no entry.
    const Function* holder = nullptr;
    /// Empty if the entry reaches no loop.
    std::vector<int> hottest;

private:
    bool isInstruction(int at) const { return listing_.statements[at].kind == Statement::Kind::Instruction; }

    std::vector<const Function*> functionsUsedAt(int at) const {
        std::vector<const Function*> used;
        for (const QString& symbol : isInstruction(at) ? symbolsIn(listing_.statements[at].operands) : QStringList()) {
            if (named_.contains(symbol)) {
                used.push_back(named_[symbol]);
            }
        }
        return used;
    }

    /// A function that is called does the work of its caller's loop, unless it has loops of its own.
    double workOf(const std::vector<int>& statements, bool withCalls) {
        double work = 0;
        for (const int at : statements) {
            work += traits_[at].work;
            if (withCalls && traits_[at].flow == Flow::Call) {
                for (const Function* called : functionsUsedAt(at)) {
                    work += loopsIn(*called).empty() ? workOf(statementsOf(*called), false) : 0;
                }
            }
        }
        return work;
    }

    const std::vector<Loop>& loopsIn(const Function& function) {
        const auto [entry, isNew] = loops_.try_emplace(&function);
        if (isNew) {
            entry->second = loopsOf(listing_, function, traits_);
            for (const Loop& loop : entry->second) {
                for (const int at : loop.statements) {
                    ++depths_[at];
                }
            }
        }
        return entry->second;
    }

    void visit(const Function& function, int depth) {
        constexpr int longestChain = 64;
        const auto [deepest, isNew] = visitedAt_.try_emplace(&function, depth);
        if (callers_.contains(&function) || callers_.size() > longestChain || (!isNew && deepest->second >= depth)) {
            return;
        }
        deepest->second = depth;
        for (const Loop& loop : loopsIn(function)) {
            const double heat = workOf(loop.statements, true) * std::pow(10, depth + depths_[loop.statements.front()]);
            if (loop.isInnermost && heat > heat_) {
                heat_ = heat;
                hottest = loop.statements;
                holder = &function;
            }
        }
        callers_.insert(&function);
        for (const int at : statementsOf(function)) {
            for (const Function* used : functionsUsedAt(at)) {
                visit(*used, depth + depths_[at]);
            }
        }
        callers_.remove(&function);
    }

    const Listing& listing_;
    std::vector<Traits> traits_;
    /// How many loops of its function lie around each statement.
    std::vector<int> depths_;
    QHash<QString, const Function*> named_;
    std::map<const Function*, std::vector<Loop>> loops_;
    std::map<const Function*, int> visitedAt_;
    QSet<const Function*> callers_;
    double heat_ = 0;
};

/// Those of functions, and those that an instruction or a table uses.
QSet<QString> labelsInUse(const Listing& listing) {
    QSet<QString> used;
    for (const Function& function : listing.functions) {
        used << function.name;
    }
    for (const Statement& statement : listing.statements) {
        for (const QString& symbol : symbolsIn(statement.operands)) {
            used << symbol;
        }
    }
    return used;
}

std::string lineOf(const Statement& statement) {
    if (statement.kind == Statement::Kind::Label) {
        return statement.name.toStdString() + ':';
    }
    // clang's other comments only spell out what the instruction does.
    const bool tells = statement.comment.contains("Spill") || statement.comment.contains("Reload");
    const QString text =
        statement.name.leftJustified(7) + ' ' + statement.operands + (tells ? "  " + statement.comment : QString());
    return "  " + text.trimmed().toStdString();
}

} // namespace
} // namespace listed

std::string Assembly::text() const {
    return join(lines, "", [](const AssemblyLine& line) { return line.text + '\n'; });
}

Assembly readAssembly(std::string_view listing, const IsEntry& isEntry) {
    using Kind = listed::Statement::Kind;
    const listed::Listing parsed = listed::parseListing(listing);
    const listed::HotLoopSearch search(parsed, isEntry);
    const QSet<QString> used = listed::labelsInUse(parsed);

    Assembly assembly{{}, parsed.files};
    bool dataIsUsed = false;
    for (int at = 0; at < std::ssize(parsed.statements); ++at) {
        const listed::Statement& statement = parsed.statements[at];
        const int position = static_cast<int>(assembly.lines.size());
        const bool isHot = std::ranges::binary_search(search.hottest, at);
        if (isHot && !assembly.hotLoop) {
            assembly.hotLoop = CodeRegion{position, search.countsOf(search.hottest)};
        }
        if (search.holder != nullptr && at == search.holder->begin) {
            assembly.functionName = search.holder->name.toStdString();
            assembly.function = {position, search.countsOf(listed::statementsOf(*search.holder))};
        }
        const bool isLabel = statement.kind == Kind::Label;
        const bool labelIsUsed = isLabel && (used.contains(statement.name) || statement.name[0].isDigit());
        dataIsUsed = isLabel ? labelIsUsed : dataIsUsed;
        if (statement.kind == Kind::Instruction || dataIsUsed) {
            assembly.lines.push_back({listed::lineOf(statement), statement.file, statement.line, isHot});
        }
    }
    return assembly;
}

std::string textOf(const InstructionCounts& counts) {
    return concat(countText(counts.instructions, "instruction"), ", ", counts.vector, " vector, ",
                  countText(counts.spills, "spill"));
}

} // namespace tw
