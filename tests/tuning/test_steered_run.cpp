// Controls that arrive through the study at chosen moments, and what the run publishes there.
#include "engine/study/database.h"
#include "engine/trial/choices.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/tuning/steering/progress_json.h"
#include "engine/tuning/steering/steering.h"
#include "tests/tuning/rig.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

constexpr const char* large = "dense:m=900,n=64,k=64";
constexpr const char* small = "dense:m=10,n=64,k=64";

std::string idOf(const std::string& spec) {
    return taskIdOf(parseOperator(spec));
}

struct SteeredRig : Rig {
    SteeredRig() {
        // So slow that the run looks for controls during every trial.
        script.seconds = [](const std::string& spec, int place) {
            return (spec == large ? 0.3 : 0.03) * (1 + 1.0 / (2 + place));
        };
        options.runTimeoutSeconds = 100;
        onTrial = [this](const Trial& trial) {
            for (auto [next, end] = plans.equal_range(trial.id); next != end; ++next) {
                post(next->second);
            }
        };
    }

    void after(std::int64_t trial, const std::string& words) { plans.emplace(trial, words); }

    void post(const std::string& words) {
        const Study study(file);
        posted.push_back(postControl(study, study.runs().back().id, rowOf(parseControl(split(words, ' ')))));
    }

    /// Among the trials with ids from `first` to `last`.
    std::ptrdiff_t count(std::int64_t first, std::int64_t last, const std::function<bool(const Trial&)>& holds) const {
        return std::ranges::count_if(
            trials(), [&](const Trial& trial) { return trial.id >= first && trial.id <= last && holds(trial); });
    }

    std::multimap<std::int64_t, std::string> plans;
    std::vector<std::int64_t> posted;
};

auto isOf(const std::string& spec) {
    return [id = idOf(spec)](const Trial& trial) { return trial.task == id; };
}

auto has(const std::string& knob, std::int64_t value) {
    return [pins = Config{{knob, value}}](const Trial& trial) { return agreesWith(trial.config, pins); };
}

Space flagSpace() {
    return {.knobs = {{"FLAGS", {"-O1", "-Wl,-O1", "-Wl,N=2"}}, {"N", {std::int64_t{1}, std::int64_t{2}}}},
            .constraints = {{"N < 2 or FLAGS != '-O1'", [](const Point& point) { return point != Point{0, 1}; }}},
            .baseline = {0, 0}};
}

} // namespace

class SteeredRunTest : public QObject {
    Q_OBJECT

private slots:
    void aSkippedTaskGetsNoTrialUntilItIsBack() {
        SteeredRig rig;
        rig.plan({large, small}, {.trials = 80});
        rig.after(12, "skip " + idOf(large));
        rig.after(40, "unskip " + idOf(large));
        QCOMPARE(rig.resume().trials, 80);
        QCOMPARE(rig.count(14, 40, isOf(large)), 0);
        QVERIFY(rig.count(41, 80, isOf(large)) > 0);
        QCOMPARE(distinctConfigs(rig.trials()), 80U);
    }

    void aFavouredTaskGetsEveryOtherRound() {
        const auto trialsOfSmall = [](bool favoured) {
            SteeredRig rig;
            rig.script.seconds = [](const std::string& spec, int) { return spec == large ? 1e-2 : 1e-5; };
            rig.plan({large, small}, {.trials = 66});
            TuningRequest request{.study = rig.file, .options = rig.options};
            request.controls = {{favoured ? Control::Action::Favour : Control::Action::Unfavour, idOf(small)}};
            rig.run(request);
            return rig.count(1, 66, isOf(small));
        };
        QCOMPARE(trialsOfSmall(false), 1);
        QCOMPARE(trialsOfSmall(true), 33);
    }

    void aPinHoldsUntilItIsTakenOut_data() {
        QTest::addColumn<QString>("tuner");
        for (const char* tuner : {"auto", "xgb", "ga", "random", "grid"}) {
            QTest::newRow(tuner) << tuner;
        }
    }

    void aPinHoldsUntilItIsTakenOut() {
        QFETCH(QString, tuner);
        SteeredRig rig;
        rig.options.tuner = tuner.toStdString();
        rig.after(4, concat("pin ", idOf(dense), " tile_rows=3 unroll=2"));
        rig.after(16, concat("unpin ", idOf(dense), " tile_rows"));
        rig.after(30, concat("unpin ", idOf(dense)));
        QCOMPARE(rig.tune({.trials = 50}).trials, 50);
        QCOMPARE(rig.count(6, 16, has("tile_rows", 3)), 11);
        QCOMPARE(rig.count(6, 30, has("unroll", 2)), 25);
        // A population that was bred under a pin leaves it only by mutation, and few other tiles fit the registers.
        QVERIFY(tuner == "ga" || rig.count(17, 50, has("tile_rows", 3)) < 34);
        QVERIFY(rig.count(31, 50, has("unroll", 2)) < 20);
        QCOMPARE(distinctConfigs(rig.trials()), 50U);
    }

