// No config is judged by what another has left outside its own folder.
#include "tests/workloads/program/program_cli.h"

using namespace tw;
using namespace tw::test;

class ProgramSharingTest : public QObject {
    Q_OBJECT

private slots:
    void aBuildThatOnlyReadsItsFolderIsRunInPlace_data() {
        QTest::addColumn<QStringList>("build");
        QTest::addColumn<QStringList>("run");
        const QString inPlace = "to=app|show={dir}/config.h";
        QTest::newRow("the run has no folder") << QStringList(inPlace) << QStringList("show=app");
        QTest::newRow("nothing is added to it") << QStringList(inPlace) << QStringList("need={dir}|show=app");
        QTest::newRow("the run names what is built")
            << QStringList("to={dir}/log|say=x|" + inPlace) << QStringList{"need={dir}|show=app", "echo", "app"};
    }

    void aBuildThatOnlyReadsItsFolderIsRunInPlace() {
        QFETCH(QStringList, build);
        QFETCH(QStringList, run);
        ProgramCli cli;
        cli.write("config.h.in", "score: {DO}\n");
        cli.writeCases({"8", "6", "2", "4", "5"}, "templates = ['config.h.in']\n" + commandKey("build", build) +
                                                      commandKey("run", run) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "8 6 2 4 5");
        QCOMPARE(cli.best()["speedup"].toDouble(), 4);
    }

    void aCheckDoesNotPassOnAnotherConfigsOutput() {
        ProgramCli cli;
        cli.write("expected", "good\n");
        cli.writeCases({"say=score: 9|to=out|say=good", "say=score: 1", "say=score: 5|to=out|say=good"},
                       commandKey("run") + scoreKeys + "[check]\n" +
                           commandKey("command", {"need=out", "echo", "--result=out", "expected"}));
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok wrong_result ok");
        VERIFY_HAS(cli.inspectCase(1)["message"].toString(), "did not write out");
    }

    void aBuildInPlaceThatChangesNothingFails() {
        ProgramCli cli;
        const std::filesystem::path fixture = programFolder() / "fixture_program";
        cli.writeCases({"to=app|say=score: 9", "say=up to date", "to=app|say=score: 5"},
                       commandKey("build", {"sleep=30", "{DO}"}) + listKey("run", {qtText(fixture), "show=app"}) +
                           scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "9 - 5");
        VERIFY_HAS(cli.inspectCase(1)["message"].toString(), "make -B");
        VERIFY_HAS(cli.inspectCase(1)["log"].toString(), "up to date");
    }

    void anotherProcessMayBuildInPlaceInMidRun() {
        ProgramCli cli;
        cli.write("k.toml",
                  "constraints = ['N == 9 or M == 0']\n[knobs]\nN = [9, 1]\nM = { range = [0, 99] }\n[command]\n" +
                      commandKey("build", {"to=app|say=score: {N}"}) +
                      commandKey("run", {"show=app|sleep=50", "echo", "{M}"}) + scoreKeys);
        VERIFY_STATUS(cli.tune("--trials 2"), 0);
        QCOMPARE(cli.trials().at(1)["config"]["N"].toInt(), 1);
        QProcess tuner;
        cli.start(tuner, {"resume", "--study", "s.db", "--trials", "100"});
        QTRY_VERIFY_WITH_TIMEOUT(cli.trials().size() >= 6, 60'000);
        VERIFY_STATUS(cli.ask("rerun --trial 2"), 0);
        VERIFY_STATUS(Cli::finish(tuner), 0);
        for (const QJsonValue row : cli.trials()) {
            QCOMPARE(row["score"].toDouble(), row["config"]["N"].toDouble());
        }
    }

    void eachExportedConfigBuildsInAFolderOfItsOwn() {
        ProgramCli cli;
        cli.writeCases({"2", "1"}, commandKey("build", {"to={dir}/app|say=score: {DO}", "echo", "{dir}", "-DBLOCK={DO}",
                                                        "-DDO=(1<<{DO})"}) +
                                       commandKey("run", {"show={dir}/app"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        const auto folderOf = [&](int trial) {
            cli.ask(QString("export --format library --name k --out lib --trial %1").arg(trial));
            return QJsonDocument::fromJson(cli.read("lib/k.json").toUtf8())["build"][3].toString();
        };
        const QString first = folderOf(1);
        VERIFY_HAS(first, "build-");
        QCOMPARE_NE(folderOf(2), first);
        VERIFY_HAS(cli.read("lib/include/k.h"), "#define DO (1<<1)\n#define BLOCK 1\n");
        VERIFY_HAS(cli("export --study s.db --format flags").out, "-DBLOCK=1");
    }
};

QTEST_GUILESS_MAIN(ProgramSharingTest)
#include "test_program_sharing.moc"
