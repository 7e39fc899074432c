// What reaches a program's commands, how its builds are run, and what is kept of them.
#include "engine/study/study_writer.h"
#include "tests/workloads/program/program_cli.h"

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

QStringList numbersDownFrom(int first) {
    QStringList numbers;
    for (int number = first; number > 0; --number) {
        numbers << QString::number(number);
    }
    return numbers;
}

QString folderNameOf(const QJsonDocument& trial) {
    return QFileInfo(trial["module"].toString()).fileName();
}

} // namespace

class ProgramCommandsTest : public QObject {
    Q_OBJECT

private slots:
    void aValueStaysOneArgumentAndIsNeverCode() {
        ProgramCli cli;
        cli.writeCases({"two  words", "", "it's \"quoted\"", "$HOME `x` %PATH%", "a; echo b > made && c",
                        "naïve 研究 😀", "back\\slash", "\\\"", "{dir} {DO}", "k.* ?"},
                       commandKey("run", {"say=score: 1|variable=V", "echo", "{DO}", "--x={DO}\\"}) + scoreKeys +
                           "environment = { V = '<{DO}>' }\n");
        VERIFY_STATUS(cli.tune(), 0);
        for (int index = 0; index < cli.cases.size(); ++index) {
            const QString& value = cli.cases[index];
            QCOMPARE(cli.inspectCase(index)["log"].toString(),
                     "score: 1\n[<" + value + ">]\n[" + value + "]\n[--x=" + value + "\\]\n");
        }
        QVERIFY(!cli.has("made"));
    }

    void commandsStartInTheFilesFolderAndInheritTheEnvironment() {
        ProgramCli cli;
        fs::create_directory(cli.folder / "sub");
        cli.environment.insert("OUTER", "kept");
        cli.environment.insert("INNER", "replaced");
        cli.write("sub/data", "near\n");
        const QString steps = "show=data|variable=OUTER|variable=INNER";
        cli.write("sub/k.toml", "[knobs]\nN = [7]\n[command]\nenvironment = { INNER = '{N}' }\n" +
                                    commandKey("build", {"need={dir}|" + steps}) +
                                    commandKey("run", {steps, "say=score: 1"}) + scoreKeys + "[check]\n" +
                                    commandKey("command", {steps}));
        VERIFY_STATUS(cli("tune sub/k.toml --study s.db"), 0);
        QCOMPARE(cli.inspect(1)["log"].toString().count("near\n[kept]\n[7]\n"), 3);
    }

