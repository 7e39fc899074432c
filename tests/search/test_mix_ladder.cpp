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
    return mix;
}

MixResults searched(const std::vector<MixLayer>& layers, double maxError) {
    PrecisionSearch search{.measuring = 4, .layers = layers, .mixes = {trueMixOf(layers, uniformMix(layers, F32))}};
    climbLadder(layers, search.errorLimit(maxError), [&](const Precisions& precisions) {
        return search.mixes.emplace_back(trueMixOf(layers, precisions)).error;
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
                best = mix.error <= results.errorLimit() ? std::min(best, mix.seconds) : best;
            }
            const Mix& chosen = results.search.mixes[results.chosen.value()];
            QVERIFY(chosen.error <= results.errorLimit() && results.search.mixes.size() <= 11);
            QVERIFY2(chosen.seconds <= 1.08 * best, qPrintable(QString::number(chosen.seconds / best)));
        }
    }

    void aLooseBudgetTakesAllAndATightOneWhatItCan() {
        std::vector<MixLayer> layers = madeUpLayers(1, 40);
        MixResults results = searched(layers, 1);
        QVERIFY(results.search.mixes[results.chosen.value()].precisions == uniformMix(layers, I8));
        QCOMPARE(searched(layers, 1e-6).chosen, 0U);
        QVERIFY(searched(layers, 1e-6).outcome().starts_with("Nothing but float32"));

        layers[7].variants[2].sensitivity = layers[7].variants[3].sensitivity = std::numeric_limits<double>::infinity();
        results = searched(layers, 1);
        QCOMPARE(summaryOf(results.search.mixes[results.chosen.value()].precisions), "39 i8, 1 f32");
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

    void theFrontierAndTheChoiceLeaveOutWhatIsBeatenOrTooClose() {
        const PrecisionSearch search{
            .measuring = 4,
            .mixes = {{{F32}, 0, 10}, {{F16}, 0.001, 9.9}, {{W4}, 0.2, 8}, {{W8}, 0.03, 7}, {{I8}, 0.045, 4}}};
        QCOMPARE(search.frontier(), (std::vector<std::size_t>{0, 1, 3, 4}));
        QCOMPARE(search.fastestWithin(0.05), 3U);
        QCOMPARE(search.fastestWithin(0.01), 0U);
        QCOMPARE((MixResults{search, 0.05, 3}).verdictOf(4), "too close");
    }
};

QTEST_APPLESS_MAIN(MixLadderTest)
#include "test_mix_ladder.moc"
