// A session as a window uses it, with real workers.
#include "engine/study/study.h"
#include "engine/tuning/session.h"
#include "engine/tuning/steering/steering.h"
#include "tests/study/scratch_folder.h"

#include <QTest>
#include <QThread>

using namespace tw;
using namespace tw::test;

namespace {

constexpr int patienceMilliseconds = 120'000;

struct Watched {
    Watched() {
        QObject::connect(&session, &Session::progressed, [this](const Progress& now) {
            activity = now.activity;
            trials = Study(folder / "a.tw").trials();
            soundSoFar = soundSoFar && QThread::currentThread() == session.thread() && !summary &&
                         std::ssize(trials) >= now.trials;
        });
        QObject::connect(&session, &Session::finished, [this](const RunSummary& ending) { summary = ending; });
    }

    void start(const std::string& workload) {
        session.start({folder / "a.tw", WorkloadRequest{workload}, {.seconds = 3600}});
    }

    void tell(Control::Action action) const { steer(Study(folder / "a.tw"), {action}); }

    ScratchFolder folder;
    Session session;
    std::vector<Trial> trials;
    Activity activity = Activity::Starting;
    std::optional<RunSummary> summary;
    /// Every report came on the session's thread, with its trials committed, and before the end.
    bool soundSoFar = true;
};

} // namespace

class SessionTest : public QObject {
    Q_OBJECT

    ScratchFolder locks_;

private slots:
    void initTestCase() { qputenv("TUNEWRIGHT_MACHINE_LOCK", pathText(locks_ / "machine").c_str()); }

    void pausesResumesAndFinishesWithAVerdict() {
        Watched run;
        run.start("dense:m=16,n=32,k=32");
        QTRY_VERIFY_WITH_TIMEOUT(run.trials.size() >= 2, patienceMilliseconds);
        QVERIFY(run.trials.front().baseline);

        run.tell(Control::Action::Pause);
        QTRY_COMPARE_WITH_TIMEOUT(run.activity, Activity::Paused, patienceMilliseconds);
        const std::size_t whenPaused = run.trials.size();
        QTest::qWait(400);
        QCOMPARE(Study(run.folder / "a.tw").trials().size(), whenPaused);

        run.tell(Control::Action::Continue);
        QTRY_VERIFY_WITH_TIMEOUT(run.trials.size() > whenPaused, patienceMilliseconds);
        run.tell(Control::Action::Finish);
        QTRY_VERIFY_WITH_TIMEOUT(run.summary, patienceMilliseconds);
        QCOMPARE(run.summary->state, RunState::Finished);
        QCOMPARE(run.summary->trials, std::ssize(run.trials));
        QVERIFY(run.summary->bests.size() == 1 && run.summary->bests[0].lead().verified);
        QVERIFY(!run.session.isRunning());
        QVERIFY(run.soundSoFar);
    }

    void stopsWhilePausedAndStartsAgain() {
        Watched run;
        run.start("dense:m=16,n=32,k=32");
        QTRY_VERIFY_WITH_TIMEOUT(!run.trials.empty(), patienceMilliseconds);
        run.tell(Control::Action::Pause);
        run.session.stop();
        QTRY_VERIFY_WITH_TIMEOUT(run.summary, patienceMilliseconds);
        QCOMPARE(run.summary->state, RunState::Stopped);
        QVERIFY(!run.summary->bests.at(0).lead().verified);

        const std::size_t before = run.trials.size();
        run.summary.reset();
        run.session.start({run.folder / "a.tw"});
        QTRY_VERIFY_WITH_TIMEOUT(run.trials.size() > before, patienceMilliseconds);
    }

    void badInputArrivesAsTheEnd() {
        Watched run;
        run.start("dense:m=0,n=1,k=1");
        QTRY_VERIFY_WITH_TIMEOUT(run.summary, patienceMilliseconds);
        QVERIFY(run.summary->badInput);
        QVERIFY(run.folder.snapshot().empty());
    }
};

QTEST_GUILESS_MAIN(SessionTest)
#include "test_session.moc"
