#include "engine/search/task_scheduler.h"

#include <QTest>

using namespace tw;

namespace {

/// A task whose best time falls from `seconds` towards `seconds` x (1 - `gain`), or that always fails.
struct SimulatedTask {
    std::optional<double> seconds = 1;
    std::int64_t count = 1;
    double trialCost = 0.05;
    double gain = 0.3;
    std::optional<std::int64_t> flop;
    int trials = 0;

    std::optional<double> measure() {
        const double progress = trials / (trials + 10.0);
        ++trials;
        return seconds ? std::optional(*seconds * (1 - gain * progress)) : std::nullopt;
    }
};

std::vector<Task> tasksOf(const std::vector<SimulatedTask>& simulated) {
    std::vector<Task> tasks;
    tasks.reserve(simulated.size());
    for (const SimulatedTask& task : simulated) {
        tasks.push_back({.count = task.count, .flop = task.flop});
    }
    return tasks;
}

struct Simulation {
    std::vector<SimulatedTask> tasks;
    TaskScheduler scheduler;
    double elapsed = 0;
    std::vector<Round> rounds;

    Simulation(std::vector<SimulatedTask> simulated, const Budget& limits)
        : tasks(std::move(simulated)), scheduler(tasksOf(tasks), limits) {}

    bool step() {
        const std::optional<Round> round = scheduler.next(elapsed);
        if (round) {
            SimulatedTask& task = tasks[round->task];
            for (int trial = 0; trial < round->trials; ++trial) {
                scheduler.record(round->task, task.measure(), task.trialCost);
                elapsed += task.trialCost;
            }
            rounds.push_back(*round);
        }
        return round.has_value();
    }

    void run(int mostRounds = 10000) {
        while (mostRounds-- > 0 && step()) {
        }
    }
};

} // namespace

class TaskSchedulerTest : public QObject {
    Q_OBJECT

private slots:
    void spendsAMinuteWhereTheTimeIs_data() {
        QTest::addColumn<double>("trialCost");
        QTest::newRow("quick trials") << 0.05;
        QTest::newRow("slow trials") << 2.3;
    }
    void spendsAMinuteWhereTheTimeIs() {
        QFETCH(const double, trialCost);
        // 90, 9 and 1% of the time, although the first is the quickest for one call.
        Simulation simulation({{0.5, 180, trialCost}, {9, 1, trialCost}, {1, 1, trialCost}}, {.seconds = 60});
        while (simulation.step()) {
            const double left = simulation.scheduler.secondsLeft(simulation.elapsed).value();
            QCOMPARE(left, std::max(60 - simulation.elapsed, 0.0));
        }
        QVERIFY(std::abs(simulation.elapsed - 60) < 3);
        const std::vector<SimulatedTask>& tasks = simulation.tasks;
        QVERIFY(tasks[0].trials > tasks[1].trials + tasks[2].trials);
        QVERIFY(tasks[1].trials >= tasks[2].trials);
        QVERIFY(simulation.scheduler.workloadSeconds() < 85);
    }

    void triesEveryBaselineFirst() {
        Simulation simulation({{1}, {1000}, {1}}, {.trials = 30});
        simulation.run();
        for (std::size_t index = 0; index < simulation.rounds.size(); ++index) {
            const Round& round = simulation.rounds[index];
            QCOMPARE(round.baseline, index < 3);
            QVERIFY(!round.baseline || (round.task == index && round.trials == 1));
        }
        QCOMPARE(simulation.tasks[0].trials + simulation.tasks[1].trials + simulation.tasks[2].trials, 30);
    }

    void prefersTheBetterInvestment_data() {
        QTest::addColumn<int>("difference");
        QTest::newRow("cheaper trials") << 0;
        QTest::newRow("still improving") << 1;
        QTest::newRow("further from the fastest rate") << 2;
    }
    void prefersTheBetterInvestment() {
        QFETCH(const int, difference);
        const std::vector<std::vector<SimulatedTask>> pairs{{{.trialCost = 0.5}, {}},
                                                            {{.gain = 0}, {.gain = 0.5}},
                                                            {{.gain = 0, .flop = 1000}, {.gain = 0, .flop = 200}}};
        Simulation simulation(pairs[difference], {.trials = 200});
        simulation.run();
        QVERIFY(simulation.tasks[1].trials > 1.2 * simulation.tasks[0].trials);
    }

    void keepsToThePerTaskLimitAndForeseesTheEnd() {
        Simulation simulation({{100}, {.trialCost = 0.2}}, {.trialsPerTask = 21});
        QVERIFY(!simulation.scheduler.secondsLeft(0));
        simulation.run(3);
        const double foreseen = simulation.elapsed + simulation.scheduler.secondsLeft(simulation.elapsed).value();
        simulation.run();
        QCOMPARE(simulation.elapsed, foreseen);
        QCOMPARE(simulation.tasks[0].trials, 21);
        QCOMPARE(simulation.tasks[1].trials, 21);
        QCOMPARE(simulation.scheduler.standing(1), TaskStanding::ReachedLimit);
    }

