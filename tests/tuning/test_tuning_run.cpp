#include "tests/tuning/rig.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

class TuningRunTest : public QObject {
    Q_OBJECT

private slots:
    void theTrueBestWinsDespiteLuckAndASlowdown_data() {
        QTest::addColumn<int>("bestPlace");
        QTest::newRow("before the slowdown") << 20;
        QTest::newRow("as it begins") << 51;
        QTest::newRow("after it") << 80;
    }

    void theTrueBestWinsDespiteLuckAndASlowdown() {
        QFETCH(int, bestPlace);
        Rig rig;
        // Many are nearly as good, and all that come early look better than the best does once the machine is slow.
        rig.script.seconds = [&](const std::string&, int place) {
            return place == 0 ? 1e-3 : place == bestPlace ? 0.8e-3 : 0.85e-3 + 1e-6 * (place % 37);
        };
        rig.script.luck = [](int place) { return place == 10 ? 0.4 : 1; };
        rig.script.slowness = [](int measured) { return measured > 50 ? 1.3 : 1; };
        const RunSummary summary = rig.tune({.trials = 100});

        QCOMPARE(summary.bests.at(0).trial.id, bestPlace + 1);
        QCOMPARE(verdictText(summary.bests.at(0)), "1.25x ± 0.01 over the baseline, verified");
        QVERIFY2(rig.said("30% longer"), rig.notices.c_str());
        QCOMPARE(rig.script.outOfTurn, 0);

        QVERIFY(warningsAbout(summary.bests, Study(rig.file).runs()).at(0).find("30% longer") != std::string::npos);

        // The tuner was told corrected times, while the study also keeps what was measured.
        const Best& best = summary.bests.at(0);
        const std::vector<TrialRecord> history = Study(rig.file).history(best.task.id, best.conditions);
        QCOMPARE(*history.at(10).trial.seconds, 0.4 * 0.86e-3);
        QCOMPARE(*history.at(10).steadySeconds(), 0.86e-3);
        QCOMPARE(*history.at(90).steadySeconds(), 0.866e-3);
    }

    void atEveryPauseTheFastestTrialSoFarLeads() {
        const auto trueSeconds = [](int place) {
            return 1e-3 * (1 + (place + 5) * 7 % 13) / (1 + std::floor(place / 10.0));
        };
        for (int pausedAt = 2; pausedAt < 40; ++pausedAt) {
            Rig rig;
            rig.script.seconds = [&](const std::string&, int place) { return trueSeconds(place); };
            rig.script.luck = [](int place) { return place % 6 == 4 ? 0.2 : 1; };
            // The control after the second batch finds the machine three times as slow as it was for any trial.
            rig.script.slowness = [](int measured) { return measured == 17 ? 2.94 : 1; };
            rig.onTrial = [&](const Trial& trial) {
                rig.controls.paused = rig.controls.paused || trial.id == pausedAt;
            };
            std::vector<Trial> trials;
            std::optional<Best> best;
            rig.script.onIdle = [&] {
                trials = rig.trials();
                best = Study(rig.file).bests().at(0);
                rig.controls.stop = true;
            };
            rig.tune({.trials = 50});

            double fastest = trueSeconds(0);
            for (const Trial& trial : trials) {
                fastest = std::min(fastest, trueSeconds(static_cast<int>(trial.id) - 1));
            }
            QCOMPARE(trueSeconds(static_cast<int>(best.value().trial.id) - 1), fastest);
            QCOMPARE(Study(rig.file).kernel(best->trial.id).value().symbol, concat(best->trial.id - 1));
        }
    }

