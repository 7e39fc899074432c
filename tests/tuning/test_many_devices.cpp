// The loop with real builders and the real pool of devices, whose runners are simulated.
#include "engine/base/platform/host.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/tuning/tuning_run.h"
#include "tests/end_to_end/cli.h"

#include <QTest>

#include <QTimer>
#include <set>
#include <span>

using namespace tw;
using namespace tw::test;

namespace {

struct Farm {
    Farm() {
        qputenv("TUNEWRIGHT_MACHINE_LOCK", pathText(folder / "machine").c_str());
        listener.noticed = [this](const Notice& notice) {
            notices += QString::fromStdString(notice.message.text() + "\n");
        };
    }

    void add(int count, const std::vector<std::string>& arguments, const char* program = "simulated-runner") {
        std::string command = concat("'", programFolder() / program, "'");
        for (const std::string& argument : arguments) {
            command += concat(", '", argument, "'");
        }
        settings +=
            concat("[[device]]\nkey = 'farm'\nkind = 'command'\ncount = ", count, "\ncommand = [", command, "]\n");
    }

    RunSummary tune(const Budget& budget) {
        writeFile(options.settingsFile, settings);
        return runTuning({file, WorkloadRequest{"dense:m=8,n=32,k=16"}, budget, options}, controls, listener);
    }

    std::vector<WorkerSpan> spans(const std::string& work) const {
        std::vector<WorkerSpan> all = workerSpans(Study(file));
        std::erase_if(all, [&](const WorkerSpan& span) { return span.work != work; });
        return all;
    }

    std::size_t workersOf(const std::string& work) const {
        std::set<std::string> names;
        for (const WorkerSpan& span : spans(work)) {
            names.insert(span.worker);
        }
        return names.size();
    }

    bool builtWhileTiming() const {
        const std::vector<WorkerSpan> builds = spans("build");
        return std::ranges::any_of(spans("time"), [&](const WorkerSpan& timed) {
            return std::ranges::any_of(builds, [&](const WorkerSpan& built) {
                return built.startedAt < timed.endedAt && timed.startedAt < built.endedAt;
            });
        });
    }

    ScratchFolder folder;
    std::filesystem::path file = folder / "a.tw";
    std::string settings;
    TuningOptions options{.tuner = "random", .device = "farm", .jobs = 2, .settingsFile = folder / "settings.toml"};
    RunControls controls;
    RunListener listener;
    QString notices;
};

} // namespace

class ManyDevicesTest : public QObject {
    Q_OBJECT

private slots:
    void remoteDevicesShareOneQueueAndBuildingGoesOn() {
        Farm farm;
        farm.add(4, {"wait=0.15"});
        const RunSummary summary = farm.tune({.trials = 45});
        QVERIFY2(summary.state == RunState::Finished, summary.errorMessage.text().c_str());
        std::set<std::string> configs;
        double fastest = 1;
        for (const Trial& trial : Study(farm.file).trials()) {
            QCOMPARE(trial.device, "farm");
            configs.insert(textOf(trial.config));
            fastest = std::min(fastest, trial.seconds.value());
        }
        QCOMPARE(configs.size(), 45U);
        QCOMPARE(summary.trials, 45);
        QVERIFY(summary.bests.at(0).lead().seconds < 1.02 * fastest);
        QVERIFY(farm.workersOf("time") > 1);
        QVERIFY(farm.builtWhileTiming());
        QCOMPARE(farm.spans("verify").back().worker, farm.spans("peak").at(0).worker);
        QCOMPARE(liveRunOf(Study(farm.file)).progress.devices.size(), 4U);
    }

    void devicesOnThisMachineNeverTimeDuringABuild() {
        Farm farm;
        farm.add(2, {}, "tunewright-runner");
        const RunSummary summary = farm.tune({.trials = 20});
        QVERIFY2(summary.trials == 20 && summary.failures == 0, summary.errorMessage.text().c_str());
        QVERIFY(!farm.spans("build").empty() && !farm.spans("time").empty());
        QVERIFY(!farm.builtWhileTiming());
    }

