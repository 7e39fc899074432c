// Batch files, PATHEXT and pipes on Windows.
#include "engine/base/platform/host.h"
#include "tests/workloads/program/program_cli.h"

using namespace tw;
using namespace tw::test;

namespace {

void writeBatchFile(const ProgramCli& cli, const QString& name, const QStringList& lines) {
    cli.write(name, "@echo off\r\n" + lines.join("\r\n") + "\r\n");
}

} // namespace

class ProgramWindowsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (hostOs() != Os::Windows) {
            QSKIP("These are Windows's ways.");
        }
    }

    void aBatchFileIsFoundAndItsStatusCounts_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("named");
        QTest::newRow("bat") << "job.bat" << "./job.bat";
        QTest::newRow("cmd, with a backslash") << "job.cmd" << ".\\job.cmd";
        QTest::newRow("in capitals") << "JOB.BAT" << "./JOB.BAT";
        QTest::newRow("beside the kernel file") << "job.bat" << "job.bat";
        QTest::newRow("a path, through PATHEXT") << "job.cmd" << "./job";
        QTest::newRow("on the PATH, through PATHEXT") << "tools/job.bat" << "job";
    }

    void aBatchFileIsFoundAndItsStatusCounts() {
        QFETCH(QString, file);
        QFETCH(QString, named);
        ProgramCli cli;
        std::filesystem::create_directory(cli.folder / "tools");
        cli.putOnPath(cli.folder / "tools");
        cli.environment.insert("PATHEXT", ".COM;.EXE;.BAT;.CMD");
        writeBatchFile(cli, file, {"if %1==3 exit /b 3", "echo score: %1"});
        cli.writeCases({"2", "3", "1"}, listKey("run", {named, "{DO}"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "2 - 1");
        QCOMPARE(cli.inspectCase(1)["message"].toString(), "The program exited with status 3.");
    }

    void aBatchFileBuildsInTheTrialsFolder() {
        ProgramCli cli;
        writeBatchFile(cli, "make.cmd", {"fixture_program \"to=%~1/built\" \"say=score: %2\""});
        cli.writeCases({"2", "1"}, "build = ['./make.cmd', '{dir}', '{DO}']\n" +
                                       commandKey("run", {"show={dir}/built"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "2 1");
    }

    void aValueStaysOneArgumentOfABatchFile() {
        ProgramCli cli;
        writeBatchFile(cli, "job.bat", {"fixture_program \"say=score: 1\" echo %1 %2"});
        cli.writeCases({"plain", "two words", "a,b;c=d", "", "é", "it's $x"},
                       "run = ['./job.bat', '{DO}', 'last']\n" + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        for (int index = 0; index < cli.cases.size(); ++index) {
            QCOMPARE(cli.inspectCase(index)["log"].toString(), "score: 1\n[" + cli.cases[index] + "]\n[last]\n");
        }
    }

    void aValueThatCmdWouldInterpretIsRefused_data() {
        QTest::addColumn<QString>("keys");
        QTest::newRow("as an argument") << "run = ['./job.bat', '{DO}']\n";
        QTest::newRow("as a variable") << "run = ['./job.bat']\nenvironment = { V = '{DO}' }\n";
        QTest::newRow("in a build") << "build = ['./job.bat', '{DO}', '{dir}']\nrun = ['./job.bat']\n";
    }

    void aValueThatCmdWouldInterpretIsRefused() {
        QFETCH(QString, keys);
        ProgramCli cli;
        writeBatchFile(cli, "job.bat", {"echo %1 %V%", "echo score: 1"});
        cli.writeCases({"plain", "a&echo b>made", "%PATH%", "a\"b", "a|b", "a^b", "!V!", "(a)", "a<b"},
                       keys + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok" + QString(" invalid_config").repeated(8));
        QCOMPARE(cli.inspectCase(1)["message"].toString(),
                 "The value of DO holds &, which cmd.exe would take for code in the batch file job.bat; change it, or "
                 "start the program directly.");
        QVERIFY(!cli.has("made"));
    }

    void aHungBatchFileIsEndedWithWhatItStarted() {
        ProgramCli cli;
        writeBatchFile(cli, "job.bat", {"fixture_program %1 %2", "echo score: 1"});
        cli.write("k.toml", "[knobs]\nDO = { flags = ['say=a', 'spawn=child hang', 'free=child'] }\n[command]\n"
                            "run = ['./job.bat', '{DO}']\n" +
                                scoreKeys);
        cli.cases = {"say=a", "spawn=child hang", "free=child"};
        VERIFY_STATUS(cli.tune("--run-timeout 5s"), 0);
        QCOMPARE(cli.column("status"), "ok run_timeout ok");
        QVERIFY(cli.has("child.held") && !cli.isLocked("child"));
    }

    /// Wine ends an idle thread after five seconds, and with it the reads that the thread began.
    void aTrialMayBeQuietForLong_data() {
        QTest::addColumn<QString>("keys");
        QTest::newRow("run") << commandKey("run") + scoreKeys;
        QTest::newRow("serve") << commandKey("serve", {"serve"});
        QTest::newRow("build") << commandKey("build", {"to={dir}/built", "{DO}"}) +
                                      commandKey("run", {"show={dir}/built"}) + scoreKeys;
    }

    void aTrialMayBeQuietForLong() {
        QFETCH(QString, keys);
        ProgramCli cli;
        cli.writeCases({"say=score: 1|answer=1", "sleep=6500|say=score: 2|answer=2", "say=score: 3|answer=3"}, keys);
        VERIFY_STATUS(cli.tune("--run-timeout 60s"), 0);
        QCOMPARE(cli.column("score"), "1 2 3");
    }
};

QTEST_GUILESS_MAIN(ProgramWindowsTest)
#include "test_program_windows.moc"
