#include "engine/base/platform/clock.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/machine_turn.h"
#include "engine/workers/programs.h"
#include "tests/workers/support.h"

#include <QTemporaryDir>
#include <QThread>
#include <QTimer>

#include <fstream>
#include <set>

using namespace tw;
using namespace tw::testing;
using End = JobResult::End;

namespace {

JobResult runJob(WorkerPool& pool, const std::string& request, double timeoutSeconds = 60) {
    return await<JobResult>([&](auto done) { pool.submit(request, timeoutSeconds, done); });
}

void mustNotBeCalled(const JobResult& /*result*/) {
    QFAIL("A cancelled job's callback was called.");
}

bool hasNoChildren() {
    return descendantsOf(QCoreApplication::applicationPid()).empty();
}

} // namespace

class WorkerPoolTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    std::filesystem::path file(std::string_view name) const {
        return pathFromText(concat(folder_.path().toStdString(), "/", name));
    }

    /// A folder for the fixture, which crashes once for each file in it.
    std::string lives(int count) const {
        const std::filesystem::path folder = file(concat(QTest::currentTestFunction(), count));
        std::filesystem::create_directory(folder);
        for (int life = 0; life < count; ++life) {
            std::ofstream(folder / concat(life)).put('x');
        }
        return pathText(folder);
    }

