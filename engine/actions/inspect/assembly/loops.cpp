// A jump backwards is no sign of a loop, since compilers move rare blocks out of line. So this follows the flow.
#include "engine/actions/inspect/assembly/listing.h"

#include <QHash>

#include <algorithm>
#include <map>
#include <set>

namespace tw::listed {
namespace {

struct Block {
    int begin = 0;
    int end = 0;
    std::vector<int> next;
    std::vector<int> previous;
    /// When a walk in depth reached it and left it, from 1.
    int entered = 0;
    int left = 0;
};

std::vector<Block> blocksOf(const Listing& listing, const Function& function, const std::vector<Traits>& traits) {
    std::vector<Block> blocks;
    QHash<QString, std::vector<int>> labelled;
    for (int at = function.begin; at < function.end; ++at) {
        const bool isLabel = listing.statements[at].kind == Statement::Kind::Label;
        if (blocks.empty() || isLabel || traits[at - 1].flow != Flow::Onward) {
            blocks.push_back({at});
        }
        blocks.back().end = at + 1;
        if (isLabel) {
            labelled[listing.statements[at].name].push_back(static_cast<int>(blocks.size()) - 1);
        }
    }
    const auto link = [&](int from, int to) {
        blocks[from].next.push_back(to);
        blocks[to].previous.push_back(from);
    };
    for (int index = 0; index < std::ssize(blocks); ++index) {
        const int last = blocks[index].end - 1;
        const Flow flow = traits[last].flow;
        if (flow != Flow::Jump && flow != Flow::Leave && index + 1 < std::ssize(blocks)) {
            link(index, index + 1);
        }
        const QStringList symbols = symbolsIn(listing.statements[last].operands);
        if ((flow != Flow::Jump && flow != Flow::Branch) || symbols.empty()) {
            continue;
        }
        // Inline assembly names the nearest label "1" as "1b" or "1f".
        const QString& target = symbols.back();
        const bool isNumbered = target[0].isDigit();
        const std::vector<int> places = labelled.value(isNumbered ? target.chopped(1) : target);
        const auto after = isNumbered ? std::ranges::upper_bound(places, index) : places.begin();
        if (isNumbered && target.endsWith('b') ? after != places.begin() : after != places.end()) {
            link(index, isNumbered && target.endsWith('b') ? *(after - 1) : *after);
        }
    }
    return blocks;
}

/// The blocks that jump back, by the block that they jump to.
std::map<int, std::vector<int>> walkInDepth(std::vector<Block>& blocks) {
    std::map<int, std::vector<int>> latches;
    int clock = 0;
    // What only a table of jumps leads to is a start of its own.
    for (int start = 0; start < std::ssize(blocks); ++start) {
        std::vector<std::pair<int, std::size_t>> path;
        if (blocks[start].entered == 0) {
            blocks[start].entered = ++clock;
            path.emplace_back(start, 0);
        }
        while (!path.empty()) {
            const int from = path.back().first;
            if (path.back().second == blocks[from].next.size()) {
                blocks[from].left = ++clock;
                path.pop_back();
            } else if (const int to = blocks[from].next[path.back().second++]; blocks[to].entered == 0) {
                blocks[to].entered = ++clock;
                path.emplace_back(to, 0);
            } else if (blocks[to].left == 0) {
                latches[to].push_back(from);
            }
        }
    }
    return latches;
}

} // namespace

std::vector<Loop> loopsOf(const Listing& listing, const Function& function, const std::vector<Traits>& traits) {
    std::vector<Block> blocks = blocksOf(listing, function, traits);
    const std::map<int, std::vector<int>> latches = walkInDepth(blocks);
    std::vector<Loop> loops;
    loops.reserve(latches.size());
    for (const auto& [head, ends] : latches) {
        std::set<int> body = {head};
        for (std::vector<int> pending = ends; !pending.empty();) {
            const int index = pending.back();
            pending.pop_back();
            const Block& block = blocks[index];
            if (block.entered > blocks[head].entered && block.left < blocks[head].left && body.insert(index).second) {
                pending.insert(pending.end(), block.previous.begin(), block.previous.end());
            }
        }
        Loop& loop = loops.emplace_back();
        for (const int index : body) {
            loop.isInnermost = loop.isInnermost && (index == head || !latches.contains(index));
            for (int at = blocks[index].begin; at < blocks[index].end; ++at) {
                loop.statements.push_back(at);
            }
        }
    }
    return loops;
}

} // namespace tw::listed
