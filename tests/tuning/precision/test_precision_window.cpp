// An error budget in the real window: the dialog, the plot, the tables and the export.
#include "engine/actions/report/report.h"
#include "tests/tuning/precision/sampled_model.h"
#include "tests/ui/window_driver.h"
#include "ui/plots/chart_canvas.h"

#include <QDialog>

using namespace tw;
using namespace tw::ui;

class PrecisionWindowTest : public WindowDriver {
    Q_OBJECT

    QString cellOf(const QString& table, int row, int column) const {
        return shown<QTableView>(table)->model()->index(row, column).data().toString();
    }

    ChartCanvas* canvas() const { return shown("precision")->findChild<ChartCanvas*>(); }

private slots:
    void aRunIsStartedAndAnyMixIsExported() {
        const test::SampledModel cli;
        window_->openFile(QCoreApplication::applicationDirPath() + "/examples/resnet_mini.onnx");
        test::writeNpz(cli.folder / "images.npz", {{"image", test::seededSamples({8, 1, 3, 112, 112})}});
        AWAIT(canClick("start"));
        chooseBudget("1", "trials a task");
        enter("study", qtPath(cli.folder / "w.tw"));
        enter("max-error", "5%");
        VERIFY_CONTAINS(textOf("runProblem"), "the “Samples” setting");
        enter("samples", qtPath(cli.folder / "s.npz"));
        VERIFY_CONTAINS(textOf("commandLine"), "--max-error 0.05 --samples");
        click("start");
        AWAIT(textOf("runProblem").contains("is for no input"));
        enter("samples", qtPath(cli.folder / "images.npz"));
        QCOMPARE(unnamedControls(), QStringList());
        photograph("precision-dialog", shown("newRunDialog"));
        click("start");
        AWAIT(data().mixes() && data().mixes()->search.mixes.size() >= 3);
        photograph("precision-live");
        AWAIT(state() == State::Finished && !data().trials().empty());

        clickTab("views", "Precision");
        const MixResults results = data().mixes().value();
        QVERIFY(results.chosen && data().total().seconds);
        clickTab("tables", "Mixes");
        QCOMPARE(rowsOf("mixTable"), std::ssize(results.search.mixes));
        QCOMPARE(unnamedControls(), QStringList());
        photograph("precision");
        clickRow("mixTable", 1);
        clickTab("tables", "Mix's layers");
        QCOMPARE(rowsOf("mixLayerTable"), std::ssize(results.search.layers));
        QCOMPARE(cellOf("mixLayerTable", 0, 1), "f16");
        photograph("precision-layers");
        choose("exportMix");
        AWAIT(shown("exportMix") != nullptr && !textOf("exportPreview").isEmpty());
        enter("name", "half");
        enter("path", qtPath(cli.folder / "out"));
        photograph("precision-export", shown("exportDialog"));
        click("write");
        AWAIT(textOf("exportMessage").startsWith("Exported"));
        VERIFY_CONTAINS(qtText(test::contentsOf(cli.folder / "out/include/half.h")), "Mix 2 (");
    }

    void aStoppedSearchIsShownAndResumed() {
        const test::SampledModel cli;
        QCOMPARE(cli.tuneUntil(2, "w.tw").state, RunState::Stopped);
        window_->openFile(qtPath(cli.folder / "w.tw"));
        AWAIT(state() == State::Stopped && shown("precision") != nullptr && rowsOf("mixTable") >= 2);
        photograph("precision-stopped");
        choose("pauseOrResume");
        AWAIT(state() == State::Finished && data().tasks().size() == 3 && rowsOf("mixTable") >= 5);

        VERIFY_CONTAINS(qtText(analysis::reportOf(Study(cli.folder / "w.tw"), {}).html),
                        qtText(summaryOf(data().mixes()->search.mixes.back().precisions)));

        // Int4 has by far the largest error, so no other point hides it.
        canvas()->xAxis->setRange(0, 110 * data().mixes()->search.mixes[3].error);
        canvas()->replot();
        QTest::mouseClick(canvas(), Qt::LeftButton, {}, canvas()->pixelOfTrial(4).value().toPoint());
        AWAIT(cellOf("mixLayerTable", 0, 1) == "w4");
    }

    void onlyAModelIsOfferedABudget() {
        window_->openFile("dense:m=8,n=8,k=8");
        AWAIT(canClick("start"));
        QVERIFY(shown("max-error") == nullptr && shown("samples") == nullptr);
    }
};

QTEST_MAIN(PrecisionWindowTest)
#include "test_precision_window.moc"
