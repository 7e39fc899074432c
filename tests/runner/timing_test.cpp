#include "engine/runner/recent_cache.h"
#include "engine/runner/sampling.h"
#include "engine/trial/statistics.h"

#include <QTest>

#include <cmath>
#include <numeric>
#include <random>

using namespace tw;
using Times = std::vector<double>;

namespace {

/// A kernel on a scripted clock.
struct ScriptedKernel {
    double secondsPerCall = 0;
    std::vector<int> batches;

    Samples sample(const TimingOptions& options, std::optional<double> bestSeconds = {}, double secondsLeft = 10) {
        const auto timeCalls = [this](int calls) {
            batches.push_back(calls);
            return calls * secondsPerCall;
        };
        return takeSamples(timeCalls, options, {secondsPerCall, bestSeconds, secondsLeft});
    }

    double spentSeconds() const { return std::accumulate(batches.begin(), batches.end(), 0.0) * secondsPerCall; }
};

Times noisy(double seconds, double noise, int count, std::mt19937& random) {
    std::lognormal_distribution<> factor(0, noise);
    Times times(count);
    std::ranges::generate(times, [&] { return seconds * factor(random); });
    return times;
}

} // namespace

class TimingTest : public QObject {
    Q_OBJECT

private slots:
    void calibratesToAnySpeed() {
        for (const double seconds : {2e-9, 3e-6, 4e-4}) {
            ScriptedKernel kernel{seconds};
            const Samples samples = kernel.sample({}, seconds);
            QCOMPARE(medianOf(samples.seconds), seconds);
            QVERIFY(samples.calls * seconds >= 0.0005 && samples.seconds.size() >= 5 && !samples.droppedEarly);
            QVERIFY(kernel.spentSeconds() < 0.01);
        }
    }

    void aClockThatStandsStillGivesNoZero() { QVERIFY(ScriptedKernel{0}.sample({}).seconds.front() > 0); }

    void dropsOnlyWhatIsClearlySlow() {
        QVERIFY(!ScriptedKernel{0.00115}.sample({}, 0.001).droppedEarly);
        QCOMPARE(ScriptedKernel{0.0013}.sample({}, 0.001).seconds.size(), 3U);
        QCOMPARE(ScriptedKernel{0.003}.sample({}, 0.001).seconds.size(), 2U);
        ScriptedKernel dreadful{0.5};
        QVERIFY(dreadful.sample({}, 0.001).droppedEarly && dreadful.batches.empty());

        int batch = 0;
        const Samples disturbed = takeSamples([&](int) { return batch++ == 0 ? 0.004 : 0.001; }, {}, {0.02, 0.001, 10});
        QVERIFY(!disturbed.droppedEarly);
    }

    void adaptiveTimingFitsTheLimit() {
        for (const double left : {0.5, 1.5, 2.5}) {
            ScriptedKernel kernel{0.6};
            QCOMPARE(kernel.sample({}, {}, left).seconds.front(), 0.6);
            QVERIFY(kernel.spentSeconds() < left);
        }
    }

    void autoTvmOptionsKeepTheirMeaning() {
        const auto batchesFor = [](const TimingOptions& options) {
            ScriptedKernel kernel{1.0 / 1024};
            kernel.sample(options, 1e-9);
            return kernel.batches;
        };
        QCOMPARE(batchesFor({7}), (std::vector{7, 7, 7}));
        QCOMPARE(batchesFor({{}, 2}), (std::vector{4, 4}));
        QCOMPARE(batchesFor({{}, 2, 0.1}), (std::vector{4, 103, 103}));
        QCOMPARE(batchesFor({100, 1, 0.1}), (std::vector{100, 161}));
        QCOMPARE(batchesFor({{}, 2, {}, 0, CacheMode::Flush}), (std::vector{1, 1}));
        QCOMPARE(ScriptedKernel{1e-6}.sample({.cache = CacheMode::Flush}).calls, 1);
    }

    void theTrueBestWinsDespiteLuckAndASlowdown() {
        const Times truth = {1.31, 1.05, 1.0};
        int turns = 0;
        const auto turn = [&](int index) {
            ++turns;
            const bool lucky = index == 1 && turns <= 3;
            return truth[index] * (turns > 16 ? 1.3 : 1) * (lucky ? 0.5 : 1);
        };
        const auto samples = takeTurns(3, turn, [](int rounds) { return rounds < 11; });
        QCOMPARE(compareRounds(samples[0], samples[2]).ratio, 1.31);
        const Comparison overTheLucky = compareRounds(samples[1], samples[2]);
        QVERIFY(!overTheLucky.tie && overTheLucky.ratio > 1);
        QCOMPARE(driftOf(samples[0]), 0.3);
        QVERIFY(driftWarning(samples[0]).value().find("30% longer") != std::string::npos);
    }

    void aTieIsCalledATie() {
        QVERIFY(compareRounds(Times{1.005, 1.005, 1.0051, 1.005, 1.005}, Times(5, 1)).tie);
        // A score that repeats exactly, such as a size, has no noise for a small gain to hide in.
        QVERIFY(!compareRounds(Times(9, 1.005), Times(9, 1)).tie);
        QVERIFY(!compareRounds(Times(9, 1.02), Times(9, 1)).tie);
        QVERIFY(compareRounds(Times{2, 2}, Times{1, 1}).tie);
        QVERIFY(compareRounds(Times(5, 1), Times{0.7, 1.3, 0.8, 1.1, 0.9}).tie);
    }

    void theErrorBarCoversTheTruth() {
        std::mt19937 random(1);
        for (const int rounds : {7, 20}) {
            int covered = 0;
            for (int attempt = 0; attempt < 2000; ++attempt) {
                const Comparison result =
                    compareRounds(noisy(1.2, 0.05, rounds, random), noisy(1, 0.05, rounds, random));
                covered += std::abs(result.ratio - 1.2) <= result.error ? 1 : 0;
            }
            QVERIFY2(covered > 1840 && covered < 1950, QByteArray::number(covered));
        }
    }

    void oneOddControlIsNoDrift() {
        for (const Times& control : {Times{1, 2}, Times{1, 1, 1, 2}, Times{0.5, 1, 1, 1}, Times{1, 1, 1, 1, 1, 1, 3}}) {
            QCOMPARE(driftOf(control), 0.0);
            QVERIFY(!driftWarning(control));
        }
        QCOMPARE(driftOf(Times{2, 2, 1.5, 1.5}), -0.25);
    }

    void warnsOfNoiseButNotOfOneOutlier() {
        std::mt19937 random(2);
        QVERIFY(std::abs(noiseOf(noisy(3, 0.05, 2000, random)) - 0.05) < 0.005);
        QVERIFY(noiseWarning(noisy(3, 0.3, 200, random)));
        QVERIFY(!noiseWarning(Times{1, 1.01, 0.99, 1, 9}));
    }

    void theCacheForgetsWhatWasUsedLongestAgo() {
        RecentCache<int> cache(10);
        std::string made;
        for (const char key : std::string("abacabZZa")) {
            cache.get({key}, key == 'Z' ? 50 : 5, [&] {
                made += key;
                return std::make_unique<int>();
            });
        }
        QCOMPARE(made, "abcbZa");
    }
};

QTEST_APPLESS_MAIN(TimingTest)
#include "timing_test.moc"
