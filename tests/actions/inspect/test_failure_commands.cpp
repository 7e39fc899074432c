// failures, rerun, inspect and reproduce, and the settings file's tools, with the real programs and a real compiler.
#include "engine/toolchains/tool_process.h"
#include "tests/actions/inspect/faulty_kernel.h"

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

ToolResult runIn(const fs::path& folder, const Words& command) {
    return runTool({command, {}, folder, 170});
}

QStringList statusesOf(const Result& result) {
    QStringList statuses;
    for (const QJsonValue row : result.rows()) {
        statuses << row["status"].toString();
    }
    statuses.sort();
    return statuses;
}

} // namespace

class FailureCommandsTest : public QObject {
    Q_OBJECT

    Cli cli_;

    Result about(const QString& command, int mode, const QString& more = {}) const {
        return cli_(QString("%1 --study s.tw --trial %2 %3").arg(command).arg(trialOfMode(cli_, mode)).arg(more));
    }

private slots:
    void initTestCase() {
        NEEDS("sh");
        NEEDS("cc");
        writeFaultyKernel(cli_.folder, "0, 1, 2, 3, 4, 6");
        VERIFY_STATUS(cli_(tuneFaultyKernel + "--run-timeout 2s"), 0);
    }

    void failuresAreGroupedWithWhatTheyShare() {
        const std::map<int, QString> statuses = {
            {1, "build_error"}, {2, "crash"}, {3, "wrong_result"}, {4, "run_timeout"}, {6, "wrong_result"}};
        for (const auto& [mode, status] : statuses) {
            const QJsonObject group = groupOfMode(cli_, mode);
            QCOMPARE(group["status"], status);
            QCOMPARE(group["count"], 2);
        }
        VERIFY_SAYS(cli_("failures --study s.tw").out, "both have MODE=3; no trial that passed has MODE=3");
    }

    void oneFailureShowsAllThatIsKnown() {
        VERIFY_SAYS(about("failures", 1).out, "> 12 |     n = undeclared_size;");
        const QJsonDocument broken = about("failures", 1, "--json").json();
        QCOMPARE(broken["phase"], "compile");
        QCOMPARE(broken["diagnostics"][0]["line"], faultyLine);
        const ToolResult pasted =
            runIn(cli_.folder.path(), {"sh", "-c", broken["facts"]["command"].toString().toStdString()});
        VERIFY_SAYS(pasted.printed, "undeclared_size");

        const QJsonValue crash = about("failures", 2, "--json").json()["facts"];
        QVERIFY(crash["signal"] == "SIGSEGV" || crash["signal"] == "SIGBUS");
        VERIFY_SAYS(crash["function"].toString(), "scale");
        VERIFY_SAYS(crash["command"].toString(), "-DMODE=2");
        const QJsonValue wrong = about("failures", 3, "--json").json()["facts"];
        QCOMPARE(wrong["index"], "17");
        QVERIFY(wrong["found"].toString().toDouble() - wrong["expected"].toString().toDouble() > 7.9);
        QCOMPARE(cli_("failures --study s.tw --trial 999 --json").errorCode(), "unknown_trial");
    }

    void aReproductionFailsAlikeWithoutTunewright_data() {
        QTest::addColumn<int>("mode");
        QTest::addColumn<QString>("said");
        QTest::newRow("compile error") << 1 << "source/k.c:12";
        QTest::newRow("crash") << 2 << "status 13"; // 128 and the number of SIGSEGV or SIGBUS
        QTest::newRow("wrong result") << 3 << "out[17] is";
        QTest::newRow("timeout") << 4 << "status 142";
        QTest::newRow("changed input") << 6 << "changed in[5]";
    }

    void aReproductionFailsAlikeWithoutTunewright() {
        QFETCH(int, mode);
        QFETCH(QString, said);
        const ScratchFolder elsewhere;
        VERIFY_STATUS(about("reproduce", mode, "--out saved"), 0);
        QCOMPARE(about("reproduce", mode, "--out saved --json").errorCode(), "folder_in_use");
        fs::rename(cli_.folder / "saved", elsewhere / "moved");
        fs::rename(cli_.folder / "include", cli_.folder / "hidden");
        const ToolResult result = runIn(elsewhere.path(), {"sh", "moved/run.sh"});
        fs::rename(cli_.folder / "hidden", cli_.folder / "include");
        QVERIFY(!result.failure.empty());
        VERIFY_SAYS(result.printed + result.failure, said);
    }

