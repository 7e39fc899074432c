#include "engine/results/text_diff.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tw {
namespace {

using DiffLines = std::vector<std::string>;

DiffLines linesToDiff(std::string_view text) {
    DiffLines lines = split(text, '\n');
    if (lines.back().empty()) {
        lines.pop_back();
    }
    for (std::string& line : lines) {
        line.erase(line.find_last_not_of('\r') + 1);
    }
    return lines;
}

/// A mark for each line of the diff: ' ', '-' or '+'. This is Myers' search for the fewest edits.
std::string editScript(const DiffLines& before, const DiffLines& after) {
    // Its memory grows with their square. Texts that are further apart count as rewritten.
    constexpr std::ptrdiff_t mostEdits = 2000;
    // For each number of edits, by how many of them are removals: how far into `before` they can reach.
    std::vector<std::vector<std::ptrdiff_t>> reach;
    const auto endsInAddition = [&](std::ptrdiff_t edits, std::ptrdiff_t removals) {
        return removals == 0 || (removals < edits && reach[edits - 1][removals - 1] < reach[edits - 1][removals]);
    };
    const auto startOf = [&](std::ptrdiff_t edits, std::ptrdiff_t removals) -> std::ptrdiff_t {
        if (edits == 0) {
            return 0;
        }
        return endsInAddition(edits, removals) ? reach[edits - 1][removals] : reach[edits - 1][removals - 1] + 1;
    };
    const auto traceBack = [&](std::ptrdiff_t edits, std::ptrdiff_t removals) {
        std::string script;
        for (; edits > 0; --edits) {
            script.append(reach[edits][removals] - startOf(edits, removals), ' ');
            script += endsInAddition(edits, removals) ? '+' : '-';
            removals -= script.back() == '-' ? 1 : 0;
        }
        script.append(reach[0][0], ' ');
        std::ranges::reverse(script);
        return script;
    };
    for (std::ptrdiff_t edits = 0; edits <= mostEdits; ++edits) {
        reach.emplace_back(edits + 1);
        for (std::ptrdiff_t removals = 0; removals <= edits; ++removals) {
            std::ptrdiff_t old = startOf(edits, removals), fresh = old + edits - 2 * removals;
            while (old < std::ssize(before) && fresh < std::ssize(after) && before[old] == after[fresh]) {
                ++old;
                ++fresh;
            }
            reach[edits][removals] = old;
            if (old == std::ssize(before) && fresh == std::ssize(after)) {
                return traceBack(edits, removals);
            }
        }
    }
    return std::string(before.size(), '-') + std::string(after.size(), '+');
}

/// An empty range is named after the line before it.
std::string hunkRange(std::size_t start, std::size_t end) {
    return concat(start + (end > start ? 1 : 0), ",", end - start);
}

} // namespace

std::string diffHunks(std::string_view before, std::string_view after) {
    constexpr std::size_t context = 3;
    const DiffLines oldLines = linesToDiff(before), newLines = linesToDiff(after);
    const std::string script = editScript(oldLines, newLines);
    std::string text;
    std::size_t at = 0, old = 0, fresh = 0;
    for (std::size_t change = script.find_first_not_of(' '); change != std::string::npos;
         change = script.find_first_not_of(' ', at)) {
        const std::size_t skipped = std::max(change - at, context) - context;
        at += skipped;
        old += skipped;
        fresh += skipped;
        const std::size_t calm = script.find(std::string(2 * context + 1, ' '), change);
        const std::size_t end = std::min(script.find_last_not_of(' ', calm) + 1 + context, script.size());
        const std::size_t oldStart = old, freshStart = fresh;
        std::string body;
        for (; at < end; ++at) {
            body += concat(script[at], script[at] == '+' ? newLines[fresh] : oldLines[old], "\n");
            old += script[at] == '+' ? 0 : 1;
            fresh += script[at] == '-' ? 0 : 1;
        }
        text += concat("@@ -", hunkRange(oldStart, old), " +", hunkRange(freshStart, fresh), " @@\n", body);
    }
    return text;
}

} // namespace tw
