#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/search/gaussian_process.h"
#include "engine/search/portable_math.h"
#include "engine/search/random.h"
#include "engine/search/replay.h"
#include "engine/search/tuner.h"

#include <QTest>

#include <set>

using namespace tw;

namespace {

using Objective = std::function<std::optional<double>(const Point&)>;

/// Knobs named a, b, c and so on, each with the values 1 to `size`.
Space cube(int knobs, int size) {
    Space space;
    for (int index = 0; index < knobs; ++index) {
        Knob& knob = space.knobs.emplace_back(Knob{std::string(1, static_cast<char>('a' + index))});
        for (std::int64_t value = 1; value <= size; ++value) {
            knob.values.emplace_back(value);
        }
    }
    space.baseline = Point(knobs);
    return space;
}

/// 1 where every knob is at position 6, and more the further from there.
std::optional<double> bowl(const Point& point) {
    double seconds = 1;
    for (const int position : point) {
        seconds += 0.02 * (position - 6) * (position - 6);
    }
    return seconds;
}

std::vector<Point> drive(Tuner& tuner, const Objective& objective, int trials, int batch = 4) {
    std::vector<Point> tried;
    while (std::ssize(tried) < trials) {
        const std::vector<Point> points = tuner.propose(std::min(batch, trials - static_cast<int>(tried.size())));
        if (points.empty()) {
            break;
        }
        for (const Point& point : points) {
            tuner.observe(point, objective(point));
            tried.push_back(point);
        }
    }
    return tried;
}

double leastOf(const std::vector<Point>& points, const Objective& objective) {
    double least = HUGE_VAL;
    for (const Point& point : points) {
        least = std::min(least, objective(point).value_or(HUGE_VAL));
    }
    return least;
}

bool areDistinctAndValid(const std::vector<Point>& points, const Space& space) {
    return std::set(points.begin(), points.end()).size() == points.size() &&
           std::all_of(points.begin(), points.end(), [&](const Point& point) { return space.isValid(point); });
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return concat(error.code(), ": ", error.what());
    }
    return "no error";
}

void addTuners(const std::vector<std::string>& names = tunerNames()) {
    QTest::addColumn<QString>("unused");
    for (const std::string& name : names) {
        QTest::newRow(name.c_str()) << QString();
    }
}

std::unique_ptr<Tuner> currentTuner(const Space& space, TunerOptions options = {}) {
    return makeTuner(QTest::currentDataTag(), space, std::move(options));
}

/// Tasks of one family: the time follows from the features, but each task's knobs lead to them differently.
struct RelatedTask {
    Space space = cube(5, 10);
    Objective objective;

    RelatedTask(int shift, double scale) {
        const auto shifted = [shift](Point point) {
            for (int& position : point) {
                position = (position + shift) % 10;
            }
            return point;
        };
        space.features = [=](const Point& point) {
            const Point facts = shifted(point);
            return std::vector<float>(facts.begin(), facts.end());
        };
        objective = [=](const Point& point) { return scale * *bowl(shifted(point)); };
    }
};

std::vector<Trial> measuredTrials(const Space& space, const Objective& objective, int count) {
    std::vector<Trial> trials;
    for (const Point& point : makeTuner("random", space)->propose(count)) {
        Trial& trial = trials.emplace_back();
        trial.config = space.configAt(point);
        trial.seconds = objective(point);
        trial.outcome.status = trial.seconds ? Status::Ok : Status::Crash;
    }
    return trials;
}

} // namespace

class TunersTest : public QObject {
    Q_OBJECT

private slots:
    void triesEveryValidPointOnce_data() { addTuners(); }
    void triesEveryValidPointOnce() {
        // With a at its first value, c is ignored: 6 points, and 5 x 6 x 8 with the others, less 5 x 8 where a == b.
        Space space = cube(3, 6);
        space.knobs[2] = cube(3, 8).knobs[2];
        space.normalise = [](Point& point) { point[2] = point[0] == 0 ? 0 : point[2]; };
        space.constraints = {{"a != b", [](const Point& point) { return point[0] == 0 || point[0] != point[1]; }}};
        const auto tuner = currentTuner(space);
        const std::vector<Point> tried = drive(*tuner, bowl, 1000, 7);
        QCOMPARE(tried.size(), 206U);
        QVERIFY(areDistinctAndValid(tried, space));
        QVERIFY(tuner->propose(1).empty());
    }

