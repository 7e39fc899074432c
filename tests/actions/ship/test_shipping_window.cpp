// The export dialog and the commands that copy a config, in the real window.
#include "tests/actions/export/export_fixture.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/ui/window_driver.h"
#include "tests/workloads/source/kernel_cli.h"

#include <QRadioButton>

using namespace tw;
using namespace tw::ui;

class ShippingWindowTest : public WindowDriver {
    Q_OBJECT

    void open(const test::Cli& cli) {
        window_->openFile(qtPath(cli.folder / "s.db"));
        AWAIT(!data().trials().empty() && data().tasks().back().best);
    }

    void select(std::int64_t trial) const { window_->controller()->selection()->revealTrialWithId(trial); }
    bool offers(const char* command) const { return window_->command(command)->isEnabled(); }

    QString targets() const {
        QStringList all;
        for (int index = 0; index < shown<QComboBox>("target")->count(); ++index) {
            all << shown<QComboBox>("target")->itemText(index);
        }
        return all.join('\n');
    }

    QString copied(const char* command) const {
        QGuiApplication::clipboard()->clear();
        choose(command);
        return QTest::qWaitFor([] { return !QGuiApplication::clipboard()->text().isEmpty(); }, 120'000)
                   ? QGuiApplication::clipboard()->text()
                   : textOf("windowMessage");
    }

private slots:
    void aTrialIsNamedCopiedAndExported() {
        const test::KernelCli cli;
        cli.writeCases({"", "for (volatile int i = 0; i < 300000; ++i) {}", "--n;"});
        VERIFY_STATUS(cli.tune(), 0);
        open(cli);
        QVERIFY(!offers("exportTrial"));
        QCOMPARE(copied("copyFlags"), "-DCASE=0");
        choose("export");
        AWAIT(textOf("exportPreview").contains(", the winner: "));
        QVERIFY(textOf("exportPreview").endsWith("CASE=0"));
        QCOMPARE(shown<QComboBox>("target")->count(), 1);
        click("cancel");

        select(cli.trialOf("CASE=2").id);
        QVERIFY(!offers("exportTrial") && !offers("copyFlags") && !offers("copyJson") && !offers("copyCMake"));
        select(cli.trialOf("CASE=1").id);
        QCOMPARE(copied("copyJson"), R"({"CASE":1})");
        QVERIFY(copied("copyCMake").endsWith("target_compile_definitions(scale PRIVATE CASE=1)\n"));
        choose("exportTrial");
        AWAIT(textOf("exportPreview").contains(", not the winner: "));
        QCOMPARE(unnamedControls(), QStringList());
        enter("name", "fast");
        enter("path", qtPath(cli.folder / "out"));
        click("write");
        AWAIT(canClick("write"));
        QVERIFY2(textOf("exportMessage").startsWith("Exported"), qPrintable(textOf("exportMessage")));
        VERIFY_HAS(test::contentsOf(cli.folder / "out/include/fast.h"), "#define FAST_CASE 1\n");
        QTest::keyClick(shown("exportConfig"), Qt::Key_Up);
        AWAIT(textOf("exportPreview").endsWith("CASE=0"));
    }

    void aModelStartsWholeAndATrialKeepsToItsInstructionSet() {
        const test::Cli cli;
        const test::TextModel model("(float[8,32] x, float[32,48] A) => (float[] y) { y = MatMul(x, A) }");
        std::filesystem::copy_file(model.path(), cli.folder / "m.onnx");
        VERIFY_STATUS(cli("tune m.onnx --study s.db --trials 2 --tuner random --build-timeout 60s"), 0);
        open(cli);
        QVERIFY(offers("copyJson") && !offers("copyFlags"));
        select(3 - data().tasks().front().best->trial.id);
        choose("export");
        QVERIFY(shown<QRadioButton>("model")->isChecked());
        AWAIT(textOf("exportPreview").contains(", the winner: "));
        QVERIFY(targets().contains("(untuned baselines)"));
        QTest::keyClick(shown("target"), Qt::Key_End);
        AWAIT(textOf("exportPreview").contains("the untuned baseline"));
        QTest::keyClick(shown("exportConfig"), Qt::Key_Down);
        AWAIT(textOf("exportPreview").contains(", not the winner: "));
        QVERIFY(!targets().contains("untuned") && targets().contains("built anew"));
    }

    void oneLibraryServesAnyCpuWithEachDevicesWinners() {
        test::ExportFixture f;
        const char* spec = "dense:m=8,n=48,k=32";
        for (const auto& [device, isa] : {std::pair("laptop", Isa::Avx2), {"server", Isa::Avx512}}) {
            f.addRun({spec}, 1, {isa, Os::Linux}, device);
            f.addTrial(spec, 0, 1e-3);
        }
        window_->openFile(qtPath(f.study.path()));
        AWAIT(!data().trials().empty() && data().tasks().back().best);
        choose("export");
        AWAIT(textOf("exportPreview").contains(": trial 2"));
        QTest::keyClick(shown("target"), Qt::Key_Down);
        QCOMPARE(shown<QComboBox>("target")->currentText(), "Windows, any x86-64 CPU (SSE2, AVX2, AVX512)");
        AWAIT(textOf("exportPreview").contains("for avx2: trial 1"));
        enter("name", "net");
        enter("path", qtPath(f.out));
        click("write");
        AWAIT(canClick("write"));
        VERIFY_CONTAINS(textOf("exportMessage"), "avx2 has the winners of 'laptop'.");
        VERIFY_HAS(test::contentsOf(f.out / "include/net.h"), "for sse2+avx2+avx512-windows");
        QCOMPARE(unnamedControls(), QStringList());
        photograph("export-any-cpu", shown("exportDialog"));

        QTest::keyClick(shown("exportDevice"), Qt::Key_End);
        AWAIT(textOf("exportPreview").contains("for avx512: the untuned baseline"));
        QVERIFY(targets().startsWith("The code that was timed (avx2-linux)"));
    }

    void blasCanBeForbiddenForARunAndForAnExport() {
        test::ExportFixture f;
        const char* spec = "dense:m=8,n=48,k=32";
        f.addRun({spec}, 1, {Isa::Neon, Os::MacOs}, "mac", "Accelerate");
        f.addTrial(spec, 0, 2e-3);
        f.addTrial(spec, 1, 1e-3);
        window_->openFile(qtPath(f.study.path()));
        AWAIT(data().trials().size() == 2 && data().tasks().back().best);
        photograph("blas-study");
        choose("export");
        AWAIT(textOf("exportPreview").contains("algorithm=blas"));
        enter("path", qtPath(f.out));
        click("write");
        AWAIT(canClick("write"));
        VERIFY_CONTAINS(textOf("exportMessage"), "a program needs Accelerate");
        photograph("export-blas", shown("exportDialog"));
        click("exportBlas");
        AWAIT(textOf("exportPreview").contains("algorithm=direct"));
        click("cancel");

        window_->openFile(spec);
        AWAIT(canClick("start"));
        click("blas");
        VERIFY_CONTAINS(textOf("commandLine"), "--no-blas");
        photograph("new-run-blas", shown("blas")->window());
    }

    void checkingSizesCanBeCancelled() {
        const test::KernelCli cli;
        cli.writeCases({"", "for (volatile int stuck = n == 1009 + 1; stuck;) {}"}, "", "sizes.n = [1009, 2000]");
        cli.edit("k.toml", "size = 1009", "size = 'n'");
        cli.edit("k.toml", "size = 1009", "size = 'n'");
        VERIFY_STATUS(cli.tune(), 0);
        open(cli);
        for (const Trial& trial : cli.trials()) {
            if (trial.task == "scale_n1009" && !trial.baseline) {
                select(trial.id);
            }
        }
        choose("exportTrial");
        AWAIT(textOf("exportPreview").contains("scale_n2000: trial "));
        enter("path", qtPath(cli.folder / "out"));
        click("write");
        AWAIT(textOf("exportMessage").startsWith("Checking the kernel of n=1009"));
        QCOMPARE(textOf("cancel"), "Cancel");
        QTest::keyClick(shown("exportDialog"), Qt::Key_Escape);
        AWAIT(canClick("write"));
        QCOMPARE(textOf("exportMessage"), "Cancelled. Nothing was written.");
        QVERIFY(!std::filesystem::exists(cli.folder / "out"));
    }
};

QTEST_MAIN(ShippingWindowTest)
#include "test_shipping_window.moc"
