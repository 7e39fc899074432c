// The analysis views, the export dialog and the whole-model page, in the real window with clicks and keys.
#include "tests/compiler/graph/text_model.h"
#include "tests/results/charts/made_study.h"
#include "tests/study/scratch_folder.h"
#include "tests/ui/window_driver.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/parallel_canvas.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/plot_export.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QToolTip>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

class AnalysisWindowTest : public WindowDriver {
    Q_OBJECT

    /// The model of a file dialog's completer, which is a window of its own, fails the tester too.
    bool eventFilter(QObject* watched, QEvent* event) override {
        const bool inFileDialog = event->type() == QEvent::Show && window_ && window_->findChild<QFileDialog*>();
        return !inFileDialog && WindowDriver::eventFilter(watched, event);
    }

    std::filesystem::path fileNamed(const QString& name) const {
        return enginePath(folder_.filePath(QTest::currentTestFunction() + name));
    }

    std::filesystem::path study() const { return fileNamed(".tw"); }
    Selection& selection() const { return *window_->controller()->selection(); }
    std::int64_t selectedId() const { return selection().trial() < 0 ? 0 : data().trials()[selection().trial()].id; }

    void openStudy(const QString& tab = "Analysis") {
        window_->openFile(qtPath(study()));
        AWAIT(!data().trials().empty() && data().unread() == 0);
        clickTab("views", tab);
    }

    AnalysisView* view() const {
        for (QFrame* frame : window_->findChildren<QFrame*>()) {
            if (auto* found = dynamic_cast<AnalysisView*>(frame); found != nullptr && found->isVisible()) {
                return found;
            }
        }
        return nullptr;
    }

    /// Until the view is current and drawn.
    void settle() const {
        AWAIT(view()->isCurrent());
        for (int round = 0; round < 3; ++round) {
            QTest::qWait(1);
        }
    }

    void show(const QString& button) const {
        click(button);
        settle();
    }

    const analysis::Chart& chart() const { return view()->plot()->chart(); }
    std::size_t dots() const { return chart().series.at(0).points.size(); }

    void clickChart(QPointF pixel) const { QTest::mouseClick(view()->plot(), Qt::LeftButton, {}, pixel.toPoint()); }

    void brush(int axis, double from, double to) const {
        auto* canvas = shown<ParallelCanvas>("parallelCanvas");
        QTest::mousePress(canvas, Qt::LeftButton, {}, canvas->pixelOf(axis, from).toPoint());
        QTest::mouseRelease(canvas, Qt::LeftButton, {}, canvas->pixelOf(axis, to).toPoint());
        settle();
    }

    void answerFileDialog(const std::filesystem::path& file) const {
        enter("fileNameEdit", qtPath(file));
        QTest::keyClick(shown("fileNameEdit"), Qt::Key_Return);
    }

    QString cellText(const QString& table, int row, int column) const {
        return shown<QTableView>(table)->model()->index(row, column).data().toString();
    }

    void exportAs(const QString& format, const std::filesystem::path& out) const {
        choose("export");
        click(format);
        enter("path", qtPath(out));
        click("write");
        AWAIT(!textOf("exportMessage").isEmpty() && canClick("write"));
        QVERIFY2(textOf("exportMessage").startsWith("Exported"), qPrintable(textOf("exportMessage")));
        QTest::keyClick(shown("exportDialog"), Qt::Key_Escape);
    }