    void pinsThatLeaveNothingAreRefused() {
        SteeredRig rig;
        rig.after(3, concat("pin ", idOf(dense), " tile_rows=8 tile_vectors=4"));
        rig.after(3, "skip nothing");
        QCOMPARE(rig.tune({.trials = 20}).trials, 20);
        const Study study(rig.file);
        const QString refusal = QString::fromStdString(answerTo(study, rig.posted.at(0)).value());
        QVERIFY2(refusal.contains("is pinned to"), qPrintable(refusal));
        QVERIFY(answerTo(study, rig.posted.at(1)).value().starts_with("The run has no task 'nothing'"));
        QVERIFY(liveRunOf(study).progress.tasks.at(0).pins.empty());
    }

    void steeringLastsAsLongAsItsBudget() {
        SteeredRig rig;
        rig.after(2, concat("pin ", idOf(dense), " tile_rows=3"));
        rig.after(8, "stop");
        QCOMPARE(rig.tune({.trials = 20}).state, RunState::Stopped);
        rig.resume();
        QCOMPARE(rig.count(4, 20, has("tile_rows", 3)), 17);
        rig.resume({.trials = 16});
        QVERIFY(rig.count(21, 36, has("tile_rows", 3)) < 16);
    }

    void addedBudgetIsSpentAndStored() {
        SteeredRig rig;
        rig.after(5, "add trials=7");
        rig.after(14, "stop");
        rig.tune({.trials = 10});
        QCOMPARE(rig.reports.back().trialLimit(), 17);
        rig.resume();
        QCOMPARE(rig.trials().size(), 17U);
    }

    void budgetAddedDuringTheVerificationStartsTheSearchAgain() {
        SteeredRig rig;
        rig.listener.progressed = [&](const Progress& progress) {
            if (progress.activity == Activity::Verifying && rig.posted.empty()) {
                rig.posted.push_back(0);
                rig.post("add trials=5");
            }
        };
        const RunSummary summary = rig.tune({.trials = 10});
        QCOMPARE(summary.trials, 15);
        QVERIFY(Study(rig.file).isSettled(summary.bests.at(0)));
    }

    void addedTimeMovesTheEnd() {
        SteeredRig rig;
        rig.after(5, "add time=10s");
        rig.tune({.seconds = 10});
        QVERIFY2(rig.script.clock > 18 && rig.script.clock < 22, concat(rig.script.clock).c_str());
    }

    void aBudgetOfAnotherKindComesAfterwards() {
        SteeredRig rig;
        rig.after(3, "add trials=4");
        rig.after(3, "add trials=2");
        rig.tune({.seconds = 5});
        const std::vector<Run> runs = Study(rig.file).runs();
        QCOMPARE(runs.size(), 2U);
        QCOMPARE(rig.count(1, 1000, [&](const Trial& trial) { return trial.run == runs[1].id; }), 6);
    }

    void aBudgetOfAnotherKindOutlastsAStop() {
        SteeredRig rig;
        rig.after(3, "add trials-per-task=6");
        rig.after(5, "stop");
        QCOMPARE(rig.tune({.trials = 10}).state, RunState::Stopped);
        QCOMPARE(liveRunOf(Study(rig.file)).progress.nextBudget.trialsPerTask.value_or(0), 6);
        // A trial by hand neither spends nor loses it.
        QCOMPARE(rig.run(requestToTry(Study(rig.file), parseControl({"try", idOf(dense), "tile_rows=1"}))).trials, 1);
        rig.after(12, "stop");
        QCOMPARE(rig.resume().state, RunState::Stopped);
        rig.resume();
        QCOMPARE(rig.trials().size(), 16U);
        QCOMPARE(rig.resume().trials, 0);
    }

    void aBudgetOfAnotherKindGivenToResumeOutlastsAStop() {
        Rig rig;
        rig.stopAfter(3);
        rig.tune({.trials = 10});
        rig.stopAfter(6);
        rig.resume({.trialsPerTask = 4});
        rig.resume({.trialsPerTask = 1});
        QCOMPARE(rig.trials().size(), 15U);
    }

    void runningOutOfMemoryIsNoBug() {
        Rig rig;
        rig.onTrial = [](const Trial&) { throw std::bad_alloc(); };
        QCOMPARE(rig.tune({.trials = 3}).errorCode, "out_of_memory");
    }

    void finishingStillGivesAVerdict() {
        SteeredRig rig;
        rig.after(5, "finish");
        const RunSummary summary = rig.tune({.trials = 100});
        QCOMPARE(summary.state, RunState::Finished);
        QVERIFY(summary.trials <= 6 && summary.bests.at(0).lead().verified);
    }

    void budgetAddedAfterFinishingIsAllThatIsSpent() {
        SteeredRig rig;
        rig.plan({large}, {.trials = 100});
        rig.after(5, "finish");
        rig.after(5, "add trials=3");
        rig.resume();
        QVERIFY(rig.trials().size() >= 8 && rig.trials().size() <= 9);
    }

