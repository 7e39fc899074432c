#include "engine/trial/mix.h"

#include "engine/base/error.h"
#include "engine/trial/score.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace tw {

const Variant* MixLayer::find(Precision precision) const {
    const auto found = std::ranges::find(variants, precision, &Variant::precision);
    return found == variants.end() ? nullptr : &*found;
}

// Errors are about log-normal. Only those above the median tell of the tail: a blank input's may be any amount smaller.
double reachOf(std::vector<double> errors) {
    constexpr double deviations = 3;
    std::ranges::sort(errors);
    const std::size_t half = errors.size() / 2;
    const double median = std::sqrt(errors.at(half) * errors.at((errors.size() - 1) / 2));
    const double ofFew = errors.back() / (1 - 0.4 / std::sqrt(static_cast<double>(errors.size())));
    if (half == 0 || median == 0 || std::isinf(ofFew)) {
        return ofFew;
    }
    double squares = 0;
    for (const double error : std::span(errors).last(half)) {
        squares += std::pow(std::log(error / median), 2);
    }
    return std::max(ofFew, median * std::exp(deviations * std::sqrt(squares / static_cast<double>(half))));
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