    /// A study of the model, with its baselines alone.
    void tuneAndOpen(const std::filesystem::path& model, const QStringList& options = {}) {
        QProcess tuner;
        runCli(tuner, QStringList{"tune", qtPath(model), "--study", qtPath(study()), "--trials", "1"} + options);
        QVERIFY(tuner.waitForFinished(120'000) && tuner.exitCode() == 0);
        openStudy("Whole model");
    }

    void evaluate() const {
        click("evaluate");
        AWAIT(textOf("evaluate") == "Evaluate");
    }

    /// Two rows of eight.
    QString npyFile(const QString& name, float value) const {
        std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 8), }";
        header.resize(117, ' ');
        const std::vector<float> values(16, value);
        writeFile(fileNamed(name), concat(std::string_view("\x93NUMPY\1\0\x76\0", 10), header, "\n",
                                          std::string_view(reinterpret_cast<const char*>(values.data()), 64)));
        return qtPath(fileNamed(name));
    }

private slots:
    void aBarLeadsToItsKnobAndAMarkToItsTrial() {
        addRun(study());
        openStudy();
        settle();
        QCOMPARE(chart().y.categories, (std::vector<std::string>{"tile", "layout", "idle"}));
        clickChart(view()->plot()->pixelOf(1, 1));
        settle();
        QCOMPARE(chart().title, "Speed against layout");
        QTest::keyClick(shown("knob"), Qt::Key_Up);
        settle();
        QCOMPARE(chart().x.title, "tile");
        const std::int64_t best = data().tasks()[0].best->trial.id;
        clickChart(*view()->plot()->pixelOfTrial(best));
        QCOMPARE(selectedId(), best);
        clickChart(*view()->plot()->pixelOfTrial(11));
        QCOMPARE(data().trials()[selection().trial()].status, Status::Crash);

        show("chartLogScale");
        QVERIFY(chart().y.logarithmic);
        show("showRoofline");
        clickChart(*view()->plot()->pixelOfTrial(1));
        QCOMPARE(selectedId(), 1);
    }

    void viewsFollowTheTaskAndTheFilter() {
        addRun(study(), {.tasks = {matmulTask(32), matmulTask(64), {"own", "no count"}}});
        openStudy();
        show("showKnob");
        QVERIFY(view()->plot()->pixelOfTrial(121));
        selection().selectTask(2);
        settle();
        QCOMPARE(chart().y.title, "Time (µs)");
        selection().setFilter({.task = 2, .words = {"tile=8"}});
        settle();
        QCOMPARE(chart().x.categories, std::vector<std::string>{"8"});
        show("showRoofline");
        QVERIFY(textOf("emptyText").contains("count of operations"));
        selection().setFilter({.task = 0, .statuses = {Status::Crash}});
        show("showImportance");
        QVERIFY(textOf("emptyText").startsWith("Too few trials"));
        show("showParallel");
        QVERIFY(textOf("emptyText").contains("None of these trials succeeded"));

        addRun(fileNamed("2.tw"), {.strong = "other"});
        show("showKnob");
        window_->openFile(qtPath(fileNamed("2.tw")));
        AWAIT(data().tasks().size() == 1);
        clickTab("views", "Analysis");
        AWAIT(chart().x.title == "other");
    }

    void oneBrushDrivesPlotsTableAndCsv() {
        addRun(study());
        openStudy();
        show("showParallel");
        brush(0, 0.65, 1);
        QCOMPARE(rowsOf("trials"), 48);
        brush(1, 0.05, 0.2);
        QCOMPARE(rowsOf("trials"), 12);
        exportAs("csv", fileNamed(".csv"));
        QCOMPARE(std::ranges::count(contentsOf(fileNamed(".csv")), '\n'), 1 + 12);
        QCOMPARE(Study(study()).exports().back().trials, selection().filteredIds());
        show("showKnob");
        QCOMPARE(chart().x.categories, (std::vector<std::string>{"32", "64"}));

        show("showParallel");
        auto* canvas = shown<ParallelCanvas>("parallelCanvas");
        const analysis::ParallelLine fastest = canvas->plot()->lines().back();
        const QPointF middle = (canvas->pixelOf(2, fastest.heights[2]) + canvas->pixelOf(3, fastest.heights[3])) / 2;
        QTest::mouseClick(canvas, Qt::LeftButton, {}, middle.toPoint());
        QCOMPARE(selectedId(), fastest.trial);
        show("clearBrushes");
        QCOMPARE(rowsOf("trials"), 120);

        QTest::keyClick(canvas, Qt::Key_Right);
        QTest::keyClick(canvas, Qt::Key_Up);
        settle();
        QCOMPARE(rowsOf("trials"), 30);
        selection().setSubset(std::nullopt);
        settle();
        QVERIFY(!canvas->plot()->axes()[1].brushed);
        QCOMPARE(rowsOf("trials"), 120);
    }

