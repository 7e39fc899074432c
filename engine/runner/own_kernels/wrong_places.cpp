#include "engine/runner/own_kernels/wrong_places.h"

#include "engine/base/text.h"

#include <iterator>
#include <map>
#include <numeric>
#include <set>

namespace tw {
namespace {

using Stretches = std::vector<Stretch>;

std::int64_t lengthOfAll(const Stretches& stretches) {
    return std::transform_reduce(stretches.begin(), stretches.end(), std::int64_t{0}, std::plus<>(),
                                 [](const Stretch& stretch) { return stretch.length(); });
}

/// Calls `visit(row, columns)` for the part of each stretch that lies in each row.
void forEachPieceOfRow(const Stretches& wrong, std::int64_t width, const auto& visit) {
    for (const Stretch& stretch : wrong) {
        for (std::int64_t row = stretch.begin / width; row * width < stretch.end; ++row) {
            visit(row, Stretch{std::max<std::int64_t>(stretch.begin - row * width, 0),
                               std::min(stretch.end - row * width, width)});
        }
    }
}

/// How often a stretch begins or ends within a row where none does in the row above.
std::size_t raggedness(const Stretches& wrong, std::int64_t width) {
    std::vector<std::int64_t> edges;
    for (const Stretch& stretch : wrong) {
        for (const std::int64_t edge : {stretch.begin, stretch.end}) {
            if (edge % width != 0) {
                edges.push_back(edge);
            }
        }
    }
    std::size_t ragged = 0;
    auto above = edges.begin();
    for (const std::int64_t edge : edges) {
        while (*above < edge - width) {
            ++above;
        }
        ragged += *above == edge - width ? 0 : 1;
    }
    return ragged;
}

/// The whole size if it is not known to have rows.
std::int64_t rowLengthOf(const Stretches& wrong, std::int64_t size, const std::vector<std::int64_t>& scalars) {
    std::set<std::int64_t> sides;
    for (const std::int64_t scalar : scalars) {
        if (scalar > 1 && scalar < size) {
            sides.insert({scalar, scalar + 2}); // A stencil's grid may have a border.
        }
    }
    std::multimap<std::size_t, std::int64_t> fits;
    for (const std::int64_t width : sides) {
        const std::int64_t rows = size / width;
        const auto isFactor = [&](std::int64_t side) {
            return rows == side || (rows % side == 0 && sides.contains(rows / side));
        };
        if (size % width == 0 && std::ranges::any_of(sides, isFactor)) {
            fits.emplace(raggedness(wrong, width), width);
        }
    }
    return !fits.empty() && fits.count(fits.begin()->first) == 1 ? fits.begin()->second : size;
}

ErrorMap errorMapOf(const Stretches& wrong, std::int64_t rows, std::int64_t columns) {
    const std::int64_t high = std::min<std::int64_t>(rows, 16);
    const std::int64_t wide = std::min<std::int64_t>(columns, rows == 1 ? 64 : 32);
    const auto startOf = [](std::int64_t cell, std::int64_t cells, std::int64_t size) {
        return (cell * size + cells - 1) / cells;
    };
    std::vector<std::int64_t> counts(high * wide);
    forEachPieceOfRow(wrong, columns, [&](std::int64_t row, Stretch piece) {
        for (std::int64_t x = piece.begin * wide / columns; startOf(x, wide, columns) < piece.end; ++x) {
            counts[row * high / rows * wide + x] +=
                std::min(piece.end, startOf(x + 1, wide, columns)) - std::max(piece.begin, startOf(x, wide, columns));
        }
    });
    ErrorMap map{rows, columns, std::vector<std::string>(high)};
    for (std::int64_t y = 0; y < high; ++y) {
        for (std::int64_t x = 0; x < wide; ++x) {
            const std::int64_t all = (startOf(y + 1, high, rows) - startOf(y, high, rows)) *
                                     (startOf(x + 1, wide, columns) - startOf(x, wide, columns));
            const std::int64_t count = counts[y * wide + x];
            map.cells[y] += static_cast<char>(count == 0 ? '0' : '1' + 8 * count / all);
        }
    }
    return map;
}

/// Such as "the last 3 of every 48", if stretches of one length recur from one end to the other.
std::string recurrenceText(const Stretches& set, std::int64_t size) {
    if (set.size() < 3) {
        return {};
    }
    const Stretch first = set.front();
    const std::int64_t period = set[1].begin - first.begin;
    const std::int64_t afterLast = first.begin + std::ssize(set) * period;
    for (std::int64_t index = 0; index < std::ssize(set); ++index) {
        if (set[index].begin != first.begin + index * period ||
            set[index].end != std::min(size, first.end + index * period)) {
            return {};
        }
    }
    const std::string count = first.length() == 1 ? "" : concat(" ", first.length());
    if (afterLast >= size && (first.begin == 0 || first.end == period)) {
        return concat(first.begin == 0 ? "the first" : "the last", count, " of every ", period);
    }
    return concat(first.length(), " of every ", period, " from ", first.begin, " to ", set.back().end - 1);
}

/// Of rows or columns, such as "the last 3 rows". Empty if there is no pattern.
std::string patternText(const Stretches& set, std::int64_t size, const std::string& noun) {
    const auto textOfOne = [&](const Stretch& one) {
        if (one.begin == 0 || one.end == size) {
            return concat(one.begin == 0 ? "the first " : "the last ",
                          one.length() == 1 ? noun : countText(one.length(), noun));
        }
        return one.length() == 1 ? concat(noun, " ", one.begin) : concat(noun, "s ", one.begin, " to ", one.end - 1);
    };
    if (set.size() <= 2) {
        return join(set, " and ", textOfOne);
    }
    const std::string recurrence = recurrenceText(set, size);
    return recurrence.empty() ? "" : concat(noun, "s: ", recurrence);
}

/// Where the counts are at least `least`.
Stretches stretchesReaching(const std::vector<std::int64_t>& counts, std::int64_t least) {
    Stretches set;
    for (std::int64_t index = 0; index < std::ssize(counts); ++index) {
        if (counts[index] >= least && !set.empty() && set.back().end == index) {
            ++set.back().end;
        } else if (counts[index] >= least) {
            set.push_back({index, index + 1});
        }
    }
    return set;
}

std::string wordsByRows(const Stretches& wrong, std::int64_t rows, std::int64_t width) {
    std::vector<std::int64_t> inRow(rows);
    std::vector<std::int64_t> inColumn(width + 1);
    forEachPieceOfRow(wrong, width, [&](std::int64_t row, Stretch piece) {
        inRow[row] += piece.length();
        ++inColumn[piece.begin];
        --inColumn[piece.end];
    });
    std::partial_sum(inColumn.begin(), inColumn.end(), inColumn.begin());
    const auto ofEachRow = [&](const Stretches& set) {
        const bool atAnEnd = set.size() == 1 && (set[0].begin == 0 || set[0].end == width);
        const std::string columns = atAnEnd ? concat(set[0].begin == 0 ? "the first" : "the last",
                                                     set[0].length() == 1 ? "" : concat(" ", set[0].length()))
                                            : patternText(set, width, "column");
        return columns.empty() ? "" : concat(columns, set.size() > 2 ? ", in" : " of", " each row of ", width);
    };
    const std::int64_t count = lengthOfAll(wrong);

    const Stretches wholeRows = stretchesReaching(inRow, width);
    const Stretches wholeColumns = stretchesReaching(inColumn, rows);
    const std::string across = patternText(wholeRows, rows, "row");
    const std::string down = ofEachRow(wholeColumns);
    if (count == lengthOfAll(wholeRows) * width + lengthOfAll(wholeColumns) * (rows - lengthOfAll(wholeRows)) &&
        across.empty() == wholeRows.empty() && down.empty() == wholeColumns.empty()) {
        return down.empty() ? concat(across, ", of ", width, " values each")
                            : concat(down, across.empty() ? "" : ", and ", across);
    }
    if (wrong.size() == 1) {
        return {};
    }

    const Stretches someRows = stretchesReaching(inRow, 1);
    const Stretches someColumns = stretchesReaching(inColumn, 1);
    const std::string inRows = lengthOfAll(someRows) < rows ? patternText(someRows, rows, "row") : "";
    const std::string inColumns = lengthOfAll(someColumns) < width ? patternText(someColumns, width, "column") : "";
    if (inRows.empty() && inColumns.empty()) {
        return {};
    }
    const bool fills = count == (inRows.empty() ? rows : lengthOfAll(someRows)) *
                                    (inColumns.empty() ? width : lengthOfAll(someColumns));
    return concat(fills ? "" : "some values in ", inColumns, inRows.empty() || inColumns.empty() ? "" : " of ", inRows,
                  ", in rows of ", width);
}

std::string wordsByIndex(const Stretches& wrong, std::int64_t size) {
    const std::int64_t first = wrong.front().begin;
    const std::int64_t last = wrong.back().end - 1;
    const std::string span = concat("from ", first == 0 ? "the start" : concat("index ", first), " to ",
                                    last == size - 1 ? "the end" : concat("index ", last));
    if (wrong.size() == 1) {
        return first == last ? concat("only at index ", first) : span;
    }
    const std::string pattern = wrong.size() == 2 ? patternText(wrong, size, "value") : recurrenceText(wrong, size);
    return pattern.empty() ? concat("in ", wrong.size(), " places ", span) : pattern;
}

} // namespace

WrongPlaces wrongPlacesOf(const Stretches& wrong, std::int64_t size, const std::vector<std::int64_t>& scalars) {
    const std::int64_t width = rowLengthOf(wrong, size, scalars);
    std::string words = wrong.front().length() == size ? "everywhere"
                        : width < size                 ? wordsByRows(wrong, size / width, width)
                                                       : "";
    return {words.empty() ? wordsByIndex(wrong, size) : std::move(words), errorMapOf(wrong, size / width, width)};
}

} // namespace tw
