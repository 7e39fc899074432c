#include "engine/search/mix_ladder.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw {
namespace {

double savingIn(const MixLayer& layer, const Variant& variant) {
    return layer.variants.front().seconds - variant.seconds;
}

/// The layers' errors are nearly independent, so their squares add up.
double squaredErrorOf(const Variant& variant) {
    return variant.sensitivity.value_or(0) * variant.sensitivity.value_or(0);
}

/// A mix, with what the layers' own figures predict of it.
struct Rung {
    std::vector<const Variant*> variants;
    double saving = 0;
    double squaredError = 0;

    Precisions precisions() const { return transformed(variants, &Variant::precision); }
};

/// Each layer's way from float32 to its fastest variant, merged into one list by the time saved for squared error.
class Ladder {
public:
    explicit Ladder(const std::vector<MixLayer>& layers) {
        for (std::size_t layer = 0; layer < layers.size(); ++layer) {
            bottom_.variants.push_back(&layers[layer].variants.front());
            const Variant* from = bottom_.variants.back();
            while (const std::optional<Move> move = bestMove(layer, layers[layer], *from)) {
                moves_.push_back(*move);
                from = move->to;
            }
        }
        std::ranges::sort(moves_, {},
                          [](const Move& move) { return std::tuple(move.price, move.layer, -move.to->seconds); });
    }

    const Rung& bottom() const { return bottom_; }

    /// The lowest that saves so much, or else the top.
    Rung rungSaving(double seconds) const {
        Rung rung = bottom_;
        for (auto move = moves_.begin(); move != moves_.end() && rung.saving < seconds; ++move) {
            take(*move, rung);
        }
        return rung;
    }

    /// A move that does not fit is passed over, since a smaller one may.
    Rung rungWithin(double squaredError) const {
        Rung rung = bottom_;
        for (const Move& move : moves_) {
            if (rung.squaredError + squaredErrorOf(*move.to) - squaredErrorOf(*rung.variants[move.layer]) <=
                squaredError) {
                take(move, rung);
            }
        }
        return rung;
    }

private:
    struct Move {
        std::size_t layer = 0;
        const Variant* to = nullptr;
        /// Squared error for each second saved.
        double price = 0;
    };

    static std::optional<Move> bestMove(std::size_t position, const MixLayer& layer, const Variant& from) {
        std::optional<Move> best;
        for (const Variant& to : layer.variants) {
            if (to.sensitivity && std::isfinite(squaredErrorOf(to)) && to.seconds < from.seconds) {
                const double price = (squaredErrorOf(to) - squaredErrorOf(from)) / (from.seconds - to.seconds);
                best = !best || price < best->price ? Move{position, &to, price} : best;
            }
        }
        return best;
    }

    static void take(const Move& move, Rung& rung) {
        const Variant*& variant = rung.variants[move.layer];
        if (move.to->seconds < variant->seconds) {
            rung.saving += variant->seconds - move.to->seconds;
            rung.squaredError += squaredErrorOf(*move.to) - squaredErrorOf(*variant);
            variant = move.to;
        }
    }

    Rung bottom_;
    std::vector<Move> moves_;
};

/// One side of the bracket around the limit.
struct Foothold {
    double saving = 0, predicted = 0, measured = 0;
};

} // namespace

std::vector<VariantPlace> promisingVariants(const std::vector<MixLayer>& layers) {
    constexpr double leastShareOfLayer = 0.05, leastShareOfBestSaving = 0.25;
    std::vector<VariantPlace> places;
    for (std::size_t position = 0; position < layers.size(); ++position) {
        const MixLayer& layer = layers[position];
        const double least =
            std::max(leastShareOfLayer * layer.variants.front().seconds,
                     leastShareOfBestSaving * savingIn(layer, std::ranges::min(layer.variants, {}, &Variant::seconds)));
        for (const Variant& variant : layer.variants) {
            if (savingIn(layer, variant) > least) {
                places.push_back({position, variant.precision});
            }
        }
    }
    std::ranges::sort(places, {}, [&](const VariantPlace& place) {
        const MixLayer& layer = layers[place.layer];
        return std::tuple(-savingIn(layer, *layer.find(place.precision)), place.layer, place.precision);
    });
    return places;
}

Precisions uniformMix(const std::vector<MixLayer>& layers, Precision precision) {
    return transformed(
        layers, [&](const MixLayer& layer) { return layer.find(precision) != nullptr ? precision : Precision::F32; });
}

double savingOf(const std::vector<MixLayer>& layers, const Precisions& precisions) {
    double seconds = 0;
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        seconds += savingIn(layers[layer], *layers[layer].find(precisions.at(layer)));
    }
    return seconds;
}

void climbLadder(const std::vector<MixLayer>& layers, double errorLimit,
                 const std::function<double(const Precisions&)>& errorOf) {
    constexpr int mostRefinements = 6;
    constexpr double smallestShareOfTime = 0.005;
    const Ladder ladder(layers);
    const double wholeSaving = ladder.rungSaving(std::numeric_limits<double>::infinity()).saving;
    Foothold within;
    std::optional<Foothold> beyond;
    // The last moves often add much error for hardly any time, so the rung just under the top is tried too.
    for (const double share : {0.25, 0.5, 0.75, 0.98, 2.0}) {
        const Rung rung = ladder.rungSaving(share * wholeSaving);
        const Foothold tried{rung.saving, std::sqrt(rung.squaredError), errorOf(rung.precisions())};
        if (tried.measured <= errorLimit) {
            within = tried;
            beyond.reset();
        } else if (!beyond) {
            beyond = tried;
        }
    }

    double wholeSeconds = 0;
    for (const Variant* variant : ladder.bottom().variants) {
        wholeSeconds += variant->seconds;
    }
    for (int step = 0;
         beyond && step < mostRefinements && beyond->saving - within.saving > smallestShareOfTime * wholeSeconds;
         ++step) {
        // Kept from the ends, so that the bracket shrinks even where the prediction is poor. From float32 the
        // prediction is all there is, and the limit may lie orders of magnitude under the first rung.
        const double share = std::clamp((errorLimit - within.measured) / (beyond->measured - within.measured),
                                        within.predicted > 0 || std::isinf(beyond->measured) ? 0.15 : 0.0, 0.85);
        const double aim = within.predicted + share * (beyond->predicted - within.predicted);
        const Rung rung = ladder.rungWithin(aim * aim);
        const Foothold tried{rung.saving, aim, errorOf(rung.precisions())};
        (tried.measured <= errorLimit ? within : *beyond) = tried;
    }
}

} // namespace tw
