// One process tunes with real workers, and others follow and steer it.
#include "engine/trial/choices.h"
#include "engine/trial/facts.h"
#include "engine/tuning/session.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/tuning/steering/steering.h"
#include "tests/end_to_end/cli.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

constexpr const char* spec = "dense:m=16,n=32,k=32";

struct Tuner {
    Tuner() {
        cli.start(process, {"tune", spec, "--study", "a.tw", "--time", "1h", "--tuner", "random", "--jobs", "1"});
    }
    Tuner(const Tuner&) = delete;
    Tuner& operator=(const Tuner&) = delete;

    ~Tuner() {
        process.kill();
        process.waitForFinished();
    }

    Study study() const { return Study(cli.folder / "a.tw"); }
    std::vector<Trial> trials() const {
        return Study::isStudy(cli.folder / "a.tw") ? study().trials() : std::vector<Trial>();
    }
    bool reaches(std::size_t count) {
        const auto hasEnded = [this] { return process.state() == QProcess::NotRunning; };
        if (!QTest::qWaitFor([&] { return hasEnded() || trials().size() >= count; }, patienceMilliseconds) ||
            hasEnded()) {
            qWarning() << "The tuner said:" << process.readAllStandardError();
        }
        return trials().size() >= count;
    }

    /// TASK stands for the task's id.
    Result control(QString words) const {
        return cli("control --study a.tw " +
                   words.replace("TASK", QString::fromStdString(taskIdOf(parseOperator(spec)))));
    }

    Cli cli;
    QProcess process;
};

} // namespace

class ControlTest : public QObject {
    Q_OBJECT

private slots:
    void anotherProcessFollowsAndSteersTheRun() {
        Tuner tuner;
        QVERIFY(tuner.reaches(3));
        VERIFY_STATUS(tuner.control("pause"), 0);
        QTRY_COMPARE_WITH_TIMEOUT(liveRunOf(tuner.study()).progress.activity, Activity::Paused, patienceMilliseconds);
        const std::size_t whenPaused = tuner.trials().size();
        VERIFY_STATUS(tuner.control("pin TASK tile_rows=3"), 0);
        VERIFY_STATUS(tuner.control("try TASK tile_rows=1 unroll=2"), 0);

        const QJsonDocument status = tuner.control("add time=1h --json").json();
        QCOMPARE(status["state"].toString(), "live");
        QCOMPARE(status["progress"]["budget"]["seconds"].toDouble(), 7200.0);
        QVERIFY(status["progress"]["seconds_left"].toDouble() > 3600);
        QCOMPARE(status["progress"]["tasks"][0]["pins"]["tile_rows"].toInt(), 3);
        QCOMPARE(status["progress"]["workers"][1]["name"].toString(), "local");
        const double peak = status["progress"]["peak"]["gflops"].toDouble();
        QVERIFY(peak > 0.1 && peak < 1e5);
        QVERIFY(peakOf(tuner.study().runs().back()).value().gigabytesPerSecond > 0.01);
        QCOMPARE(tuner.trials().size(), whenPaused);

        VERIFY_STATUS(tuner.control("continue"), 0);
        QVERIFY(tuner.reaches(whenPaused + 12));
        const Study follower = tuner.study();
        VERIFY_STATUS(tuner.control("stop"), 0);
        VERIFY_STATUS(Cli::finish(tuner.process), 130);
        std::vector<Trial> later = tuner.trials();
        later.erase(later.begin(), later.begin() + static_cast<std::ptrdiff_t>(whenPaused));
        std::erase_if(later,
                      [](const Trial& trial) { return agreesWith(trial.config, {{"tile_rows", std::int64_t{3}}}); });
        QCOMPARE(later.size(), 1U);
        QVERIFY(agreesWith(later[0].config, {{"tile_rows", std::int64_t{1}}, {"unroll", std::int64_t{2}}}));

        const std::vector<WorkerSpan> spans = workerSpans(tuner.study());
        QVERIFY(std::ranges::count(spans, "time", &WorkerSpan::work) >= std::ssize(tuner.trials()));
        QVERIFY(std::ranges::count(spans, "builder 1", &WorkerSpan::worker) >= std::ssize(tuner.trials()));
        QCOMPARE(tuner.control("status --json").json()["run_state"].toString(), "stopped");

        // Though it is still being followed, the study's own file holds all.
        QCOMPARE(std::filesystem::file_size(tuner.cli.folder / "a.tw-wal"), 0U);
    }

