// A study's file is whole without its write-ahead log, and little behind it.
#include "engine/study/database.h"
#include "engine/study/study_writer.h"
#include "tests/study/scratch_folder.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

class CopiedStudyTest : public QObject {
    Q_OBJECT

private slots:
    void aReaderDelaysTheFileButNeverTearsIt() {
        const ScratchFolder folder;
        const Task task = taskFor(parseOperator("dense:m=8,n=8,k=8"));
        StudyWriter study(folder / "s.tw");
        Run run{.workload = study.addWorkload({"operator", task.spec, "", "{}", {{task}}})};
        study.addRun(run);
        const auto addTrials = [&] {
            for (int count = 0; count < 100; ++count) {
                study.addTrial({{.run = run.id, .task = task.id, .seconds = 1, .command = std::string(500, 'c')}});
            }
        };
        // A live run commits its progress several times a second.
        const auto copied = [&] {
            ++run.elapsedSeconds;
            study.updateRun(run);
            fs::remove(folder / "copy.tw"); // MinGW's copy_file cannot overwrite.
            fs::copy_file(folder / "s.tw", folder / "copy.tw");
            const Study copy(folder / "copy.tw");
            const std::string soundness = copy.database().value<std::string>("PRAGMA integrity_check").value();
            return soundness == "ok" ? std::ssize(copy.trials()) : -1;
        };
        addTrials();
        QTRY_COMPARE_WITH_TIMEOUT(copied(), 100, 60'000);

        addTrials();
        const Study reader(folder / "s.tw");
        {
            const Transaction snapshot(reader.database(), Transaction::Kind::Read);
            QCOMPARE(reader.trials().size(), 200U);
            addTrials();
            QTest::qSleep(1100);
            const std::ptrdiff_t trials = copied();
            QVERIFY2(trials >= 100 && trials <= 200, qPrintable(QString::number(trials)));
        }
        QTRY_COMPARE_WITH_TIMEOUT(copied(), 300, 60'000);
    }
};

QTEST_GUILESS_MAIN(CopiedStudyTest)
#include "test_copied_study.moc"
