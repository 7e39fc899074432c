#include "engine/results/mixes.h"

#include "engine/base/text.h"
#include "engine/trial/score.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tw {

double PrecisionSearch::errorLimit(double maxError) const {
    return maxError * (1 - 0.4 / std::sqrt(static_cast<double>(std::max<std::int64_t>(measuring, 1))));
}

std::size_t PrecisionSearch::fastestWithin(double maxError) const {
    // Accuracy is not given up for what may be noise.
    constexpr double leastSpeedup = 1.02;
    std::size_t fastest = 0;
    for (const std::size_t mix : frontier()) {
        fastest = mixes[mix].error <= errorLimit(maxError) && speedupOf(mixes[mix]) >= leastSpeedup ? mix : fastest;
    }
    return fastest;
}

std::vector<std::size_t> PrecisionSearch::frontier() const {
    std::vector<std::size_t> byError(mixes.size());
    std::iota(byError.begin(), byError.end(), 0);
    std::ranges::sort(byError, {},
                      [&](std::size_t mix) { return std::tuple(mixes[mix].error, mixes[mix].seconds, mix); });
    std::vector<std::size_t> unbeaten;
    for (const std::size_t mix : byError) {
        if (std::isfinite(mixes[mix].error) &&
            (unbeaten.empty() || mixes[mix].seconds < mixes[unbeaten.back()].seconds)) {
            unbeaten.push_back(mix);
        }
    }
    return unbeaten;
}

std::optional<std::size_t> PrecisionSearch::positionOf(const Precisions& precisions) const {
    const auto found = std::ranges::find(mixes, precisions, &Mix::precisions);
    return found == mixes.end() ? std::nullopt : std::optional<std::size_t>(found - mixes.begin());
}

std::string PrecisionSearch::captionOf(std::size_t mix) const {
    const Mix& own = mixes.at(mix);
    return concat("Mix ", mix + 1, ": ", summaryOf(own.precisions), " · error ", errorPercentText(own.error), " · ",
                  durationText(own.seconds), " · ", fileSizeText(own.weightBytes));
}

std::string MixResults::verdictOf(std::size_t mix) const {
    const double error = search.mixes.at(mix).error;
    return mix == chosen           ? "chosen"
           : error <= errorLimit() ? "within budget"
           : error <= maxError     ? "too close"
                                   : "over budget";
}

std::string MixResults::errorSentence(std::size_t mix) const {
    const Mix& own = search.mixes.at(mix);
    return concat("Mix ", mix + 1, " (", summaryOf(own.precisions), ") has an error of ", errorPercentText(own.error),
                  " on ", countText(search.measuring, "sample"), ".");
}

std::string MixResults::marginSentence() const {
    return concat("To keep other inputs within the budget of ", errorPercentText(maxError), ", a mix may have ",
                  errorPercentText(errorLimit()), " on ", countText(search.measuring, "sample"), ".");
}

std::string MixResults::outcome() const {
    if (!chosen) {
        return "The search has not ended, so no mix is chosen yet.";
    }
    const Mix& mix = search.mixes.at(*chosen);
    if (lowersAny(mix.precisions)) {
        return concat(errorSentence(*chosen), " Before tuning, it is ", fixedText(search.speedupOf(mix), 2),
                      "x as fast as float32. ", marginSentence());
    }
    std::vector<Mix> others = search.mixes;
    std::erase_if(others, [](const Mix& other) { return !lowersAny(other.precisions); });
    if (others.empty()) {
        return "No layer of this model can be lowered, so it stays in float32.";
    }
    const double least = std::ranges::min(others, {}, &Mix::error).error;
    if (least > errorLimit()) {
        return concat("Nothing but float32 meets the budget, so the model stays in float32. ", marginSentence(),
                      " The least error of a lowered mix is ", errorPercentText(least), "; allow more to use one.");
    }
    return concat("No mix within the budget of ", errorPercentText(maxError),
                  " is faster than float32, so the model stays in float32. A smaller one can still be exported.");
}

std::string sensitivityText(const MixLayer& layer, Precision precision) {
    const Variant* shown = nullptr;
    for (const Variant& variant : layer.variants) {
        if (variant.sensitivity && (precision == variant.precision || precision == Precision::F32) &&
            (shown == nullptr || variant.seconds < shown->seconds)) {
            shown = &variant;
        }
    }
    if (shown == nullptr) {
        return {};
    }
    return errorPercentText(shown->sensitivity.value_or(0)) +
           (shown->precision == precision ? "" : concat(" as ", nameOf(shown->precision)));
}

std::string fileSizeText(std::int64_t bytes) {
    const auto size = static_cast<double>(bytes);
    return size < 1e6 ? fixedText(size / 1e3, 1) + " kB" : fixedText(size / 1e6, 1) + " MB";
}

} // namespace tw
