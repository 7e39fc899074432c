// Each command's promises to scripts, through the real programs.
#include "tests/end_to_end/cli.h"
#include "tests/study/raw_database.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

class CliCommandsTest : public QObject {
    Q_OBJECT

    /// Holds "étude 一.tw", with ten trials of a small operator.
    Cli tuned_;
    Result tuning_;

    Result onStudy(const QString& line) const { return tuned_(line + " --study \"étude 一.tw\""); }

private slots:
    void initTestCase() {
        tuning_ = onStudy("tune dense:m=17,n=33,k=20,bias=1,act=relu --trials 10 --json");
        VERIFY_STATUS(tuning_, 0);
    }

    void tuneAndBestPrintTheVerifiedWinner() {
        QCOMPARE(tuning_.rows().size(), 1);
        QCOMPARE(onStudy("best --json").rows(), tuning_.rows());
        const QJsonObject best = tuning_.rows().at(0).toObject();
        QVERIFY(best["speedup"].toDouble() >= 1);
        const QString verdict = best["baseline"].toBool() ? "no gain found" : "over the baseline, verified";
        QVERIFY(onStudy("best").out.contains(verdict));
        QVERIFY(tuning_.err.contains("[Task 1/1]") && tuning_.err.contains("10/10 trials, 0 failed"));
        QVERIFY(tuning_.err.indexOf("Note: Timing on") < tuning_.err.indexOf("[Task 1/1]"));
        QVERIFY(!tuning_.err.contains('\r'));
    }

    void trialsHaveTheirFields() {
        const QJsonArray rows = onStudy("trials --json").rows();
        const QJsonValue task = onStudy("tasks --json").json()["tasks"][0];
        QCOMPARE(rows.size(), 10);
        for (int index = 0; index < rows.size(); ++index) {
            const QJsonValue row = rows[index];
            QCOMPARE(row["id"].toInt(), index + 1);
            QCOMPARE(row["task"], task["id"]);
            QCOMPARE(row["device"].toString(), "local");
            QCOMPARE(row["threads"].toInt(), 1);
            QCOMPARE(row["baseline"].toBool(), index == 0);
            QCOMPARE(row["status"].toString(), "ok");
            QVERIFY(row["message"].isNull() && !row["config"].toObject().isEmpty());
            QCOMPARE(row["gflops"].toDouble(), 2.0 * 17 * 33 * 20 / row["seconds"].toDouble() / 1e9);
            const fs::path module = pathFromText(row["module"].toString().toStdString());
            QVERIFY(module.is_absolute() && fs::exists(module));
        }
        QCOMPARE(onStudy("trials --status crash --json").out.trimmed(), "[]");
        QCOMPARE(onStudy("failures --json").out.trimmed(), "[]");
        QCOMPARE(onStudy("trials").out.count('\n'), 11);
    }

    void aTrialsCommandRepeatsIt() {
        const auto before = tuned_.folder.snapshot();
        const Result rerun = onStudy("rerun --trial 4 --json");
        VERIFY_STATUS(rerun, 0);
        QCOMPARE(rerun.json()["config"], onStudy("trials --json").rows()[3].toObject()["config"]);
        QVERIFY(rerun.json()["seconds"].toDouble() > 0);
        QVERIFY(tuned_.folder.snapshot() == before);
    }

    void exportsAreWrittenAndRecorded() {
        VERIFY_STATUS(onStudy("export --format json --out \"tables/tous 全.json\""), 0);
        QCOMPARE(QString::fromStdString(contentsOf(tuned_.folder / "tables/tous 全.json")),
                 onStudy("trials --json").out);
        VERIFY_STATUS(onStudy("export --format csv --best --out best.csv"), 0);
        QCOMPARE(QString::fromStdString(contentsOf(tuned_.folder / "best.csv")).count('\n'), 2);

        const Result library =
            onStudy("export --format library --name mine --target avx2-windows --out \"é 库\" --json");
        VERIFY_STATUS(library, 0);
        QVERIFY(library.json()["files"].toArray().contains(qtText(tuned_.folder / "é 库" / "include" / "mine.h")));
        QVERIFY(library.out.contains("mine.dll"));

        RawDatabase study(tuned_.folder / "étude 一.tw");
        QCOMPARE(study.run("SELECT group_concat(format) FROM exports WHERE length(sha256) = 64"), "json,csv,library");
        QCOMPARE(study.run("SELECT trials FROM exports WHERE format = 'csv'"),
                 concat("[", tuning_.rows()[0].toObject()["id"].toInt(), "]"));
    }