    void stopsEachTaskEarlyOnItsOwn() {
        Simulation simulation({{.gain = 0}, {}, {std::nullopt}}, {.trials = 100, .earlyStopping = 12});
        simulation.run();
        QCOMPARE(simulation.tasks[0].trials, 13);
        QCOMPARE(simulation.tasks[1].trials, 75);
        QCOMPARE(simulation.tasks[2].trials, 12);
        QCOMPARE(simulation.scheduler.standing(0), TaskStanding::StoppedEarly);
        QCOMPARE(simulation.scheduler.standing(1), TaskStanding::Open);
    }

    void aFailingTaskGetsAChanceButNotTheBudget() {
        Simulation simulation({{std::nullopt}, {}}, {.trials = 400});
        simulation.run();
        QVERIFY(simulation.tasks[0].trials > 8);
        QVERIFY(simulation.tasks[0].trials < simulation.tasks[1].trials);
    }

    void countsOutstandingRounds() {
        TaskScheduler scheduler({Task{}, Task{}}, {.trials = 12});
        QVERIFY(scheduler.next(0).value().baseline);
        QVERIFY(scheduler.next(0).value().baseline);
        QVERIFY(!scheduler.next(0));
        scheduler.record(0, 1, 0.1);
        QCOMPARE(scheduler.next(0).value().trials, 8);
        QCOMPARE(scheduler.next(0).value().trials, 2);
        QVERIFY(!scheduler.next(0));
        scheduler.giveBack(0, 3);
        QCOMPARE(scheduler.next(0).value().trials, 3);

        scheduler.record(1, 1, 0.1);
        scheduler.giveBack(0, 10);
        scheduler.markExhausted(0);
        QCOMPARE(scheduler.standing(0), TaskStanding::Exhausted);
        const Round round = scheduler.next(0).value();
        QVERIFY(round.task == 1 && round.trials == 8);
    }

    void aTaskAtItsFloorGivesWayHoweverLowItsNominalRate() {
        // The first saves arithmetic, so its nominal rate is four times the second's, yet it is the one with room.
        const auto trialsOf = [](bool withFloors) {
            Simulation simulation({{.gain = 0, .flop = 400}, {.gain = 0, .flop = 100}}, {.trials = 200});
            if (withFloors) {
                simulation.scheduler.setFloor(0, 0.6);
                simulation.scheduler.setFloor(1, 0.97);
            }
            simulation.run();
            return simulation.tasks[0].trials;
        };
        QVERIFY(trialsOf(false) < 60);
        QVERIFY(trialsOf(true) > 140);
    }

    void obeysSkipAndFavour() {
        Simulation simulation({{1000}, {1000}, {0.001}}, {});
        simulation.run(3);
        simulation.scheduler.skip(0);
        simulation.run(10);
        QCOMPARE(simulation.tasks[0].trials, 1);
        QCOMPARE(simulation.tasks[2].trials, 1);
        simulation.scheduler.favour(2);
        simulation.run(10);
        QCOMPARE(simulation.tasks[2].trials, 41);
        simulation.scheduler.skip(1);
        simulation.scheduler.skip(2);
        QVERIFY(!simulation.step());
        simulation.scheduler.favour(0);
        QCOMPARE(simulation.scheduler.next(0).value().task, 0U);
    }

    void aResumedRunGoesOnAsItWouldHave() {
        const std::vector<SimulatedTask> tasks{{9}, {3, 1, 0.1}, {1}};
        const Budget limits{.trials = 300, .trialsPerTask = 150};
        Simulation whole(tasks, limits);
        whole.run(12);
        Simulation resumed(tasks, limits);
        for (std::size_t index = 0; index < tasks.size(); ++index) {
            while (resumed.tasks[index].trials < whole.tasks[index].trials) {
                resumed.scheduler.record(index, resumed.tasks[index].measure(), tasks[index].trialCost);
            }
        }
        whole.run();
        resumed.run();
        for (std::size_t index = 0; index < tasks.size(); ++index) {
            QCOMPARE(resumed.tasks[index].trials, whole.tasks[index].trials);
        }
    }

    void earlierRunsCountAgainstNoLimit() {
        Simulation simulation({{}}, {.trialsPerTask = 5, .earlyStopping = 10});
        for (int trial = 0; trial < 50; ++trial) {
            simulation.scheduler.recordEarlier(0, 0.1);
        }
        simulation.run();
        QVERIFY(!simulation.rounds.at(0).baseline);
        QCOMPARE(simulation.tasks[0].trials, 5);
        QCOMPARE(simulation.scheduler.workloadSeconds(), 0.1);
    }

    void aCostlyBaselineDoesNotEndTheSearch() {
        // Most of the 7 s went on the reference output.
        TaskScheduler scheduler({Task{}}, {.seconds = 10});
        scheduler.record(0, 1e-3, 7);
        QCOMPARE(scheduler.next(7).value().trials, 1);
        scheduler.record(0, 1e-3, 0.05);
        QCOMPARE(scheduler.next(7.05).value().trials, 8);
    }
};

QTEST_APPLESS_MAIN(TaskSchedulerTest)
#include "test_task_scheduler.moc"