    void startsInAHugeSpaceWithoutListingIt_data() { addTuners(); }
    void startsInAHugeSpaceWithoutListingIt() {
        Space space = cube(12, 10);
        std::int64_t looks = 0;
        // The first nine tenths of the grid are invalid.
        space.constraints = {{"l == 10", [&](const Point& point) { return ++looks > 0 && point[11] == 9; }}};
        const std::vector<Point> tried = drive(*currentTuner(space), bowl, 40);
        QVERIFY(looks < 500'000);
        QCOMPARE(tried.size(), 40U);
        QVERIFY(areDistinctAndValid(tried, space));
    }

    void endsAfterThreeValidPoints_data() { addTuners(); }
    void endsAfterThreeValidPoints() {
        for (const int knobs : {1, 4, 12}) {
            Space space = cube(knobs, 10);
            space.constraints = {{"a <= 3", [](const Point& point) { return point[0] < 3; }}};
            for (int knob = 1; knob < knobs; ++knob) {
                space.constraints.push_back({"is 5", [knob](const Point& point) { return point[knob] == 4; }});
            }
            const std::vector<Point> tried = drive(*currentTuner(space), bowl, 100, 2);
            QCOMPARE(tried.size(), 3U);
            QVERIFY(areDistinctAndValid(tried, space));
        }
    }

    void namesTheConstraintsThatConflict_data() { addTuners(); }
    void namesTheConstraintsThatConflict() {
        for (const int knobs : {3, 12}) {
            Space space = cube(knobs, 10);
            space.constraints = {{"a > b", [](const Point& point) { return point[0] > point[1]; }},
                                 {"c > 2", [](const Point& point) { return point[2] > 1; }},
                                 {"b > a", [](const Point& point) { return point[1] > point[0]; }}};
            const std::string error = errorOf([&] { currentTuner(space); });
            QVERIFY2(error.starts_with("empty_space") && error.find(": 'a > b' and 'b > a'.") != std::string::npos,
                     error.c_str());
        }
    }

    void aSpaceWithoutKnobsHasOnePoint_data() { addTuners(); }
    void aSpaceWithoutKnobsHasOnePoint() { QCOMPARE(drive(*currentTuner(Space{}), bowl, 5).size(), 1U); }

    void avoidsWhatOthersTriedOrAreTrying_data() { addTuners(); }
    void avoidsWhatOthersTriedOrAreTrying() {
        const Space space = cube(2, 8);
        const auto tuner = currentTuner(space);
        std::vector<Point> all = makeTuner("random", space, {.seed = 9})->propose(25);
        for (std::size_t index = 0; index < all.size(); ++index) {
            index < 20 ? tuner->observe(all[index], bowl(all[index])) : tuner->reserve(all[index]);
        }
        for (int batch = 0; batch < 10; ++batch) {
            const std::vector<Point> unanswered = tuner->propose(5);
            all.insert(all.end(), unanswered.begin(), unanswered.end());
        }
        QCOMPARE(all.size(), 64U);
        QVERIFY(areDistinctAndValid(all, space));
    }

    void keepsToAPinDespiteItsHistory_data() { addTuners(); }
    void keepsToAPinDespiteItsHistory() {
        Space space = cube(4, 10);
        space.suggestions = {{6, 6, 6, 6}};
        const std::vector<Point> history = makeTuner("random", space)->propose(30);
        space.constraints = {{"a == 2", [](const Point& point) { return point[0] == 1; }}};
        const auto tuner = currentTuner(space);
        for (const Point& point : history) {
            tuner->observe(point, bowl(point));
        }
        const std::vector<Point> tried = drive(*tuner, bowl, 30);
        QCOMPARE(tried.size(), 30U);
        QVERIFY(areDistinctAndValid(tried, space));
    }

    void survivesResultsThatTeachNothing_data() { addTuners(); }
    void survivesResultsThatTeachNothing() {
        const Space space = cube(4, 10);
        for (const std::optional<double> result : {std::optional<double>(), {1.0}, {0.0}, {std::nan("")}}) {
            const std::vector<Point> tried = drive(*currentTuner(space), [&](const Point&) { return result; }, 30);
            QCOMPARE(tried.size(), 30U);
            QVERIFY(areDistinctAndValid(tried, space));
        }
    }

    void aSeedFixesTheSearch_data() { addTuners({"auto", "xgb", "ga", "random"}); }
    void aSeedFixesTheSearch() {
        const auto search = [](std::uint64_t seed) { return drive(*currentTuner(cube(5, 10), {seed}), bowl, 40); };
        QCOMPARE(search(1), search(1));
        QVERIFY(search(1) != search(2));
    }

    void aSeedMeansTheSameOnEveryPlatform_data() {
        QTest::addColumn<QString>("hash");
        QTest::newRow("auto") << "930fa5201a5790d8";
        QTest::newRow("ga") << "6f0790b1f3e751d3";
        QTest::newRow("random") << "ac04648264b96de4";
    }
    void aSeedMeansTheSameOnEveryPlatform() {
        const Space space = cube(5, 10);
        // Whole numbers, so that this test's own arithmetic cannot round differently.
        const auto objective = [](const Point& point) { return 90 + point[0] * point[1] - 9 * point[2] + point[3]; };
        std::string configs;
        for (const Point& point : drive(*currentTuner(space, {7}), objective, 60)) {
            configs += textOf(space.configAt(point));
        }
        QTEST(QString::fromStdString(shortHash(configs)), "hash");
    }

    void beatsRandomSearch_data() { addTuners({"auto", "xgb", "ga"}); }
    void beatsRandomSearch() {
        const Space space = cube(8, 10);
        double excess = 0;
        double randomExcess = 0;
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
            excess += leastOf(drive(*currentTuner(space, {seed}), bowl, 150), bowl) - 1;
            randomExcess += leastOf(drive(*makeTuner("random", space, {seed}), bowl, 150), bowl) - 1;
        }
        QVERIFY2(excess < randomExcess / 2, concat(excess, " against ", randomExcess).c_str());
    }

