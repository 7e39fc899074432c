#include "engine/base/platform/clock.h"
#include "engine/base/platform/cores.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/trial/statistics.h"
#include "engine/workers/bench.h"
#include "engine/workers/device.h"
#include "tests/workers/support.h"

#include <QProcess>
#include <QTemporaryDir>
#include <QThread>

#include <fstream>
#include <set>

using namespace tw;
using namespace tw::testing;

namespace {

constexpr const char* spec = "dense:m=3,n=13,k=4096";

KernelModule fixture(const std::string& symbol) {
    return {pathFromText(FIXTURE_KERNELS), symbol};
}

MeasureRequest requestFor(const std::string& symbol) {
    MeasureRequest request{spec, 1, fixture(symbol)};
    request.timeoutSeconds = 50;
    return request;
}

std::vector<std::string> linesOf(const std::string& log) {
    return split(trimmed(log), '\n');
}

std::vector<std::int64_t> runnerProcesses() {
    return descendantsOf(QCoreApplication::applicationPid());
}

/// An orphan's zombie is the system's to clear, and some containers never do.
bool allHaveEnded(const std::vector<std::int64_t>& processes) {
    return std::ranges::all_of(processes, [](std::int64_t id) { return stateOf(id) == '\0' || stateOf(id) == 'Z'; });
}

} // namespace

class DeviceTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    std::unique_ptr<Device> device_;

    MeasureReply measure(const MeasureRequest& request) {
        return await<MeasureReply>([&](auto done) { device_->ask(request, done); });
    }

    RetimeReply retime(const std::vector<std::string>& symbols) {
        RetimeRequest request{spec};
        std::ranges::transform(symbols, std::back_inserter(request.modules), fixture);
        request.minRounds = 15;
        return await<RetimeReply>([&](auto done) { device_->ask(request, done); });
    }

    bool kernelStarts() const {
        return eventually([&] { return QFile::exists(folder_.filePath("started")); });
    }

