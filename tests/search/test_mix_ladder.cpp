// The search for precisions on made-up layers, whose errors follow a known rule.
#include "engine/results/mixes.h"
#include "engine/search/mix_ladder.h"
#include "engine/search/random.h"

#include <QTest>

#include <cmath>
#include <limits>

using namespace tw;
using enum Precision;

namespace {

std::vector<MixLayer> madeUpLayers(std::uint64_t seed, int count) {
    Random random(seed);
    std::vector<MixLayer> layers(static_cast<std::size_t>(count));
    for (MixLayer& layer : layers) {
        const double seconds = 1 + random.fraction(), error = 0.001 * std::pow(50, random.fraction());
        layer.variants = {
            {F32, seconds}, {F16, 1.1 * seconds}, {W8, 0.8 * seconds, error / 4}, {I8, 0.4 * seconds, error}};
    }
    return layers;
}

/// Worse than the squares predict, as real layers often are.
Mix trueMixOf(const std::vector<MixLayer>& layers, const Precisions& precisions) {
    Mix mix{precisions};
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        const Variant& variant = *layers[layer].find(precisions[layer]);
        mix.seconds += variant.seconds;
        mix.error += std::pow(variant.sensitivity.value_or(0), 2);
    }
    mix.error = 1.4 * std::sqrt(mix.error);
    mix.reach = reachOf(std::vector(4, mix.error));
    return mix;
}

MixResults searched(const std::vector<MixLayer>& layers, double maxError) {
    PrecisionSearch search{.measuring = 4, .layers = layers, .mixes = {trueMixOf(layers, uniformMix(layers, F32))}};
    climbLadder(layers, maxError, [&](const Precisions& precisions) {
        return search.mixes.emplace_back(trueMixOf(layers, precisions)).reach;
    });
    return {search, maxError, search.fastestWithin(maxError)};
}

} // namespace

class MixLadderTest : public QObject {
    Q_OBJECT

private slots:
    void itComesNearTheBestMixWithFewMeasurements() {
        for (std::uint64_t seed = 0; seed < 10; ++seed) {
            const std::vector<MixLayer> layers = madeUpLayers(seed, 8);
            const MixResults results = searched(layers, 0.03);
            double best = std::numeric_limits<double>::infinity();
            for (int code = 0; code < 6561; ++code) {
                Precisions precisions(layers.size());
                int rest = code;
                for (Precision& precision : precisions) {
                    precision = std::array{F32, W8, I8}.at(std::exchange(rest, rest / 3) % 3);
                }
                const Mix mix = trueMixOf(layers, precisions);
                best = results.admits(mix) ? std::min(best, mix.seconds) : best;
            }
            const Mix& chosen = results.search.mixes[results.chosen.value()];
            QVERIFY(results.admits(chosen) && results.search.mixes.size() <= 12);
            QVERIFY2(chosen.seconds <= 1.08 * best, qPrintable(QString::number(chosen.seconds / best)));
        }
    }

    void aLooseBudgetTakesAllAndATightOneWhatItCan() {
        std::vector<MixLayer> layers = madeUpLayers(1, 40);
        MixResults results = searched(layers, 1);
        QVERIFY(results.search.mixes[results.chosen.value()].seconds <=
                1.02 * trueMixOf(layers, uniformMix(layers, I8)).seconds);
        QCOMPARE(searched(layers, 1e-6).chosen, 0U);
        QVERIFY(searched(layers, 1e-6).outcome().starts_with("Nothing but float32"));

        layers[7].variants[2].sensitivity = layers[7].variants[3].sensitivity = std::numeric_limits<double>::infinity();
        results = searched(layers, 1);
        const Precisions& chosen = results.search.mixes[results.chosen.value()].precisions;
        QVERIFY(chosen[7] == F32 && std::ranges::count(chosen, I8) >= 37);
    }

    void onlyVariantsThatSaveTimeAreWorthASensitivity() {
        const std::vector<MixLayer> layers = {{"small", {{F32, 1}, {F16, 0.99}, {W8, 0.7}, {I8, 0.5}}},
                                              {"attention", {{F32, 5}}},
                                              {"large", {{F32, 10}, {W8, 9}, {W4, 12}, {I8, 3}}}};
        std::string found;
        for (const auto& [layer, precision] : promisingVariants(layers)) {
            found += layers[layer].name + " " + std::string(nameOf(precision)) + "; ";
        }
        QCOMPARE(found, "large i8; small i8; small w8; ");
    }

    void errorsThatDifferReachFurther() {
        QCOMPARE(reachOf({0.04, 0.04, 0.04, 0.04}), 0.05);
        QCOMPARE(reachOf({0.04, 0.04, 1e-9, 0.04}), 0.05);
        QCOMPARE(reachOf({0.02, 0.005, 0.02, 0.005}), 0.08);
        QCOMPARE(reachOf({0, 0, 0, 0.04}), 0.05);
        QCOMPARE(reachOf({0}), 0.0);
        QVERIFY(std::isinf(reachOf({0, HUGE_VAL})));
    }

    void theFrontierAndTheChoiceLeaveOutWhatIsBeatenOrTooClose() {
        const PrecisionSearch search{.measuring = 4,
                                     .mixes = {{{F32}, 0, 10},
                                               {{F16}, 0.001, 9.9, 0, 0.002},
                                               {{W4}, 0.2, 8, 0, 0.3},
                                               {{W8}, 0.03, 7, 0, 0.04},
                                               {{I8}, 0.045, 4, 0, 0.06},
                                               {{BF16}, 0.035, 6.9, 0, 0.045}}};
        QCOMPARE(search.frontier(), (std::vector<std::size_t>{0, 1, 3, 5, 4}));
        QCOMPARE(search.fastestWithin(0.05), 3U);
        QCOMPARE(search.fastestWithin(0.01), 0U);
        QCOMPARE((MixResults{search, 0.05, 3}).verdictOf(4), "too close");
    }
};

QTEST_APPLESS_MAIN(MixLadderTest)
#include "test_mix_ladder.moc"