    void aSlowerDeviceDoesNotHoldItsTrialsBack() {
        Farm farm;
        farm.add(1, {"wait=0.1"});
        farm.add(1, {"wait=0.1", "pace=3"});
        const Best best = farm.tune({.trials = 50}).bests.at(0);
        const std::vector<TrialRecord> history = Study(farm.file).history(best.task.id, best.conditions);
        // Simulated times lie within a factor of two, unless the pace shows in them.
        std::vector<double> measured;
        std::vector<double> steady;
        for (const TrialRecord& record : std::span(history).last(20)) {
            measured.push_back(record.trial.seconds.value());
            steady.push_back(record.steadySeconds().value());
        }
        QVERIFY(std::ranges::max(measured) > 2 * std::ranges::min(measured));
        QVERIFY(std::ranges::max(steady) < 2 * std::ranges::min(steady));
    }

    void devicesWithOtherCpusAreNotRankedTogether() {
        Farm farm;
        farm.add(1, {"wait=0.01", "cpu=Old"});
        farm.add(1, {"wait=0.01", "cpu=New", "pace=0.1"});
        const RunSummary summary = farm.tune({.trials = 20});
        const bool isOld = summary.bests.at(0).conditions.cpu == "Old";
        for (const Trial& trial : Study(farm.file).trials()) {
            QCOMPARE(trial.seconds.value() >= 1e-3, isOld);
        }
        QVERIFY2(farm.notices.contains("cannot be ranked together"), qPrintable(farm.notices));
    }

    void theTargetIsTheDevicesOwnAndAConflictIsNamedFirst() {
        const Target other{hostTarget().isa == Isa::Neon ? Isa::Avx2 : Isa::Neon, Os::Linux};
        Farm farm;
        farm.add(1, {"wait=0.01", "target=" + nameOf(other)});
        farm.options.target = nameOf(hostTarget().isa);
        const RunSummary refused = farm.tune({.trials = 2});
        QCOMPARE(refused.errorCode, "target_conflict");
        QVERIFY2(refused.errorMessage.text().starts_with("Device 'farm'"), refused.errorMessage.text().c_str());
        QVERIFY(!std::filesystem::exists(farm.file));

        farm.options.target.clear();
        QVERIFY(farm.tune({.trials = 2}).bests.at(0).conditions.target == other);
    }

    void aPauseLetsTheDevicesFinishAndHoldsTheRest() {
        Farm farm;
        farm.add(3, {"wait=0.05"});
        std::vector<std::int64_t> whilePaused;
        QTimer look;
        look.callOnTimeout([&] {
            farm.controls.paused =
                whilePaused.empty() ? Study(farm.file).trial(12).has_value() : farm.controls.paused.load();
        });
        farm.listener.started = [&](const RunStart&) { look.start(10); };
        farm.listener.progressed = [&](const Progress& progress) {
            if (progress.activity == Activity::Paused) {
                whilePaused.push_back(progress.trials);
                farm.controls.paused = whilePaused.size() < 3;
                QCOMPARE(std::ssize(farm.spans("time")), progress.trials);
                QVERIFY(std::ranges::count(progress.workers, "idle", &WorkerProgress::work) ==
                        std::ssize(progress.workers));
            }
        };
        QCOMPARE(farm.tune({.trials = 30}).trials, 30);
        QVERIFY(whilePaused.size() >= 3 && whilePaused.front() == whilePaused.back());
    }

    void aTimeBudgetEndsWithTrialsStillOnTheDevices() {
        Farm farm;
        farm.add(3, {"wait=0.02"});
        const RunSummary summary = farm.tune({.seconds = 3});
        QVERIFY2(summary.state == RunState::Finished, summary.errorMessage.text().c_str());
        QCOMPARE(std::ssize(Study(farm.file).trials()), summary.trials);
        QCOMPARE(summary.failures, 0);
    }

    void anUnknownKeyIsBadInput() {
        Farm farm;
        farm.add(1, {});
        farm.options.device = "barn";
        const RunSummary summary = farm.tune({.trials = 2});
        QVERIFY(summary.badInput && QString::fromStdString(summary.errorMessage.text()).contains("farm"));
        QVERIFY(!std::filesystem::exists(farm.file));
    }
};

QTEST_GUILESS_MAIN(ManyDevicesTest)
#include "test_many_devices.moc"