    void zoomAndSelectionStayPutAmongManyTrials() {
        testsModels_ = false;
        addRun(study());
        multiplyTrials(study(), 840);
        StudyWriter writer(study());
        Trial outlier = madeTrial({}, 4);
        outlier.run = 1;
        outlier.task = matmulTask().id;
        outlier.seconds = 1e-6;
        const std::int64_t id = writer.addTrial({outlier});
        openStudy();
        show("showKnob");
        const std::size_t before = dots();
        QCOMPARE(before, 841U * 110 + 1);
        ChartCanvas* plot = view()->plot();
        clickChart(*plot->pixelOfTrial(id));
        QCOMPARE(selectedId(), id);

        const QPointF unzoomed = *plot->pixelOfTrial(1), centre = plot->rect().center();
        QWheelEvent wheel(centre, plot->mapToGlobal(centre), {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(plot, &wheel);
        settle();
        const QPointF zoomed = *plot->pixelOfTrial(1);
        QVERIFY(zoomed != unzoomed);
        outlier.seconds = 5e-7;
        writer.addTrial({outlier});
        window_->controller()->poll();
        AWAIT(dots() == before + 1);
        settle();
        QCOMPARE(*plot->pixelOfTrial(1), zoomed);
        QCOMPARE(selectedId(), id);
        show("resetZoom");
        QVERIFY(*plot->pixelOfTrial(1) != zoomed);

        show("showParallel");
        brush(3, 0.4, 1);
        AWAIT(selection().filteredIds() == (std::vector{id, id + 1}));
    }

    void aHiddenViewDoesNoWork() {
        addRun(study());
        openStudy();
        show("showKnob");
        AnalysisView* knob = view();
        show("showOverlay");
        selection().setFilter({.words = {"tile=8"}});
        settle();
        QThreadPool::globalInstance()->waitForDone();
        settle();
        QVERIFY(!knob->isCurrent());
        QCOMPARE(knob->plot()->chart().x.categories.size(), 5U);
    }

    void warningsAndLateFailuresReachAnOpenWindow() {
        addRun(study(), {.trials = 20});
        StudyWriter writer(study());
        Run run = writer.runs().back();
        run.warnings = {"Times of one kernel vary by 40%."};
        writer.updateRun(run);
        openStudy();
        VERIFY_CONTAINS(window_->messages()->text(), "vary by 40%");

        const std::int64_t winner = data().tasks().front().best->trial.id;
        writer.markFailed(winner, {Status::WrongResult, Phase::Check, "It was wrong the second time."});
        run.warnings.emplace_back("A trial is out of the contest.");
        writer.updateRun(run);
        AWAIT(data().tasks().front().best->trial.id != winner);
        QCOMPARE(data().trials().at(data().indexOfTrial(winner)).status, Status::WrongResult);
    }

    void runsDevicesAndStudiesAreOverlaid() {
        addRun(study(), {.threads = 2, .trials = 20});
        addRun(study(), {.trials = 20});
        addRun(study(), {.tuner = "xgb", .trials = 20, .slowness = 0.5});
        // Windows allows no angle brackets in a name.
        const char* const markup = QDir::separator() == '/' ? " <b>.tw" : " &amp;.tw";
        addRun(fileNamed(markup), {.trials = 30});
        addRun(fileNamed("other.tw"), {.tasks = {matmulTask(8)}, .trials = 3});
        openStudy();
        show("showOverlay");
        const auto curves = [this] { return std::ranges::count_if(chart().series, &analysis::Series::isLine); };
        QCOMPARE(curves(), 3);
        const std::int64_t winner = data().tasks().front().best->trial.id;
        clickChart(*view()->plot()->pixelOfTrial(winner));
        QCOMPARE(selectedId(), winner);
        show("overlayByTime");
        QVERIFY(chart().x.title.ends_with("(s)"));
        QTest::keyClicks(shown("grouping"), "D");
        settle();
        QCOMPARE(curves(), 2);

        QTest::keyClick(shown("grouping"), Qt::Key_End);
        for (const char* other : {markup, "other.tw"}) {
            click("addStudy");
            answerFileDialog(fileNamed(other));
            settle();
        }
        QCOMPARE(curves(), 2);
        QVERIFY(textOf("note").contains("other.tw' does not have this task"));
        show("clearStudies");
        QCOMPARE(curves(), 1);
    }

    void twoTrialsStandSideBySide() {
        addRun(study());
        openStudy();
        click("showComparison");
        QCOMPARE(cellText("comparisonTable", 1, 1), "4");
        QCOMPARE(cellText("comparisonTable", 1, 2), "64");
        selection().selectTrial(1);
        click("holdTrial");
        selection().selectTrial(6);
        const QAbstractItemModel* model = shown<QTableView>("comparisonTable")->model();
        QCOMPARE(model->headerData(1, Qt::Horizontal), "Trial 2");
        QCOMPARE(rowsOf("comparisonTable"), 4);
        click("onlyDifferences");
        QCOMPARE(rowsOf("comparisonTable"), 3);
        click("releaseTrial");
        QCOMPARE(model->headerData(1, Qt::Horizontal), "Trial 1, baseline");
    }

    void usersTextStaysTextAndControlsHaveNames() {
        addRun(study(), {.tasks = {{"own", markup}}, .strong = markup});
        openStudy();
        for (const char* button :
             {"showComparison", "showImportance", "showParallel", "showRoofline", "showOverlay", "showKnob"}) {
            click(button);
            AWAIT(view() == nullptr || view()->isCurrent());
            QCOMPARE(unnamedControls(), QStringList());
        }
        settle();
        for (const QLabel* label : shown("analysisPage")->findChildren<QLabel*>()) {
            QCOMPARE(label->textFormat(), Qt::PlainText);
        }
        QCOMPARE(shown<QComboBox>("knob")->currentText(), qtText(markup));
        const QPoint mark = view()->plot()->pixelOfTrial(1)->toPoint();
        QHelpEvent help(QEvent::ToolTip, mark, mark);
        QCoreApplication::sendEvent(view()->plot(), &help);
        QVERIFY(QToolTip::text().contains("&lt;b&gt;=1+1") && !QToolTip::text().contains("<b>"));
    }

    void plotsAreSavedAsPngAndPdf() {
        addRun(study());
        openStudy();
        settle();
        choose("savePlot");
        answerFileDialog(fileNamed(""));
        AWAIT(std::filesystem::exists(fileNamed(".png")));
        const QImage picture(qtPath(fileNamed(".png")));
        QCOMPARE(picture.size(), view()->size() * 2);
        const QPoint inBar = view()->plot()->pixelOf(20, 0).toPoint();
        QCOMPARE(picture.pixelColor(view()->plot()->mapTo(view(), inBar) * 2), colors().accent);

        show("showParallel");
        click("savePlotButton");
        answerFileDialog(fileNamed(".pdf"));
        AWAIT(std::filesystem::exists(fileNamed(".pdf")));
        const QByteArray pdf = QByteArray::fromStdString(contentsOf(fileNamed(".pdf")));
        QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/Font") && !pdf.contains("/Subtype /Image"));
    }

    void theDialogOffersWhatTheStudyCanGive() {
        addRun(study());
        openStudy();
        exportAs("html", fileNamed(".html"));
        QVERIFY(contentsOf(fileNamed(".html")).starts_with("<!DOCTYPE html>"));
        choose("export");
        QVERIFY(!canClick("model") && !canClick("autotvm"));
        QCOMPARE(unnamedControls(), QStringList());
        click("json");
        QTest::keyClick(shown("scope"), Qt::Key_End);
        enter("path", qtPath(fileNamed(".json")));
        click("write");
        AWAIT(textOf("exportMessage").startsWith("Exported"));
        QCOMPARE(Study(study()).exports().back().trials, std::vector{data().tasks()[0].best->trial.id});
    }

    void theWholeModelIsEvaluatedAgainstFiles() {
        // Zeros give equal logits whatever the weights are, so every output is an eighth.
        const TextModel model("(float[2,8] x, float[8,8] W) => (float[2,8] y) { z = MatMul(x, W) y = Softmax(z) }");
        tuneAndOpen(model.path());
        click("evaluate");
        QCOMPARE(textOf("evaluate"), "Cancel");
        click("evaluate");
        QCOMPARE(textOf("evaluate"), "Evaluate");
        QThreadPool::globalInstance()->waitForDone();
        QTest::qWait(1);
        QVERIFY(!textOf("evaluationMessage").contains("No expected values"));

        evaluate();
        click("showOutputs");
        QCOMPARE(cellText("outputTable", 0, 4), "Not checked");
        VERIFY_CONTAINS(textOf("evaluationMessage"), "No expected values");
        click("showLatency");

        enter("modelInputs", qtPath(fileNamed("missing.npy")));
        evaluate();
        VERIFY_CONTAINS(textOf("evaluationMessage"), "missing.npy");

        npyFile("x.npy", 0);
        click("modelInputsBrowse");
        answerFileDialog(fileNamed("x.npy"));
        enter("expectedOutputs", npyFile("right.npy", 0.125F));
        evaluate();
        VERIFY_CONTAINS(textOf("evaluationHeadline"), "Largest error");
        const analysis::Chart& latency = shown("latency")->findChild<ChartCanvas*>()->chart();
        QVERIFY(latency.series.at(0).points.at(0).x > 0 && latency.series.at(1).points.at(0).x > 0);
        click("showLayers");
        QVERIFY(rowsOf("layerTable") >= 2);
        for (int row = 0; row < rowsOf("layerTable"); ++row) {
            if (cellText("layerTable", row, 2) == "MatMul") {
                clickRow("layerTable", row);
            }
        }
        QCOMPARE(selectedId(), 1);
        QCOMPARE(unnamedControls(), QStringList());
        click("showOutputs");
        QCOMPARE(cellText("outputTable", 0, 4), "Agrees");

        std::filesystem::copy_file(model.path(), fileNamed("moved.onnx"));
        std::filesystem::remove(model.path());
        enter("expectedOutputs", "y=" + npyFile("wrong.npy", 0.25F));
        evaluate();
        click("offer");
        answerFileDialog(fileNamed("moved.onnx"));
        AWAIT(textOf("evaluationMessage").contains("The output 'y' differs"));
        QCOMPARE(cellText("outputTable", 0, 2), "5.0E-01");
    }

    void theWholeModelIsEvaluatedAtTheSizesTyped() {
        const TextModel model("(int64[1,L] ids, float[50,8] E, float[8,8] W) => (float[] y) "
                              "{ x = Gather(E, ids) z = MatMul(x, W) y = Softmax(z) }");
        tuneAndOpen(model.path(), {"--dim", "L=1..8"});
        VERIFY_CONTAINS(shown<QLineEdit>("modelSizes")->placeholderText(), "L=1..8");
        enter("modelSizes", "L=many");
        evaluate();
        VERIFY_CONTAINS(textOf("evaluationMessage"), "not a whole number");
        enter("modelSizes", " L = 7 ");
        evaluate();
        VERIFY_CONTAINS(textOf("evaluationHeadline"), "at L=7");
        click("showLayers");
        QCOMPARE(cellText("layerTable", 0, 2), "Gather");
        photograph("sizes");
    }

    void theWholeModelIsExported() {
        const TextModel model("(float[2,8] x, float[8,8] W) => (float[2,8] y) { y = MatMul(x, W) }");
        tuneAndOpen(model.path());
        exportAs("model", fileNamed(""));
        QCOMPARE(Study(study()).exports().back().format, "model");
    }
};

QTEST_MAIN(AnalysisWindowTest)
#include "test_analysis_window.moc"
