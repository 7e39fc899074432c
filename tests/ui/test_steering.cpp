// Steers real runs from the window: its own, and those of the command line.
#include "engine/base/text.h"
#include "engine/tuning/steering/steering.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/ui/window_driver.h"
#include "ui/models/worker_model.h"
#include "ui/models/workload_models.h"

#include <QSignalSpy>
#include <QThreadPool>

#include <algorithm>

using namespace tw;
using namespace tw::ui;

class SteeringTest : public WindowDriver {
    Q_OBJECT

    const test::TextModel model_{"(float[16,64] x, float[64,96] A, float[96,48] B) => (float[] y) "
                                 "{ h = MatMul(x, A)\n y = MatMul(h, B) }"};

    void startRun(const std::string& source, const QString& study, const Budget& budget) const {
        window_->controller()->start({.study = enginePath(folder_.filePath(study)),
                                      .workload = WorkloadRequest{source},
                                      .budget = budget,
                                      .options = TuningOptions{.tuner = "random"}});
        AWAIT(data().total().seconds);
    }

    int trialsOf(int task) const { return static_cast<int>(data().tasks()[task].trials.size()); }
    QString badgeOf(int row) const {
        return shown<QTableView>("tasks")->model()->index(row, 0).data(badgeRole).toString();
    }

    /// Whether the task's latest trials all have this setting.
    bool latestHave(int task, int count, const Config::value_type& setting) const {
        const std::vector<int>& trials = data().tasks()[task].trials;
        return std::ssize(trials) >= count && std::all_of(trials.end() - count, trials.end(), [&](int trial) {
                   return std::ranges::count(data().configOf(data().trials()[trial]), setting) == 1;
               });
    }

    /// A valid config of the first task that has had no trial.
    Config untriedConfig() const {
        const Space space = spaceOfTask(Study(window_->controller()->file()), data().tasks().front().task.id);
        for (std::size_t knob = 0; knob < space.knobs.size(); ++knob) {
            Point point = space.baseline;
            for (point[knob] = 0; point[knob] < std::ssize(space.knobs[knob].values); ++point[knob]) {
                const auto isIt = [&](const TrialEntry& trial) {
                    return data().configOf(trial) == space.configAt(point);
                };
                if (space.isValid(point) && std::ranges::none_of(data().trials(), isIt)) {
                    return space.configAt(point);
                }
            }
        }
        return {};
    }

    void tryConfig(const Config& config) const {
        AWAIT(shown("knob unroll"));
        enter("configText", qtText(tw::textOf(config)));
        click("submit");
        const Selection* selection = window_->controller()->selection();
        AWAIT(selection->trial() != Selection::none && data().configOf(data().trials()[selection->trial()]) == config);
        QVERIFY(!shown("knobDialog"));
    }

private slots:
    void skipsAndFavoursTasksInMidRun() {
        startRun(pathText(model_.path()), "skip.tw", {.seconds = 1800});
        QVERIFY(!window_->command("skipTask")->isEnabled());
        clickRow("tasks", 1);
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_K);
        AWAIT(badgeOf(1) == "Skipped" && window_->command("skipTask")->isChecked());
        // Those that were being built may still come.
        const int settled = trialsOf(1) + 20;
        AWAIT(trialsOf(1) > settled);
        const int skipped = trialsOf(0);
        const int other = trialsOf(1);
        AWAIT(trialsOf(1) > other + 20);
        QCOMPARE(trialsOf(0), skipped);

