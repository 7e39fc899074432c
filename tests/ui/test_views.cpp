// The item models, the plot and the trial table, on made-up trials.
#include "engine/study/trial_reader.h"
#include "tests/ui/history_points.h"
#include "ui/common/cell_model.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/evaluation/evaluation_results.h"
#include "ui/models/trial_model.h"
#include "ui/models/worker_model.h"
#include "ui/models/workload_models.h"
#include "ui/panels/trial_panel.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/estimate_plot.h"
#include "ui/plots/history_plot.h"
#include "ui/session/run_status.h"
#include "ui/session/study_controller.h"

#include <QAbstractItemModelTester>
#include <QPushButton>
#include <QSignalSpy>
#include <QTest>
#include <QTextDocumentFragment>

using namespace tw;
using namespace tw::ui;

namespace {

const std::string markup = "<b>=1+1</b> \"$(x)\" */ &amp; %1";

/// Two tasks of 2 MFLOP a call, of which the second is used three times.
struct Fixture {
    std::vector<Task> tasks{taskFor(parseOperator("dense:m=100,n=100,k=100")),
                            taskFor(parseOperator("matmul:m=100,n=100,k=100"), 3)};
    StudyData data;
    Selection selection{&data};
    std::optional<TrialReader> packer;
    std::int64_t lastId = 0;

    Fixture() { reset(); }

    void reset() {
        packer.emplace(tasks);
        data.apply({.tasks = TaskList{tasks, {{markup, "Softmax", markup}}, {}}});
    }

    /// A failure if it has no speed. The first trial of each task is its baseline. Each takes half a second.
    void make(int task, std::optional<double> gflops, const std::string& config, Status failure = Status::Crash) {
        ++lastId;
        packer->add(TrialColumns{.id = lastId,
                                 .run = 1,
                                 .task = tasks[task].id,
                                 .status = gflops ? Status::Ok : failure,
                                 .baseline = lastId <= 2,
                                 .seconds = gflops ? std::optional(2e-3 / *gflops) : std::nullopt,
                                 .finishedAt = 1000 + 0.5 * static_cast<double>(lastId),
                                 .config = config,
                                 .message = gflops ? std::string_view() : markup});
    }

    void deliver() { data.apply({.trials = packer->take()}); }

    void add(int task, std::optional<double> gflops, const std::string& algorithm = "direct") {
        make(task, gflops, "{\"algorithm\":\"" + algorithm + "\"}");
        deliver();
    }

    /// Makes these the task's leaders, each a trial's id and its time. The first is the baseline.
    void lead(int task, const std::vector<Timed>& leaders, bool verified = false) {
        Standing standing(leaders.front());
        for (const Timed& leader : leaders) {
            standing.addUnpaired(leader, 1);
        }
        const Timed last = leaders.back();
        if (verified) {
            standing.add({1, lastId, {{last.trial, leaders.size() == 1, {last.seconds}}}, last.trial});
        }
        data.apply({.bests = {{tasks[task], {}, {.id = last.trial, .seconds = last.seconds}, standing}}});
    }

    void addSome() {
        add(0, 10);
        add(1, 20);
        add(0, std::nullopt);
        add(0, 40, "winograd_4x3");
        add(1, 5);
    }

