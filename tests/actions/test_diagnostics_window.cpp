#include "tests/results/charts/made_study.h"
#include "tests/study/scratch_folder.h"
#include "tests/ui/window_driver.h"
#include "ui/common/format.h"
#include "ui/session/places.h"

#include <QDir>
#include <QFileDialog>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

class DiagnosticsWindowTest : public WindowDriver {
    Q_OBJECT

private slots:
    void theReportHoldsWhatTheUserMet() {
        const ScratchFolder files;
        addRun(files / "s.tw");
        window_->openFile(qtPath(files / "s.tw"));
        AWAIT(!data().trials().empty() && data().unread() == 0);
        window_->messages()->showProblem(QDir::toNativeSeparators(QDir::home().filePath("k.c")) + " is gone.");
        choose("saveDiagnostics");
        AWAIT(window_->findChild<QFileDialog*>() != nullptr);
        auto* dialog = window_->findChild<QFileDialog*>();
        dialog->selectFile(qtPath(files / "told.txt"));
        static_cast<QDialog*>(dialog)->accept();
        AWAIT(textOf("windowMessage").startsWith("Saved"));
        photograph("diagnostics");
        const QString report = qtText(contentsOf(files / "told.txt")).replace('\\', '/');
        for (const char* part : {"check: ok", "Message: <home>/k.c is gone.", "s.tw\n", "Last failed trial: crash"}) {
            QVERIFY2(report.contains(part), qPrintable(part + report));
        }
    }

    void studiesStayWhereEarlierOnesAre() {
        const QString name = QCoreApplication::applicationName();
        QDir doubled(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/studies");
        doubled.removeRecursively();
        QCOMPARE(QDir(usualStudyFolder()),
                 QDir(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + '/' + name + "/studies"));
        doubled.mkpath(".");
        writeFile(enginePath(doubled.filePath("old.tw")), "");
        QCOMPARE(QDir(usualStudyFolder()), doubled);
        doubled.removeRecursively();
    }
};

QTEST_MAIN(DiagnosticsWindowTest)
#include "test_diagnostics_window.moc"
