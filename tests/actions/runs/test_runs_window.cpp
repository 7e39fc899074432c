// The table of runs, retiming, the heat map and the plots of several tasks, in the real window with clicks and keys.
#include "engine/study/run_notes.h"
#include "engine/study/trial_reader.h"
#include "tests/actions/runs/slow_kernel.h"
#include "tests/results/charts/made_study.h"
#include "tests/ui/history_points.h"
#include "tests/ui/window_driver.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/heat_canvas.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/history_plot.h"

#include <QMenu>
#include <QTextBlock>
#include <QTextLayout>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

class RunsWindowTest : public WindowDriver {
    Q_OBJECT

    std::filesystem::path study() const { return enginePath(folder_.filePath(QTest::currentTestFunction()) + ".tw"); }
    Selection& selection() const { return *window_->controller()->selection(); }
    const History& history() const { return window_->findChild<HistoryPlot*>()->history(); }

    void openStudy(const std::filesystem::path& file) {
        window_->openFile(qtPath(file));
        AWAIT(!data().trials().empty() && data().unread() == 0);
    }

    AnalysisView* view(const QString& name) const { return dynamic_cast<AnalysisView*>(shown(name)); }

    QString runCell(int row, int column) const {
        return shown<QTableView>("runs")->model()->index(row, column).data().toString();
    }

private slots:
    void theHeatMapSelectsAndObeysTheFilter() {
        addRun(study(), {.idle = markup});
        openStudy(study());
        clickTab("views", "Analysis");
        click("showHeatMap");
        AWAIT(view("heat-map")->isCurrent());
        auto* canvas = shown<HeatCanvas>("heatCanvas");
        const analysis::HeatMap& map = canvas->map();
        QVERIFY(map.columns.knob == "tile" && map.rows.knob == "layout");
        emit shown("heat-map")->customContextMenuRequested({});
        QMenu* menu = shown("heat-map")->findChild<QMenu*>();
        menu->actions().constLast()->trigger();
        menu->close();
        const QImage copied = QGuiApplication::clipboard()->image();
        const QPoint best = canvas->mapTo(shown("heat-map"), canvas->areaOf({4, 3}).bottomLeft() + QPoint(4, -4));
        QVERIFY(copied.pixelColor(best * copied.width() / shown("heat-map")->width()).lightness() < 128);
        QCOMPARE(unnamedControls(), QStringList());

        QTest::mouseClick(canvas, Qt::LeftButton, {}, canvas->areaOf({4, 3}).center());
        QCOMPARE(selection().trialId(), data().tasks().front().best->trial.id);
        QTest::keyClick(canvas, Qt::Key_Left);
        QTest::keyClick(canvas, Qt::Key_Down);
        QCOMPARE(selection().trialId(), map.at(3, 3).trial);
        QVERIFY(canvas->accessibleDescription().startsWith("tile=32, layout=[16,1]"));

        photograph("heat-map");
        QTest::keyClick(shown("heatRows"), Qt::Key_Home);
        AWAIT(map.rows.knob == "tile" && map.columns.knob == "layout");
        selection().setFilter({.statuses = {Status::Crash}});
        AWAIT(map.bestSeconds == 0);
        QCOMPARE(map.rows.knob, "tile");
        QVERIFY(std::ranges::count(map.cells, 0, &analysis::HeatCell::trials) > 0);
        QVERIFY(std::ranges::count(map.cells, 1, &analysis::HeatCell::failures) > 0);
    }

    void anOverlayObeysTheFilterUnderAllConditions() {
        addRun(study(), {.threads = 2, .slowness = 0.5});
        addRun(study());
        openStudy(study());
        clickTab("views", "Analysis");
        click("showOverlay");
        selection().setFilter({.words = {"tile=8"}});
        AWAIT(view("overlay")->isCurrent() && textOf("note").contains("filter"));
        const std::vector<analysis::Series>& series = view("overlay")->plot()->chart().series;
        QCOMPARE(series.size(), 4U);
        const Study stored(study());
        for (const std::size_t line : {0, 2}) {
            // The line still spans the whole search.
            QCOMPARE(series[line].points.back().x, 120.0);
            for (const analysis::ChartPoint& mark : series[line + 1].points) {
                QCOMPARE(tw::textOf(stored.trial(mark.trial)->config.front().second), "8");
            }
        }
    }

    void allTasksAreShownOverTheirOwnBaselines() {
        const std::vector sizes{Task{.id = "k_n8", .spec = "k.toml", .kind = "kernel"},
                                Task{.id = "k_n8000", .spec = "k.toml", .flop = 8000, .kind = "kernel"}};
        StudyData made;
        const Selection all(&made);
        TrialReader packer(sizes);
        made.apply({.tasks = TaskList{sizes}});
        History plotted(&made, &all, false);
        std::int64_t id = 0;
        const auto add = [&](int task, double seconds, bool baseline) {
            packer.add(Trial{.id = ++id, .task = sizes[task].id, .baseline = baseline, .seconds = seconds});
            made.apply({.trials = packer.take()});
            plotted.extend();
        };
        add(0, 8e-9, true);
        add(0, 2e-9, false);
        add(1, 0.5, false);
        QVERIFY(plotted.usesStandIn());
        add(1, 1, true);
        QVERIFY(!plotted.usesStandIn());
        QCOMPARE(transformed(pointsOf(plotted, History::Trials), &analysis::ChartPoint::y),
                 (std::vector{1.0, 4.0, 2.0, 1.0}));
    }

