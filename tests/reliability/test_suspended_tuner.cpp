// A real tuner is suspended, as by Ctrl-Z, beside others on its machine.
#include "engine/workers/errands.h"
#include "tests/end_to_end/cli.h"

#include <QTest>

#include <algorithm>
#include <csignal>
#include <utility>

using namespace tw;
using namespace tw::test;

namespace {

constexpr const char* tuneDense = "tune dense:m=16,n=16,k=16 --tuner random";

/// Is suspended in the middle of its turn for timing.
class Sleeper {
public:
    explicit Sleeper(const Cli& cli) {
        cli.start(process_,
                  QProcess::splitCommand(QString(tuneDense) + " --study sleeper.tw --trials 6 --cooldown 500ms"));
        if (!QTest::qWaitFor([&] { return !cli("trials --study sleeper.tw --json").rows().isEmpty(); },
                             patienceMilliseconds)) {
            qFatal("The tuner made no trial");
        }
        send(SIGSTOP);
    }

    Sleeper(const Sleeper&) = delete;
    Sleeper& operator=(const Sleeper&) = delete;

    ~Sleeper() {
        process_.kill();
        process_.waitForFinished();
    }

    void send(int signal) const { kill(static_cast<pid_t>(process_.processId()), signal); }
    QString name() const { return QString("process %1, on '").arg(process_.processId()); }
    Result finish() { return Cli::finish(process_); }

private:
    QProcess process_;
};

std::filesystem::path lockOf(const Cli& cli) {
    return pathFromText(cli.environment.value("TUNEWRIGHT_MACHINE_LOCK").toStdString());
}

} // namespace

class SuspendedTunerTest : public QObject {
    Q_OBJECT

private slots:
    void othersGoOnAndNameIt() {
        const Cli cli;
        const Sleeper sleeper(cli);
        const Result other = cli(QString(tuneDense) + " --study other.tw --trials 3");
        VERIFY_STATUS(other, 0);
        QVERIFY2(other.err.count(sleeper.name()) == 1 && other.err.contains("sleeper.tw') is suspended"),
                 qPrintable(other.err));
    }

    void whenItWakesItWaitsForANewTurn() {
        const Cli cli;
        Sleeper sleeper(cli);
        MachineLock lock(lockOf(cli));
        QTRY_VERIFY_WITH_TIMEOUT(lock.tryAcquire(MachineUse::Timing), patienceMilliseconds);
        QCOMPARE(lock.passedOver().size(), 1U);
        const qsizetype before = cli("trials --study sleeper.tw --json").rows().size();

        sleeper.send(SIGCONT);
        QTRY_VERIFY_WITH_TIMEOUT(lock.wasDisturbed(), patienceMilliseconds);
        QTest::qWait(1500);
        // Only a reply that it had taken in before it slept may be recorded.
        QVERIFY(cli("trials --study sleeper.tw --json").rows().size() <= before + 1);
        lock.release();
        VERIFY_STATUS(sleeper.finish(), 0);
        QCOMPARE(cli("trials --study sleeper.tw --status ok --json").rows().size(), 6);
    }

    void whatWasTimedAsItWokeIsTimedAgain() {
        const Cli cli;
        qputenv("TUNEWRIGHT_MACHINE_LOCK", pathText(lockOf(cli)).c_str());
        const Sleeper sleeper(cli);
        const std::unique_ptr<Bench> bench = makeBench({.jobs = 1});
        Errands(*bench).hello();
        Errands(*bench).takeTurn(MachineUse::Timing);
        bench->wait();
        Errands errands(*bench, [&, asleep = true]() mutable {
            if (std::exchange(asleep, false)) {
                sleeper.send(SIGCONT);
                QTest::qSleep(1000);
            }
        });
        errands.measure({.spec = "dense:m=1,n=1,k=1", .module = {cli.folder / "no module", "kernel"}});
        const std::vector<WorkerSpan> jobs = bench->takeSpans();
        QCOMPARE(std::ranges::count(jobs, "time", &WorkerSpan::work), 2);
    }

    void aKilledTunerIsNeitherAwaitedNorNamed() {
        const Cli cli;
        Sleeper sleeper(cli);
        sleeper.send(SIGKILL);
        sleeper.finish();
        MachineLock lock(lockOf(cli));
        QVERIFY(lock.tryAcquire(MachineUse::Timing) && lock.passedOver().empty());
    }
};

QTEST_GUILESS_MAIN(SuspendedTunerTest)
#include "test_suspended_tuner.moc"
