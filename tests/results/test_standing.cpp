#include "engine/results/estimate.h"

#include <QTest>

using namespace tw;

namespace {

using Times = std::vector<double>;
using Entrant = Pairing::Entrant;

/// No clock gives the same time in every round.
Times steadily(double seconds) {
    Times times(9, seconds);
    times.back() *= 1.001;
    return times;
}

Times wildly(double seconds) {
    Times times;
    for (const double factor : {0.5, 2.0, 1.0, 0.6, 1.7, 1.0, 0.4, 2.2, 1.0}) {
        times.push_back(factor * seconds);
    }
    return times;
}

Entrant baselineAt(double seconds) {
    return {1, true, steadily(seconds)};
}

Pairing pairingOf(std::vector<Entrant> entrants, std::int64_t afterTrial = 9) {
    return {1, afterTrial, std::move(entrants)};
}

/// Trial 2 leads, at half the baseline's 10 s.
Standing withLeader() {
    Standing standing(Timed{1, 10});
    standing.add(pairingOf({baselineAt(10)}, 1));
    standing.add(pairingOf({baselineAt(10), {2, false, steadily(5)}}, 2));
    return standing;
}

Standing afterVerdictOn(std::vector<Entrant> finalists) {
    Standing standing = withLeader();
    Pairing pairing = pairingOf(std::move(finalists));
    pairing.verdict = standing.verdictOn(pairing);
    standing.add(pairing);
    return standing;
}

std::string textOf(const Standing& standing) {
    return verdictText({.standing = standing});
}

} // namespace

class StandingTest : public QObject {
    Q_OBJECT

private slots:
    void aTieLeavesTheLeaderInPlace() {
        Standing standing = withLeader();
        standing.add(pairingOf({{2, false, steadily(5)}, {3, false, steadily(4.98)}}));
        standing.add(pairingOf({{2, false, steadily(5)}, {4, false, wildly(4)}}));
        standing.add(pairingOf({{2, false, {5, 5}}, {5, false, {1, 1}}}));
        QCOMPARE(standing.lead()->trial, 2);
        QCOMPARE(standing.history().size(), 2U);
    }

    void scoresThatNeverVaryTieOnlyIfEqual() {
        Standing standing = withLeader();
        standing.add(pairingOf({{2, false, Times(9, 5)}, {3, false, Times(9, 5)}}));
        QCOMPARE(standing.lead()->trial, 2);
        standing.add(pairingOf({{2, false, Times(9, 5)}, {4, false, Times(9, 4.999)}}));
        QCOMPARE(standing.lead()->trial, 4);
    }

    void theFastestChallengerLeadsHoweverSlowTheMachine() {
        Standing standing = withLeader();
        standing.add(
            pairingOf({baselineAt(30), {2, false, steadily(15)}, {3, false, steadily(14)}, {4, false, steadily(12)}}));
        QCOMPARE(standing.lead()->trial, 4);
        QCOMPARE(standing.lead()->seconds, 12.0);
        QCOMPARE(standing.lead()->baseline->seconds, 30.0);
        QCOMPARE(textOf(standing), "2.50x over the baseline, unverified");

        standing.add(pairingOf({baselineAt(10), {4, false, steadily(4)}}));
        standing.add(pairingOf({baselineAt(20), {4, false, steadily(8)}}));
        QCOMPARE(standing.lead()->seconds, 4.0);
        QCOMPARE(standing.history().size(), 3U);
    }

    void aBaselineThatTookNoPartHasItsLeastMeasurement() {
        Standing standing = withLeader();
        standing.add(pairingOf({baselineAt(9), {2, false, steadily(5)}}));
        standing.add(pairingOf({{2, false, steadily(5)}, {3, false, steadily(1)}}));
        QCOMPARE(standing.lead()->baseline->seconds, 9.0);
    }

    void aVerdictKeepsALeaderThatNoFinalistBeats() {
        const Standing standing = afterVerdictOn({baselineAt(12), {2, false, steadily(6)}, {3, false, steadily(5.97)}});
        QCOMPARE(standing.lead()->trial, 2);
        QCOMPARE(standing.lead()->seconds, 6.0);
        QCOMPARE(textOf(standing), "2.00x ± 0.01 over the baseline, verified");
    }

    void aVerdictWithoutAGainGoesToTheBaseline() {
        const Standing standing = afterVerdictOn({baselineAt(10), {2, false, steadily(9.95)}});
        QCOMPARE(standing.lead()->trial, 1);
        QCOMPARE(*standing.lead()->speedup(), 1.0);
        QCOMPARE(textOf(standing), "no gain found");
    }

    void noiseDoesNotTakeAGainAway() {
        const Standing standing = afterVerdictOn({baselineAt(10), {2, false, wildly(7)}});
        QCOMPARE(standing.lead()->trial, 2);
        QCOMPARE(textOf(standing), "2.00x over the baseline, unverified");
    }

    void theErrorBarHoldsTheRoundsRatios() {
        const Standing standing =
            afterVerdictOn({{1, true, {10, 10, 10, 10, 30, 30, 30}}, {2, false, {5, 5, 5, 6, 15, 15, 15}}});
        QCOMPARE(*standing.lead()->speedup(), 10.0 / 6);
        QVERIFY(*standing.lead()->speedup() + standing.lead()->error >= 2 - 1e-9);
    }

    void leadersThatNeverMetAreComparedThroughTheirBaselines() {
        Standing standing = withLeader();
        standing.add(pairingOf({{11, true, steadily(4)}}));
        standing.add(pairingOf({{11, true, steadily(4)}, {12, false, steadily(3)}}));
        QCOMPARE(standing.lead()->trial, 2);
        standing.add(pairingOf({{11, true, steadily(30)}, {13, false, steadily(10)}}));
        QCOMPARE(standing.lead()->trial, 13);
    }

    void anEstimateSumsTheLeadersAndHasTheirHistory() {
        Standing other(Timed{3, 2});
        other.addUnpaired({3, 2}, 1);
        other.addUnpaired({4, 3}, 1);
        other.addUnpaired({5, 1}, 1);
        const Standing first = withLeader();
        const std::vector<Share> shares{{1, &first}, {3, &other}};
        QCOMPARE(estimateOf(shares, 0.5)->seconds, 8.5);
        QCOMPARE(*estimateOf(shares, 0.5)->baselineSeconds, 16.5);
        const std::vector<EstimateStep> steps = estimateHistoryOf(shares, 0.5);
        QCOMPARE(steps.size(), 2U);
        QCOMPARE(steps[0].afterTrial, 3);
        QCOMPARE(steps[0].seconds, 11.5);
        QCOMPARE(steps[1].afterTrial, 5);
        QCOMPARE(steps[1].seconds, 8.5);
        QVERIFY(!estimateOf({{1, &first}, {1, nullptr}}));
    }

    void theLatestRunIsThisMachinesOwn() {
        const RunConditions here{.cpu = "A"};
        const std::vector<Run> runs{{.id = 1, .conditions = here, .startedAt = 20},
                                    {.id = 2, .conditions = here, .startedAt = 10},
                                    {.id = 3, .conditions = {.device = "B (linux)", .cpu = "B"}, .startedAt = 30},
                                    {.id = 4, .conditions = {.generator = "import:t4"}, .startedAt = 40}};
        std::vector<std::int64_t> ids;
        for (const Run& run : latestFirst(runs)) {
            ids.push_back(run.id);
        }
        QCOMPARE(ids, (std::vector<std::int64_t>{1, 2, 3, 4}));
    }
};

QTEST_APPLESS_MAIN(StandingTest)
#include "test_standing.moc"
