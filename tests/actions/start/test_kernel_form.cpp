// From a bare source to a run, in the real window. With TUNEWRIGHT_SCREENSHOTS set to a folder, it leaves pictures
// there.
#include "engine/base/qt/text_file.h"
#include "tests/study/scratch_folder.h"
#include "tests/ui/window_driver.h"
#include "ui/common/format.h"
#include "ui/session/places.h"

#include <QDir>
#include <QListWidget>
#include <QRegularExpression>
#include <QSaveFile>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

class KernelFormTest : public WindowDriver {
    Q_OBJECT

    ScratchFolder files_;

    static std::string sourceWith(const char* factor) {
        return concat("#ifndef TILE\n#define TILE 16\n#endif\n"
                      "void twice(const float* x, float* y, int n, float a) {\n"
                      "    for (int t = 0; t < n; t += TILE)\n"
                      "        for (int i = t; i < t + TILE && i < n; i++) y[i] = x[i] * ",
                      factor,
                      ";\n}\n"
                      "void fill(int* z, int rows, int cols) { for (int i = 0; i < rows * cols; i++) z[i] = i; }\n");
    }

    QString reported() const { return shown<QListWidget>("kernelReport")->item(0)->text(); }
    bool holds(const char* name, const char* text) const {
        return wholeText(files_ / name).find(text) != std::string::npos;
    }

private slots:
    void cleanupTestCase() { QDir(usualStudyFolder()).removeRecursively(); }

    void aDroppedSourceIsCheckedAndTuned() {
        writeFile(files_ / "twice.c", sourceWith("gian"));
        drop(qtPath(files_ / "twice.c"));
        AWAIT(textOf("spaceSize") == "5 configs.");
        QCOMPARE(unnamedControls(), QStringList());
        QVERIFY(shown("kernelForm")->minimumSizeHint().width() <= 1240 &&
                shown("kernelForm")->minimumSizeHint().height() <= 640);
        enter("amount2", "64, 256");
        enter("constraints", "TIEL < n");
        AWAIT(textOf("spaceSize").contains("TIEL") && !canClick("acceptKernel"));
        photograph("mistake", shown("kernelForm"));
        enter("constraints", "TILE < n");
        AWAIT(textOf("spaceSize") == "4 valid of 5 configs at the first of 2 sizes.");

        click("checkBaseline");
        AWAIT(reported().startsWith("The baseline fails"));
        QCOMPARE(shown<QListWidget>("kernelReport")->item(0)->data(Qt::UserRole + 1).toInt(), 6);
        photograph("failed", shown("kernelForm"));
        writeFile(files_ / "twice.c", sourceWith("a"));
        click("checkBaseline");
        AWAIT(reported().startsWith("The baseline passes"));

        click("acceptKernel");
        AWAIT(canClick("start"));
        chooseBudget("4", "trials in all");
        click("start");
        AWAIT(data().trials().size() >= 2 && data().tasks().size() == 2);
        choose("editKernelFile");
        AWAIT(textOf("amount2") == "64, 256");
    }

    void anEditOnDiskJoinsWhatIsTyped() {
        writeFile(files_ / "other.c", sourceWith("a"));
        choose("newRun");
        enter("source", qtPath(files_ / "other.c"));
        AWAIT(textOf("spaceSize") == "5 configs.");
        click("addKnob");
        enter("knobName1", "EXTRA");
        enter("knobValues1", "1, 2");
        for (const char* values : {"8, 4", "8, 4, 2"}) {
            // As editors do, by putting another file in its place.
            QString text = qtText(wholeText(files_ / "other.toml"));
            text.replace(QRegularExpression("TILE = .*"), QString("TILE = [%1] # mine").arg(values));
            QSaveFile file(qtPath(files_ / "other.toml"));
            QVERIFY(file.open(QIODevice::WriteOnly) && file.write(text.toUtf8()) > 0 && file.commit());
            AWAIT(textOf("knobValues0") == values);
        }
        QTest::keyClick(shown("entry"), Qt::Key_Down);
        AWAIT(textOf("argumentName0") == "z" && textOf("amount0") == "rows * cols");
        click("acceptKernel");
        AWAIT(canClick("start") && textOf("source").endsWith("other.toml"));
        QVERIFY(holds("other.toml", "TILE = [8, 4, 2] # mine\nEXTRA = [1, 2]\n") &&
                holds("other.toml", "entry = \"fill\""));
        click("editKernel");
        AWAIT(textOf("knobName1") == "EXTRA");

        enter("knobValues1", "1, 3");
        QTest::keyClick(shown("kernelForm"), Qt::Key_Escape);
        click("saveChanges");
        AWAIT(shown("kernelForm") == nullptr);
        QVERIFY(holds("other.toml", "EXTRA = [1, 3]\n"));
    }
};

QTEST_MAIN(KernelFormTest)
#include "test_kernel_form.moc"
