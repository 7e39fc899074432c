// Timeouts, kills and full disks leave nothing behind for long, and clearing up takes only what is ours and dead.
#include "engine/base/platform/work_folder.h"
#include "engine/tuning/full_disk.h"
#include "tests/actions/inspect/faulty_kernel.h"
#include "tests/tuning/rig.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

QString namesIn(const fs::path& folder) {
    return QDir(qtText(folder)).entryList(QDir::AllEntries | QDir::NoDotAndDotDot | QDir::Hidden).join(' ');
}

} // namespace

class LeftoversTest : public QObject {
    Q_OBJECT

private slots:
    void compilersThatTimeOutLeaveNoFiles() {
#ifdef Q_OS_WIN
        QSKIP("The compiler is a shell script.");
#endif
        Cli cli;
        writeFaultyKernel(cli.folder, "0, 3");
        fs::create_directory(cli.folder / "temporary");
        cli.environment.insert("TMPDIR", qtText(cli.folder / "temporary"));
        writeScript(cli.folder / "compiler",
                    "case \"$*\" in *MODE=3*) : >\"$TMPDIR/cc-$$.s\"; sleep 170;; esac\nexec cc \"$@\"");
        writeFile(cli.folder / "settings.toml", "[toolchain]\ncompiler = './compiler'\n");
        VERIFY_STATUS(cli(tuneFaultyKernel + "--settings settings.toml --build-timeout 4s"), 0);
        QCOMPARE(cli("trials --study s.tw --status build_timeout --json").rows().size(), 2);
        QCOMPARE(namesIn(cli.folder / "s.tw.modules").remove(QRegularExpression(R"(run1-\d+\.\w+ |wrapper-\w+\.c)")),
                 "");
        QCOMPARE(namesIn(cli.folder / "temporary"), "");
    }

    void aRunClearsUpAfterAKilledOneBeforeItsFirstTrial() {
        Rig rig;
        rig.tune({.trials = 1});
        const fs::path modules = rig.folder / "a.tw.modules";
        fs::create_directories(modules / "run1-9.so.part0" / "deeper");
        writeFile(modules / "run1-9.so", "never timed");
        writeFile(modules / "notes.txt", "the user's");
        fs::create_directory(modules / "run1-2.backup");
        QString seen;
        rig.listener.started = [&](const RunStart&) { seen = namesIn(modules); };
        rig.resume({.trials = 1});
        QVERIFY2(seen.contains("notes.txt") && seen.contains("run1-") && !seen.contains("run1-9"), qPrintable(seen));
        QVERIFY(fs::exists(modules / "run1-2.backup"));
    }

    void pruningSparesTheFilesOfABuildInProgress() {
        const Rig rig;
        StudyWriter study(rig.file);
        const fs::path module = study.newModulePath({.id = 1});
        writeFile(fs::path(module) += ".part0.o", "");
        writeFile(module.parent_path() / "run1-10.so.part0.o", "");
        study.prune({.inUse = {module}});
        QCOMPARE(namesIn(module.parent_path()), qtText(module.filename()) + ".part0.o");
    }

    void aWorkFolderClearsAwayOnlyThoseOfTheDead() {
        const WorkFolder living;
        writeFile(living.path() / "work", "in progress");
        // A kill leaves the mark, and nobody holding the lock.
        const fs::path dead = fs::path(living.path()) += "-dead";
        const fs::path foreign = fs::path(living.path()) += "-foreign";
        fs::create_directories(dead / "locked");
        fs::create_directory(foreign);

        const fs::path next = WorkFolder().path();
        QVERIFY(!fs::exists(dead) && !fs::exists(next));
        QVERIFY(fs::remove(foreign));
        QCOMPARE(contentsOf(living.path() / "work"), "in progress");
    }

    /// The campaign fills a real disk, but cannot wait for an hour.
    void aFileSystemThatReportsNoSizeIsNotFull() {
#ifndef Q_OS_LINUX
        QSKIP("It takes /proc for such a file system.");
#endif
        QVERIFY(fs::space("/proc").available == 0 && !isDiskFull("/proc/a.tw"));
    }

    void aDiskThatFillsAtTheLastWriteIsWaitedFor() {
        Rig rig;
        bool filled = false;
        rig.listener.progressed = [&](const Progress& progress) {
            if (progress.secondsLeft == 0.0 && Study(rig.file).bests().at(0).lead().verified &&
                !std::exchange(filled, true)) {
                refuseFullDisk(rig.file);
            }
        };
        const RunSummary summary = rig.tune({.trials = 5});
        QVERIFY(filled && rig.said("There is room"));
        QCOMPARE(summary.state, RunState::Finished);
        QCOMPARE(summary.trials, 5);
        QCOMPARE(rig.trials().size(), 5U);
    }

    void theWaitForRoomEndsAfterAnHour() {
        Rig rig;
        ScriptedBench bench(rig.script);
        const auto wait = [&] {
            waitForRoom(rig.file, {}, bench, rig.controls, rig.listener, std::uintmax_t{1} << 40);
        };
        QCOMPARE(errorCodeOf(wait), "disk_full");
        QVERIFY(rig.script.clock > 3600 && rig.script.clock < 3610);
        QVERIFY(rig.said("the run is paused") && rig.reports.back().activity == Activity::WaitingForRoom);
    }
};

QTEST_GUILESS_MAIN(LeftoversTest)
#include "test_leftovers.moc"