    void aReproductionBuildsWithCMakeAndPassesOnceMended() {
        NEEDS("cmake");
        VERIFY_STATUS(about("reproduce", 3, "--out mended"), 0);
        const fs::path folder = cli_.folder / "mended";
        QCOMPARE(runIn(folder, {"cmake", "-S", ".", "-B", "build"}).failure, "");
        VERIFY_SAYS(runIn(folder, {"cmake", "--build", "build", "--target", "run"}).printed, "out[17] is");
        writeFile(folder / "source/k.c",
                  asText(contentsOf(folder / "source/k.c")).replace("i == 17", "0").toStdString());
        VERIFY_SAYS(runIn(folder, {"sh", "run.sh"}).printed, "The results are right.");
    }

    void aRerunChangesNothingUnlessAsked() {
        const QString before = cli_("trials --study s.tw --json").out;
        const Result again = about("rerun", 3, "--json --store");
        QCOMPARE(again.status, 1);
        QCOMPARE(again.json()["facts"]["index"], "17");
        QVERIFY(again.json()["stored_as"].isNull());
        QCOMPARE(statusesOf(about("rerun", 1, "--group --json")), QStringList(2, "build_error"));
        QCOMPARE(cli_("trials --study s.tw --json").out, before);
        QCOMPARE(cli_("rerun --study s.tw --trial 1 --group --json").errorCode(), "no_group");
    }

    void aGroupPassesUnderALongerLimit() {
        const Result result = about("rerun", 4, "--group --store --json");
        VERIFY_STATUS(result, 0);
        QCOMPARE(statusesOf(result), QStringList(2, "ok"));
        QVERIFY(groupOfMode(cli_, 4).empty());
        QCOMPARE(cli_("trials --study s.tw --status ok --json").rows().size(), 4);
    }

    void aListingOfAnotherCompilerSaysSo() {
        const QString show = "inspect --study s.tw --trial 1 --show assembly";
        QCOMPARE(cli_(show).err, "");
        writeScript(cli_.folder / "other", "exec cc \"$@\"");
        writeFile(cli_.folder / "other.toml", "[toolchain]\ncompiler = './other'\n");
        VERIFY_SAYS(cli_(show + " --settings other.toml").err, "The compiler or its settings have changed");
    }

    void aFailureKeepsItsSourceAfterAnEdit() {
        VERIFY_SAYS(cli_("inspect --study s.tw --trial 1 --show assembly").out, "tw_call:");
        const std::string source = contentsOf(cli_.folder / "k.c");
        writeFile(cli_.folder / "k.c", asText(source).replace("undeclared_size", "n + 0").toStdString());
        QCOMPARE(about("inspect", 1, "--show source").out, asText(source));
        const Result again = about("rerun", 1);
        VERIFY_STATUS(again, 0);
        VERIFY_SAYS(again.err, "have changed since the trial");
        VERIFY_SAYS(cli_("trials --study s.tw").out, "Stale (trials 1-");
    }

    void anOperatorIsShownAndReproduced() {
        const Cli cli;
        VERIFY_STATUS(cli("tune conv2d:h=6,w=6,ci=4,co=8,k=3,bias=1,act=relu --study s.tw --trials 1 --build tar"), 0);
        const QString show = "inspect --study s.tw --trial 1 --show ";
        VERIFY_SAYS(cli(show + "loops").out, "relu(");
        VERIFY_SAYS(cli(show + "ir --json").json()["text"].toString(), "define ");
        VERIFY_SAYS(cli(show + "assembly").out, "_run:");
        QCOMPARE(cli(show + "source").status, 2);
        QCOMPARE(cli(show + "asm").status, 2);
        VERIFY_STATUS(cli("reproduce --study s.tw --trial 1 --out saved"), 0);
        VERIFY_SAYS(runIn(cli.folder.path(), {"sh", "saved/run.sh"}).printed, "The results are right.");
    }