    void templatesAreFilledBeforeTheBuild() {
        ProgramCli cli;
        cli.write("config.h.in", "score: {DO}\n{{DO}} ${DO} {OTHER} é\n");
        cli.writeCases({"5", "3"}, "templates = ['config.h.in']\n" +
                                       commandKey("build", {"to={dir}/built|show={dir}/config.h"}) +
                                       commandKey("run", {"show={dir}/built"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "5 3");
        QCOMPARE(cli.inspectCase(1)["log"].toString(), "score: 3\n{DO} ${DO} {OTHER} é\n");
    }

    void eachRunFindsItsFolderAsTheBuildLeftIt() {
        ProgramCli cli;
        cli.writeCases({"2", "1"},
                       commandKey("build", {"to={dir}/built|say=x"}) +
                           commandKey("run", {"need={dir}/built|lack={dir}/out|noisy={DO}|to={dir}/out|say=x"}) +
                           scoreKeys);
        VERIFY_STATUS(cli.tune("--repeat 2"), 0);
        QCOMPARE(cli.column("status"), "ok ok");
        QCOMPARE(cli.inspectCase(1)["samples"].toArray().size(), 2);
    }

    void buildsInFoldersOfTheirOwnRunSideBySide() {
        ProgramCli cli;
        // Each of the two waits for the other to begin.
        cli.writeCases({"say=score: 3", "say=score: 2|to=a|say=x|await=b", "say=score: 1|to=b|say=x|await=a"},
                       commandKey("build", {"to={dir}/built", "{DO}"}) +
                           commandKey("run", {"alone=lock|show={dir}/built"}) + scoreKeys);
        VERIFY_STATUS(cli.tune("--jobs 2"), 0);
        QCOMPARE(cli.column("score"), "3 2 1");
    }

    void buildsInPlaceTakeTurnsWithTheRuns() {
        ProgramCli cli;
        cli.writeCases({"say=score: 8", "say=score: 2", "exit=1", "say=score: 4"},
                       commandKey("build", {"alone=lock|sleep=20|to=built", "{DO}"}) +
                           commandKey("run", {"alone=lock|show=built"}) + scoreKeys);
        VERIFY_STATUS(cli.tune("--jobs 4"), 0);
        QCOMPARE(cli.column("status"), "ok ok build_error ok");
        QCOMPARE(cli.column("score"), "8 2 - 4");
        QCOMPARE(cli.best()["speedup"].toDouble(), 4);
        QCOMPARE(cli.ask("retime --trial 1 --trial 2").json()["speedup"].toDouble(), 4);
    }

    void aFailedBuildShowsItsDiagnosticsAndItsCommands() {
        ProgramCli cli;
        cli.write("a.c", "int main(void) {\n    return tile;\n}\n");
        cli.writeCases({"", "warn=a.c:1:5: warning: odd|warn=a.c:2:12: error: no such name as tile|exit=1"},
                       commandKey("build", {"to={dir}/half|say=x", "{DO}"}) + commandKey("run", {"say=score: 1"}) +
                           scoreKeys + "environment = { V = 'a b' }\n");
        VERIFY_STATUS(cli.tune(), 0);
        const QJsonDocument failed = cli.inspectCase(1);
        QCOMPARE(failed["status"].toString(), "build_error");
        VERIFY_HAS(failed["message"].toString(), "no such name as tile");
        QCOMPARE(failed["diagnostics"].toArray().size(), 2);
        QCOMPARE(failed["diagnostics"][1]["line"].toInt(), 2);
        QCOMPARE(failed["diagnostics"][1]["column"].toInt(), 12);
        QCOMPARE(failed["facts"]["source_text"].toString(), cli.read("a.c"));
        QCOMPARE(QDir(failed["facts"]["folder"].toString()), QDir(qtText(cli.folder.path())));
        VERIFY_HAS(failed["commands"]["sh"].toString(), "export V='a b'");
        VERIFY_HAS(failed["commands"]["powershell"].toString(), "$env:V = 'a b'");
        QVERIFY(QFile::exists(failed["module"].toString() + "/half"));
        const QString shown = cli("inspect --study s.db --trial 2").out;
        VERIFY_HAS(shown, "return tile;");
        VERIFY_HAS(shown, "fixture_program");
    }

    void readingAFileOrAStudyRunsNothing() {
        ProgramCli cli;
        const QStringList steps = {"say=score: {DO}|to=ran|say={dir}"};
        cli.writeCases({"2", "1", "x"}, commandKey("build", steps) + commandKey("run", steps) + scoreKeys +
                                            "[check]\n" + commandKey("command", steps));
        const auto before = cli.folder.snapshot();
        QCOMPARE(cli("tasks k.toml").out.count("say=score: {DO}|to=ran"), 3);
        QVERIFY(cli.folder.snapshot() == before);

        VERIFY_STATUS(cli.tune(), 0);
        QVERIFY(fs::remove(cli.folder / "ran"));
        for (const char* line :
             {"tasks", "trials", "best", "failures", "runs", "importance", "control status", "inspect --trial 3",
              "reproduce --trial 3 --out again", "export --format library --trial 1 --out lib", "export --format sh",
              "export --format html --out a.html", "export --format csv --out a.csv"}) {
            VERIFY_STATUS(cli.ask(line), 0);
            QVERIFY2(!cli.has("ran"), line);
        }
    }

    void whatFollowsAScriptIsNoSource() {
        ProgramCli cli;
        cli.write("make.py", "");
        cli.write("made.h", "");
        cli.writeCases({"say=score: 2|to=made.h|say={dir}", "say=score: 1|to=made.h|say=b"},
                       commandKey("run", {"{DO}", "echo", "make.py", "made.h"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.ask("runs").rows().size(), 1);
        QCOMPARE(cli.column("score"), "2 1");
    }

    void aProgramThatRewritesItsSourceDoesNotRestartForEver() {
        ProgramCli cli;
        cli.write("made.h", "");
        cli.writeCases({"say=score: 2", "say=score: 1"},
                       commandKey("run", {"{DO}", "onto=made.h|say=more|sleep=700|to=", "echo", "made.h"}) + scoreKeys);
        const Result result = cli.tune();
        VERIFY_STATUS(result, 1);
        VERIFY_HAS(errorMessage(result), "write that to {dir}");
    }

    void aResumedStudyGoesOnWhereItEndedWithoutItsFolders() {
        ProgramCli cli;
        cli.writeCases({"say=a|say=score: 9", "say=a|say=score: 8", "say=b|say=score: 1", "say=a|say=score: 3"},
                       commandKey("build", {"to={dir}/built|say=x"}) + commandKey("run", {"need={dir}/built", "{DO}"}) +
                           scoreKeys + "[check]\nsame = 'stdout'\n");
        VERIFY_STATUS(cli.tune("--trials 2"), 0);
        QCOMPARE(cli.column("status"), "ok ok - -");
        fs::remove_all(cli.folder / "s.db.modules");
        VERIFY_STATUS(cli.ask("resume --trials 5"), 0);
        QCOMPARE(cli.trials().size(), 4);
        QCOMPARE(cli.column("status"), "ok ok wrong_result ok");
        QCOMPARE(cli.best()["speedup"].toDouble(), 3);
    }

    void aChangedScriptMakesItsResultsStale() {
        ProgramCli cli;
        cli.write("job.py", "");
        cli.write("1", "score: 5\n");
        cli.write("2", "score: 4\n");
        cli.writeCases({"1", "2"}, commandKey("run", {"show={DO}", "echo", "job.py"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        cli.write("job.py", "# edited\n");
        cli.write("2", "score: 6\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "5 6");
        VERIFY_HAS(cli.trials().at(1)["stale"].toString(), "changed");
        QVERIFY(cli.best()["baseline"].toBool());
    }

    void onlyTheFoldersOfTheBaselineTheWinnerAndTheLatestFailuresAreKept() {
        ProgramCli cli;
        QStringList values = {"say=score: 9", "say=score: 10", "say=score: 1", "say=score: 11"};
        for (const QString& status : numbersDownFrom(22)) {
            values << "exit=" + status;
        }
        cli.writeCases(values, commandKey("run", {"to={dir}/out|say=ten bytes|to=", "{DO}"}) + scoreKeys);
        VERIFY_STATUS(cli.tune("--jobs 1"), 0);
        QStringList kept;
        for (const QJsonValue row : cli.trials()) {
            kept << (QFile::exists(row["module"].toString() + "/out") ? "k" : "-");
        }
        QCOMPARE(kept.join(""), "k-k---" + QString(20, 'k'));
        QCOMPARE(cli.keptFolders().size(), 22);

        const QStringList first = {folderNameOf(cli.inspect(1)), folderNameOf(cli.inspect(26)),
                                   folderNameOf(cli.inspect(3))};
        StudyWriter(cli.folder / "s.db").prune({.folderBytes = 35});
        QCOMPARE(cli.keptFolders(), first);
    }

    void anotherMachineIsRefused() {
        ProgramCli cli;
        cli.writeCases({"say=score: 1"});
        QCOMPARE(cli.tune("--device cuda:0").errorCode(), "device_conflict");
        QVERIFY(!cli.has("s.db"));
    }
};

QTEST_GUILESS_MAIN(ProgramCommandsTest)
#include "test_program_commands.moc"
