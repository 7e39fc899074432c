#include "engine/actions/evaluate/latency_charts.h"
#include "engine/actions/report/chart_inputs.h"
#include "engine/interchange/tuning_log.h"
#include "engine/results/charts/overlay.h"
#include "engine/results/charts/parallel.h"
#include "engine/results/charts/roofline.h"
#include "engine/results/charts/trial_charts.h"
#include "engine/results/charts/wording.h"
#include "engine/results/comparison.h"
#include "engine/search/random.h"
#include "engine/study/trial_reader.h"
#include "tests/results/charts/made_study.h"
#include "tests/study/scratch_folder.h"

#include <QTest>

#include <cmath>
#include <numbers>

using namespace tw;
using namespace tw::analysis;
using namespace tw::test;
using Finding = Importance::Finding;

namespace {

/// Takes any trial for one of its task.
struct Collector {
    Task task;
    TrialReader reader{{task}};

    void add(Trial trial) {
        trial.task = task.id;
        reader.add(trial);
    }
    TrialSet select(const TrialPredicate& wanted = {}) const { return trialSetOf(task, reader.trials(), wanted); }
};

/// Random configs of knobs k0, k1 and so on. `logTime` gets each knob's value as a fraction of its range.
TrialSet sampled(int trials, int knobs, int values, const std::function<double(const std::vector<double>&)>& logTime,
                 std::uint64_t seed = 7) {
    Random random(seed);
    Collector collector;
    for (int id = 1; id <= trials; ++id) {
        Trial trial{.id = id};
        std::vector<double> point;
        for (int knob = 0; knob < knobs; ++knob) {
            const auto value = static_cast<std::int64_t>(random.below(values));
            trial.config.emplace_back(concat("k", knob), value);
            point.push_back((static_cast<double>(value) + 0.5) / values);
        }
        trial.seconds = 1e-3 * std::exp(logTime(point));
        collector.add(trial);
    }
    return collector.select();
}

TrialSet madeSet(const Task& task = matmulTask()) {
    Collector collector{task};
    for (int number = 0; number < 120; ++number) {
        Trial trial = madeTrial({}, number);
        trial.id = number + 1;
        collector.add(trial);
    }
    return collector.select();
}

KnobImportance knobNamed(const Importance& importance, const std::string& name) {
    const auto found = std::ranges::find(importance.knobs, name, &KnobImportance::knob);
    return importance.knobs.at(found - importance.knobs.begin());
}

const Series& seriesNamed(const Chart& chart, const std::string& start) {
    const auto found =
        std::ranges::find_if(chart.series, [&](const Series& one) { return one.name.starts_with(start); });
    return chart.series.at(found - chart.series.begin());
}

std::vector<std::string> namesOf(const std::vector<Curve>& curves) {
    std::vector<std::string> names(curves.size());
    std::ranges::transform(curves, names.begin(), &Curve::name);
    return names;
}

} // namespace

#define VERIFY_NEAR(value, expected, margin)                                                                           \
    QVERIFY2(std::abs((value) - (expected)) <= (margin), concat(value, " is not near ", expected).c_str())

class AnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void additiveKnobsGetTheirShareOfTheVariance() {
        const Importance found =
            importanceOf(sampled(2000, 5, 8, [](const auto& x) { return 3 * x[0] + 2 * x[1] + x[2]; }));
        QCOMPARE(found.finding, Finding::Ranked);
        VERIFY_NEAR(knobNamed(found, "k0").share, 9.0 / 14, 0.05);
        VERIFY_NEAR(knobNamed(found, "k1").share, 4.0 / 14, 0.03);
        VERIFY_NEAR(knobNamed(found, "k2").share, 1.0 / 14, 0.02);
        QVERIFY(knobNamed(found, "k2").mattered());
        QVERIFY(!knobNamed(found, "k3").mattered() && !knobNamed(found, "k4").mattered());
        QCOMPARE(found.knobs.front().fastestValue, KnobValue(std::int64_t{0}));
    }

    /// Ishigami's function, whose total indices are known. Its third variable acts only together with the first.
    void aKnobThatActsOnlyWithAnotherIsFound() {
        const Importance found = importanceOf(sampled(6000, 4, 32, [](const auto& x) {
            const auto angle = [&](int knob) { return std::numbers::pi * (2 * x[knob] - 1); };
            return std::sin(angle(0)) * (1 + 0.1 * std::pow(angle(2), 4)) + 7 * std::pow(std::sin(angle(1)), 2);
        }));
        QVERIFY(found.sampled);
        VERIFY_NEAR(knobNamed(found, "k0").share, 0.558, 0.07);
        VERIFY_NEAR(knobNamed(found, "k1").share, 0.442, 0.07);
        VERIFY_NEAR(knobNamed(found, "k2").share, 0.244, 0.07);
        QVERIFY(!knobNamed(found, "k3").mattered());
    }

    void noiseIsNotRanked() {
        Random noise(3);
        for (int seed = 0; seed < 12; ++seed) {
            const Importance found =
                importanceOf(sampled(25 + 15 * seed, 6, 6, [&](const auto&) { return noise.fraction(); }, seed));
            QCOMPARE(found.finding, Finding::Unexplained);
            QVERIFY(found.knobs.empty());
        }
    }

    void fewNoisyTrialsFindTheOneKnobAndSeldomAnother() {
        Random noise(4);
        int falseAlarms = 0;
        for (int seed = 0; seed < 10; ++seed) {
            const Importance found =
                importanceOf(sampled(60, 6, 5, [&](const auto& x) { return 2 * x[3] + 0.6 * noise.fraction(); }, seed));
            QCOMPARE(found.knobs.at(0).knob, "k3");
            QVERIFY(found.knobs[0].mattered());
            falseAlarms += static_cast<int>(std::ranges::count_if(found.knobs, &KnobImportance::mattered)) - 1;
        }
        QVERIFY2(falseAlarms <= 2, concat(falseAlarms, " of 50 idle knobs").c_str());
    }

    void tooFewConfigsAreSaidToBeTooFew() {
        const auto first = [](const auto& x) { return x[0]; };
        QCOMPARE(importanceOf({}).finding, Finding::TooFewTrials);
        const Importance few = importanceOf(sampled(25, 10, 4, first));
        QCOMPARE(explanationOf(few), "Too few trials to rank the knobs: 25 timed configs, and it takes 30.");
        QVERIFY(!importanceChart(few, 10).emptyText.empty());
        QCOMPARE(importanceOf(sampled(500, 2, 2, first)).configs, 4U);
        QCOMPARE(importanceOf(sampled(99, 4, 4, [](const auto&) { return 1.0; })).finding, Finding::NothingVaries);
    }

    void textAndListsAreKnobValuesToo() {
        const TrialSet set = madeSet();
        const Importance found = importanceOf(set);
        QCOMPARE(found.knobs.at(0).knob, "tile");
        QCOMPARE(found.knobs.at(1).knob, "layout");
        QVERIFY(found.knobs[1].mattered() && !found.knobs.at(2).mattered());
        QCOMPARE(knobChart(set, "layout").x.categories,
                 (std::vector<std::string>{"[1,16]", "[2,8]", "[4,4]", "[16,1]"}));
    }

    void aRealSpaceIsExplained() {
        const std::filesystem::path file =
            pathFromText(qgetenv("TUNEWRIGHT_TEST_DATA").toStdString()) / "spaces" / "pnpoly_RTX_3090.json.gz";
        if (!std::filesystem::exists(file)) {
            QSKIP("TUNEWRIGHT_TEST_DATA does not hold the recorded spaces.");
        }
        Collector collector;
        for (const Trial& trial : trialsOf(readTuningLog(file))) {
            collector.add(trial);
        }
        const Importance found = importanceOf(collector.select());
        QVERIFY(found.explained > 0.9);
        QVERIFY(found.knobs.at(0).mattered());
    }

    void trialsMayLackKnobs() {
        Collector collector;
        collector.add({.id = 1, .config = {{"a", 2.5}}, .seconds = 1});
        collector.add({.id = 2, .config = {{"b", "x"}, {"a", std::int64_t{1}}}, .seconds = 2});
        collector.add({.id = 3, .seconds = std::nan("")});
        const TrialSet set = collector.select();
        QCOMPARE(set.knob("a")->values, (std::vector<KnobValue>{std::int64_t{1}, 2.5, "(none)"}));
        QCOMPARE(set.knob("a")->levels, (std::vector{1, 0, 2}));
        QCOMPARE(set.knob("b")->levels, (std::vector{0, 1, 0}));
        QVERIFY(!set.trials[2].timed());
        QVERIFY(!collector.select([](const TrialFacts& trial) { return trial.id != 2; }).knob("b")->varies());

        const std::vector<KnobPair> pairs = sideBySide({{"a", "1"}, {"b", "2"}}, {{"c", "3"}, {"a", "1"}});
        QCOMPARE(pairs.size(), 3U);
        QVERIFY(!pairs[0].differs() && pairs[1].other.empty() && pairs[2].one.empty() && pairs[2].other == "3");
    }

    void aKnobsChartHasEveryTrialAndEachValuesBest() {
        const Chart chart = knobChart(madeSet(), "tile");
        QCOMPARE(chart.y.title, "GFLOPS");
        QCOMPARE(seriesNamed(chart, "Trial").points.size(), 110U);
        QCOMPARE(seriesNamed(chart, "Failed").points.size(), 10U);
        VERIFY_NEAR(seriesNamed(chart, "Fastest").points.at(4).y, 2 * 64.0 * 64 * 64 / (1e-4 / 16 / 1.75) / 1e9, 0.5);

        TrialSet own = madeSet({.id = "own"});
        own.leads = {{.trial = 2, .seconds = 1e-5, .baseline = Timed{1, 1e-4}}};
        const Chart timed = knobChart(own, "tile");
        QCOMPARE(timed.y.title, "Time (µs)");
        VERIFY_NEAR(seriesNamed(timed, "Baseline").points.at(0).y, 100.0, 1e-9);
    }

    void aNewUnitNeedsNoChangeInAnyChart() {
        for (const Unit& unit : {Unit{"MB/s", false}, Unit{"kB", true}}) {
            const Score baseline{unit.lessIsBetter ? 400.0 : 100.0, unit}, winner{200, unit};
            QCOMPARE(winner.speedupOver(baseline), 2.0);
            QCOMPARE(winner.text(), "200 " + unit.name);

            TrialSet set{.task = {.id = "encode", .reportedUnit = unit},
                         .trials = {{.id = 1, .run = 1, .seconds = baseline.cost()},
                                    {.id = 2, .run = 1, .seconds = winner.cost()}},
                         .knobs = {{"level", {std::int64_t{1}, std::int64_t{9}}, {0, 1}}}};
            Standing standing(Timed{1, baseline.cost()});
            standing.addUnpaired({1, baseline.cost()}, 1, true);
            standing.addUnpaired({2, winner.cost()}, 1);
            QCOMPARE(standing.lead()->speedup(), 2.0);
            set.leads = standing.history();
            QCOMPARE(resultText(set.task, standing.lead()->seconds), winner.text());

            const Chart progress = progressChart(set), knob = knobChart(set, "level");
            QCOMPARE(progress.y.title, unit.name);
            QCOMPARE(seriesNamed(progress, "Baseline").points.at(0).y, baseline.value);
            QCOMPARE(seriesNamed(progress, "Winner").points.at(0).y, winner.value);
            QCOMPARE(knob.title, "Score against level");
            QVERIFY(knob.note.ends_with(unit.lessIsBetter ? "Lower is better." : "Higher is better."));

            const Chart overlay = overlayChart(set.task, curvesOf(set, {{.id = 1}}, Grouping::Studies, {}, "a"),
                                               Grouping::Studies, false);
            QCOMPARE(overlay.series.at(0).name, "a: " + winner.text());
            const ParallelPlot top(set, {*ParallelPlot(set, {}).brushBetween(1, 0.9, 1)});
            QCOMPARE(top.axes().back().title, unit.name);
            QCOMPARE(top.caught(), std::vector<std::int64_t>{2});
        }
    }

    void thinningKeepsOutliers() {
        Chart chart = progressChart(sampled(20'000, 1, 20'000, [id = 0](const auto& x) mutable {
            return ++id == 15'000 ? -9 : id == 16'000 ? 9 : x[0];
        }));
        chart.thin(50, 50);
        const std::vector<ChartPoint>& points = seriesNamed(chart, "Trial").points;
        QVERIFY(points.size() < 500);
        QCOMPARE(std::ranges::count(points, 15'000, &ChartPoint::trial), 1);
        QCOMPARE(std::ranges::count(points, 16'000, &ChartPoint::trial), 1);
    }

    void ticksAndNumbersAreRound() {
        QCOMPARE(ticksOf({}, {-3, 104}, 5), (std::vector<double>{0, 20, 40, 60, 80, 100}));
        QCOMPARE(ticksOf({.logarithmic = true}, {0.9, 30}, 6), (std::vector<double>{1, 2, 5, 10, 20}));
        QCOMPARE(ticksOf({.quantity = Quantity::Count}, {0, 2.1}, 8), (std::vector<double>{0, 1, 2}));
        QCOMPARE(ticksOf({.quantity = Quantity::Wait}, {0, 100}, 4), (std::vector<double>{0, 30, 60, 90}));
        QVERIFY(ticksOf({.categories = {"a", "b"}}, {5, 9}, 8).empty());
        QCOMPARE(durationText(41.234e-6), "41.2 µs");
        QCOMPARE(counted(1234567, "trial"), "1,234,567 trials");
        QCOMPARE(shortened("研究研究研", 4), "研究研…");
    }

    void brushesCatchByValue() {
        const ParallelPlot all(madeSet(), {});
        QCOMPARE(all.axes().size(), 4U);
        QCOMPARE(all.lines().size(), 110U);
        QVERIFY(!all.brushBetween(0, 0.12, 0.28));

        const Brush widest = *all.brushBetween(0, 1, 0.65);
        QCOMPARE(widest.low, KnobValue(std::int64_t{32}));
        const ParallelPlot brushed(madeSet(), {widest, *all.brushBetween(1, 0, 0.2)});
        QCOMPARE(brushed.caught().size(), 12U);
        for (const std::int64_t id : brushed.caught()) {
            const Config config = madeTrial({}, static_cast<int>(id) - 1).config;
            QVERIFY(std::get<std::int64_t>(config[0].second) >= 32 && textOf(config[1].second) == "[1,16]");
        }
        // The top of the last axis is the fastest, whether it shows GFLOPS or time.
        for (const TrialSet& set : {madeSet(), madeSet({.id = "own"})}) {
            const ParallelPlot fastest(set, {*ParallelPlot(set, {}).brushBetween(3, 0.98, 1)});
            QVERIFY(!fastest.caught().empty());
            for (const std::int64_t id : fastest.caught()) {
                QVERIFY(set.trials[id - 1].timed() && set.trials[id - 1].seconds < 3.6e-6);
            }
        }
    }

    void searchesAreOverlaid() {
        const ScratchFolder folder;
        addRun(folder / "a.tw", {.trials = 10});
        addRun(folder / "a.tw", {.tuner = "xgb", .trials = 20, .slowness = 0.5});
        addRun(folder / "a.tw", {.trials = 5});
        const Study study(folder / "a.tw");
        TrialReader reader({matmulTask()});
        QCOMPARE(reader.readSet(study).trials.size(), 35U);
        addRun(folder / "a.tw", {.threads = 2, .trials = 5});
        const std::vector<Run> runs = Study(folder / "a.tw").runs();
        const TrialSet set = reader.readSet(study, {}, conditionsOf(runs));
        const RunConditions shown = runs[0].conditions;
        QCOMPARE(reader.readSet(study, under(shown, runs)).trials.size(), 35U);

        const std::string there = concat(" (", placeText(runs[3].conditions), ")");
        QCOMPARE(namesOf(curvesOf(set, runs, Grouping::Runs, shown)),
                 (std::vector<std::string>{"Run 1, random", "Run 2, xgb", "Run 3, random", "Run 4, random" + there}));
        const std::vector<Curve> tuners = curvesOf(set, runs, Grouping::Tuners, shown);
        QCOMPARE(namesOf(tuners), (std::vector<std::string>{"random", "xgb", "random" + there}));
        QCOMPARE(tuners[0].trials, 15);
        VERIFY_NEAR(tuners[0].elapsed, 7.5, 1e-3);
        // Each starts from the leader that the one before it left.
        QCOMPARE(tuners[1].steps.front().trials, 0);
        QVERIFY(tuners[1].steps.front().trial <= 10 && tuners[1].steps.back().trial > 10);
        QCOMPARE(tuners[0].steps.back().seconds, tuners[1].steps.back().seconds);
        QCOMPARE(curvesOf(set, runs, Grouping::Devices, shown).size(), 2U);

        Task renamed = matmulTask();
        renamed.id = "another_name";
        QCOMPARE(curvesOfStudy(folder / "a.tw", renamed, shown).at(0).steps.at(0).trial, 0);
        QCOMPARE(errorCodeOf([&] { curvesOfStudy(folder / "a.tw", matmulTask(32), shown); }), "unknown_task");
        QVERIFY(!overlayChart({}, {{"no clock", {{1, 0, 1, 1}}, 1, 0}}, Grouping::Runs, true).emptyText.empty());
    }

    void theRooflineSaysWhichRoofBinds() {
        VERIFY_NEAR(*intensityOf(matmulTask(60)), 10.0, 1e-9);
        const Roof roof = roofOf({{.machine = R"({"peak_gflops": 100, "bandwidth_gbs": 5})"},
                                  {.machine = R"({"peak_gflops": 80})"},
                                  {.conditions = {.threads = 2}, .machine = R"({"peak_gflops": 200})"},
                                  {.machine = "damaged"}},
                                 {});
        const auto at25Gflops = [](int size) {
            return RooflineTask{.task = matmulTask(size),
                                .name = "m",
                                .seconds = 2.0 * size * size * size / 25e9,
                                .intensity = intensityOf(matmulTask(size))};
        };
        const Chart chart = rooflineChart({at25Gflops(60), at25Gflops(600)}, roof);
        QCOMPARE(seriesNamed(chart, "Best").labels,
                 (std::vector<std::string>{"m: 25 GFLOPS at 10 FLOP/byte, 50% of the memory roof",
                                           "m: 25 GFLOPS at 100 FLOP/byte, 25% of the compute roof"}));
        QCOMPARE(seriesNamed(chart, "Peak").points.at(0).x, 20);
        QCOMPARE(rooflineChart({at25Gflops(60)}, {}).series.size(), 1U);
        QVERIFY(!rooflineChart({{.task = {"log", "conv2d_nchw.x86 []"}, .seconds = 1}}, roof).emptyText.empty());
    }

    void anEvaluationHasErrorBars() {
        const Evaluation evaluation{.baseline = {4e-3, 2e-4},
                                    .tuned = {2e-3, 1e-4},
                                    .layers = {{.name = "a", .tuned = {1e-4}}, {.name = "b", .tuned = {9e-4}}}};
        const Chart chart = latencyChart(evaluation);
        QCOMPARE(chart.x.title, "Time (ms)");
        QCOMPARE(chart.series.at(0).points.at(0).error, 0.2);
        QCOMPARE(layerChart(evaluation, slowestLayers(evaluation, 1)).y.categories, std::vector<std::string>{"b"});
    }
};

QTEST_GUILESS_MAIN(AnalysisTest)
#include "test_analysis.moc"