    /// The compiler's child holds a lock as long as it lives, and the hook looks at that lock before each timing.
    void aHangingCompilersTreeIsGoneBeforeTheNextTiming() {
        const Cli cli;
        writeFaultyKernel(cli.folder, "0, 7");
        writeFile(
            cli.folder / "lock.c",
            "#include <fcntl.h>\n#include <signal.h>\n#include <sys/file.h>\n#include <unistd.h>\n"
            "int main(int count, char** words) {\n int file = open(words[1], O_RDWR | O_CREAT, 0600);\n"
            " if (count == 2) return flock(file, LOCK_EX | LOCK_NB) != 0;\n"
            " signal(SIGTERM, SIG_IGN); setsid(); flock(file, LOCK_SH); write(file, \"held\", 4); sleep(170);\n}\n");
        QCOMPARE(runIn(cli.folder.path(), {"cc", "lock.c", "-o", "lock"}).failure, "");
        writeScript(cli.folder / "compiler", "here=$(dirname \"$0\")\ncase \"$*\" in *MODE=7*TILE=16*) echo waiting; "
                                             "\"$here/lock\" \"$here/held\" hold & wait;; esac\nexec cc \"$@\"");
        writeFile(cli.folder / "tools.toml",
                  "[toolchain]\ncompiler = './compiler'\n[worker]\npre_load = ['./lock', '{settings_dir}/held']\n");
        VERIFY_STATUS(cli(tuneFaultyKernel + "--settings tools.toml --build-timeout 5s"), 0);
        QCOMPARE(statusesOf(cli("trials --study s.tw --json")), (QStringList{"build_timeout", "ok", "ok", "ok"}));
        QCOMPARE(contentsOf(cli.folder / "held"), "held");
        const int id = cli("failures --study s.tw --json").json()[0]["trials"][0].toInt();
        const QJsonDocument trial = cli(QString("failures --study s.tw --json --trial %1").arg(id)).json();
        VERIFY_SAYS(trial["facts"]["command"].toString(), "-DMODE=7");
        VERIFY_SAYS(trial["facts"]["source_text"].toString(), "void scale");
        QCOMPARE(trial["log"], "waiting\n");
    }

    void theInitialiserOutlastsCrashesAndTheHookSeesEachModule() {
        const Cli cli;
        writeFaultyKernel(cli.folder, "0, 2, 8, 9",
                          "#include <stdlib.h>\nint from_library(void);\n"
                          "void scale(float* out, const float* in, int n) {\n if (MODE == 2) abort();\n"
                          " const int factor = from_library() + atoi(getenv(\"FACTOR\"));\n if (factor != 5) exit(1);\n"
                          " for (int i = 0; i < n; ++i) out[i] = factor * in[i];\n}\n"
                          "#if MODE == 9\nconst char mark[] = \"refuse me\";\n#endif\n");
        writeFile(cli.folder / "library.c", "int from_library(void) { return 2; }\n");
        QCOMPARE(runIn(cli.folder.path(), {"cc", "-shared", "-fPIC", "library.c", "-o", "library.so"}).failure, "");
        writeScript(cli.folder / "hook", "if grep -q 'refuse me' \"$1\"; then echo 'not signed'; exit 3; fi");
        writeFile(cli.folder / "tools.toml", "[worker]\nenvironment = { FACTOR = 3 }\nlibraries = "
                                             "['./library.so']\npre_load = ['./hook', '{module}']\n");
        VERIFY_STATUS(cli(tuneFaultyKernel + "--settings tools.toml"), 0);
        QCOMPARE(statusesOf(cli("trials --study s.tw --json")),
                 (QStringList{"crash", "crash", "load_error", "load_error", "ok", "ok", "ok", "ok"}));
        const QString report = cli(QString("failures --study s.tw --trial %1").arg(trialOfMode(cli, 9))).out;
        VERIFY_SAYS(report, "hook exited with status 3");
        VERIFY_SAYS(report, "not signed");
    }

    void aKillFromOutsideIsToldFromACrash() {
        const Cli cli;
        writeFaultyKernel(cli.folder, "0, 1",
                          "#include <signal.h>\nvoid scale(float* out, const float* in, int n) {\n"
                          " if (MODE == 1) raise(SIGTERM);\n for (int i = 0; i < n; ++i) out[i] = in[i];\n}\n");
        VERIFY_STATUS(cli(tuneFaultyKernel), 0);
        const QString report = cli(QString("failures --study s.tw --trial %1").arg(trialOfMode(cli, 1))).out;
        VERIFY_SAYS(report, "Ended from: outside");
        VERIFY_SAYS(report, "the config may be sound");
    }

    void aMissingToolIsReportedBeforeTheFirstTrial() {
        const Cli cli;
        writeFaultyKernel(cli.folder, "0");
        writeFile(cli.folder / "tools.toml", "[[build_function]]\nname = 'mine'\noutput = 'shared'\ncommand = "
                                             "['no-such-cc', '{defines}', '{sources}', '{output}']\n");
        const Result result = cli(tuneFaultyKernel + "--settings tools.toml --build mine --json");
        QCOMPARE(result.status, 1);
        VERIFY_SAYS(result.out, "needs no-such-cc");
        QVERIFY(!fs::exists(cli.folder / "s.tw"));
        const QJsonValue functions = cli("doctor --settings tools.toml --json").json()["build_functions"];
        QCOMPARE(functions[0]["ok"], true);
        QCOMPARE(functions[3]["ok"], false);
    }
};

QTEST_GUILESS_MAIN(FailureCommandsTest)
#include "test_failure_commands.moc"
