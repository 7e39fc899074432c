// ONNX Runtime in the window: Preferences, the header, the live plot and the whole model's page.
#include "engine/study/evaluations.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_settings.h"
#include "tests/actions/evaluate/real_peer.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/ui/window_driver.h"
#include "ui/panels/study_page.h"
#include "ui/plots/chart_canvas.h"

using namespace tw;
using namespace tw::ui;

class PeerWindowTest : public WindowDriver {
    Q_OBJECT

    bool fits(const QString& name) const {
        return shown(name)->fontMetrics().horizontalAdvance(textOf(name)) <= shown(name)->width();
    }

private slots:
    void onceItIsNamedARunIsShownBesideIt() {
        NEEDS_ONNX_RUNTIME();
        qunsetenv("TUNEWRIGHT_ONNXRUNTIME");
        choose("preferences");
        enter("onnxRuntime", folder_.filePath("absent"));
        click("savePreferences");
        AWAIT(textOf("preferencesMessage").contains("ONNX Runtime is not at"));
        AWAIT(!textOf("onnxRuntimeState").startsWith("Looking"));
        photograph("peer-preferences", shown("preferencesDialog"));
        enter("onnxRuntime", test::realPeer());
        click("savePreferences");
        AWAIT(shown("preferencesDialog") == nullptr);

        const test::TextModel model(test::smallNetwork);
        window_->controller()->start(
            {enginePath(folder_.filePath("s.tw")), WorkloadRequest{pathText(model.path())}, Budget{.trials = 100'000}});
        AWAIT(data().evaluation() != nullptr && textOf("verdict").contains("ONNX Runtime"));
        AWAIT(shown<ChartCanvas>("historyCanvas")->chart().series.back().name == "ONNX Runtime");
        photograph("peer-history");
        window_->page()->showPanel("estimate");
        AWAIT(shown("estimate")->findChild<ChartCanvas*>()->chart().series.back().name == "ONNX Runtime");
        QCOMPARE(shown("estimate")->findChild<ChartCanvas*>()->chart().series.back().points.at(0).y,
                 data().evaluation()->peer->latency.seconds);
        AWAIT(data().trials().size() > 20);
        photograph("peer-live");
        AWAIT(fits("state") && fits("verdict") && fits("verdictCaption"));

        window_->controller()->finishEarly();
        AWAIT(state() == State::Finished && data().measuredWhole() != nullptr);
        const Evaluation last = *data().measuredWhole();
        QCOMPARE(textOf("peerTime"), timeText(last.peer->latency.seconds));
        QVERIFY(textOf("time").endsWith(timeText(last.tuned.seconds)));
        QCOMPARE(textOf("verdict"), last.peer->tie ? "A tie with ONNX Runtime"
                                                   : gainText(last.peer->speedup) + " the speed of ONNX Runtime");
        VERIFY_CONTAINS(textOf("verdictCaption"), qtText(fileSizeText(last.weightBytes)));
        window_->page()->showPanel("evaluation");
        VERIFY_CONTAINS(textOf("evaluationHeadline"), "ONNX Runtime, and");
        photograph("peer-measured");

        click("evaluate");
        AWAIT(textOf("evaluationHeadline").contains("Largest error"));
        AWAIT(data().measuredWhole()->madeAt > last.madeAt);
        click("showOutputs");
        QCOMPARE(shown<QTableView>("outputTable")->model()->index(0, 4).data().toString(), "Agrees");
        photograph("peer-outputs");

        const std::string runner =
            concat(QCoreApplication::applicationDirPath().toStdString(), "/tunewright-runner", executableSuffix());
        addDevice(defaultSettingsFile(), {.key = "board", .kind = DeviceKind::Command, .command = {runner}});
        window_->page()->showPanel("history");
        window_->page()->showPanel("evaluation");
        AWAIT(canClick("evaluationDevice"));
        QTest::keyClick(shown("evaluationDevice"), Qt::Key_Down);
        click("evaluate");
        AWAIT(textOf("evaluate") == "Evaluate");
        QCOMPARE(evaluationsOf(Study(window_->controller()->file())).back().device, "board");
        photograph("peer-device");
        QCOMPARE(unnamedControls(), QStringList());
    }
};

QTEST_MAIN(PeerWindowTest)
#include "test_peer_window.moc"
