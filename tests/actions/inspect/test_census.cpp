#include "engine/actions/inspect/explanation.h"
#include "engine/results/causes.h"
#include "tests/toolchains/tools.h"

using namespace tw;
using namespace tw::test;

class CensusTest : public QObject {
    Q_OBJECT

    FailureCensus census_;
    std::int64_t lastId_ = 0;

    void add(Status status, const std::string& message, std::int64_t unroll, std::int64_t tile,
             std::optional<std::int64_t> retryOf = {}) {
        const Config config = {{"UNROLL", unroll}, {"TILE", tile}, {"FIXED", "yes"}};
        census_.add(
            {.trial = {.id = ++lastId_, .task = "k", .config = config, .outcome = {status, Phase::Check, message}},
             .retryOf = retryOf});
    }

private slots:
    void init() {
        census_ = {};
        lastId_ = 0;
    }

    void onlyValuesThatTellAreNamed() {
        for (int tile = 0; tile < 41; ++tile) {
            add(Status::Ok, "", 1 + tile % 2, tile);
            add(Status::WrongResult, concat("out[", tile, "] is 1.5; expected -2."), 16, tile);
        }
        add(Status::Crash, "It crashed.", 2, 5); // Half of those that passed have UNROLL=2.
        add(Status::Crash, "It crashed.", 2, 6);
        const std::vector<Cause> causes = census_.causes();
        QCOMPARE(causes.size(), 2U);
        QCOMPARE(sharedText(causes[0]), "all 41 have UNROLL=16");
        QCOMPARE(contrastText(causes[0].shared.front()), "no trial that passed has UNROLL=16");
        QCOMPARE(sharedText(causes[1]), "");
    }

    void aCombinationIsNamedThoughEachValuePasses() {
        for (int round = 0; round < 8; ++round) {
            add(Status::Ok, "", 1, 64);
            add(Status::Ok, "", 16, 8);
            add(Status::BuildError, "no", 16, 64);
        }
        QCOMPARE(sharedText(census_.causes().at(0)), "all 8 have TILE=64 and UNROLL=16");
    }

    void withNothingPassedNothingTells() {
        add(Status::Crash, "It crashed.", 1, 1);
        add(Status::Crash, "It crashed.", 1, 2);
        QVERIFY(census_.causes().at(0).shared.empty());
    }

    void aRetryTakesItsTrialsPlace() {
        add(Status::RunTimeout, "over 1 s", 1, 1);
        add(Status::RunTimeout, "over 1 s", 1, 2);
        add(Status::Ok, "", 1, 1, 1);
        add(Status::RunTimeout, "over 4 s", 1, 2, 2);
        QCOMPARE(census_.causes().at(0).trials, std::vector<std::int64_t>{4});
        QCOMPARE(census_.causes().at(0).message, "over 4 s");
    }

    void anExcerptMarksItsLine() {
        QCOMPARE(excerptOf("a\r\nb\r\nc\r\nd", 1), "> 1 | a\n  2 | b\n  3 | c\n");
        QCOMPARE(excerptOf("a", 7), "");
        QVERIFY(pointsInto({"./k.c", 1}, "C:\\src\\k.c"));
        QVERIFY(!pointsInto({"k.c", 1}, "/src/stack.c"));
    }
};

QTEST_GUILESS_MAIN(CensusTest)
#include "test_census.moc"