    void aConfigByHandIsTriedInFullEvenForASkippedTask() {
        SteeredRig rig;
        rig.plan({large, small}, {.trials = 30});
        rig.after(4, "skip " + idOf(small));
        rig.after(4, concat("try ", idOf(small), " tile_rows=1 tile_vectors=1"));
        rig.resume();
        QCOMPARE(rig.count(6, 30, isOf(small)), 1);
        QCOMPARE(rig.count(6, 30, [](const Trial& trial) { return isOf(small)(trial) && has("tile_rows", 1)(trial); }),
                 1);
        QVERIFY(rig.said("tried by hand, took"));
    }

    void aConfigTriedBetweenRunsCanWinAndLeavesTheBudget() {
        Rig rig;
        rig.stopAfter(9);
        rig.tune({.trials = 20});
        const int byHand = static_cast<int>(rig.script.built[dense].size());
        rig.script.seconds = [=](const std::string&, int place) { return place == byHand ? 1e-4 : 1e-3; };
        const RunSummary tried =
            rig.run(requestToTry(Study(rig.file), parseControl({"try", idOf(dense), "tile_rows=1"})));
        QCOMPARE(tried.trials, 1);
        QCOMPARE(tried.bests.at(0).trial.id, 10);
        QVERIFY(has("tile_rows", 1)(tried.bests.at(0).trial) && tried.bests.at(0).lead().verified);
        QCOMPARE(rig.resume().trials, 10);
        QCOMPARE(distinctConfigs(rig.trials()), 20U);
    }

    void theEstimateFallsAndEndsAtTheVerdicts() {
        SteeredRig rig;
        rig.plan({large, small}, {.trials = 40});
        const RunSummary summary = rig.resume();
        const Study study(rig.file);
        std::vector<double> stored;
        for (Statement rows = study.database().query("SELECT seconds FROM estimates ORDER BY id"); rows.next();) {
            stored.push_back(rows.read<double>());
        }
        QVERIFY(stored.size() > 2);
        QCOMPARE(stored.front(), 1.5 * 0.33);
        QVERIFY(std::ranges::is_sorted(stored, std::greater()));
        QCOMPARE(liveRunOf(study).progress.estimatedSeconds.value(),
                 estimateOf(study.tasks(), summary.bests, study.runs())->seconds);
    }

    void progressSurvivesItsJsonAndDamageToIt() {
        Progress progress{.activity = Activity::WaitingForRoom, .task = "a\"b", .trials = 7, .secondsLeft = 2.5};
        progress.tasks = {{.id = "t", .skipped = true, .pins = {{"order", "rows"}, {"unroll", std::int64_t{4}}}}};
        progress.devices = {{.name = "pi", .state = DeviceState::Busy, .info = DeviceInfo{"A76", {Isa::Neon}}}};
        const Progress read = progressFromJson(jsonOf(progress));
        QCOMPARE(jsonOf(read), jsonOf(progress));
        QVERIFY(read.tasks.at(0).pins == progress.tasks[0].pins && read.devices.at(0).info->target.isa == Isa::Neon);
        for (const std::string& text : {std::string("{"), std::string(100'000, '['),
                                        std::string(R"({"trials": "x", "activity": 99, "tasks": 3, "peak": []})")}) {
            QCOMPARE(progressFromJson(text).trials, 0);
        }
    }

    void choicesMayHoldCommasAndMistakesAreNamed() {
        const Space space = flagSpace();
        QCOMPARE(textOf(editedConfig(space, {}, "FLAGS=-Wl,-O1, N = 2")), "FLAGS=-Wl,-O1,N=2");
        QCOMPARE(textOf(editedConfig(space, {}, "FLAGS=-Wl,N=2")), "FLAGS=-Wl,N=2,N=1");
        const std::map<std::string, std::string> codes = {{"M=1", "unknown_knob"},
                                                          {"N=3", "unknown_value"},
                                                          {"N", "bad_config"},
                                                          {"", "bad_config"},
                                                          {"N=2", "bad_config"}};
        for (const auto& entry : codes) {
            QCOMPARE(errorCodeOf([&] { editedConfig(space, {}, entry.first); }), entry.second);
        }
    }

    void controlsAreReadAndWritten() {
        for (const char* line : {"pause", "add trials=5,time=90s", "unpin t", "pin t a=1,b=2"}) {
            QCOMPARE(join(wordsOf(parseControl(split(line, ' '))), " "), line);
        }
        QCOMPARE(commandLineOf("a b.tw", parseControl({"favor", "t"})),
                 "tunewright-cli control --study \"a b.tw\" favour t");
        for (const char* line : {"halt", "pause now", "skip", "skip t u", "pin t", "add"}) {
            QCOMPARE(errorCodeOf([&] { parseControl(split(line, ' ')); }), "usage");
        }
        for (const char* budget : {"100", "trials=0", "threads=2", "time=soon"}) {
            QCOMPARE(errorCodeOf([&] { parseControl({"add", budget}); }), "bad_option");
        }
    }
};

QTEST_GUILESS_MAIN(SteeredRunTest)
#include "test_steered_run.moc"