    void aChallengerThatNoiseHidesIsTimedAgainAtOnce() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 3 ? 0.05 : 0.1; };
        // In the first pairing, two rounds of three show it slower.
        rig.script.noise = [calls = 0](std::size_t module, int round) mutable {
            return ++calls <= 6 && module == 1 ? std::array{5.0, 1.0, 3.0}.at(round) : 1;
        };
        rig.stopAfter(5);
        QCOMPARE(rig.tune({.trials = 50}).bests.at(0).trial.id, 4);
    }

    void aKernelThatCrashesWhenRepeatedIsNeverTheWinner() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 5 ? 1e-4 : place == 2 ? 5e-4 : 1e-3; };
        rig.script.status = [](int place, int run) { return place == 5 && run > 2 ? Status::Crash : Status::Ok; };
        rig.stopAfter(40);
        QCOMPARE(rig.tune({.trials = 50}).bests.at(0).trial.id, 3);
        QCOMPARE(rig.trials().at(5).outcome.status, Status::Crash);
    }

    void errorsOfTheCorrectionDoNotAddUp() {
        Rig rig;
        // All kernels are equal, but each seems a little faster than the last, and again when the two are compared.
        rig.script.seconds = [](const std::string&, int) { return 1e-3; };
        rig.script.luck = [](int place) { return place == 0 ? 1 : 0.99 - 1e-5 * place; };
        rig.script.noise = [](std::size_t module, int) { return 1 - 0.02 * static_cast<double>(module); };
        const Best best = rig.tune({.trials = 200}).bests.at(0);
        for (const TrialRecord& record : Study(rig.file).history(best.task.id, best.conditions)) {
            QVERIFY2(record.drift < 1.15, concat(record.drift).c_str());
        }
    }

    void luckAmongEqualKernelsNeitherEatsTheBudgetNorHidesAGain() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 150 ? 0.92e-3 : 1e-3; };
        rig.script.luck = [](int place) { return place == 0 || place == 150 ? 1 : 0.95; };
        rig.stopAfter(300);
        QCOMPARE(rig.tune({.trials = 400}).bests.at(0).trial.id, 151);
        const Run run = Study(rig.file).runs().at(0);
        QVERIFY2(run.profile.at("control") < 0.2 * run.elapsedSeconds, concat(run.profile.at("control")).c_str());
    }

    void aGainThatNoiseHidesGetsMoreRounds() {
        const auto roundsWith = [](double noise) {
            Rig rig;
            rig.script.seconds = [](const std::string&, int place) { return place == 0 ? 0.1 : 0.095; };
            rig.script.noise = [=](std::size_t module, int round) {
                return module == 0 ? 1 : 1 + noise * (round % 3 - 1);
            };
            return rig.tune({.trials = 2}).bests.at(0).trial.samples.size();
        };
        QVERIFY(roundsWith(0.2) >= roundsWith(0) + 7);
    }

    void aLuckyBaselineDoesNotHideAGain() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 3 ? 0.8e-3 : 1e-3; };
        rig.script.luck = [](int place) { return place == 0 ? 0.5 : 1; };
        QCOMPARE(rig.tune({.trials = 30}).bests.at(0).trial.id, 4);
    }

    void theBaselineWinsWhenNothingBeatsIt() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 0 ? 1e-3 : 0.998e-3; };
        rig.script.noise = [](std::size_t, int round) { return round == 0 ? 1.001 : 1; };
        const Best best = rig.tune({.trials = 20}).bests.at(0);
        QVERIFY(best.trial.baseline);
        QCOMPARE(verdictText(best), "no gain found");
        QCOMPARE(*best.lead().speedup(), 1.0);
        QCOMPARE(Study(rig.file).kernel(best.trial.id)->symbol, "0");
    }

    void aKernelThatFailsWhenRepeatedCannotWin() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 5 ? 1e-4 : place == 6 ? 5e-4 : 1e-3; };
        rig.script.status = [](int place, int run) { return place == 5 && run > 0 ? Status::WrongResult : Status::Ok; };
        QCOMPARE(rig.tune({.trials = 30}).bests.at(0).trial.id, 7);
        QVERIFY(rig.said("Trial 6 "));
    }

    void theTimeGoesWhereTheWorkIs() {
        const std::vector<std::string> specs = {"dense:m=900,n=64,k=64", "dense:m=90,n=64,k=64",
                                                "dense:m=10,n=64,k=64"};
        Rig rig;
        rig.script.seconds = [](const std::string& spec, int place) {
            return 1e-9 * static_cast<double>(flopOf(parseOperator(spec))) * (1 + 1.0 / (2 + place));
        };
        rig.plan(specs, {.seconds = 60});
        const RunSummary summary = rig.resume();

        QVERIFY2(rig.script.clock > 54 && rig.script.clock < 66, concat(rig.script.clock).c_str());
        QCOMPARE(summary.bests.size(), 3U);
        QVERIFY(std::all_of(summary.bests.begin(), summary.bests.end(),
                            [](const Best& best) { return best.lead().verified; }));
        QVERIFY(rig.script.built[specs[0]].size() >
                rig.script.built[specs[1]].size() + rig.script.built[specs[2]].size());
        for (const Progress& report : rig.reports) {
            QVERIFY(report.trials == 0 || std::abs(report.elapsedSeconds + *report.secondsLeft - 60) < 6);
        }
        double profiled = 0;
        for (const auto& [stage, seconds] : summary.profile) {
            profiled += seconds;
        }
        QCOMPARE(profiled, summary.elapsedSeconds);
    }

    void aHangingKernelDoesNotOverrunTheTime() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 30 ? 1000 : 1e-3; };
        const RunSummary summary = rig.tune({.seconds = 5});
        QVERIFY2(rig.script.clock < 5.5, concat(rig.script.clock).c_str());
        QCOMPARE(summary.trials, 30);
        QVERIFY(summary.bests.at(0).lead().verified);
    }

    void slowKernelsAreVerifiedWithinTheTime() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 0 ? 0.5 : 0.4; };
        const RunSummary summary = rig.tune({.seconds = 60});
        QVERIFY2(rig.script.clock > 54 && rig.script.clock < 66, concat(rig.script.clock).c_str());
        QVERIFY(summary.bests.at(0).lead().verified && summary.bests.at(0).lead().gained());
    }

    void onlyTimedOutTrialsAreRetriedUnderALongerLimit() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 3 || place == 7 ? 3 : 0.01; };
        rig.options.runTimeoutSeconds = 1;
        QCOMPARE(rig.tune({.trials = 10}).failures, 2);
        QCOMPARE(rig.resume().trials, 0);
        QVERIFY(rig.said("budget is spent"));

        rig.options.runTimeoutSeconds = 20;
        QCOMPARE(rig.resume().trials, 2);
        const std::vector<Trial> trials = rig.trials();
        QVERIFY(trials.at(10).config == trials.at(3).config && trials.at(10).outcome.ok());
        QVERIFY(trials.at(11).config == trials.at(7).config && trials.at(11).outcome.ok());
        QVERIFY(Study(rig.file).failures().empty());

        rig.options.runTimeoutSeconds = 40;
        QCOMPARE(rig.resume().trials, 0);
    }

    void theDefaultLimitGrowsWithTheBaseline() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 0 ? 2 : 3; };
        QCOMPARE(rig.tune({.trials = 3}).failures, 0);
        QVERIFY(rig.script.measured.at(1).timeoutSeconds > 12);
        QCOMPARE(*rig.script.measured.at(1).bestSeconds, 2.0);
    }

    void aTaskWhoseFirstTrialsFailAlikeStops() {
        Rig rig;
        rig.script.status = [](int, int) { return Status::Crash; };
        const RunSummary summary = rig.tune({.trials = 100});
        QCOMPARE(summary.trials, 6);
        QCOMPARE(summary.errorCode, "no_trial_succeeded");
        QVERIFY(!summary.badInput);
        QVERIFY(rig.said("failed alike (crash): Kernel 5 went wrong."));
    }

    void aFailedBaselineStillLeavesAWinner() {
        Rig rig;
        rig.script.status = [](int place, int) {
            return place >= 12 ? Status::Ok : place % 2 == 0 ? Status::Crash : Status::WrongResult;
        };
        const RunSummary summary = rig.tune({.trials = 20});
        QCOMPARE(summary.trials, 20);
        QCOMPARE(verdictText(summary.bests.at(0)), "verified; the baseline failed");
        QVERIFY(!summary.bests.at(0).lead().baseline);
    }

    void resumingFinishesTheStoredBudgetAndAddsToIt() {
        Rig rig;
        rig.options.tuner = "auto";
        rig.stopAfter(13);
        const RunSummary stopped = rig.tune({.trials = 30});
        QCOMPARE(stopped.state, RunState::Stopped);
        QVERIFY(!stopped.bests.at(0).lead().verified);

        QCOMPARE(rig.resume({.trials = 5}).trials, 22);
        QCOMPARE(rig.reports.back().trials, 35);
        QCOMPARE(rig.resume({.trialsPerTask = 4}).trials, 4);
        QCOMPARE(rig.tune({.trials = 3}).trials, 3);
        QCOMPARE(distinctConfigs(rig.trials()), 42U);
        QVERIFY(Study(rig.file).bests().at(0).lead().verified);
    }

    void aResumedTunerKnowsTheHistory() {
        // The same seed and the same configs so far: only what was measured can make the proposals differ.
        const auto proposalsAfter = [](bool earlyOnesAreFast) {
            Rig rig;
            rig.script.seconds = [=](const std::string&, int place) {
                return (place < 20) == earlyOnesAreFast ? 1e-3 : 5e-3;
            };
            rig.tune({.trials = 40});
            rig.options.tuner = "xgb";
            rig.resume({.trials = 8});
            return rig.script.built[dense];
        };
        QVERIFY(proposalsAfter(true) == proposalsAfter(true));
        QVERIFY(proposalsAfter(true) != proposalsAfter(false));
    }

    void resumingATimeBudgetSpendsWhatIsLeft() {
        Rig rig;
        rig.stopAfter(100);
        rig.tune({.seconds = 10});
        rig.resume();
        QVERIFY2(rig.script.clock > 9 && rig.script.clock < 11, concat(rig.script.clock).c_str());
    }

    void aBudgetOfAnotherKindIsSpentAfterTheStoredOne() {
        Rig rig;
        rig.stopAfter(5);
        rig.tune({.trials = 20});
        rig.resume({.seconds = 3});
        const std::vector<Run> runs = Study(rig.file).runs();
        QCOMPARE(runs.size(), 3U);
        QCOMPARE(rig.trials().at(19).run, runs[1].id);
        QCOMPARE(rig.trials().at(20).run, runs[2].id);
        QVERIFY(std::abs(runs[2].elapsedSeconds - 3) < 0.3);
    }

    void otherConditionsStartFromTheBaseline() {
        Rig rig;
        rig.stopAfter(6);
        rig.tune({.trials = 10});
        rig.options.threads = 2;
        QCOMPARE(rig.resume().trials, 4);
        QVERIFY(rig.trials().at(6).baseline && rig.trials().at(6).threads == 2);
        QVERIFY(rig.said("thread count"));
    }

    void earlyStoppingCountsFromTheLastGain() {
        Rig rig;
        rig.script.seconds = [](const std::string&, int place) { return place == 4 ? 0.5e-3 : 1e-3 + 1e-6 * place; };
        const std::int64_t trials = rig.tune({.trials = 500, .earlyStopping = 10}).trials;
        QVERIFY2(trials >= 15 && trials < 23, concat(trials).c_str());
    }

    void aPauseIsNotTakenFromTheBudget() {
        Rig rig;
        rig.onTrial = [&](const Trial& trial) { rig.controls.paused = rig.controls.paused || trial.id == 5; };
        rig.script.onIdle = [&] { rig.controls.paused = rig.script.clock < 100; };
        const RunSummary summary = rig.tune({.seconds = 5});
        QVERIFY(rig.script.clock > 104);
        QVERIFY(std::abs(summary.elapsedSeconds - 5) < 0.5);
    }

    void aWarmStartTriesTheEarlierWinnerFirst() {
        Rig earlier;
        earlier.script.seconds = [](const std::string&, int place) { return place == 25 ? 0.5e-3 : 1e-3; };
        const Config winner = earlier.tune({.trials = 30}).bests.at(0).trial.config;
        Rig rig;
        rig.options = {.warmStart = {earlier.file}};
        rig.tune({.trials = 9});
        const std::vector<Config>& tried = rig.script.built[dense];
        QVERIFY(std::find(tried.begin(), tried.end(), winner) != tried.end());
        QVERIFY(rig.said("learnt from 30 trials"));
    }

    void aModelsTasksAreTimedWithColdWeights() {
        const WorkloadRequest model{pathText(pathFromText(QCoreApplication::applicationDirPath().toStdString()) /
                                             "examples" / "resnet_mini.onnx")};
        const auto modeOf = [](const WorkloadRequest& workload, const std::string& cache) {
            Rig rig;
            rig.options.cache = cache;
            rig.run(workload, {.trials = 1});
            return rig.script.measured.at(0).timing.cache;
        };
        QCOMPARE(modeOf(model, ""), CacheMode::ColdWeights);
        QCOMPARE(modeOf(model, "warm"), CacheMode::Warm);
        QCOMPARE(modeOf({dense}, ""), CacheMode::Warm);
        QCOMPARE(modeOf({dense}, "model"), CacheMode::ColdWeights);
    }

    void aTargetThatCannotRunIsNamedBeforeAnyTrial() {
        Rig rig;
        rig.options.target = "neon";
        const RunSummary summary = rig.tune({.trials = 5});
        QVERIFY(summary.badInput);
        QCOMPARE(summary.errorCode, "target_conflict");
        QVERIFY(rig.folder.snapshot().empty());
    }
};

QTEST_GUILESS_MAIN(TuningRunTest)
#include "test_tuning_run.moc"