    void addMany(int count) {
        for (int index = 0; index < count; ++index) {
            make(index % 2, 10 + index % 17, "{\"algorithm\":\"direct\"}");
        }
        deliver();
    }
};

QStringList columnOf(const QAbstractItemModel& model, int column) {
    QStringList texts;
    for (int row = 0; row < model.rowCount(); ++row) {
        texts << model.index(row, column).data().toString();
    }
    return texts;
}

QString idsOf(const TrialModel& model) {
    return columnOf(model, TrialModel::Id).join(' ');
}

QString shownToolTip(const QModelIndex& index) {
    return QTextDocumentFragment::fromHtml(index.data(Qt::ToolTipRole).toString()).toPlainText();
}

bool waitUntilDrawn(HistoryPlot& plot) {
    return QSignalSpy(plot.plot(), &ChartCanvas::afterReplot).wait(60'000);
}

} // namespace

class ViewsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        QLocale::setDefault(QLocale::English);
        applyAppearance(Appearance::Light);
    }

    void numbersHaveUnits() {
        QCOMPARE(timeText(41.23e-6), "41.2 µs");
        QCOMPARE(timeText(999.7e-6), "1.00 ms");
        QCOMPARE(timeText(1234), "1,234 s");
        QCOMPARE(waitText(59.6), "1 min");
        QCOMPARE(waitText(3725), "1 h 2 min");
        QCOMPARE(flopText(8.178e9), "8.18 GFLOP");
        QCOMPARE(percentText(0.0002), "<0.1%");
    }

    void namesTasksByTheirShapes() {
        const TaskName name =
            taskName(taskFor(parseOperator("conv2d:h=56,w=28,ci=64,co=128,k=3,stride=2,bias=1,act=relu")));
        QCOMPARE(name.title, "Conv 3×3, 64→128");
        QCOMPARE(name.detail, "56×28, stride 2, bias, ReLU");
        QCOMPARE(taskName(taskFor(parseOperator("conv2d:h=8,w=8,ci=8,co=8,k=1,slices=1"))).detail, "8×8, in a Concat");
        QCOMPARE(taskName({"id", "conv2d.x86 [1,8]"}).detail, "[1,8]");
    }

    void taskModelFollowsTheResults() {
        Fixture study;
        TaskModel model(&study.data);
        const QAbstractItemModelTester tester(&model);
        QCOMPARE(columnOf(model, TaskModel::WorkShare), QStringList({"", "25.0%", "75.0%"}));
        study.addSome();
        QCOMPARE(columnOf(model, TaskModel::Trials), QStringList({"5", "3", "2"}));

        study.lead(0, {{1, 200e-6}, {4, 50e-6}});
        QCOMPARE(columnOf(model, TaskModel::Gflops), QStringList({noValue(), "40.0", noValue()}));

        study.lead(1, {{2, 100e-6}}, true);
        QCOMPARE(columnOf(model, TaskModel::Gflops), QStringList({"22.9", "40.0", "20.0"}));
        QCOMPARE(columnOf(model, TaskModel::Gain), QStringList({"1.43×", "4.00×", "none"}));
        QCOMPARE(columnOf(model, TaskModel::TimeShare), QStringList({"", "14.3%", "85.7%"}));
        QVERIFY(shownToolTip(model.index(0, 0)).contains("estimate"));
        study.data.clear();
        QCOMPARE(model.rowCount(), 0);
    }

    void tasksSortAndFilterUnderTheirTotal() {
        Fixture study;
        TaskModel model(&study.data);
        auto* proxy = new WorkloadProxy(&model);
        const QAbstractItemModelTester tester(proxy);
        study.addSome();
        proxy->sort(TaskModel::Trials, Qt::AscendingOrder);
        QCOMPARE(columnOf(*proxy, TaskModel::Trials), QStringList({"5", "2", "3"}));
        proxy->sort(TaskModel::Trials, Qt::DescendingOrder);
        study.add(1, 5);
        study.add(1, 5);
        QCOMPARE(columnOf(*proxy, TaskModel::Trials), QStringList({"7", "4", "3"}));
        proxy->setFilterFixedString("100X100");
        QCOMPARE(columnOf(*proxy, TaskModel::Name), QStringList({"All tasks", "MatMul 100×100×100"}));
    }

    void configsSurviveBeingPacked() {
        Fixture study;
        study.make(0, 10, "{\"a\":1,\"b,\\\"}\":\"x\\\\\",\"c\":0.5}");
        study.make(0, 10, "{\"a\":16,\"b\":[],\"c\":0.5}");
        study.make(0, 10, "damaged");
        study.deliver();
        const std::vector<TrialEntry>& trials = study.data.trials();
        QCOMPARE(textOf(study.data.configOf(trials[0])), "a=1,b,\"}=x\\,c=0.5");
        QCOMPARE(textOf(study.data.configOf(trials[1])), "a=16,c=0.5");
        QVERIFY(study.data.configOf(trials[2]).empty());
        QCOMPARE(study.data.packed().settings.size(), 4U);

        study.selection.setFilter({.words = {"a=1"}});
        QCOMPARE(study.selection.filteredIds(), std::vector<std::int64_t>{1});
        study.selection.setFilter({.words = {"c=0.5"}, .subset = Selection::Subset{"Picked", {2, 3}}});
        QCOMPARE(study.selection.filteredIds(), std::vector<std::int64_t>{2});
        QCOMPARE(study.selection.filterText(), "Picked, c=0.5");
        study.selection.revealTrial(2);
        QCOMPARE(study.selection.filteredTrials().size(), 3U);
    }

    void arrivalsAreMergedIntoEveryOrder() {
        for (int column = TrialModel::Id; column <= TrialModel::FirstField + 2; ++column) {
            Fixture study;
            TrialModel model(&study.data, &study.selection);
            const QAbstractItemModelTester tester(&model);
            study.addSome();
            study.make(0, 3, "{\"unroll\":2}");
            study.deliver();
            model.sort(column, Qt::DescendingOrder);
            const QPersistentModelIndex held = model.index(2, TrialModel::Id);
            const QVariant heldId = held.data();
            for (int index = 1; index <= 60; ++index) {
                study.make(index % 2, index % 7 == 0 ? std::nullopt : std::optional(1 + index * 37 % 41),
                           "{\"unroll\":" + std::to_string(index * 5 % 13) + '}');
                if (index % 20 == 0) {
                    study.deliver();
                }
            }
            TrialModel sortedAtOnce(&study.data, &study.selection);
            sortedAtOnce.sort(column, Qt::DescendingOrder);
            QCOMPARE(idsOf(model), idsOf(sortedAtOnce));
            QCOMPARE(held.data(), heldId);
        }
    }

    void workersShowTheLatestStretch() {
        Fixture study;
        WorkerModel model(&study.data);
        const QAbstractItemModelTester tester(&model);
        LiveRun live{.state = LiveRun::State::Live, .updatedAt = 100};
        live.progress.workers = {{.name = "builder 1"},
                                 {.name = "local", .work = "time", .task = study.tasks[0].id, .since = 99}};
        study.data.apply({.live = live,
                          .spans = {{.worker = "builder 1", .work = "build", .startedAt = 70, .endedAt = 71},
                                    {.worker = "builder 1", .work = "build", .startedAt = 88, .endedAt = 95}}});
        model.refresh(10);
        QCOMPARE(columnOf(model, WorkerModel::Doing), QStringList({"Idle", "Timing Dense 100→100"}));
        QCOMPARE(columnOf(model, WorkerModel::Busy), QStringList({"50.0%", "10.0%"}));
        QCOMPARE(model.jobsOf(0).size(), 1U);
        study.data.clear();
        model.refresh(10);
        QCOMPARE(model.rowCount(), 0);
    }

    void failuresHaveALaneForEachKind() {
        Fixture study;
        study.add(0, 10);
        for (const Status status : {Status::WrongResult, Status::Crash, Status::WrongResult}) {
            study.make(0, std::nullopt, "{}", status);
        }
        study.deliver();
        const History history(&study.data, &study.selection, true);
        QCOMPARE(history.chart().lanes, (std::vector<std::string>{"Wrong result", "Crash"}));
        QCOMPARE(pointsOf(history, History::Failures)[1].y, 1.0);
        QCOMPARE(pointsOf(history, History::Failures)[2].y, 0.0);
        QCOMPARE(pointsOf(history, History::Failures)[2].x, 1.5);
    }

    void aTaskWithoutFlopShowsTime() {
        Fixture study;
        study.tasks = {{.id = "blur", .spec = "/kernels/blur.toml", .kind = "kernel"}};
        study.reset();
        const HistoryPlot plot(&study.data, &study.selection);
        study.add(0, 1);
        study.add(0, 0.5);
        study.add(0, 4);
        study.lead(0, {{1, 2e-3}, {3, 0.5e-3}});
        QVERIFY(plot.history().unit().isTime());
        QCOMPARE(pointsOf(plot.history(), History::Trials)[1].y, 4e-3);
        QCOMPARE(pointsOf(plot.history(), "Best so far").back().y, 0.5e-3);
    }

    void aNewUnitNeedsNoChangeInPlotOrTables() {
        const Unit rate{"MB/s", false};
        Fixture study;
        study.tasks = {{.id = "encode", .spec = "encode", .reportedUnit = rate}};
        study.reset();
        const HistoryPlot plot(&study.data, &study.selection);
        TrialModel trials(&study.data, &study.selection);
        const TaskModel tasks(&study.data);
        for (const double value : {100.0, 50.0, 310.0}) {
            study.add(0, 2e-3 / Score{value, rate}.cost());
        }
        study.lead(0, {{1, rate.costOf(100)}, {3, rate.costOf(310)}});

        QCOMPARE(plot.history().chart().y.title, "MB/s");
        QCOMPARE(pointsOf(plot.history(), History::Trials)[1].y, 50.0);
        QCOMPARE(pointsOf(plot.history(), "Baseline").at(0).y, 100.0);
        QCOMPARE(pointsOf(plot.history(), "Winner").at(0).y, 310.0);
        QCOMPARE(resultOf(study.data.trials()[2], study.data), "310 MB/s");
        QCOMPARE(columnOf(tasks, TaskModel::Gain), QStringList{"3.10×"});
        QCOMPARE(columnOf(tasks, TaskModel::Time), QStringList{"310 MB/s"});
        trials.sort(TrialModel::Time, Qt::DescendingOrder);
        QCOMPARE(columnOf(trials, TrialModel::Time), QStringList({"310 MB/s", "100 MB/s", "50.0 MB/s"}));
        QCOMPARE(trials.headerData(TrialModel::Time, Qt::Horizontal), "Score");
    }

    void usersTextStaysText() {
        Fixture study;
        SkippedModel skipped(&study.data);
        TrialModel trials(&study.data, &study.selection);
        const QAbstractItemModelTester tester(&skipped);
        study.add(0, std::nullopt);
        QCOMPARE(skipped.index(0, 0).data(detailRole).toString(), qtText(markup));
        QCOMPARE(shownToolTip(skipped.index(0, 0)).count(qtText(markup)), 2);
        QVERIFY(shownToolTip(trials.index(0, trials.messageColumn())).startsWith(qtText(markup)));
        study.data.clear();
        QCOMPARE(skipped.rowCount(), 0);
    }

    void trialsSortWithFailuresLast() {
        Fixture study;
        TrialModel model(&study.data, &study.selection);
        const QAbstractItemModelTester tester(&model);
        study.addSome();
        QCOMPARE(idsOf(model), "5 4 3 2 1");
        const QPersistentModelIndex held = model.index(1, TrialModel::Id);
        model.sort(TrialModel::Gflops, Qt::AscendingOrder);
        QCOMPARE(columnOf(model, TrialModel::Gflops), QStringList({"5.00", "10.0", "20.0", "◆ 40.0", noValue()}));
        model.sort(TrialModel::Gflops, Qt::DescendingOrder);
        study.add(1, 100, "strassen");
        study.add(1, 15);
        QCOMPARE(idsOf(model), "6 4 2 7 1 5 3");
        QCOMPARE(columnOf(model, TrialModel::Gflops).front(), "◆ 100");
        QCOMPARE(columnOf(model, TrialModel::FirstField).mid(1, 2), QStringList({"winograd_4x3", "direct"}));
        QCOMPARE(held.data().toString(), "4");
        QVERIFY(shownToolTip(model.index(1, TrialModel::Gflops)).contains("direct algorithm"));
        study.reset();
        QCOMPARE(model.rowCount(), 0);
    }

    void oneFilterServesTableAndPlot() {
        Fixture study;
        TrialModel model(&study.data, &study.selection);
        const QAbstractItemModelTester tester(&model);
        const HistoryPlot plot(&study.data, &study.selection);
        study.addSome();
        study.selection.selectTrial(1);
        study.selection.selectTask(0);
        QCOMPARE(idsOf(model), "4 3 1");
        QCOMPARE(study.selection.trial(), Selection::none);

        study.selection.setFilter({.statuses = {Status::Crash}});
        QCOMPARE(idsOf(model), "3");
        QVERIFY(pointsOf(plot.history(), History::Trials).empty());
        QVERIFY(pointsOf(plot.history(), History::Shortcuts).empty());
        study.selection.setFilter({.words = {"WINO", "4x3"}});
        study.add(1, 7);
        QCOMPARE(idsOf(model), "4");
        QCOMPARE(pointsOf(plot.history(), History::Shortcuts).size(), 1U);
        QVERIFY(pointsOf(plot.history(), History::Trials).empty());
        QVERIFY(pointsOf(plot.history(), History::Failures).empty());
    }

    void speedupsFollowABaselineThatIsTimedAgain() {
        Fixture study;
        const HistoryPlot plot(&study.data, &study.selection);
        study.add(0, 10);
        study.add(1, 5);
        study.add(0, 20);
        QCOMPARE(pointsOf(plot.history(), History::Trials).at(2).y, 2.0);
        study.lead(0, {{1, 100e-6}});
        QCOMPARE(pointsOf(plot.history(), History::Trials).at(0).y, 0.5);
        QCOMPARE(pointsOf(plot.history(), History::Trials).at(2).y, 1.0);
    }

    void linesAreTheWorkloadsOrTheTasks() {
        Fixture study;
        const HistoryPlot plot(&study.data, &study.selection);
        const History& history = plot.history();
        study.add(0, 10);
        study.lead(0, {{1, 200e-6}});
        QVERIFY(pointsOf(history, "Best so far").empty());
        study.add(1, 20);
        study.add(0, std::nullopt);
        study.add(0, 40);
        study.add(1, 5);
        study.lead(1, {{2, 100e-6}});
        QCOMPARE(pointsOf(history, "Best so far").size(),
                 2U); // One step and its end: a fast trial alone moves no line.
        study.lead(0, {{1, 200e-6}, {4, 50e-6}});
        QCOMPARE(pointsOf(history, "Winner").size(), 2U);
        QCOMPARE(pointsOf(history, "Winner")[0].trial, 4);
        QCOMPARE(pointsOf(history, "Winner")[1].trial, 2);
        // 200 + 3 x 100 microseconds, and then 50 + 3 x 100.
        QCOMPARE(pointsOf(history, "Baseline").at(0).y, 1.0);
        QCOMPARE(pointsOf(history, "Best so far").size(), 3U);
        QCOMPARE(pointsOf(history, "Best so far").back().y, 500.0 / 350);
        QCOMPARE(pointsOf(history, History::Trials).size(), 4U);
        QCOMPARE(pointsOf(history, History::Failures).size(), 1U);
        QCOMPARE(history.extent()->low, 0.25);

        study.selection.selectTask(0);
        QCOMPARE(pointsOf(history, "Baseline").at(0).y, 10.0);
        QCOMPARE(pointsOf(history, "Best so far").at(1).x, 3.0);
        QCOMPARE(pointsOf(history, "Best so far").back().y, 40.0);
    }

    void aClickSelectsTheTrialUnderIt() {
        Fixture study;
        HistoryPlot plot(&study.data, &study.selection);
        study.addSome();
        plot.resize(600, 400);
        plot.show();
        QVERIFY(waitUntilDrawn(plot));
        for (int trial = 0; trial < 5; ++trial) {
            QTest::mouseClick(plot.plot(), Qt::LeftButton, {}, plot.plot()->pixelOfTrial(trial + 1)->toPoint());
            QCOMPARE(study.selection.trial(), trial);
        }
        QTest::mouseClick(plot.plot(), Qt::LeftButton, {}, {550, 100});
        QCOMPARE(study.selection.trial(), Selection::none);
        QTest::mouseClick(plot.plot(), Qt::LeftButton, Qt::ControlModifier, plot.plot()->pixelOfTrial(4)->toPoint());
        QCOMPARE(study.selection.comparedTrial(), 3);

        study.selection.selectTask(1);
        QTest::keyClick(plot.plot(), Qt::Key_Left);
        QCOMPARE(study.selection.trial(), 4);
        QTest::keyClick(plot.plot(), Qt::Key_Left);
        QCOMPARE(study.selection.trial(), 1);
    }

    void arrivalsLeaveTheSelectionAlone() {
        Fixture study;
        const TrialPanel panel(&study.data, &study.selection);
        study.addSome();
        study.selection.selectTrial(1);
        study.addSome();
        QCOMPARE(study.selection.trial(), 1);
        QCOMPARE(panel.table()->selectionModel()->selectedRows().value(0).data().toInt(), 2);
    }

    void theWheelZoomsUntilItIsReset() {
        Fixture study;
        HistoryPlot plot(&study.data, &study.selection);
        study.addSome();
        plot.resize(600, 400);
        plot.show();
        QVERIFY(waitUntilDrawn(plot));
        const QPointF spot = *plot.plot()->pixelOfTrial(2);
        QWheelEvent wheel(spot, spot, {}, {0, 360}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(plot.plot(), &wheel);
        const QPointF zoomed = *plot.plot()->pixelOfTrial(1);
        study.addMany(100);
        QVERIFY(waitUntilDrawn(plot));
        QCOMPARE(*plot.plot()->pixelOfTrial(1), zoomed);

        QTest::mouseClick(plot.findChild<QPushButton*>("resetZoom"), Qt::LeftButton);
        QVERIFY(waitUntilDrawn(plot));
        QVERIFY(*plot.plot()->pixelOfTrial(1) != zoomed);
    }

    void cellsFollowTheAppearance() {
        CellModel model({{"Status"}}, nullptr);
        model.setRows({Cells{Cell{.text = "Crash", .color = &Colors::failure}}});
        for (const Appearance appearance : {Appearance::Dark, Appearance::Light}) {
            applyAppearance(appearance);
            QCOMPARE(model.index(0, 0).data(Qt::ForegroundRole).value<QColor>(), colors().failure);
        }
    }

    void anEvaluationWithFewerLayersSelectsNone() {
        StudyController controller;
        EvaluationResults results(&controller);
        Evaluation evaluation{.baseline = {2e-3}, .tuned = {1e-3}};
        for (const double seconds : {2e-3, 4e-3, 1e-3, 3e-3}) {
            evaluation.layers.push_back({.name = "layer", .tuned = {seconds}});
        }
        results.setEvaluation(evaluation);
        auto* table = results.findChild<QTableView*>("layerTable");
        table->sortByColumn(4, Qt::AscendingOrder);
        table->setCurrentIndex(table->model()->index(3, 0));
        evaluation.layers.resize(1);
        results.setEvaluation(evaluation);
        QCOMPARE(table->model()->rowCount(), 1);
        QVERIFY(!table->currentIndex().isValid());
    }

    void theEstimatesZoomEndsWithTheStudy() {
        Fixture study;
        const std::unique_ptr<QWidget> plot(makeEstimatePlot(&study.data, &study.selection));
        plot->show();
        plot->findChild<ChartCanvas*>()->xAxis->setRange(3, 4);
        QVERIFY(!plot->findChild<QPushButton*>("resetZoom")->isHidden());
        study.reset();
        QVERIFY(plot->findChild<QPushButton*>("resetZoom")->isHidden());
    }

    void anotherTunersTimeLeftComesFromItsRecords() {
        Fixture study;
        study.addMany(40);
        Run run{.id = 1, .firstRun = 1, .budget = {.trials = 100, .seconds = 60}, .elapsedSeconds = 8};
        study.data.apply({.runs = {run}, .live = {LiveRun::State::Starting}});
        QCOMPARE(*statusOf(study.data).secondsLeft, 12.0);
        QCOMPARE(statusOf(study.data).state, RunStatus::State::Elsewhere);
        study.data.apply({.runs = {run}});
        QCOMPARE(statusOf(study.data).state, RunStatus::State::Interrupted);
    }
};

QTEST_MAIN(ViewsTest)
#include "test_views.moc"
