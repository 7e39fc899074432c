// Imports with the real command line, and opens a study of the first release with it.
#include "tests/actions/import/sample_logs.h"
#include "tests/end_to_end/cli.h"

#include <QTest>

#ifndef _WIN32
#include <csignal>
#endif

using namespace tw;
using namespace tw::test;

class CliImportTest : public QObject {
    Q_OBJECT

private slots:
    void aLogIsImportedViewedAndWrittenBack() {
        const Cli cli;
        writeFile(cli.folder / "a.log", lineOf({1, 0.004}) + "oops\n" + lineOf({2, 0.002}) + lineOf({3, 0, 6}));
        const Result first = cli("import a.log --study s.tw");
        VERIFY_STATUS(first, 0);
        QCOMPARE(first.out, "a.log: 3 records (1 failed), 3 new\n");
        QVERIFY(first.err.contains("a.log: line 2 is left out"));
        const QJsonDocument again = cli("import a.log a.log --study s.tw --json").json();
        QCOMPARE(again["added"].toInt(-1), 0);
        QCOMPARE(again["files"][0]["damaged"][0]["line"].toInt(), 2);

        QCOMPARE(cli("trials --study s.tw --json").rows().size(), 3);
        QCOMPARE(cli("best --study s.tw --json").json()[0]["gflops"].toDouble(), 2 * 8 * 32 * 16 / 0.002 / 1e9);
        QCOMPARE(cli("failures --study s.tw --json").json()[0]["status"].toString(), "build_timeout");
        VERIFY_STATUS(cli("export --study s.tw --format autotvm --out best.log"), 0);
        QCOMPARE(contentsOf(cli.folder / "best.log"), lineOf({2, 0.002}));
        VERIFY_STATUS(cli("export --study s.tw --format t4 --out t4.json"), 0);
        QCOMPARE(cli("import t4.json --study t4.tw --json").json()["added"].toInt(), 3);
    }

    void aLongTimeReadsAlikeInEveryTable() {
        const Cli cli;
        writeFile(cli.folder / "a.log", lineOf({1, 65}));
        VERIFY_STATUS(cli("import a.log --study s.tw"), 0);
        QVERIFY(cli("trials --study s.tw").out.contains("1 min 05 s"));
        QVERIFY(cli("best --study s.tw").out.contains("1 min 05 s"));
    }

    void whatNeedsOurOwnKernelsIsRefused() {
        const Cli cli;
        writeFile(cli.folder / "a.log", lineOf({}));
        VERIFY_STATUS(cli("import a.log --study s.tw"), 0);
        for (const char* command : {"resume", "rerun --trial 1", "export --format library --out lib"}) {
            const Result result = cli(QString(command) + " --study s.tw");
            VERIFY_STATUS(result, 2);
            QVERIFY2(result.err.contains("imported") || result.err.contains("another tuner"), qPrintable(result.err));
        }
        QCOMPARE(cli("import --study s.tw --json").errorCode(), "usage");
    }

    void aLogInWhichAllFailedOpensAndSaysSo() {
        const Cli cli;
        writeFile(cli.folder / "a.log", lineOf({1, 0, 4}) + lineOf({2, 0, 4}));
        const Result result = cli("import a.log --study s.tw");
        VERIFY_STATUS(result, 0);
        QVERIFY(result.err.contains("Every trial in a.log failed"));
        QCOMPARE(cli("best --study s.tw --json").out.trimmed(), "[]");
        QCOMPARE(cli("failures --study s.tw --json").json()[0]["count"].toInt(), 2);
    }

    void aLogsTasksAreTunedHere() {
        const Cli cli;
        writeFile(cli.folder / "a.log", lineOf({}));
        const Result tuned = cli("tune a.log --study s.tw --trials 2 --json");
        VERIFY_STATUS(tuned, 0);
        QCOMPARE(tuned.json()[0]["spec"].toString(), "dense:m=8,n=32,k=16");
        const Result refused = cli("export --study s.tw --format autotvm --out best.log");
        VERIFY_STATUS(refused, 2);
        QVERIFY(refused.err.contains("not TVM's") && !std::filesystem::exists(cli.folder / "best.log"));

        // Imported results beside them take nothing from our own.
        VERIFY_STATUS(cli("import a.log --study s.tw"), 0);
        VERIFY_STATUS(cli("resume --study s.tw --trials 1"), 0);
        VERIFY_STATUS(cli("export --study s.tw --format library --out lib"), 0);
        QCOMPARE(cli("best --study s.tw --json").rows().size(), 2);
    }

    void followingGoesOnUntilItIsInterrupted() {
        const Cli cli;
        writeFile(cli.folder / "cache.json", cacheStart() + cacheEntry(1));
        QProcess follower;
        cli.start(follower, {"import", "cache.json", "--study", "s.tw", "--follow", "--json"});
        const auto comesTo = [&](int trials) {
            return QTest::qWaitFor([&] { return cli("trials --study s.tw --json").rows().size() == trials; },
                                   patienceMilliseconds);
        };
        QVERIFY(comesTo(1));
        appendTo(cli.folder / "cache.json", cacheEntry(2));
        QVERIFY(comesTo(2));
#ifndef _WIN32
        kill(static_cast<pid_t>(follower.processId()), SIGINT);
        const Result result = Cli::finish(follower);
        VERIFY_STATUS(result, 130);
        QCOMPARE(result.json()["added"].toInt(), 2);
#endif
    }
};

QTEST_GUILESS_MAIN(CliImportTest)
#include "test_cli_import.moc"