        choose("skipTask");
        AWAIT(badgeOf(1).isEmpty());
        choose("favourTask");
        AWAIT(badgeOf(1) == "Favoured" && trialsOf(0) > skipped);
    }

    void monitorsTheRun() {
        startRun(pathText(model_.path()), "monitor.tw", {.seconds = 1800});
        clickRow("tasks", 1);
        AWAIT(data().peak() &&
              shown("legend")->accessibleDescription().contains("Peak " + roundedText(data().peak()->gflops)));
        AWAIT(textOf("rate").endsWith("trials/s") && textOf("timeLeft").endsWith("left"));

        clickTab("views", "Total time");
        AWAIT(data().total().seconds);
        QCOMPARE(textOf("plotTitle"), "Estimated time of one pass: " + timeText(*data().total().seconds));
        QTest::mouseClick(shown("shares"), Qt::LeftButton, {}, {shown("shares")->width() - 60, 5});
        QCOMPARE(window_->controller()->selection()->task(), 1);

        clickTab("tables", "Workers");
        const auto* workers = static_cast<WorkerModel*>(shown<QTableView>("workers")->model());
        const auto someoneDid = [workers](const std::string& work) {
            for (int row = 0; row < workers->rowCount(); ++row) {
                if (std::ranges::count(workers->jobsOf(row), work, &WorkerModel::Job::work) > 0) {
                    return true;
                }
            }
            return false;
        };
        AWAIT(someoneDid("build") && someoneDid("time"));
        QCOMPARE(unnamedControls(), QStringList());
    }

    void pinsAKnobAndAddsBudgetInMidRun() {
        startRun("dense:m=64,n=96,k=128", "pin.tw", {.seconds = 1800});
        const Config first = data().configOf(data().trials().front());
        const Config::value_type unroll = *std::ranges::find(first, "unroll", &Config::value_type::first);
        choose("pinKnobs");
        AWAIT(shown("knob unroll"));
        QCOMPARE(unnamedControls(), QStringList());
        while (shown<QComboBox>("knob unroll")->currentData() != qtText(tw::textOf(unroll.second))) {
            QTest::keyClick(shown("knob unroll"), Qt::Key_Down);
        }
        QCOMPARE(textOf("configText"), qtText(tw::textOf(Config{unroll})));
        VERIFY_CONTAINS(textOf("commandLine"), " pin ");
        click("submit");
        AWAIT(textOf("plotSubtitle").startsWith("Pinned " + qtText(tw::textOf(Config{unroll}))) &&
              latestHave(0, 20, unroll));

        choose("pinKnobs");
        AWAIT(canClick("submit"));
        QTest::keyClick(shown("knob unroll"), Qt::Key_Home);
        click("submit");
        AWAIT(!textOf("plotSubtitle").startsWith("Pinned") && !latestHave(0, 20, unroll));

        click("addBudget");
        chooseBudget("10", "minutes");
        click("add");
        AWAIT(window_->controller()->progress().budget.seconds == 2400);
        choose("finishEarly");
        AWAIT(state() == State::Finished);
        QVERIFY(data().tasks().front().best->lead().verified);
    }

    void triesAConfigWithAndWithoutARun() {
        startRun("dense:m=64,n=96,k=128", "try.tw", {.trials = 3});
        AWAIT(state() == State::Finished);
        press(Qt::CTRL | Qt::Key_T);
        AWAIT(canClick("submit"));
        QCOMPARE(textOf("configText"), qtText(tw::textOf(data().tasks().front().best->trial.config)));
        enter("configText", "unroll=12345");
        AWAIT(textOf("knobProblem").contains("12345"));
        QVERIFY(!canClick("submit"));
        tryConfig(untriedConfig());
        AWAIT(!window_->controller()->status().busy());
        QCOMPARE(storedTrials(), 4);

        window_->controller()->addBudget({.seconds = 1800});
        AWAIT(rowsOf("trials") > 4 && state() == State::Running);
        choose("tryConfig");
        tryConfig(untriedConfig());
    }

    void attachesToTheCommandLine() {
        const QString study = folder_.filePath("shared.tw");
        QProcess tuner;
        runCli(tuner, {"tune", "dense:m=64,n=96,k=128", "--study", study, "--time", "1800s"});
        AWAIT(Study::isStudy(enginePath(study)));
        window_->openFile(study);
        AWAIT(state() == State::Running && rowsOf("trials") > 2);
        QVERIFY(textOf("runTitle").contains("attached") && textOf("timeLeft").endsWith("left"));

        click("pauseOrResume");
        AWAIT(state() == State::Paused);
        QCOMPARE(liveRunOf(Study(enginePath(study))).progress.activity, Activity::Paused);
        const int paused = storedTrials();
        click("pauseOrResume");
        AWAIT(state() == State::Running && rowsOf("trials") > paused);

        // The run is not the window's, so closing asks nothing and stops nothing.
        QVERIFY(window_->close());
        openWindow();
        click("recentStudy");
        AWAIT(state() == State::Running);
        click("stop");
        AWAIT(tuner.state() == QProcess::NotRunning && state() == State::Stopped);
        QCOMPARE(rowsOf("trials"), storedTrials());

        // As if the run had ended just before the click.
        const QSignalSpy problems(window_->controller(), &StudyController::problem);
        window_->controller()->finishEarly();
        window_->controller()->pause();
        QThreadPool::globalInstance()->waitForDone();
        QCoreApplication::processEvents();
        QCOMPARE(problems.size(), 1);

        runCli(tuner, {"tune", "dense:m=64,n=96,k=128", "--study", study, "--time", "1800s"});
        AWAIT(state() == State::Running);
        tuner.kill();
        AWAIT(state() == State::Interrupted && rowsOf("trials") == storedTrials());
    }

    void theCommandLineSteersTheWindow() {
        startRun("dense:m=64,n=96,k=128", "ours.tw", {.seconds = 1800});
        QProcess control;
        runCli(control, {"control", "pause", "--study", folder_.filePath("ours.tw")});
        AWAIT(state() == State::Paused && control.state() == QProcess::NotRunning);
        const int paused = storedTrials();
        press(Qt::CTRL | Qt::Key_R);
        AWAIT(state() == State::Running && rowsOf("trials") > paused);
    }
};

QTEST_MAIN(SteeringTest)
#include "test_steering.moc"
