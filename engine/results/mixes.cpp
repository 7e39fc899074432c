#include "engine/results/mixes.h"

#include "engine/base/text.h"
#include "engine/trial/score.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tw {
namespace {

std::vector<std::size_t> byAscendingError(const std::vector<Mix>& mixes) {
    std::vector<std::size_t> order(mixes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::size_t mix) { return std::tuple(mixes[mix].error, mixes[mix].seconds, mix); });
    return order;
}

} // namespace

std::size_t PrecisionSearch::fastestWithin(double maxError) const {
    // Accuracy is not given up for what may be noise.
    constexpr double leastSpeedup = 1.02;
    std::size_t fastest = 0;
    for (const std::size_t mix : byAscendingError(mixes)) {
        const bool gains = mixes[mix].seconds * leastSpeedup <= mixes[fastest].seconds;
        fastest = mixes[mix].reach <= maxError && gains ? mix : fastest;
    }
    return fastest;
}

std::vector<std::size_t> PrecisionSearch::frontier() const {
    std::vector<std::size_t> unbeaten;
    for (const std::size_t mix : byAscendingError(mixes)) {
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
    return mix == chosen               ? "chosen"
           : admits(search.mixes[mix]) ? "within budget"
           : error <= maxError         ? "too close"
                                       : "over budget";
}

std::string MixResults::errorSentence(std::size_t mix) const {
    const Mix& own = search.mixes.at(mix);
    return concat("Mix ", mix + 1, " (", summaryOf(own.precisions), ") has an error of ", errorPercentText(own.error),
                  " on ", countText(search.measuring, "sample"), ".");
}

std::string MixResults::marginSentence() const {
    return concat("Other inputs show larger errors than ", countText(search.measuring, "sample"),
                  ", so a mix must leave room under the budget of ", errorPercentText(maxError), ".");
}

std::string MixResults::outcome() const {
    if (!chosen) {
        return "The search has not ended, so no mix is chosen yet.";
    }
    const Mix& mix = search.mixes.at(*chosen);
    if (lowersAny(mix.precisions)) {
        return concat(errorSentence(*chosen), " Before tuning, it is ", fixedText(search.speedupOf(mix), 2),
                      "x as fast as float32. Other inputs may reach ", errorPercentText(mix.reach),
                      ", within the budget of ", errorPercentText(maxError), ".");
    }
    std::vector<Mix> others = search.mixes;
    std::erase_if(others, [](const Mix& other) { return !lowersAny(other.precisions); });
    if (others.empty()) {
        return "No layer of this model can be lowered, so it stays in float32.";
    }
    if (const Mix nearest = std::ranges::min(others, {}, &Mix::reach); !admits(nearest)) {
        return concat(
            "Nothing but float32 meets the budget, so the model stays in float32. The least error of a lowered mix is ",
            errorPercentText(nearest.error), ", and may reach ", errorPercentText(nearest.reach),
            " on other inputs; allow that much to use it.");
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
