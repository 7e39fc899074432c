#include "engine/trial/mix.h"

#include "engine/base/error.h"
#include "engine/trial/score.h"

#include <algorithm>
#include <cmath>

namespace tw {

const Variant* MixLayer::find(Precision precision) const {
    const auto found = std::ranges::find(variants, precision, &Variant::precision);
    return found == variants.end() ? nullptr : &*found;
}

bool lowersAny(const Precisions& precisions) {
    return std::ranges::count(precisions, Precision::F32) < std::ssize(precisions);
}

std::string summaryOf(const Precisions& precisions) {
    std::vector<std::string> parts;
    for (const Precision precision : searchedPrecisions) {
        if (const auto count = std::ranges::count(precisions, precision); count > 0) {
            parts.insert(parts.begin(), concat(count, " ", nameOf(precision)));
        }
    }
    return join(parts, ", ");
}

std::optional<Precision> precisionNamed(std::string_view name) {
    for (const Precision precision : searchedPrecisions) {
        if (nameOf(precision) == name) {
            return precision;
        }
    }
    return std::nullopt;
}

double parseErrorBudget(std::string_view text) {
    const bool isPercent = text.ends_with('%');
    const std::optional<double> number = numberFrom(trimmed(text.substr(0, text.size() - (isPercent ? 1 : 0))));
    if (!number) {
        throw InputError("bad_option", concat("'", text, "' is not an error such as 0.05 or 5%."));
    }
    return isPercent ? *number / 100 : *number;
}

std::string errorPercentText(double error) {
    return std::isfinite(error) ? shortNumber(100 * error) + "%" : "not finite";
}

} // namespace tw