private slots:
    void cleanup() { QVERIFY2(eventually(hasNoChildren), "A child or a zombie was left behind."); }

    void carriesAnyBytesInOrder() {
        WorkerPool pool({fixtureWorker()}, failTest);
        const std::vector<std::string> payloads = {"", std::string("\r\n\x1a\0\xff", 5), std::string(3 << 20, 'b'),
                                                   "z"};
        std::vector<std::string> replies;
        for (const std::string& payload : payloads) {
            pool.submit("echo " + payload, 60, [&](const JobResult& result) { replies.push_back(result.reply); });
        }
        QCOMPARE(pool.unfinishedJobs(), 4);
        QVERIFY(eventually([&] { return pool.unfinishedJobs() == 0; }));
        QVERIFY(replies == payloads);
    }

    void reusesAWorkerForSoManyJobs() {
        WorkerPool pool({fixtureWorker(), 1, 3}, failTest);
        std::multiset<std::string> ids;
        for (int job = 0; job < 6; ++job) {
            ids.insert(runJob(pool, "id").reply);
        }
        QCOMPARE(ids.count(*ids.begin()), 3U);
        QCOMPARE(ids.count(*ids.rbegin()), 3U);
    }

    void eachJobGetsItsOwnLog() {
        WorkerPool pool({fixtureWorker()}, failTest);
        for (int job = 0; job < 300; ++job) {
            QCOMPARE(runJob(pool, concat("print TWRF ", job)).log, concat("TWRF ", job));
        }
        QCOMPARE(runJob(pool, "print \xff\xc3\xa9").log, "\\xff\xc3\xa9");
        QCOMPARE(runJob(pool, "read").reply, concat(EOF));
    }

    void cutsAFloodedLog() {
        WorkerPool pool({fixtureWorker()}, failTest);
        const JobResult result = runJob(pool, "flood");
        QCOMPARE(result.end, End::Replied);
        QVERIFY(result.log.size() < 40000);
        VERIFY_CONTAINS(result.log, "bytes cut");
        QVERIFY(result.log.ends_with("the end"));
        QCOMPARE(runJob(pool, "echo").log, "");
    }

    void replacesAWorkerThatDies_data() {
        QTest::addColumn<QString>("request");
        QTest::addColumn<QString>("death");
        QTest::addColumn<QString>("log");
        QTest::newRow("crash") << "crash" << "crashed with" << "last words";
        QTest::newRow("exit") << "exit" << "exited with status 0" << "";
        QTest::newRow("exception") << "throw bad idea" << "exited with status 1" << "bad idea";
        QTest::newRow("out of turn") << "chatter" << "out of turn" << "";
    }

    void replacesAWorkerThatDies() {
        QFETCH(QString, request);
        QFETCH(QString, death);
        QFETCH(QString, log);
        WorkerPool pool({fixtureWorker()}, failTest);
        const JobResult result = runJob(pool, request.toStdString());
        QCOMPARE(result.end, End::Died);
        VERIFY_CONTAINS(result.death, death.toStdString());
        VERIFY_CONTAINS(result.log, log.toStdString());
        QCOMPARE(runJob(pool, "echo next").reply, "next");
    }

    void aWorkerKilledWhileIdleCostsNoJob() {
        if (!canSeeProcesses()) {
            QSKIP("Needs /proc.");
        }
        WorkerPool pool({fixtureWorker()}, failTest);
        runJob(pool, "echo");
        sendSignal("KILL", pool.workerProcessIds());
        QVERIFY(eventually([&] { return pool.workerProcessIds().empty(); }));
        QCOMPARE(runJob(pool, "echo next").reply, "next");
    }

    void aTimeoutKillsOneTreeAndKeepsTheBatch() {
        WorkerPool pool({fixtureWorker(), 2}, failTest);
        std::optional<JobResult> stuck;
        std::vector<End> others;
        pool.submit(concat("spawn ", file("stubborn")), 3, [&](JobResult result) { stuck = std::move(result); });
        for (const char* request : {"echo", "sleep 3500", "echo"}) {
            pool.submit(request, 60, [&](const JobResult& result) { others.push_back(result.end); });
        }
        QVERIFY(eventually([&] { return isLocked(file("stubborn")); }));
        QVERIFY(eventually([&] { return stuck.has_value(); }));
        QCOMPARE(stuck->end, End::TimedOut);
        QVERIFY(eventually([&] { return !isLocked(file("stubborn")); }, 1000));
        QVERIFY(eventually([&] { return others.size() == 3; }));
        QVERIFY(others == std::vector(3, End::Replied));
    }

    void waitingInTheQueueIsNotTimed() {
        WorkerPool pool({fixtureWorker()}, failTest);
        pool.submit("sleep 1200", 60, [](const JobResult&) {});
        QCOMPARE(runJob(pool, "sleep 100", 1).end, End::Replied);
    }

    void aFrozenParentBlamesNoJob() {
        WorkerPool pool({fixtureWorker()}, failTest);
        runJob(pool, "echo");
        QTimer::singleShot(20, [] { QThread::msleep(1200); });
        QCOMPARE(runJob(pool, "sleep 1300", 1).end, End::Replied);
    }

    void cancelsWaitingAndRunningJobs() {
        WorkerPool pool({fixtureWorker()}, failTest);
        pool.submit(concat("spawn ", file("cancelled")), 60, mustNotBeCalled);
        pool.submit("echo", 60, mustNotBeCalled);
        QVERIFY(eventually([&] { return isLocked(file("cancelled")); }));
        pool.cancelAll();
        QCOMPARE(pool.unfinishedJobs(), 0);
        QCOMPARE(runJob(pool, "echo next").reply, "next");
        QVERIFY(eventually([&] { return !isLocked(file("cancelled")); }));
    }

    void destroyingThePoolKillsItsTreesWithoutWaiting() {
        auto pool = std::make_unique<WorkerPool>(WorkerPool::Options{fixtureWorker(), 3}, failTest);
        pool->submit(concat("spawn ", file("orphan")), 60, mustNotBeCalled);
        QVERIFY(eventually([&] { return isLocked(file("orphan")); }));
        pool->warmUp();
        const double start = awakeSeconds();
        pool.reset();
        QVERIFY(awakeSeconds() - start < 2);
        QVERIFY(eventually([&] { return !isLocked(file("orphan")); }, 5000));
    }

    void aCallbackMayDestroyThePoolAndRunALoop() {
        auto pool = std::make_unique<WorkerPool>(WorkerPool::Options{fixtureWorker(), 2}, failTest);
        pool->submit("hang", 60, mustNotBeCalled);
        pool->submit("echo", 60, [&](const JobResult&) {
            pool.reset();
            QTest::qWait(100);
        });
        QVERIFY(eventually([&] { return pool == nullptr; }));
    }

    void aPoolOnAThreadThatEndsLeavesNothing() {
        std::string reply;
        const std::unique_ptr<QThread> thread(QThread::create([&] {
            WorkerPool pool({fixtureWorker()}, failTest);
            reply = runJob(pool, "echo from afar").reply;
        }));
        thread->start();
        QVERIFY(thread->wait(patienceMilliseconds));
        QCOMPARE(reply, "from afar");
    }

    void aWorkerThatCannotStartBlamesNoJob_data() {
        QTest::addColumn<QString>("role");
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("words");
        QTest::newRow("absent") << "" << "cannot_start" << "cannot be run";
        QTest::newRow("broken") << "broken" << "cannot_start" << "status 127, saying \"libLLVM is missing\"";
        QTest::newRow("mute") << "mute" << "cannot_start" << "did not answer";
        QTest::newRow("banner") << "banner" << "bad_message" << "something other than";
        QTest::newRow("newer") << "newer" << "wrong_version" << "another version";
    }

    void aWorkerThatCannotStartBlamesNoJob() {
        QFETCH(QString, role);
        QFETCH(QString, code);
        QFETCH(QString, words);
        const WorkerCommand command =
            role.isEmpty() ? WorkerCommand{file("absent")} : fixtureWorker({role.toStdString()});
        std::vector<WorkError> errors;
        WorkerPool pool({command, 2, 0, role == "mute" ? 0.2 : 60},
                        [&](const WorkError& error) { errors.push_back(error); });
        for (int job = 0; job < 3; ++job) {
            pool.submit("echo", 60, mustNotBeCalled);
        }
        QVERIFY(errors.empty());
        QVERIFY(eventually([&] { return !errors.empty() && hasNoChildren(); }));
        QCOMPARE(errors.size(), 1U);
        QCOMPARE(errors[0].code(), code.toStdString());
        VERIFY_CONTAINS(errors[0].what(), words.toStdString());
        VERIFY_CONTAINS(errors[0].what(), pathText(command.program));
        QCOMPARE(pool.unfinishedJobs(), 0);
    }

    void aWorkerThatFailsAsItStartsIsReplacedTwice_data() {
        QTest::addColumn<QString>("role");
        QTest::newRow("it crashes") << "doomed";
        QTest::newRow("it exits, as a killed one does on Windows") << "quitter";
    }

    void aWorkerThatFailsAsItStartsIsReplacedTwice() {
        QFETCH(QString, role);
        WorkerPool recovers({fixtureWorker({role.toStdString(), lives(2)})}, failTest);
        QCOMPARE(runJob(recovers, "echo alive").reply, "alive");

        std::string error;
        WorkerPool givesUp({fixtureWorker({role.toStdString(), lives(3)})},
                           [&](const WorkError& failure) { error = failure.what(); });
        givesUp.submit("echo", 60, mustNotBeCalled);
        QVERIFY(eventually([&] { return !error.empty(); }));
        VERIFY_CONTAINS(error, "Cannot start");

        BlockingWorker blocking(fixtureWorker().program, {role.toStdString(), lives(2)});
        blocking.send(FrameKind::Request, "echo alive");
        QCOMPARE(blocking.receive([] { return false; }).value().payload, "alive");
        QVERIFY_THROWS_EXCEPTION(WorkError, BlockingWorker(fixtureWorker().program, {role.toStdString(), lives(3)}));
    }

    void namesAMissingProgram() {
        try {
            findProgram("tunewright-absent");
            QFAIL("It was found.");
        } catch (const WorkError& error) {
            VERIFY_CONTAINS(error.what(), "tunewright-absent");
            VERIFY_CONTAINS(error.what(), "install Tunewright again");
        }
    }

    void descriptorsStayFlat() {
        if (!canSeeProcesses()) {
            QSKIP("Needs /proc.");
        }
        const std::int64_t self = QCoreApplication::applicationPid();
        QTest::qWait(20);
        const int before = descriptorCountOf(self);
        int most = 0;
        int replies = 0;
        {
            WorkerPool pool({fixtureWorker(), 2, 100}, failTest);
            for (int job = 0; job < 2000; ++job) {
                const char* request = job % 200 == 0   ? "hang"
                                      : job % 50 == 0  ? "crash"
                                      : job % 50 == 25 ? "exit"
                                                       : "print x";
                pool.submit(request, job % 200 == 0 ? 0.01 : 60, [&](const JobResult& result) {
                    replies += result.end == End::Replied ? 1 : 0;
                    most = std::max(most, descriptorCountOf(self));
                });
            }
            QVERIFY(eventually([&] { return pool.unfinishedJobs() == 0; }));
        }
        QCOMPARE(replies, 1920);
        QVERIFY2(most < before + 50, concat(before, " became ", most).c_str());
        QVERIFY(eventually([&] { return descriptorCountOf(self) <= before; }, 5000));
    }

    void buildsEndInAStatus_data() {
        QTest::addColumn<QString>("spec");
        QTest::addColumn<QString>("status");
        QTest::addColumn<QString>("message");
        QTest::addColumn<QString>("log");
        QTest::newRow("ok") << "print warning" << "ok" << "" << "warning";
        QTest::newRow("crash") << "crash" << "build_error" << "The builder crashed with" << "last words";
        QTest::newRow("nonsense") << "nonsense" << "build_error" << "damaged" << "";
        QTest::newRow("hang") << "hang" << "build_timeout" << "0.2 s; raise it with --build-timeout" << "";
    }

    void buildsEndInAStatus() {
        QFETCH(QString, spec);
        QFETCH(QString, status);
        QFETCH(QString, message);
        QFETCH(QString, log);
        const BuildModule request{spec.toStdString(), {}, {}, 1, file("módulo 核.so")};
        const double timeout = spec == "hang" ? 0.2 : 60;
        BuildPool pool(1, failTest, fixtureWorker({"builder"}));
        for (const BuildReply& reply : {await<BuildReply>([&](auto done) { pool.build(request, timeout, done); }),
                                        buildNow(request, timeout, fixtureWorker({"builder"}))}) {
            QCOMPARE(nameOf(reply.outcome.status), status.toStdString());
            VERIFY_CONTAINS(reply.outcome.message, message.toStdString());
            VERIFY_CONTAINS(reply.outcome.log, log.toStdString());
            QCOMPARE(reply.module == request.module, reply.outcome.ok());
        }
    }

    void aConfigIsBlamedOnlyIfItsBuilderDiesTwice() {
        BuildPool pool(1, failTest, fixtureWorker({"builder"}));
        const auto statusAfter = [&](int deaths) {
            const BuildModule request{"stumble " + lives(deaths), {}, {}, 1, file("module.so")};
            return await<BuildReply>([&](auto done) { pool.build(request, 60, done); }).outcome.status;
        };
        QCOMPARE(statusAfter(1), Status::Ok);
        QCOMPARE(statusAfter(2), Status::BuildError);
    }

    void buildNowThrowsForABuilderThatCannotStart() {
        QVERIFY_THROWS_EXCEPTION(WorkError, buildNow(BuildModule{}, 60, {file("absent")}));
        QVERIFY_THROWS_EXCEPTION(WorkError, buildNow(BuildModule{}, 60, fixtureWorker({"broken"})));
    }

    void tunersTakeTurns() {
        qputenv("TUNEWRIGHT_MACHINE_LOCK", QByteArray::fromStdString(pathText(file("machine"))));
        MachineTurn first;
        MachineTurn second;
        std::string order;
        first.granted = [&] { order += "1 times"; };
        second.granted = [&] { order += "2 times, "; };
        QVERIFY(first.take(MachineUse::Building));
        QVERIFY(!second.take(MachineUse::Timing) && !second.allowsTiming());
        QTest::qWait(50);
        QCOMPARE(order, "");
        QVERIFY(!first.take(MachineUse::Timing));
        QVERIFY(eventually([&] { return order.ends_with("2 times, "); }));
        QTest::qWait(50);
        QCOMPARE(order, "2 times, ");
        QVERIFY(second.take(MachineUse::Timing) && second.allowsTiming());
        second.release();
        QVERIFY(eventually([&] { return order.ends_with("1 times"); }));
    }
};

QTEST_GUILESS_MAIN(WorkerPoolTest)
#include "worker_pool_test.moc"
