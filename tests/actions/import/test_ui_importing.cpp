// Opens and follows logs in the real window. With TUNEWRIGHT_SCREENSHOTS set to a folder, it leaves pictures there.
#include "tests/actions/import/sample_logs.h"
#include "tests/study/scratch_folder.h"
#include "tests/ui/window_driver.h"
#include "ui/common/format.h"
#include "ui/importing/import_bar.h"
#include "ui/session/places.h"

#include <QCheckBox>
#include <QDir>

#include <set>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

class ImportWindowTest : public WindowDriver {
    Q_OBJECT

    ScratchFolder logs_;

    QString status() const { return textOf("importStatus"); }
    std::size_t trials() const { return data().trials().size(); }

    /// As if its tuner had ended long ago.
    QString oldLog(const char* name, const std::string& text) const {
        writeFile(logs_ / name, text);
        std::filesystem::last_write_time(logs_ / name,
                                         std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
        return qtPath(logs_ / name);
    }

private slots:
    void cleanupTestCase() { QDir(usualStudyFolder()).removeRecursively(); }

    void aLogOpensWithItsProblemsAndIsTunedHere() {
        window_->openFile(oldLog("dense.txt", lineOf({1, 4e-5}) + "<b>oops\n" + lineOf({2, 2e-5}) + lineOf({3, 0, 6})));
        AWAIT(trials() == 3 && status() == "Imported dense.txt: 3 records, 1 failed");
        QVERIFY(!shown<QCheckBox>("follow")->isChecked());
        click("showImportProblems");
        QCOMPARE(shown<QPlainTextEdit>("importProblems")->toPlainText(), "Line 2 is left out: it is not valid JSON.");
        photograph("problems");

        click("tuneHere");
        AWAIT(shown("start") && shown("start")->isEnabled());
        photograph("tune-here");
        click("start");
        AWAIT(!data().conditions().imported() && trials() > 0);
        QCOMPARE(data().tasks().at(0).task.spec, "dense:m=8,n=32,k=16");
        QVERIFY(!shown("importBar"));
        window_->controller()->stop();
        AWAIT(!window_->controller()->status().ours());
    }

    void aFreshFileIsFollowedUntilThatIsSwitchedOff() {
        const auto file = logs_ / "cache.json";
        writeFile(file, "");
        window_->openFile(qtPath(file));
        AWAIT(status() == "Waiting for the first result in cache.json");
        appendTo(file, cacheStart() + cacheEntry(1) + cacheEntry(2).substr(0, 12));
        AWAIT(trials() == 1);
        appendTo(file, cacheEntry(2).substr(12));
        AWAIT(trials() == 2 && status() == "Following cache.json: 2 records");
        QVERIFY(!shown("tuneHere") && !shown("showImportProblems"));

        click("follow");
        AWAIT(status() == "Imported cache.json: 2 records");
        QVERIFY(!Study(window_->controller()->file()).isBeingTuned());
        appendTo(file, cacheEntry(3));
        click("follow");
        AWAIT(trials() == 3);

        const auto study = window_->controller()->file();
        window_->controller()->close();
        AWAIT(!shown("importBar") && !Study(study).isBeingTuned());
    }

    void aLogInWhichAllFailedSaysSo() {
        window_->openFile(oldLog("failed.log", lineOf({1, 0, 4}) + lineOf({2, 0, 2})));
        AWAIT(trials() == 2 && status() == "Imported failed.log: 2 records, and every one failed");
        photograph("all-failed");
    }

    void anImportIsCancelledAndFilesAreAdded() {
        // Long enough to outlast several of the import's looks at the button.
        constexpr int lines = 300'000;
        testsModels_ = false;
        std::string log;
        for (int tile = 0; tile < lines; ++tile) {
            log += lineOf({tile});
        }
        auto* bar = dynamic_cast<ImportBar*>(window_->findChild<QFrame*>("importBar"));
        const QString file = oldLog("long.log", log);
        bar->openLog(file);
        QVERIFY(shown("importProgress"));
        QTest::mouseClick(shown("cancelImport"), Qt::LeftButton);
        AWAIT(status().startsWith("Cancelled") && trials() > 0);
        QVERIFY(trials() < lines);
        bar->addFiles({file});
        AWAIT(trials() == lines);
    }

    void anotherFileIsRefusedWithTheReason() {
        window_->openFile(oldLog("space.json", R"({"ConfigurationSpace": {}})"));
        AWAIT(window_->messages()->text().contains("T1"));
        QVERIFY(!shown("importBar") && window_->controller()->file().empty());
    }

    void aRealTunerIsFollowed_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<int>("count");
        QTest::newRow("kernel_tuner") << "cache.json" << 28;
        QTest::newRow("tvm") << "database_tuning_record.json" << 12;
    }
    void aRealTunerIsFollowed() {
        if (!qEnvironmentVariableIsSet("TUNEWRIGHT_TUNERS_PYTHON")) {
            QSKIP("TUNEWRIGHT_TUNERS_PYTHON names no Python that has Kernel Tuner and TVM");
        }
        QFETCH(const QString, file);
        QFETCH(const int, count);
        const QTemporaryDir work;
        QProcess tuner;
        tuner.setWorkingDirectory(work.path());
        tuner.start(qEnvironmentVariable("TUNEWRIGHT_TUNERS_PYTHON"),
                    {QFINDTESTDATA("../../bench/other_tuner.py"), QTest::currentDataTag(), work.path(), "--trials",
                     QString::number(count)});
        AWAIT(QFile::exists(work.filePath(file)) || tuner.state() == QProcess::NotRunning);
        window_->openFile(work.filePath(file));
        std::set<std::size_t> countsWhileItRan;
        connect(&data(), &StudyData::changed, &tuner, [&] {
            if (tuner.state() == QProcess::Running && trials() > 0) {
                countsWhileItRan.insert(trials());
            }
        });
        AWAIT(countsWhileItRan.size() > 1 || tuner.state() == QProcess::NotRunning);
        photograph(QTest::currentDataTag());
        AWAIT(tuner.state() == QProcess::NotRunning);
        QVERIFY2(tuner.exitCode() == 0, tuner.readAllStandardError());
        AWAIT(std::ssize(data().trials()) == count);
        QVERIFY(countsWhileItRan.size() > 1);
        AWAIT(status().startsWith("Following") && !shown("showImportProblems"));
    }
};

QTEST_MAIN(ImportWindowTest)
#include "test_ui_importing.moc"
