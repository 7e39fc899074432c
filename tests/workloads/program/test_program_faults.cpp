// Programs that fail, overrun or flood, and runs that are stopped or killed.
#include "engine/base/platform/host.h"
#include "tests/workloads/program/program_cli.h"

#include <QSet>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

void killTuner(QProcess& tuner) {
    tuner.kill();
    tuner.waitForFinished();
}

/// The fixture takes the steps of DO in the command under `key`. They may end with an answer, which only a server
/// needs.
QString keysWithStepsIn(const QString& key) {
    return key == "serve"   ? commandKey("serve", {"serve"})
           : key == "run"   ? commandKey("run", {"{DO}", "say=score: 1"}) + scoreKeys
           : key == "check" ? commandKey("run", {"say=score: 1"}) + scoreKeys + "[check]\n" + commandKey("command")
                            : commandKey("build", {key == "build" ? "need={dir}" : "", "{DO}"}) +
                                  commandKey("run", {"free=child|say=score: 1"}) + scoreKeys;
}

void addKeyRows(const QStringList& keys) {
    QTest::addColumn<QString>("key");
    for (const QString& key : keys) {
        QTest::newRow(qPrintable(key)) << key;
    }
}

} // namespace

class ProgramFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void aBaselineThatFailsStopsTheRunWithCauseAndOutput_data() {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QStringList>("parts");
        const auto row = [](const char* name, const QString& keys, const QStringList& parts) {
            QTest::newRow(name) << keys << parts;
        };
        row("no such program", "run = ['no-such-solver', '{DO}']",
            {"crash", "'no-such-solver' is not on the PATH", "install"});
        row("no such path", "run = ['./solver', '{DO}']", {"solver' does not exist", "kernel file's folder"});
        row("beside the file", "run = ['k.toml', '{DO}']", {"write ./k.toml"});
        row("no such compiler", "build = ['no-such-cc', '{dir}']\n" + commandKey("run"),
            {"build_error", "The build cannot be started", "no-such-cc"});
        row("no such check", commandKey("run", {}) + "[check]\ncommand = ['no-such-check']",
            {"The check cannot be started", "no-such-check"});
        row("no such server", "serve = ['no-such-server']", {"no-such-server"});
        row("no match", commandKey("run", {"say=rate: 5"}) + scoreKeys, {"pattern 'score: (\\S+)'", "rate: 5"});
        row("NaN", commandKey("run", {"say=diverged|say=score: NaN"}) + scoreKeys,
            {"'NaN' is not a finite number", "diverged"});
        row("a status", commandKey("run", {"warn=no licence|exit=3"}), {"status 3", "no licence"});
        row("a status, with a reference", commandKey("run", {"warn=no licence|exit=3"}) + "[check]\nsame = 'stdout'",
            {"status 3", "no licence"});
        row("a build, with a reference",
            commandKey("build", {"need={dir}|warn=no header|exit=1"}) + commandKey("run") + "[check]\nsame = 'stdout'",
            {"build_error", "no header"});
        row("a server that ends", commandKey("serve", {"warn=No module named tvm|exit=1"}),
            {"before it answered", "No module named tvm"});
    }

    void aBaselineThatFailsStopsTheRunWithCauseAndOutput() {
        QFETCH(QString, keys);
        QFETCH(QStringList, parts);
        ProgramCli cli;
        cli.writeCases({"say=1", "say=2", "say=3", "say=4"}, keys);
        const Result result = cli.tune();
        VERIFY_STATUS(result, 1);
        QCOMPARE(result.errorCode(), "no_trial_succeeded");
        VERIFY_HAS(result.err, "whose baseline failed");
        for (const QString& part : parts) {
            VERIFY_HAS(errorMessage(result), part);
        }
        QCOMPARE(cli.trials().size(), 1);
    }

    void aMendedBaselineIsResumed() {
        ProgramCli cli;
        cli.writeCases({"2", "1"}, commandKey("run", {"need=input|say=score: {DO}"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 1);
        cli.write("input", "");
        VERIFY_HAS(cli.ask("resume").err, "Trying the baseline again.");
        QCOMPARE(cli.column("score"), "2 1");
        QCOMPARE(cli.best()["speedup"].toDouble(), 2);
    }

    void eachFailureHasItsStatusAndCanBeRunAgain() {
        ProgramCli cli;
        cli.write("k.toml",
                  "constraints = ['BUILD == \"\" or DO == \"say=a\"']\n[knobs]\nBUILD = ['', 'warn=bad flag|exit=1']\n"
                  "DO = ['say=a', 'warn=last words|crash', 'say=so far|hang', 'say=b']\n[command]\n" +
                      commandKey("build", {"need={dir}", "{BUILD}"}) + commandKey("run", {"{DO}", "say=score: 1"}) +
                      scoreKeys + "[check]\nsame = 'stdout'\n");
        const Result result = cli.tune("--run-timeout 6s");
        VERIFY_STATUS(result, 0);
        VERIFY_HAS(result.err, "5 trials (4 failed)");
        const QMap<QString, QString> logs = {
            {"build_error", "bad flag"}, {"crash", "last words"}, {"run_timeout", "so far"}, {"wrong_result", "b\n"}};
        QStringList statuses;
        for (const QJsonValue group : cli.ask("failures").rows()) {
            const int id = group["trials"][0].toInt();
            statuses << group["status"].toString();
            const QJsonDocument trial = cli.inspect(id);
            VERIFY_HAS(trial["log"].toString(), logs[statuses.last()]);
            VERIFY_HAS(trial["commands"]["sh"].toString(), trial["config"]["DO"].toString());
            QCOMPARE(cli.ask(QString("rerun --trial %1").arg(id)).json()["fate"].toString(), "fails_as_before");
        }
        statuses.sort();
        QCOMPARE(statuses, logs.keys());
        QCOMPARE(cli.trials().size(), 5);
    }

    void aRaisedLimitRetriesOnlyWhatRanIntoIt() {
        ProgramCli cli;
        cli.writeCases({"say=score: 1", "await=go|say=score: 2", "exit=1"});
        VERIFY_STATUS(cli.tune("--run-timeout 3s"), 0);
        QCOMPARE(cli.inspectCase(1)["message"].toString(),
                 "The program took longer than its limit of 3 s; raise it with --run-timeout.");
        cli.write("go", "");
        VERIFY_STATUS(cli.ask("resume --run-timeout 60s"), 0);
        QCOMPARE(cli.column("status"), "ok ok crash");
        QCOMPARE(cli.trials().size(), 4);
    }

    void theDefaultLimitFollowsTheBaseline() {
        ProgramCli cli;
        cli.writeCases({"sleep=1300|say=score: 1", "sleep=10500|say=score: 2"});
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok");
    }

    void aFarSlowerCandidateIsCutShort() {
        ProgramCli cli;
        cli.writeCases({"", "hang"}, commandKey("run"));
        VERIFY_STATUS(cli.tune("--run-timeout 1h"), 0);
        QCOMPARE(cli.column("status"), "ok run_timeout");
        VERIFY_HAS(cli.inspectCase(1)["message"].toString(), "cut short");
    }

    void stopEndsALongTrialWhoseOutputIsShownLive_data() { addKeyRows({"build", "run", "serve"}); }

    void stopEndsALongTrialWhoseOutputIsShownLive() {
        QFETCH(QString, key);
        ProgramCli cli;
        cli.writeCases({"answer=1", "spawn=child|say=epoch 7|hang"}, keysWithStepsIn(key));
        QProcess tuner;
        cli.startTuning(tuner, "--run-timeout 1h --build-timeout 1h");
        QTRY_VERIFY_WITH_TIMEOUT(cli.ask("control status").json()["progress"]["output"].toString().contains("epoch 7"),
                                 60'000);
        VERIFY_STATUS(cli.ask("control stop"), 0);
        VERIFY_STATUS(Cli::finish(tuner, 30'000), 130);
        QCOMPARE(cli.column("status"), "ok -");
        QTRY_VERIFY_WITH_TIMEOUT(!cli.isLocked("child"), 30'000);
    }

    void aHungBuildsTreeIsGoneBeforeTheNextRun_data() { addKeyRows({"build", "build in place"}); }

    void aHungBuildsTreeIsGoneBeforeTheNextRun() {
        QFETCH(QString, key);
        ProgramCli cli;
        cli.writeCases({"say=1", "spawn=child|say=linking|hang", "say=2", "say=3"}, keysWithStepsIn(key));
        VERIFY_STATUS(cli.tune("--build-timeout 4s --jobs 2"), 0);
        QCOMPARE(cli.column("status"), "ok build_timeout ok ok");
        QVERIFY(cli.has("child.held"));
        VERIFY_HAS(cli.inspectCase(1)["message"].toString(), "--build-timeout");
        VERIFY_HAS(cli.inspectCase(1)["log"].toString(), "linking");
    }

    void aChildThatARunLeavesBehindIsEndedNotAwaited() {
        ProgramCli cli;
        cli.writeCases({"say=score: 2", "say=score: 1"}, commandKey("run", {"spawn=child", "{DO}"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "2 1");
    }

    void nothingOutlivesAKilledTuner_data() { addKeyRows({"build", "run", "serve", "check"}); }

    void nothingOutlivesAKilledTuner() {
        QFETCH(QString, key);
        ProgramCli cli;
        cli.writeCases({"alone=own|spawn=child|hang"}, keysWithStepsIn(key));
        QProcess tuner;
        cli.startTuning(tuner);
        QTRY_VERIFY_WITH_TIMEOUT(cli.has("child.held"), 60'000);
        QVERIFY(cli.isLocked("own") && cli.isLocked("child"));
        killTuner(tuner);
        QTRY_VERIFY_WITH_TIMEOUT(!cli.isLocked("own") && !cli.isLocked("child"), 30'000);
    }

    void aKilledRunIsResumedToItsBudgetAndItsFoldersAreCleared() {
        ProgramCli cli;
        QStringList values;
        for (int score = 1; score <= 120; ++score) {
            values << (score == 41 ? "to=reached|say=x|await=go|" : "") + QString("answer=%1").arg(score);
        }
        cli.writeCases(values, commandKey("serve", {"alone=own", "serve"}));
        QProcess tuner;
        cli.startTuning(tuner, "--trials 100 --run-timeout 1h");
        QTRY_VERIFY_WITH_TIMEOUT(cli.has("reached"), 60'000);
        killTuner(tuner);
        QTRY_VERIFY_WITH_TIMEOUT(!cli.isLocked("own"), 30'000);
        const QJsonArray before = cli.trials();
        QVERIFY(before.size() > 1 && before.size() <= 40);
        QVERIFY(cli.keptFolders().size() > 2);
        fs::create_directory(cli.folder / "s.db.modules" / "mine");

        cli.write("go", "");
        VERIFY_STATUS(cli.ask("resume"), 0);
        const QJsonArray after = cli.trials();
        QSet<double> scores;
        for (int index = 0; index < after.size(); ++index) {
            scores << after[index]["score"].toDouble();
            QVERIFY(index >= before.size() || after[index]["score"] == before[index]["score"]);
        }
        QCOMPARE(after.size(), 100);
        QCOMPARE(scores.size(), 100);
        QCOMPARE(cli.keptFolders().size(), 2);
        QCOMPARE(cli.keptFolders().first(), "mine");
    }

    void aFullDiskPausesTheRunAndBlamesNoConfig() {
        const QStringList mounting = {
            "--user", "--map-root-user", "--mount", "sh", "-c", "mount -t tmpfs -o size=64m none disk && exec \"$@\"",
            "sh"};
        ProgramCli cli;
        fs::create_directory(cli.folder / "disk");
        const QString tunerFile = qtText(std::exchange(cli.program, "unshare"));
        QProcess tuner;
        if (hostOs() == Os::Linux) {
            cli.start(tuner, mounting + QStringList("true"));
        }
        if (hostOs() != Os::Linux || Cli::finish(tuner).status != 0) {
            QSKIP("A small disk takes a mount namespace of Linux's.");
        }
        cli.writeCases({"say=score: 3", "fill=disk/ballast|say=score: 1", "say=score: 2"});
        cli.start(tuner, mounting + QStringList{tunerFile, "tune", "k.toml", "--study", "disk/s.db", "--json"});
        QByteArray said;
        QTRY_VERIFY_WITH_TIMEOUT(said.append(tuner.readAllStandardError()).contains("the run is paused"), 60'000);
        QVERIFY(fs::remove(concat("/proc/", tuner.processId(), "/cwd/disk/ballast")));
        const Result result = Cli::finish(tuner);
        VERIFY_STATUS(result, 0);
        VERIFY_HAS(result.err, "(0 failed)");
        QCOMPARE(result.json()[0]["score"].toDouble(), 1);
    }

    void aFloodIsCutAndBadBytesAndAnEarlyExitDoNoHarm() {
        ProgramCli cli;
        cli.writeCases(
            {"say=score: 1", "say=first|flood=100|say=score: 2", "garble|say=score: 3", "exit=0", "say=score: 4"});
        VERIFY_STATUS(cli.tune("--run-timeout 170s"), 0);
        QCOMPARE(cli.column("score"), "1 2 3 - 4");
        QCOMPARE(cli.inspectCase(3)["status"].toString(), "crash");
        const QString log = cli.inspectCase(1)["log"].toString();
        QVERIFY(log.size() < 40'000 && log.startsWith("first\n") && log.endsWith("score: 2\n"));
        VERIFY_HAS(QString(log).remove('x'), "bytes");
        VERIFY_HAS(cli.inspectCase(2)["log"].toString(), "\\xff\\xfe\\x00");
    }
};

QTEST_GUILESS_MAIN(ProgramFaultsTest)
#include "test_program_faults.moc"