    void autoSetsTheFlagsThatMatterAmongAHundred() {
        const Space space = cube(100, 2);
        // Every fifth flag matters, and half of those are right in the baseline.
        const auto wrongFlags = [](const Point& point) {
            double wrong = 0;
            for (int flag = 0; flag < 100; flag += 5) {
                wrong += point[flag] != flag % 2 ? 1 : 0;
            }
            return 1 + wrong / 20;
        };
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
            const std::vector<Point> tried = drive(*makeTuner("auto", space, {seed}), wrongFlags, 100, 8);
            QVERIFY(areDistinctAndValid(tried, space));
            QCOMPARE(leastOf(tried, wrongFlags), 1.0);
        }
    }

    void autoClosesInAlongThirtyRanges() {
        Space space = cube(30, 200);
        for (Knob& knob : space.knobs) {
            knob.isRange = true;
        }
        space.constraints.push_back({"a <= b", [](const Point& point) { return point[0] <= point[1]; }});
        const auto distance = [](const Point& point) {
            double sum = 1;
            for (int knob = 0; knob < 30; ++knob) {
                sum += (point[knob] - 40 - 4 * knob) * (point[knob] - 40 - 4 * knob);
            }
            return sum;
        };
        const std::vector<Point> tried = drive(*makeTuner("auto", space), distance, 100, 8);
        QVERIFY(areDistinctAndValid(tried, space));
        QCOMPARE_LT(leastOf(tried, distance), leastOf(drive(*makeTuner("random", space), distance, 100), distance) / 3);
    }

    void learnsFromFailures_data() { addTuners({"auto", "xgb", "ga"}); }
    void learnsFromFailures() {
        // Six points in ten fail.
        const Objective objective = [](const Point& point) { return point[0] < 6 ? std::nullopt : bowl(point); };
        const std::vector<Point> tried = drive(*currentTuner(cube(6, 10)), objective, 100);
        const auto failures = std::count_if(tried.begin() + 40, tried.end(), [](const Point& p) { return p[0] < 6; });
        QVERIFY2(failures < 18, concat(failures, " of 60 failed").c_str());
    }

    void refitsFromALongHistory_data() { addTuners({"auto", "xgb", "ga"}); }
    void refitsFromALongHistory() {
        const Space space = cube(8, 10);
        const auto tuner = currentTuner(space, {1});
        const std::vector<Point> history = makeTuner("random", space)->propose(1000);
        for (const Point& point : history) {
            tuner->observe(point, bowl(point));
        }
        QVERIFY(leastOf(drive(*tuner, bowl, 40), bowl) < leastOf(history, bowl));
    }

    void oneTaskGuidesTheNext_data() { addTuners({"auto", "xgb"}); }
    void oneTaskGuidesTheNext() {
        const RelatedTask first(0, 1000);
        const RelatedTask second(4, 1);
        double guidedExcess = 0;
        double aloneExcess = 0;
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
            const auto transfer = std::make_shared<TransferModel>();
            drive(*currentTuner(first.space, {seed, transfer, "first"}), first.objective, 80);
            QVERIFY(transfer->canGuide("second") && !transfer->canGuide("first"));
            const auto excess = [&](TunerOptions options) {
                const auto tuner = currentTuner(second.space, std::move(options));
                return leastOf(drive(*tuner, second.objective, 8), second.objective) - 1;
            };
            guidedExcess += excess({seed, transfer, "second"});
            aloneExcess += excess({seed});
        }
        QVERIFY2(guidedExcess < aloneExcess / 2, concat(guidedExcess, " against ", aloneExcess).c_str());
    }

    void anEarlierStudyGivesAWarmStart() {
        const RelatedTask earlier(0, 1e-3);
        const RelatedTask now(7, 1);
        std::vector<Trial> trials = measuredTrials(earlier.space, earlier.objective, 400);
        trials.front().config.front().second = std::string("a value that is gone");
        const auto transfer = std::make_shared<TransferModel>();
        QVERIFY(transfer->predict({{0, 0, 0, 0, 0}}).empty());
        QCOMPARE(transfer->addTrials("earlier", earlier.space, trials), 399);
        const auto tuner = makeTuner("auto", now.space, {0, transfer, "now"});
        QVERIFY(leastOf(tuner->propose(4), now.objective) < 1.15);
    }

    void autoTriesTheSuggestionsFirst() {
        Space space = cube(3, 10);
        space.suggestions = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
        const auto tuner = makeTuner("auto", space);
        tuner->observe({4, 5, 6}, 1);
        QCOMPARE(tuner->propose(2), (std::vector<Point>{{1, 2, 3}, {7, 8, 9}}));
    }

    void gridCountsWithTheFirstKnobFastest() {
        const std::vector<Point> order{{0, 0}, {1, 0}, {0, 1}, {1, 1}};
        QCOMPARE(makeTuner("grid", cube(2, 2))->propose(9), order);
        QCOMPARE(makeTuner("grid", cube(2, 2), {.validPoints = {{1, 1}, {0, 1}, {0, 0}, {1, 0}}})->propose(9), order);
    }

    void refusesBadRequests() {
        QCOMPARE(errorOf([] { makeTuner("bayes", cube(1, 2)); }),
                 "unknown_tuner: 'bayes' is not a tuner; use one of auto, xgb, ga, random, grid.");
        QVERIFY(errorOf([] { makeTuner("auto", cube(1, 0)); }).starts_with("empty_space: The knob 'a'"));
        QVERIFY(errorOf([] { Replay(std::vector<Trial>{}); }).starts_with("empty_space"));
        std::vector<Trial> trials = measuredTrials(cube(2, 3), bowl, 2);
        trials.back().config.pop_back();
        QVERIFY(errorOf([&] { Replay{trials}; }).starts_with("mixed_knobs"));
    }

    void replayGivesEachMeasuredTrialOnce_data() { addTuners(); }
    void replayGivesEachMeasuredTrialOnce() {
        // Fifty points of 10^12 could never be found by sampling.
        const Space space = cube(12, 10);
        const Objective objective = [](const Point& point) { return point[0] < 3 ? std::nullopt : bowl(point); };
        std::vector<Trial> measured = measuredTrials(space, objective, 50);
        measured.push_back(measured.front());
        measured.back().seconds = 1e-9;
        const Replay replay(measured);
        QCOMPARE(replay.run(QTest::currentDataTag(), 20, 0, 8).size(), 20U);

        std::vector<Point> points;
        for (const Trial& trial : replay.run(QTest::currentDataTag(), 1000, 0)) {
            points.push_back(space.pointOf(trial.config).value());
            QCOMPARE(trial.id, std::ssize(points));
            QCOMPARE(trial.seconds, objective(points.back()));
            QCOMPARE(trial.outcome.ok(), trial.seconds.has_value());
        }
        QCOMPARE(points.size(), 50U);
        QVERIFY(areDistinctAndValid(points, space));
        QCOMPARE(replay.optimum().value(), leastOf(points, objective));
    }

    void replayHidesResultsUntilAsked_data() { addTuners(); }
    void replayHidesResultsUntilAsked() {
        const auto configsTried = [](const std::vector<Trial>& measured) {
            std::vector<Config> configs;
            for (const Trial& trial : Replay(measured).run(QTest::currentDataTag(), 40, 3)) {
                configs.push_back(trial.config);
            }
            return configs;
        };
        std::vector<Trial> measured = measuredTrials(cube(3, 8), bowl, 400);
        const std::vector<Config> tried = configsTried(measured);
        std::reverse(measured.begin(), measured.end());
        for (Trial& trial : measured) {
            if (std::find(tried.begin(), tried.end(), trial.config) == tried.end()) {
                trial.seconds = 1e-6;
            }
        }
        QVERIFY(configsTried(measured) == tried);
    }

    void theProcessLearnsWhichColumnMatters() {
        Random random(0);
        GaussianProcess::Rows rows;
        std::vector<float> targets;
        for (int index = 0; index < 40; ++index) {
            std::vector<float>& row = rows.emplace_back(6);
            std::generate(row.begin(), row.end(), [&] { return static_cast<float>(random.fraction()); });
            targets.push_back(-std::abs(row[0] - 0.3F));
        }
        GaussianProcess process(std::vector<ModelColumn>(6), GaussianProcess::fewKnobs);
        process.fit(rows, targets, true);
        GaussianProcess::Forecast forecast(process, {{0.3F, 1, 1, 0, 0, 1}, {0.6F, 1, 1, 0, 0, 1}});
        const std::vector<double> before = forecast.expectedImprovements();
        QVERIFY(before[0] > 100 * before[1]);
        forecast.suppose(0);
        QVERIFY(forecast.expectedImprovements()[0] < before[0] / 2);
    }

    void portableMathsAgreesWithTheLibrary() {
        for (int step = -400; step <= 400; ++step) {
            const double x = step * 0.173;
            QVERIFY(std::abs(portableExp(x) / std::exp(x) - 1) < 1e-9);
            QVERIFY(std::abs(portableLog(std::exp(x)) - x) < 1e-9);
        }
    }
};

QTEST_APPLESS_MAIN(TunersTest)
#include "test_tuners.moc"