    void badInputGetsOneSentenceAndHarmsNothing_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("words");
        const auto row = [](const QString& line, const char* words) {
            QTest::newRow(qPrintable(line)) << line << words;
        };
        const QString tune = "tune dense:m=8,n=8,k=8 --study new.tw ";
        row("", "No command");
        row("tuen", "'tuen' is not a command");
        row("tune --study new.tw", "WORKLOAD");
        row("tune dense:m=8,n=8,k=8", "add --study FILE");
        row("export --study a.tw --out a.csv", "add --format FORMAT (library, ");
        row("tune page.onnx --study new.tw", "page.onnx");
        row("tune missing.onnx --study new.tw", "missing.onnx");
        row("tune dense:m=0,n=8,k=8 --study \"étude 一.tw\"", "m is 0");
        row("tune dense:m=999999999999,n=8,k=8 --study new.tw", "999999999999");
        row("tune dense:m=8,n=8,k=8 --study page.onnx", "not a Tunewright study");
        row("tune dense:m=8,n=8,k=8 --study page.onnx/a.tw", "cannot be written");
        row("tune dense:m=8,n=8,k=8 --study .", "folder");
        row(tune + "--trials 0", "--trials");
        row(tune + "--trials many", "--trials");
        row(tune + "--time soon", "--time");
        row(tune + "--tuner magic", "auto");
        row(tune + "--threads=-1", "--threads");
        row(tune + "--device pi", "local");
        row(tune + "--target neon-windows", "cannot run");
        row(tune + "--warm-start missing.tw", "missing.tw");
        row(tune + "--settings page.onnx", "line 1");
        row(tune + "--frobnicate", "--frobnicate");
        row("resume --study missing.tw", "no study");
        row("best --study missing.tw", "no study");
        row("tasks \"étude 一.tw\"", "--study");
        row("trials --study \"étude 一.tw\" --status fine", "run_timeout");
        row("rerun --study \"étude 一.tw\" --trial 99", "no trial 99");
        row("export --study \"étude 一.tw\" --format xls --out a.xls", "csv");
        row("export --study \"étude 一.tw\" --format csv --out \"étude 一.tw\"", "study");
        row("export --study \"étude 一.tw\" --format csv --out \"étude 一.tw-wal\"", "belongs to the study");
        row("replay page.onnx --trials 5", "page.onnx");
    }

    void badInputGetsOneSentenceAndHarmsNothing() {
        QFETCH(QString, line);
        QFETCH(QString, words);
        writeFile(tuned_.folder / "page.onnx", "<!DOCTYPE html><html>Not found</html>");
        const auto before = tuned_.folder.snapshot();

        const Result plain = tuned_(line);
        VERIFY_STATUS(plain, 2);
        QVERIFY2(plain.out.isEmpty() && plain.err.count('\n') == 1 && plain.err.contains(words), qPrintable(plain.err));
        const Result json = tuned_(line + " --json");
        VERIFY_STATUS(json, 2);
        QVERIFY(!json.errorCode().isEmpty() && json.json()["error"]["message"].toString().contains(words));
        QVERIFY(tuned_.folder.snapshot() == before);
    }

    void aModelIsTunedAndFollowedWhenItMoves() {
        const Cli cli;
        fs::copy_file(programFolder() / "examples" / "resnet_mini.onnx", cli.folder / "réseau 网.onnx");
        const QJsonArray tasks = cli("tasks \"réseau 网.onnx\" --json").json()["tasks"].toArray();
        QVERIFY(tasks.size() > 1);
        const QJsonValue first = tasks[0];
        QCOMPARE(cli("tasks --json " + first["spec"].toString()).json()["tasks"][0]["id"], first["id"]);

        const Result tuning = cli("tune \"réseau 网.onnx\" --study a.tw --trials-per-task 1");
        VERIFY_STATUS(tuning, 0);
        QCOMPARE(tuning.out.count("no gain found"), tasks.size());
        QVERIFY(tuning.out.contains("Estimated total"));
        QCOMPARE(cli("tasks --study a.tw --json").json()["tasks"].toArray(), tasks);

        fs::rename(cli.folder / "réseau 网.onnx", cli.folder / "moved.onnx");
        QVERIFY(cli("tasks --study a.tw").err.contains("no longer at"));
        writeFile(cli.folder / "other.onnx", "other");
        QCOMPARE(cli("resume --study a.tw --model other.onnx --json").errorCode(), "other_model");
        VERIFY_STATUS(cli("resume --study a.tw --model moved.onnx"), 0);
        QCOMPARE(cli("tasks --study a.tw").err, "");
        writeFile(cli.folder / "moved.onnx", "retrained");
        QVERIFY(cli("tasks --study a.tw").err.contains("has changed"));
    }

    void settingsGiveDefaultsThatFlagsOverrideAndResumeKeeps() {
        const Cli cli;
        writeFile(cli.folder / "s.toml", "winograd = false\ntrials = 3\ntuner = 'grid'\nrepeat = 5\n");
        VERIFY_STATUS(cli("tune conv2d:h=12,w=12,ci=32,co=32,k=3,pad=1 --study a.tw --settings s.toml --tuner random"),
                      0);
        VERIFY_STATUS(cli("resume --study a.tw --trials 9"), 0);
        RawDatabase study(cli.folder / "a.tw");
        QCOMPARE(study.run("SELECT count(*) FROM trials WHERE config NOT LIKE '%winograd%'"), "12");
        QCOMPARE(study.run("SELECT group_concat(settings ->> 'tuner') FROM runs"), "random,random");
        QCOMPARE(study.run("SELECT json_array_length(samples) FROM trials WHERE baseline"), "5");
    }

    void replayTriesEachConfigOnce() {
        const Cli cli;
        writeFile(cli.folder / "cache.json", R"({"device_name": "cpu", "kernel_name": "k", "tune_params_keys": ["x"],
            "tune_params": {"x": [1, 2, 3]}, "objective": "time", "cache": {
            "1": {"x": 1, "time": 3.0}, "2": {"x": 2, "time": 1.0}, "3": {"x": 3, "time": "RuntimeFailedConfig"}}})");
        const Result replay = cli("replay cache.json --trials 10 --tuner grid --json");
        VERIFY_STATUS(replay, 0);
        QCOMPARE(replay.rows().size(), 3);
        QCOMPARE(replay.json()[1]["seconds"].toDouble(), 1e-3);
        QVERIFY(replay.json()[2]["seconds"].isNull());
        QVERIFY(cli("replay cache.json --trials 10").out.contains("1.000 of the optimum"));
    }

    void doctorHelpAndVersionAnswer() {
        const Result doctor = tuned_("doctor --json");
        VERIFY_STATUS(doctor, 0);
        QVERIFY(doctor.json()["ok"].toBool());
        QCOMPARE(doctor.json()["checks"].toArray().size(), 5);
        QVERIFY(tuned_("--help").out.contains("replay"));
        QVERIFY(tuned_("tune --help").out.contains("--no-winograd"));
        QVERIFY(tuned_("tune --help --json").json().isObject());
        QVERIFY(tuned_("--version").out.startsWith("tunewright-cli "));
    }
};

QTEST_GUILESS_MAIN(CliCommandsTest)
#include "test_cli_commands.moc"