    void aLargeStudyIsFilteredWithoutWaiting() {
        testsModels_ = false;
        addRun(study());
        const auto copies = static_cast<int>(History::slice / 120 + 9);
        multiplyTrials(study(), copies);
        openStudy(study());
        AWAIT(std::ssize(pointsOf(history(), History::Failures)) == 10 * (copies + 1));
        selection().setFilter({.statuses = {Status::Crash}});
        QVERIFY(!pointsOf(history(), History::Trials).empty());
        AWAIT(pointsOf(history(), History::Trials).empty());
        QCOMPARE(std::ssize(pointsOf(history(), History::Failures)), 10 * (copies + 1));

        // The analyses judge the filter on their own thread, however many trials there are.
        clickTab("views", "Analysis");
        click("showHeatMap");
        AWAIT(view("heat-map")->isCurrent());
        std::int64_t trials = 0;
        for (const analysis::HeatCell& cell : shown<HeatCanvas>("heatCanvas")->map().cells) {
            trials += cell.trials;
        }
        QCOMPARE(trials, 10 * (copies + 1));
    }

    void runsAreNamedAndShowTheirTrials() {
        addRun(study(), {.threads = 2, .trials = 5});
        addRun(study(), {.threads = 2, .trials = 7});
        addRun(study(), {.trials = 9});
        const StudyWriter tuner(study());
        openStudy(study());
        clickTab("tables", "Runs");
        AWAIT(rowsOf("runs") == 3);
        QCOMPARE(runCell(0, 5), "threads: 2 → 1");
        QTest::keyClick(shown("runs"), Qt::Key_Down);
        click("editRunNote");
        enter("runName", ui::qtText(markup));
        enter("runNote", "two\nlines");
        QCOMPARE(unnamedControls(), QStringList());
        click("saveRunNote");
        AWAIT(runCell(1, 1) == ui::qtText(markup) && !shown("runNoteDialog"));
        QCOMPARE(runNotes(tuner).at(2).note, "two\nlines");
        photograph("runs");
        QCOMPARE(textOf("selectedRunNote"), "two lines");

        click("showRunDiff");
        AWAIT(textOf("diffSummary").contains("no source files"));
        click("closeRunDiff");
        shown("runs")->setFocus();
        activate();
        QTest::keyClick(shown("runs"), Qt::Key_Return);
        AWAIT(rowsOf("trials") == 7);
        QCOMPARE(data().conditions().threads, 2);
    }

    void ownKernelsAreRetimedAndTheirSourcesCompared() {
        const Cli cli;
        writeSlowKernel(cli.folder, true);
        VERIFY_STATUS(cli(tuneSlowKernel), 0);
        writeFile(cli.folder / "k.c", slowSource("int unused; /* <b> */"));
        VERIFY_STATUS(cli(tuneSlowKernel), 0);
        openStudy(cli.folder / "s.tw");
        clickTab("tables", "Runs");
        QCOMPARE(history().chart().y.title, "Speedup");
        QVERIFY(!shown<QTabWidget>("views")->isTabVisible(1) && !data().total().seconds);

        clickTab("views", "Analysis");
        click("showComparison");
        const std::vector<int>& trials = data().tasks().back().trials;
        const auto trialWith = [&](const char* config) {
            return *std::ranges::find(trials, config,
                                      [&](int one) { return tw::textOf(data().configOf(data().trials()[one])); });
        };
        selection().selectTrial(trialWith("SLOW=0"));
        QVERIFY(!canClick("retime") && textOf("retimeVerdict").contains("failed"));
        selection().selectTrial(trialWith("SLOW=1"));
        click("retime");
        QCOMPARE(textOf("retime"), "Cancel");
        click("retime");
        QCOMPARE(textOf("retime"), "Retime");
        click("retime");
        AWAIT(textOf("retime") == "Retime");
        const QString verdict = textOf("retimeVerdict");
        QVERIFY2(verdict.startsWith(QString("Trial %1 is faster").arg(selection().trialId())), qPrintable(verdict));
        selection().selectTrial(trialWith("SLOW=0"));
        QVERIFY(textOf("retimeVerdict") != verdict);

        clickTab("tables", "Runs");
        click("showRunDiff");
        AWAIT(textOf("runDiff").contains("\n+int unused; /* <b> */\n"));
        QCOMPARE(unnamedControls(), QStringList());
        const QTextBlock added = shown<QPlainTextEdit>("runDiff")->document()->find("+int unused").block();
        AWAIT(!added.layout()->formats().empty());
        QCOMPARE(added.layout()->formats().front().format.foreground().color(), colors().accent);
        window_.reset();
        QThreadPool::globalInstance()->waitForDone();
    }
};

QTEST_MAIN(RunsWindowTest)
#include "test_runs_window.moc"
