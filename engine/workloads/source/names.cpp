#include "engine/workloads/source/names.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace tw {
namespace {

/// Letters added, dropped, replaced or swapped, whatever their case.
std::size_t slipsBetween(std::string_view one, std::string_view other) {
    const auto same = [&](std::size_t row, std::size_t column) {
        return std::tolower(static_cast<unsigned char>(one[row - 1])) ==
               std::tolower(static_cast<unsigned char>(other[column - 1]));
    };
    std::vector<std::vector<std::size_t>> slips(one.size() + 1, std::vector<std::size_t>(other.size() + 1));
    std::iota(slips[0].begin(), slips[0].end(), 0);
    for (std::size_t row = 1; row <= one.size(); ++row) {
        slips[row][0] = row;
        for (std::size_t column = 1; column <= other.size(); ++column) {
            std::size_t& least = slips[row][column];
            least = std::min({slips[row - 1][column] + 1, slips[row][column - 1] + 1,
                              slips[row - 1][column - 1] + (same(row, column) ? 0 : 1)});
            if (row > 1 && column > 1 && same(row, column - 1) && same(row - 1, column)) {
                least = std::min(least, slips[row - 2][column - 2] + 1);
            }
        }
    }
    return slips.back().back();
}

} // namespace

bool isIdentifier(std::string_view text) {
    constexpr std::string_view letters = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return !text.empty() && text.front() > '9' && text.find_first_not_of(letters) == std::string_view::npos;
}

bool isPlainFileName(std::string_view name) {
    return name.find_first_not_of(". ") != std::string_view::npos &&
           name.find_first_of("/\\:") == std::string_view::npos;
}

std::string nearestName(std::string_view given, const std::vector<std::string>& names) {
    constexpr std::size_t longest = 100;
    const auto distanceTo = [&](std::string_view name) {
        // A name that was only shortened or lengthened is near: "out" means "output".
        const bool shortened = name.starts_with(given) || given.starts_with(name);
        const std::size_t slips = slipsBetween(given.substr(0, longest), name.substr(0, longest));
        return shortened ? std::min<std::size_t>(2 * slips, 3) : 2 * slips;
    };
    const auto nearest = std::ranges::min_element(names, {}, distanceTo);
    return nearest == names.end() ? "" : *nearest;
}

std::string choiceAmong(std::string_view given, const std::vector<std::string>& names) {
    constexpr std::size_t mostListed = 20;
    if (names.empty()) {
        return ".";
    }
    return concat("; did you mean '", nearestName(given, names), "'?",
                  names.size() > 1 && names.size() <= mostListed ? concat(" Valid: ", join(names, ", "), ".") : "");
}

} // namespace tw
