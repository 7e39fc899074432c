// From a bare OpenCL source to its export, in the real window.
#include "engine/actions/doctor.h"
#include "tests/study/scratch_folder.h"
#include "tests/ui/window_driver.h"
#include "ui/common/format.h"
#include "ui/session/places.h"

#include <QDir>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

class GpuWindowTest : public WindowDriver {
    Q_OBJECT

private slots:
    void cleanupTestCase() { QDir(usualStudyFolder()).removeRecursively(); }

    void anOpenClSourceIsTunedAndExported() {
        if (std::ranges::count(gpusFor({}, [] {}).gpus, GpuApi::OpenCl, &Gpu::api) == 0) {
            QSKIP("There is no OpenCL device.");
        }
        photograph("gpu-start");
        const ScratchFolder files;
        writeFile(files / "twice.cl", R"(__kernel void twice(__global float* y, __global const float* x, int n) {
            const int i = get_global_id(0);
#if USE_SUM
            if (i < n) y[i] = x[i] + z[i];
#else
            if (i < n) y[i] = 2 * x[i];
#endif
        })");
        drop(qtPath(files / "twice.cl"));
        AWAIT(textOf("spaceSize") == "8 configs.");
        QCOMPARE(textOf("problem") + " in " + textOf("block"), "n in BLOCK_X");
        enter("knobValues1", "64, 16, 65536");
        AWAIT(textOf("spaceSize") == "6 configs.");
        photograph("gpu-form", shown("kernelForm"));
        click("acceptKernel");

        AWAIT(canClick("start") && shown<QComboBox>("device")->findData("opencl:0") > 0);
        auto* devices = shown<QComboBox>("device");
        devices->setCurrentIndex(devices->findData("opencl:0"));
        QVERIFY(devices->currentText().contains("threads and"));
        enter("build-timeout", "60");
        chooseBudget("10", "trials in all");
        photograph("gpu-new-run", shown("newRunDialog"));
        click("start");
        AWAIT(state() == State::Finished && data().trials().size() == 6);
        AWAIT(textOf("result").endsWith("GB/s") && shown("Shared bytes"));
        const QAbstractItemModel* table = shown<QTableView>("trials")->model();
        QStringList titles;
        for (int column = 0; column < table->columnCount(); ++column) {
            titles << table->headerData(column, Qt::Horizontal).toString();
        }
        QVERIFY(titles.contains("GB/s") && titles.contains("Shared bytes"));
        photograph("gpu-result");

        window_->page()->showPanel("failures");
        AWAIT(rowsOf("causes") == 2);
        const bool limitIsFirst =
            shown<QTableView>("causes")->model()->index(0, 2).data().toString().contains("threads");
        clickRow("causes", limitIsFirst ? 1 : 0);
        AWAIT(textOf("diagnostic").contains("twice.cl:4:"));
        clickRow("causes", limitIsFirst ? 0 : 1);
        AWAIT(textOf("excludeValue") == "Add the constraint…");
        photograph("gpu-limit");
        click("excludeValue");
        AWAIT(textOf("constraints").startsWith("BLOCK_X <= "));
        click("apply");
        AWAIT(textOf("windowMessage").contains("twice.toml"));

        choose("export");
        AWAIT(textOf("exportPreview").contains("BLOCK_X="));
        enter("name", "fast");
        enter("path", qtPath(files / "out"));
        click("write");
        AWAIT(textOf("exportMessage").startsWith("Exported"));
        photograph("gpu-export", shown("exportDialog"));
        QVERIFY(QFile::exists(qtPath(files / "out/src/fast.cl")));
    }
};

QTEST_MAIN(GpuWindowTest)
#include "test_gpu_window.moc"