    void mistakesAreNamedAndTheRunGoesOn() {
        Tuner tuner;
        QCOMPARE(Cli()("control --study none.tw pause --json").errorCode(), "no_study");
        QVERIFY(tuner.reaches(1));
        VERIFY_STATUS(tuner.control("pause"), 0);
        const std::map<QString, QString> codes = {{"skip conv", "unknown_task"},
                                                  {"pin TASK rows=2", "unknown_knob"},
                                                  {"pin TASK tile_rows=99", "unknown_value"},
                                                  {"unpin TASK rows", "unknown_knob"},
                                                  {"add time=364000h", "bad_option"},
                                                  {"hurry", "usage"}};
        for (const auto& entry : codes) {
            const Result result = tuner.control(entry.first + " --json");
            QCOMPARE(result.errorCode(), entry.second);
            QCOMPARE(result.status, 2);
        }
        VERIFY_STATUS(tuner.control("finish"), 0);
        VERIFY_STATUS(Cli::finish(tuner.process), 0);
        QVERIFY(tuner.study().bests().at(0).lead().verified);
        QCOMPARE(tuner.control("pause --json").errorCode(), "no_live_run");

        const std::size_t before = tuner.trials().size();
        VERIFY_STATUS(tuner.control("try TASK tile_rows=1"), 0);
        QCOMPARE(tuner.trials().size(), before + 1);
        QVERIFY(tuner.trials().back().outcome.ok());
    }

    void anOwnKernelWhoseTrialsFailAlikeStopsAndCanBeTriedByHand() {
        const Cli cli;
        writeFile(cli.folder / "k.c", "#include <stdlib.h>\n"
                                      "void reference(float* out) { out[0] = 1; }\n"
                                      "void k(float* out) { if (!SOUND) exit(3); out[0] = 1; }\n");
        writeFile(cli.folder / "k.toml", "name = 'k'\nsource = 'k.c'\nentry = 'k'\n"
                                         "[knobs]\nN = [1, 2, 3, 4, 5, 6, 7, 8, 9]\nSOUND = [0, 1]\n"
                                         "[[args]]\nname = 'out'\ntype = 'f32'\nsize = 1\nrole = 'output'\n"
                                         "[check]\nreference = 'reference'\n");
        const Result tuned = cli("tune k.toml --study a.tw --tuner grid --trials 18 --build-timeout 2m");
        VERIFY_STATUS(tuned, 1);
        QVERIFY2(tuned.err.contains("Stopped tuning k, whose first trials all failed alike (crash)"),
                 qPrintable(tuned.err));
        const std::vector<Trial> trials = Study(cli.folder / "a.tw").trials();
        QCOMPARE(trials.size(), 6U);
        QVERIFY(factOf(trials.back().outcome, fact::command).find("N=6") != std::string::npos);

        VERIFY_STATUS(cli("control --study a.tw try k SOUND=1"), 0);
        QCOMPARE(textOf(Study(cli.folder / "a.tw").bests().at(0).trial.config), "N=1,SOUND=1");
    }

    void aKilledTunerIsToldFromALiveOne() {
        Tuner tuner;
        QVERIFY(tuner.reaches(1));
        QVERIFY(liveRunOf(tuner.study()).canBeSteered());
        tuner.process.kill();
        tuner.process.waitForFinished();
        QCOMPARE(liveRunOf(tuner.study()).state, LiveRun::State::Dead);
        const Result result = tuner.control("pause");
        QCOMPARE(result.status, 2);
        QVERIFY2(result.err.contains("its tuner was killed"), qPrintable(result.err));

        tuner.cli.start(tuner.process, {"resume", "--study", "a.tw"});
        QTRY_VERIFY_WITH_TIMEOUT(liveRunOf(tuner.study()).run->id == 2, patienceMilliseconds);
        VERIFY_STATUS(tuner.control("skip TASK"), 0);
        VERIFY_STATUS(Cli::finish(tuner.process), 0);
    }

    void aSessionFollowsWhatAnotherProcessTellsItsRun() {
        const Cli cli;
        qputenv("TUNEWRIGHT_MACHINE_LOCK", cli.environment.value("TUNEWRIGHT_MACHINE_LOCK").toUtf8());
        Session session;
        bool started = false;
        connect(&session, &Session::started, [&] { started = true; });
        Activity activity = Activity::Starting;
        connect(&session, &Session::progressed, [&](const Progress& progress) { activity = progress.activity; });
        session.start({cli.folder / "a.tw", WorkloadRequest{spec}, {.seconds = 3600}});
        QTRY_VERIFY_WITH_TIMEOUT(started, patienceMilliseconds);
        VERIFY_STATUS(cli("control --study a.tw pause"), 0);
        QTRY_COMPARE_WITH_TIMEOUT(activity, Activity::Paused, patienceMilliseconds);
        steer(Study(cli.folder / "a.tw"), {Control::Action::Continue});
        QTRY_COMPARE_WITH_TIMEOUT(activity, Activity::Searching, patienceMilliseconds);
        VERIFY_STATUS(cli("control --study a.tw stop"), 0);
        QTRY_VERIFY_WITH_TIMEOUT(!session.isRunning(), patienceMilliseconds);
    }
};

QTEST_GUILESS_MAIN(ControlTest)
#include "test_control.moc"