private slots:
    void init() {
        QFile::remove(folder_.filePath("started"));
        qputenv("FIXTURE_STARTED_FILE", folder_.filePath("started").toLocal8Bit());
        device_ = std::make_unique<Device>(failTest);
    }

    void cleanup() {
        const std::vector<std::int64_t> processes = runnerProcesses();
        device_.reset();
        QVERIFY(eventually([&] { return allHaveEnded(processes) && runnerProcesses().empty(); }, 5000));
    }

    void saysWhatItIs() {
        const auto info = await<DeviceInfo>([&](auto done) { device_->ask(HelloRequest(), done); });
        QCOMPARE(info.cpu, cpuName());
        QVERIFY(info.target == hostTarget());
        QCOMPARE(info.cores, std::ssize(usableCores()));
        QVERIFY(info.fastCores >= 1);
    }

    void refusesAWorkerThatIsNoRunner() {
        std::string code;
        Device impostor([&](const WorkError& error) { code = error.code(); }, fixtureWorker());
        impostor.ask(HelloRequest(), [](const DeviceInfo&) { QFAIL("It was believed."); });
        impostor.ask(PrepareRequest{spec}, [](const PrepareReply&) { QFAIL("It was not cancelled."); });
        QVERIFY(eventually([&] { return !code.empty(); }));
        QCOMPARE(code, "bad_message");
        QCOMPARE(impostor.unfinishedJobs(), 0);
    }

    void aTimingOutlivesTheTurnThatItWaitedFor() {
        qputenv("TUNEWRIGHT_MACHINE_LOCK", folder_.filePath("machine").toLocal8Bit());
        MachineLock other;
        QVERIFY(other.tryAcquire(MachineUse::Building));
        const std::unique_ptr<Bench> bench = makeBench({});
        QVERIFY(!bench->takeTurn(MachineUse::Timing));
        bool answered = false;
        bench->run(requestFor("right"), {}, {}, [&](const RunReply&, int) { answered = true; });
        bench->wait();
        QCOMPARE(bench->workers().back().work, "idle");
        bench->releaseTurn();
        for (const double start = bench->now(); !answered && bench->now() < start + 60;) {
            bench->wait();
        }
        QVERIFY(answered);
    }

    void timesCorrectKernelsInAnyOrderOfSums() {
        QVERIFY(await<PrepareReply>([&](auto done) { device_->ask(PrepareRequest{spec}, done); }).outcome.ok());
        for (const char* symbol : {"right", "reordered"}) {
            const MeasureReply reply = measure(requestFor(symbol));
            QCOMPARE(reply.outcome.message, "");
            QCOMPARE(reply.seconds.value(), medianOf(reply.samples));
            QVERIFY(reply.samples.size() >= 3 && !reply.droppedEarly);
            QVERIFY(reply.error > 0 && reply.error < reply.tolerance / 10);
            QCOMPARE(reply.conditions.cores.size(), systemPinsThreads() ? 1U : 0U);
        }
    }

    void refusesAndCarriesOn_data() {
        QTest::addColumn<QString>("status");
        QTest::addColumn<QString>("phase");
        QTest::addColumn<QString>("words");
        const auto row = [](const char* symbol, const char* status, const char* phase, const char* words) {
            QTest::newRow(symbol) << status << phase << words;
        };
        row("skips_tail", "wrong_result", "check", "Y[0,12] was not written");
        row("writes_nothing", "wrong_result", "check", "39 of 39");
        row("drops_term", "wrong_result", "check", "Y[0,0] is ");
        row("gives_nan", "wrong_result", "check", "Y[1,4] is nan; expected ");
        row("writes_past_end", "wrong_result", "check", "past the end of Y, at byte 156 of 156");
        row("writes_before_start", "wrong_result", "check", "wrote 4 bytes before the start of Y");
        row("reads_past_end", "wrong_result", "check", "past the end of X");
        row("overruns_scratch", "wrong_result", "check", "past the end of the scratch buffer, at byte 100");
        row("trusts_scratch", "wrong_result", "check", "Y[0,0]");
        row("alters_input", "wrong_result", "check", "changed X[1,7]");
        row("alters_constant", "wrong_result", "load", "changed W[2,1]");
        row("alters_packed", "wrong_result", "check", "changed the packed constants");
        row("alters_rounding", "wrong_result", "check", "floating-point mode");
        row("fails_later", "wrong_result", "time", "Y[0,2]");
        row("crashes", "crash", "check", "bad memory access");
        row("crashes_later", "crash", "time", "bad memory access");
        row("exits", "crash", "check", "exited with status 0");
        row("wants_too_much", "out_of_memory", "load", "not enough memory");
        row("absent", "load_error", "load", "does not export absent_pack");
    }

    void refusesAndCarriesOn() {
        QFETCH(QString, status);
        QFETCH(QString, phase);
        QFETCH(QString, words);
        // What a correct kernel leaves in the buffers must not cover for the next one.
        QVERIFY(measure(requestFor("right")).outcome.ok());
        const MeasureReply reply = measure(requestFor(QTest::currentDataTag()));
        VERIFY_CONTAINS(reply.outcome.message, words.toStdString());
        QCOMPARE(nameOf(reply.outcome.status), status.toStdString());
        QCOMPARE(nameOf(reply.outcome.phase), phase.toStdString());
        QVERIFY(!reply.seconds && reply.samples.empty());
        QVERIFY(measure(requestFor("right")).outcome.ok());
    }

    void showsErrorAndTolerance() {
        const MeasureReply reply = measure(requestFor("drops_term"));
        QVERIFY(reply.tolerance > 0 && reply.error > reply.tolerance);
        VERIFY_CONTAINS(reply.outcome.message, concat("within ", static_cast<float>(reply.tolerance)));
    }

    void aReluHidesNothing() {
        for (const std::string symbol : {"rectified", "zero_at_5", "unrectified_at_5", "rectified"}) {
            MeasureRequest request = requestFor(symbol);
            request.spec += ",act=relu";
            QCOMPARE(measure(request).outcome.status, symbol == "rectified" ? Status::Ok : Status::WrongResult);
            QVERIFY(measure(requestFor("right")).outcome.ok());
        }
    }

    void loadsFromAnyPathAndRefusesWhatIsNoModule() {
        MeasureRequest request = requestFor("right");
        request.module.file = pathFromText(folder_.path().toStdString() + "/módulo 核.dll");
        QCOMPARE(measure(request).outcome.status, Status::LoadError);
        std::ofstream(request.module.file) << "not a module";
        VERIFY_CONTAINS(measure(request).outcome.message, "cannot be loaded");
        std::filesystem::remove(request.module.file);
        std::filesystem::copy_file(fixture("").file, request.module.file);
        QCOMPARE(measure(request).outcome.message, "");
    }

    void refusesSenselessRequests() {
        std::vector requests(4, requestFor("right"));
        requests[0].spec = "dense:m=0";
        requests[1].threads = 0;
        requests[2].timing.repeat = 0;
        requests[3].timing.cooldownSeconds = -1;
        for (const MeasureRequest& request : requests) {
            QCOMPARE(measure(request).outcome.status, Status::InvalidConfig);
        }
        QCOMPARE(retime({}).outcome.status, Status::InvalidConfig);
    }

    void printingHarmsNothing() {
        const MeasureReply flood = measure(requestFor("floods"));
        QCOMPARE(flood.outcome.message, "");
        QVERIFY(flood.outcome.log.size() < 40000);
        VERIFY_CONTAINS(flood.outcome.log, "bytes cut");
        const MeasureReply binary = measure(requestFor("prints_binary"));
        QVERIFY(binary.outcome.ok());
        QVERIFY(binary.outcome.log.starts_with("TWRF\\xff\\x00\xc3\xa9"));
        QCOMPARE(measure(requestFor("right")).outcome.log, "");
        VERIFY_CONTAINS(measure(requestFor("crashes")).outcome.log, "about to crash");
    }

    void countsCallsAsAutoTvmDoes() {
        MeasureRequest request = requestFor("prints_calls");
        request.timing = {5, 4};
        request.bestSeconds = 1e-9;
        const MeasureReply reply = measure(request);
        QCOMPARE(linesOf(reply.outcome.log).size(), 1U + 5 * 4);
        QCOMPARE(reply.samples.size(), 4U);
        QCOMPARE(reply.callsPerSample, 5);

        request = requestFor("right");
        request.timing = {1, 2, 0.02, 0.3};
        const double start = awakeSeconds();
        const MeasureReply longer = measure(request);
        QVERIFY(longer.samples.back() * longer.callsPerSample >= 0.0199);
        QVERIFY(awakeSeconds() - start >= 0.3);
    }

    void coldWeightsComeFromAnotherPlaceEachCall() {
        for (const CacheMode mode : {CacheMode::Warm, CacheMode::ColdWeights, CacheMode::Flush}) {
            MeasureRequest request = requestFor("prints_calls");
            request.timing = {500, 1, {}, 0, mode};
            const MeasureReply reply = measure(request);
            QCOMPARE(reply.outcome.message, "");
            const std::vector<std::string> calls = linesOf(reply.outcome.log);
            const std::size_t places = std::set(calls.begin(), calls.end()).size();
            QCOMPARE(places * 13 * 4096 * sizeof(float) > 2 * privateCacheBytes(), mode == CacheMode::ColdWeights);
        }
    }

    void threadsLiveOnlyDuringATrial() {
        MeasureRequest request = requestFor("two_threads");
        QCOMPARE(measure(request).outcome.status, Status::WrongResult);
        QVERIFY(measure(requestFor("right")).outcome.ok());
        const auto threadCount = [] { return canSeeProcesses() ? threadCountOf(runnerProcesses().back()) : 0; };
        const int before = threadCount();
        request.threads = 2;
        const MeasureReply reply = measure(request);
        QCOMPARE(reply.outcome.message, "");
        if (systemPinsThreads() && usableCores().size() > 1) {
            QVERIFY(reply.conditions.cores.at(0) != reply.conditions.cores.at(1));
        }
        QVERIFY(eventually([&] { return threadCount() == before; }, 5000));
    }

    void aSlowKernelGetsAShortLook() {
        MeasureRequest request = requestFor("tenfold");
        request.bestSeconds = 1e-6;
        const MeasureReply reply = measure(request);
        QVERIFY(reply.outcome.ok() && reply.droppedEarly && reply.samples.size() <= 2);
    }

    void aTimeoutNamesItsLimit() {
        MeasureRequest request = requestFor("takes_3_seconds");
        request.timeoutSeconds = 1;
        const MeasureReply reply = measure(request);
        QCOMPARE(reply.outcome.status, Status::RunTimeout);
        VERIFY_CONTAINS(reply.outcome.message, "1 s; raise it with --run-timeout");
        QVERIFY(!reply.cutShort);
        request.timeoutSeconds = 5.9;
        QVERIFY(measure(request).seconds >= 3);
    }

    void anOverrunCountsEvenIfTheKernelFinishes() {
        MeasureRequest request = requestFor("right");
        request.timeoutSeconds = 1e-9;
        QCOMPARE(measure(request).outcome.status, Status::RunTimeout);
    }

    void anAbsurdlySlowKernelIsCutShort() {
        MeasureRequest request = requestFor("spins");
        request.bestSeconds = 1e-4;
        const MeasureReply reply = measure(request);
        QCOMPARE(reply.outcome.status, Status::RunTimeout);
        QVERIFY(reply.cutShort);
        VERIFY_CONTAINS(reply.outcome.message, "one call took over 1 s");
    }

    void theReferenceIsOutsideTheTimeoutAndComputedOnce() {
        // Its reference takes longer than the limit, so that a timeout would come before the module is even opened.
        MeasureRequest request = requestFor("absent");
        request.spec = "dense:m=2048,n=2048,k=2048";
        request.timeoutSeconds = 0.5;
        QCOMPARE(measure(request).outcome.status, Status::LoadError);
        if (canSeeProcesses()) {
            // The failure has cost the runner its child, and another task comes between.
            const std::int64_t supervisor = runnerProcesses().front();
            const std::int64_t once = cpuTicksOf(supervisor);
            QVERIFY(measure(requestFor("right")).outcome.ok());
            QCOMPARE(measure(request).outcome.status, Status::LoadError);
            QVERIFY(cpuTicksOf(supervisor) - once < once / 2);
        }
    }

    void cancellingStopsASpinningKernel() {
        device_->ask(requestFor("spins"), [](const MeasureReply&) { QFAIL("It was cancelled."); });
        QVERIFY(kernelStarts());
        const std::vector<std::int64_t> processes = runnerProcesses();
        device_->cancelAll();
        QVERIFY(eventually([&] { return allHaveEnded(processes); }, 2000));
        QVERIFY(measure(requestFor("right")).outcome.ok());
    }

    void aPauseOfEveryProcessMakesNoTimeout() {
        if (!canSeeProcesses()) {
            QSKIP("Needs /proc.");
        }
        MeasureRequest request = requestFor("takes_20_steps");
        request.timing = {1, 1};
        request.timeoutSeconds = 2;
        const auto reply = await<MeasureReply>([&](auto done) {
            device_->ask(request, done);
            QVERIFY(kernelStarts());
            const std::vector<std::int64_t> processes = runnerProcesses();
            sendSignal("STOP", processes);
            QThread::msleep(2200);
            sendSignal("CONT", processes);
        });
        QCOMPARE(reply.outcome.message, "");
    }

    void survivesTheLossOfEitherProcess() {
        if (!canSeeProcesses()) {
            QSKIP("Needs /proc.");
        }
        QVERIFY(measure(requestFor("right")).outcome.ok());
        const std::vector<std::int64_t> idleChild = {runnerProcesses().back()};
        sendSignal("KILL", idleChild);
        QVERIFY(eventually([&] { return allHaveEnded(idleChild) && threadCountOf(idleChild[0]) <= 1; }));
        QCOMPARE(measure(requestFor("right")).outcome.message, "");

        const std::vector<std::int64_t> processes = runnerProcesses();
        const auto reply = await<MeasureReply>([&](auto done) {
            device_->ask(requestFor("spins"), done);
            QVERIFY(kernelStarts());
            QFile::remove(folder_.filePath("started"));
            sendSignal("KILL", {processes.front()});
            // The first death is not held against the kernel.
            QVERIFY(eventually([&] { return allHaveEnded(processes); }));
            QVERIFY(kernelStarts());
            sendSignal("KILL", {runnerProcesses().front()});
        });
        VERIFY_CONTAINS(reply.outcome.message, "The runner crashed with SIGKILL");
        QCOMPARE(factOf(reply.outcome, fact::endedBy), "outside");
        QVERIFY(eventually([&] { return allHaveEnded(processes); }, 5000));
        QVERIFY(measure(requestFor("right")).outcome.ok());
    }

    void nothingOutlivesAKilledTuner() {
        const QString lock = folder_.filePath("stubborn");
        QProcess tuner;
        tuner.start(QString::fromStdString(pathText(fixtureWorker().program)), {"tuner", FIXTURE_KERNELS, lock});
        QVERIFY(kernelStarts());
        QVERIFY(eventually([&] { return isLocked(pathFromText(lock.toStdString())); }));
        const std::vector<std::int64_t> processes = descendantsOf(tuner.processId());
        QCOMPARE(processes.size(), canSeeProcesses() ? 4U : 0U);
        tuner.kill();
        QVERIFY(tuner.waitForFinished());
        QVERIFY(
            eventually([&] { return allHaveEnded(processes) && !isLocked(pathFromText(lock.toStdString())); }, 5000));
    }

    void descriptorsStayFlatInTheRunner() {
        if (!canSeeProcesses()) {
            QSKIP("Needs /proc.");
        }
        const auto countsAfterTrials = [&](int trials) {
            const std::vector<std::string> symbols = {"crashes", "exits", "absent", "skips_tail", "right"};
            for (int trial = 0; trial < trials; ++trial) {
                MeasureRequest request = requestFor(symbols[trial % symbols.size()]);
                request.timing = {1, 1};
                measure(request);
            }
            std::vector<int> counts;
            std::ranges::transform(runnerProcesses(), std::back_inserter(counts), descriptorCountOf);
            return counts;
        };
        const std::vector<int> before = countsAfterTrials(5);
        QCOMPARE(before.size(), 2U);
        QVERIFY(countsAfterTrials(150) == before);
    }

    void retimingFindsTheFasterKernel() {
        const RetimeReply reply = retime({"tenfold", "right"});
        QCOMPARE(reply.outcome.message, "");
        QVERIFY(reply.samples.at(0).size() >= 15);
        QCOMPARE(reply.samples.at(1).size(), reply.samples.at(0).size());
        const Comparison gain = compareRounds(reply.samples.at(0), reply.samples.at(1));
        QVERIFY(!gain.tie && gain.ratio > 1);
    }

    void retimingNamesTheModuleThatFails() {
        for (const char* symbol : {"drops_term", "fails_later", "crashes_later", "absent"}) {
            const RetimeReply reply = retime({"right", symbol, "reordered"});
            QVERIFY(!reply.outcome.ok() && reply.samples.empty());
            QCOMPARE(reply.failedModule.value_or(-1), 1);
        }
    }
};

QTEST_GUILESS_MAIN(DeviceTest)
#include "device_test.moc"
