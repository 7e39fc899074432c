// What goes wrong around a run, done to the real programs.
#include "engine/base/platform/host.h"
#include "engine/trial/target.h"
#include "tests/end_to_end/cli.h"
#include "tests/study/raw_database.h"

#include <QDir>
#include <QSet>
#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

QStringList tuneWith(const QString& options) {
    return QProcess::splitCommand("tune dense:m=16,n=32,k=32 --study a.tw --json " + options);
}

/// A trial that lasts for hours.
QStringList spinning() {
    return tuneWith("--trials 1000 --number 100000000 --repeat 10000 --run-timeout 10h");
}

int trialCount(const Cli& cli) {
    return static_cast<int>(cli("trials --study a.tw --json").rows().size());
}

/// Only some of the programs, installed beside the test's files.
void install(Cli& cli, const std::vector<std::string>& names) {
    fs::create_directory(cli.folder / "bin");
    for (const std::string& name : names) {
        const std::string file = concat("tunewright-", name, executableSuffix());
        fs::copy_file(programFolder() / file, cli.folder / "bin" / file);
    }
    cli.program = cli.folder / "bin" / "tunewright-cli";
}

struct ProcessState {
    qint64 parent = 0;
    char state = 'X';
};

ProcessState stateOf(qint64 process) {
    const std::string stat = contentsOf(concat("/proc/", process, "/stat"));
    ProcessState found;
    std::istringstream(stat.substr(stat.rfind(')') + 1)) >> found.state >> found.parent;
    return found;
}

std::vector<qint64> descendantsOf(qint64 ancestor) {
    std::vector<qint64> found;
    for (const auto& entry : fs::directory_iterator("/proc")) {
        const qint64 process = qtText(entry.path().filename()).toLongLong();
        qint64 parent = stateOf(process).parent;
        while (parent > 1 && parent != ancestor) {
            parent = stateOf(parent).parent;
        }
        if (parent == ancestor) {
            found.push_back(process);
        }
    }
    return found;
}

/// Whether one of them has loaded a module of the first run, past the known-good kernel.
bool isTiming(const std::vector<qint64>& processes) {
    return std::any_of(processes.begin(), processes.end(), [](qint64 process) {
        return contentsOf(concat("/proc/", process, "/maps")).find("/run1-") != std::string::npos;
    });
}

/// An orphan's zombie is for the system's first process to collect, which in a container may never do so.
bool allEnded(const std::vector<qint64>& processes) {
    return std::all_of(processes.begin(), processes.end(), [](qint64 process) {
        const char state = stateOf(process).state;
        return state == 'X' || state == 'Z';
    });
}

void interrupt(const QProcess& process) {
    QProcess::execute("sh", {"-c", QString("kill -INT %1").arg(process.processId())});
}

} // namespace

class CliFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void aBrokenStageIsNamedBeforeTheSearch_data() {
        QTest::addColumn<QString>("stage");
        QTest::addColumn<QString>("remedy");
        QTest::newRow("runner missing") << "runner" << "install";
        QTest::newRow("builder missing") << "builder" << "install";
    }

    void aBrokenStageIsNamedBeforeTheSearch() {
        QFETCH(QString, stage);
        QFETCH(QString, remedy);
        Cli cli;
        install(cli, stage == "runner" ? std::vector<std::string>{"cli"} : std::vector<std::string>{"cli", "runner"});
        const auto before = cli.folder.snapshot();
        for (const char* line : {"tune dense:m=8,n=8,k=8 --study a.tw --trials 50 --json", "doctor --json"}) {
            const Result result = cli(line);
            VERIFY_STATUS(result, 1);
            QCOMPARE(result.errorCode(), stage + "_broken");
            const QString message = result.json()["error"]["message"].toString();
            QVERIFY2(message.contains(stage) && message.contains(remedy, Qt::CaseInsensitive), qPrintable(message));
        }
        QVERIFY(cli.folder.snapshot() == before);
    }

    void aReportNamesTheBrokenStageButNotTheUser() {
        Cli cli;
        install(cli, {"cli", "runner"});
        // Windows tells a program its home whatever the environment says.
        const QString tools = QDir::toNativeSeparators(QDir::homePath() + "/tools");
        cli.environment.insert("PATH", tools + QDir::listSeparator() + cli.environment.value("PATH"));
        cli.environment.insert("USER", "zoë.smith");
        writeFile(cli.folder / "Zoë.Smith.toml", "tuner = \n");
        VERIFY_STATUS(cli("doctor --report told.txt --settings Zoë.Smith.toml"), 2);
        VERIFY_STATUS(cli("doctor --report told.txt --settings Zoë.Smith.toml"), 2);
        const QString report = QString::fromStdString(contentsOf(cli.folder / "told.txt")).replace('\\', '/');
        const char* const version = "Tunewright: " TUNEWRIGHT_VERSION;
        for (const char* part : {version, "<home>/tools", "<user>.toml", "settings: BROKEN", "runner: ok",
                                 "builder: BROKEN", "tunewright-builder"}) {
            QVERIFY2(report.contains(part), qPrintable(part + report));
        }
        QVERIFY(!report.contains("smith", Qt::CaseInsensitive) && !report.contains(QDir::homePath() + '/'));

        QCOMPARE(cli("doctor --json --report Zoë.Smith.toml").errorCode(), "would_overwrite");
        QCOMPARE(contentsOf(cli.folder / "Zoë.Smith.toml"), "tuner = \n");
    }

    void timeoutsAreExplainedRepeatedAndRetried() {
        const Cli cli;
        const Result tight = cli("tune dense:m=16,n=32,k=32 --study a.tw --trials 2 --repeat 1 --min-repeat-ms 250 "
                                 "--run-timeout 50ms --json");
        VERIFY_STATUS(tight, 1);
        QCOMPARE(tight.errorCode(), "no_trial_succeeded");
        const QJsonValue group = cli("failures --study a.tw --json").json()[0];
        QCOMPARE(group["status"].toString(), "run_timeout");
        QCOMPARE(group["trials"].toArray(), (QJsonArray{1, 2}));
        QVERIFY(group["cause"].toString().contains("--run-timeout"));

        const QString command =
            cli("failures --study a.tw").out.section("Repeat: tunewright-cli ", 1).section('\n', 0, 0);
        const Result again = Cli()(command + " --json");
        VERIFY_STATUS(again, 1);
        QCOMPARE(again.json()["status"].toString(), "run_timeout");

        VERIFY_STATUS(cli("resume --study a.tw --run-timeout 60s --min-repeat-ms 1"), 0);
        const QJsonDocument trials = cli("trials --study a.tw --json").json();
        QCOMPARE(trials.array().size(), 4);
        for (int index = 0; index < 2; ++index) {
            QCOMPARE(trials[index + 2]["config"], trials[index]["config"]);
            QCOMPARE(trials[index + 2]["status"].toString(), "ok");
        }
    }

    void ctrlCReturnsAtOnceAndKeepsTheFinishedTrials() {
        if (hostTarget().os != Os::Linux) {
            QSKIP("This needs Linux's /proc.");
        }
        const Cli cli;
        QProcess tuner;
        cli.start(tuner, spinning());
        QTRY_VERIFY_WITH_TIMEOUT(isTiming(descendantsOf(tuner.processId())), patienceMilliseconds);
        interrupt(tuner);
        const Result inMidTrial = Cli::finish(tuner, 2000);
        VERIFY_STATUS(inMidTrial, 130);
        QCOMPARE(trialCount(cli), 0);

        cli.start(tuner, tuneWith("--time 1h"));
        QTRY_VERIFY_WITH_TIMEOUT(trialCount(cli) >= 3, patienceMilliseconds);
        interrupt(tuner);
        const Result result = Cli::finish(tuner, 2000);
        VERIFY_STATUS(result, 130);
        QVERIFY(result.json()[0]["verdict"].toString().contains("unverified"));
        QVERIFY(result.err.contains(QString("%1 trials (0 failed)").arg(trialCount(cli))));
    }

    void nothingOutlivesAKilledTuner() {
        if (hostTarget().os != Os::Linux) {
            QSKIP("This needs Linux's /proc.");
        }
        const Cli cli;
        QProcess tuner;
        cli.start(tuner, spinning());
        QTRY_VERIFY_WITH_TIMEOUT(isTiming(descendantsOf(tuner.processId())), patienceMilliseconds);
        const std::vector<qint64> workers = descendantsOf(tuner.processId());
        QVERIFY(workers.size() >= 3);
        tuner.kill();
        tuner.waitForFinished();
        QTRY_VERIFY_WITH_TIMEOUT(allEnded(workers), 5000);
    }

    void aKilledRunIsResumedToItsBudget() {
        const Cli cli;
        QProcess tuner;
        cli.start(tuner, tuneWith("--trials 40 --cooldown 50ms"));
        QTRY_VERIFY_WITH_TIMEOUT(trialCount(cli) >= 10, patienceMilliseconds);
        tuner.kill();
        tuner.waitForFinished();

        const std::string file = contentsOf(cli.folder / "a.tw");
        const QJsonArray before = cli("trials --study a.tw --json").rows();
        QVERIFY(before.size() < 40);
        QVERIFY(cli("best --study a.tw").out.contains("unverified"));
        QVERIFY(contentsOf(cli.folder / "a.tw") == file);

        const Result resumed = cli("resume --study a.tw --cooldown 0");
        VERIFY_STATUS(resumed, 0);
        QVERIFY(!resumed.out.contains("unverified"));
        const QJsonArray after = cli("trials --study a.tw --json").rows();
        QSet<QByteArray> configs;
        for (int index = 0; index < after.size(); ++index) {
            configs.insert(QJsonDocument(after[index]["config"].toObject()).toJson());
            QVERIFY(index >= before.size() || after[index] == before[index]);
        }
        QCOMPARE(after.size(), 40);
        QCOMPARE(configs.size(), 40);
        QCOMPARE(RawDatabase(cli.folder / "a.tw").run("PRAGMA integrity_check"), "ok");
        QCOMPARE(cli.folder.snapshot().size(), 2U + 40); // The study, its folder and a module for each trial.
    }

    void readersShareAStudyButASecondTunerIsRefused() {
        const Cli cli;
        QProcess tuner;
        cli.start(tuner, tuneWith("--time 1h"));
        QTRY_VERIFY_WITH_TIMEOUT(trialCount(cli) >= 1, patienceMilliseconds);
        RawDatabase slow(cli.folder / "a.tw");
        const int seen = std::stoi(slow.run("BEGIN; SELECT count(*) FROM trials"));

        const Result second = cli("resume --study a.tw --json");
        VERIFY_STATUS(second, 2);
        QCOMPARE(second.errorCode(), "study_in_use");
        VERIFY_STATUS(cli("export --study a.tw --format library --out lib"), 0);
        QTRY_VERIFY_WITH_TIMEOUT(trialCount(cli) >= seen + 10, patienceMilliseconds);
        QCOMPARE(tuner.state(), QProcess::Running);
        tuner.kill();
        tuner.waitForFinished();
    }

    void aNewerOrTruncatedStudyIsRefusedUntouched() {
        const Cli cli;
        VERIFY_STATUS(cli("tune dense:m=8,n=8,k=8 --study newer.tw --trials 1"), 0);
        writeFile(cli.folder / "cut.tw", contentsOf(cli.folder / "newer.tw").substr(0, 10'000));
        RawDatabase(cli.folder / "newer.tw").run("PRAGMA user_version = 99");
        const auto before = cli.folder.snapshot();
        for (const QString command : {"best", "resume", "tune dense:m=8,n=8,k=8", "export --format csv --out a.csv"}) {
            QCOMPARE(cli(command + " --json --study newer.tw").errorCode(), "newer_study");
            QCOMPARE(cli(command + " --json --study cut.tw").errorCode(), "damaged_study");
        }
        QVERIFY(cli.folder.snapshot() == before);
    }

    void aStudyWorksWhenMovedAndWithoutItsModules() {
        const Cli cli;
        fs::create_directory(cli.folder / "old");
        VERIFY_STATUS(cli("tune dense:m=8,n=8,k=8 --study old/a.tw --trials 3"), 0);
        fs::rename(cli.folder / "old", cli.folder / "new");
        const QString module = cli("best --study new/a.tw --json").json()[0]["module"].toString();
        QVERIFY(module.startsWith(qtText(cli.folder / "new")));

        fs::remove_all(cli.folder / "new" / "a.tw.modules");
        QVERIFY(cli("best --study new/a.tw --json").json()[0]["module"].isNull());
        VERIFY_STATUS(cli("export --study new/a.tw --format library --out lib"), 0);
        const Result resumed = cli("resume --study new/a.tw --trials 2 --json");
        VERIFY_STATUS(resumed, 0);
        QVERIFY(fs::exists(pathFromText(resumed.json()[0]["module"].toString().toStdString())));
    }
};

QTEST_GUILESS_MAIN(CliFaultsTest)
#include "test_cli_faults.moc"
