// Runs, their notes and their differences, retiming, and the heat map: in the engine and on the command line.
#include "engine/actions/runs/run_table.h"
#include "engine/results/charts/heat_map.h"
#include "engine/results/overall_gain.h"
#include "engine/results/text_diff.h"
#include "tests/actions/runs/slow_kernel.h"
#include "tests/results/charts/made_study.h"

#include <QTest>

#include <random>

using namespace tw;
using namespace tw::analysis;
using namespace tw::test;

namespace {

/// Follows the hunks to the letter, and throws where they do not fit.
std::string patched(const std::string& text, const std::string& hunks) {
    const std::vector<std::string> lines = split(text, '\n');
    std::string result;
    std::size_t next = 0;
    const auto copyUpTo = [&](std::size_t end) {
        for (; next < end; ++next) {
            result += lines.at(next) + '\n';
        }
    };
    for (const std::string& line : split(hunks, '\n')) {
        if (line.starts_with("@@")) {
            const std::vector<std::string> range = split(split(line, ' ').at(1).substr(1), ',');
            copyUpTo(std::stoul(range.at(0)) - (range.at(1) == "0" ? 0 : 1));
        } else if (!line.empty()) {
            if (line[0] != '+' && lines.at(next++) != line.substr(1)) {
                throw std::logic_error("The hunk does not fit.");
            }
            result += line[0] == '-' ? "" : line.substr(1) + '\n';
        }
    }
    copyUpTo(lines.size() - 1);
    return result;
}

QString retimeLine(int one, int other) {
    return QString("retime --study s.tw --time 0.2s --json --trial %1 --trial %2").arg(one).arg(other);
}

} // namespace

class RunsTest : public QObject {
    Q_OBJECT

private slots:
    void aDiffTurnsOneTextIntoTheOther() {
        QCOMPARE(diffHunks("a\r\nb", "a\nb\n"), "");
        QCOMPARE(diffHunks("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
        QCOMPARE(diffHunks("1\n2\n3\n4\n5\n6\n7\n8\n9\n", "1\n2\n3\n4\nx\n6\n7\n8\n9\n"),
                 "@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+x\n 6\n 7\n 8\n");
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat.
        for (int round = 0; round < 500; ++round) {
            std::string before, after;
            const auto rarity = 2 + random() % 20;
            for (auto lines = random() % 40; lines > 0; --lines) {
                const std::string line = concat(random() % 4, "\n");
                before += random() % rarity == 0 ? "" : line;
                after += random() % rarity == 0 ? "" : line;
            }
            QCOMPARE(patched(before, diffHunks(before, after)), after);
        }
        std::string before, after;
        for (int line = 0; line < 1100; ++line) {
            before += concat("a", line, "\n");
            after += concat("b", line, "\n");
        }
        QCOMPARE(patched(before, diffHunks(before, after)), after);
    }

    void sizesCountAlikeAndLayersByTheirTime() {
        const std::vector<TaskGain> tasks{{1, 4e-6, 1e-6}, {2, 1, 1}};
        QCOMPARE(overallGain(tasks, false), 2.0);
        QCOMPARE(overallGain(tasks, true, 1), (3 + 4e-6) / (3 + 1e-6));
    }

    void aHeatMapTellsUntriedFromFailed() {
        const TrialSet set{.trials = {{1, 1, 4e-3}, {2, 1, 0}, {3, 1, 2e-3}, {4, 1, 0}, {5, 1, 1e-3}},
                           .knobs = {KnobColumn{"a", {KnobValue("p"), KnobValue("q")}, {0, 0, 0, 1, 1}},
                                     KnobColumn{"b", {KnobValue("x"), KnobValue("y")}, {0, 0, 0, 0, 1}}}};
        const HeatMap map = heatMapOf(set, knobsForHeatMap(set), 9, 9);
        QVERIFY(map.at(0, 0).trial == 3 && map.at(0, 0).trials == 3 && map.at(0, 0).failures == 1);
        QVERIFY(map.at(1, 0).trial == 4 && !map.at(1, 0).timed());
        QCOMPARE(map.at(0, 1).trials, 0);
        QVERIFY(map.heatOf(map.at(0, 0)) == 0 && map.heatOf(map.at(1, 1)) == 1);
        const HeatMap narrow = heatMapOf(set, {"a", "b"}, 1, 9);
        QVERIFY(narrow.columns.values == std::vector{KnobValue("q")});
        QVERIFY(narrow.note.find("1 of the 2 values of a") != std::string::npos);
        QCOMPARE(knobsForHeatMap(set, {"", "a"})[0], "b");
        const TrialSet lone{.trials = set.trials, .knobs = {set.knobs[0]}};
        QVERIFY(!heatMapOf(lone, knobsForHeatMap(lone), 9, 9).emptyText.empty());
    }

    void theHeatMapCommandStartsOnTheKnobsThatMatter() {
        const Cli cli;
        addRun(cli.folder / "s.tw");
        const QJsonValue map = cli("heatmap --study s.tw --json").rows().at(0);
        QVERIFY(map["columns"] == "tile" && map["rows"] == "layout");
        QCOMPARE(map["cells"].toArray().size(), 20);
        QVERIFY(cli("heatmap --study s.tw --rows idle").out.contains("idle \\ tile"));
        QCOMPARE(cli("heatmap --study s.tw --rows nope --json").errorCode(), "unknown_knob");
    }

    void aRunHasTheVerdictThatItEndedWith() {
        const Cli cli;
        addRun(cli.folder / "s.tw", {.trials = 22});
        addRun(cli.folder / "s.tw", {.tuner = "grid", .trials = 22, .slowness = 0.5});
        addRun(cli.folder / "s.tw", {.tuner = "grid", .threads = 2, .trials = 1});
        {
            StudyWriter writer(cli.folder / "s.tw");
            Run run = writer.runs().back();
            run.state = RunState::Running;
            writer.addRun(run);
            QCOMPARE(runTable(writer).back().state, "running");
            VERIFY_STATUS(cli("runs --study s.tw --run 4 --name \"beside é tuner\""), 0);
        }
        const std::vector<RunRow> rows = runTable(Study(cli.folder / "s.tw"));
        QVERIFY(rows.at(0).counts.trials == 22 && rows[0].counts.failures == 2);
        QCOMPARE(rows[0].results.at(0).lead.seconds, 2 * rows.at(1).results.at(0).lead.seconds);
        QCOMPARE(changesText(rows[1]), "tuner: random → grid");
        QCOMPARE(changesText(rows.at(2)), "threads: 1 → 2");
        QCOMPARE(changesText(rows.at(3)), "carries on run 3");
        QCOMPARE(rows[3].state, "interrupted");
        QCOMPARE(rows[3].written.name, "beside é tuner");
        for (const char* words : {"--run 9", "--run 9 --note x", "--run 1 --diff 9"}) {
            QCOMPARE(cli(QString("runs --study s.tw --json ") + words).errorCode(), "unknown_run");
        }
        QCOMPARE(cli("runs --study s.tw --json --name x").errorCode(), "usage");
    }

    void notesSurviveAMergeEitherWay() {
        const Cli cli;
        addRun(cli.folder / "a.tw", {.trials = 3});
        setRunNote(Study(cli.folder / "a.tw"), 1, "first", "to be deleted");
        std::filesystem::copy_file(cli.folder / "a.tw", cli.folder / "b.tw");
        setRunNote(Study(cli.folder / "a.tw"), 1, markup, {});
        setRunNote(Study(cli.folder / "b.tw"), 1, {}, "");
        addRun(cli.folder / "c.tw", {.threads = 2, .trials = 3});
        setRunNote(Study(cli.folder / "c.tw"), 1, {}, "two\nlines");
        for (const char* words : {"a.tw --study b.tw", "b.tw --study a.tw", "c.tw --study a.tw"}) {
            VERIFY_STATUS(cli(QString("import ") + words), 0);
        }
        for (const char* name : {"a.tw", "b.tw"}) {
            QCOMPARE(runNotes(Study(cli.folder / name)).at(1).name, markup);
            QCOMPARE(runNotes(Study(cli.folder / name)).at(1).note, "");
        }
        const QJsonArray rows = cli("runs --study a.tw --json").rows();
        QCOMPARE(rows.size(), 2);
        QCOMPARE(rows[1]["note"], "two\nlines");
    }

    void anEarlierCopyDoesNotSetARunBack() {
        const Cli cli;
        addRun(cli.folder / "a.tw", {.trials = 3});
        setRunNote(Study(cli.folder / "a.tw"), 1, "name", {});
        std::filesystem::copy_file(cli.folder / "a.tw", cli.folder / "b.tw");
        StudyWriter(cli.folder / "a.tw").database().execute("UPDATE runs SET elapsed_seconds = 9");
        StudyWriter(cli.folder / "b.tw").database().execute("UPDATE runs SET state = 'running'");
        VERIFY_STATUS(cli("import b.tw --study a.tw"), 0);
        const QJsonValue run = cli("runs --study a.tw --json").rows().at(0);
        QVERIFY(run["state"] == "finished" && run["elapsed_seconds"] == 9);
    }

    void aReleasedStudyIsListedUnchangedAndUpgradedForAName() {
        for (const QString schema : {"schema_1", "schema_2", "schema_2_mixed"}) {
            const Cli cli;
            const std::string bytes =
                contentsOf(pathFromText(QFINDTESTDATA("../../study/" + schema + "/study.tw").toStdString()));
            writeFile(cli.folder / "s.tw", bytes);
            const QJsonArray rows = cli("runs --study s.tw --json").rows();
            QVERIFY(!rows.isEmpty());
            for (const QJsonValue row : rows) {
                const Result diff = cli(QString("runs --study s.tw --json --run %1 --diff %1").arg(row["id"].toInt()));
                QCOMPARE(diff.json()["known"], false);
                QVERIFY(!diff.json()["message"].toString().isEmpty());
            }
            QVERIFY(contentsOf(cli.folder / "s.tw") == bytes);
            QCOMPARE(cli("runs --study s.tw --json --run 1 --name old").rows().at(0)["name"], "old");
            QVERIFY(std::filesystem::exists(cli.folder / ("s.tw.schema" + schema.mid(7, 1) + ".bak").toStdString()));
        }
    }

    void twoTrialsAreRetimedAndTwoSourcesCompared() {
        const Cli cli;
        writeSlowKernel(cli.folder, true);
        VERIFY_STATUS(cli(tuneSlowKernel), 0);
        QVERIFY(!cli("best --study s.tw").out.contains("total"));
        const int slow = trialWithSlow(cli, 40, "4096"), fast = trialWithSlow(cli, 1, "4096");
        const std::string before = contentsOf(cli.folder / "s.tw");
        const Result first = cli(retimeLine(fast, slow));
        VERIFY_STATUS(first, 0);
        QCOMPARE(first.json()["winner"], fast);
        QVERIFY(first.json()["speedup"].toDouble() < 1 && first.json()["notices"].toArray().isEmpty());
        QVERIFY(first.json()["verdict"].toString().startsWith(QString("Trial %1 is faster: ").arg(fast)));
        QVERIFY(contentsOf(cli.folder / "s.tw") == before);

        QCOMPARE(cli(retimeLine(fast, fast)).errorCode(), "same_trial");
        QCOMPARE(cli(retimeLine(fast, 99)).errorCode(), "unknown_trial");
        QCOMPARE(cli(retimeLine(fast, trialWithSlow(cli, 0, "4096"))).errorCode(), "failed_trial");
        QCOMPARE(cli(retimeLine(fast, trialWithSlow(cli, 1, "64"))).errorCode(), "different_tasks");
        QCOMPARE(cli("retime --study s.tw --json --trial 1").errorCode(), "usage");

        writeFile(cli.folder / "k.c", slowSource("int unused;"));
        const Result stale = cli(retimeLine(slow, fast));
        QCOMPARE(stale.json()["winner"], fast);
        QVERIFY(stale.json()["notices"][0].toString().endsWith("built from today's files."));

        VERIFY_STATUS(cli(tuneSlowKernel), 0);
        const QJsonValue second = cli("runs --study s.tw --json").rows().at(1);
        QVERIFY(second["changes"][0].toString().contains("k.c"));
        QVERIFY(second["verdict"].toString().contains("geometric mean of 2 tasks"));
        const QString diff = cli("runs --study s.tw --json --run 2 --diff 1").json()["diff"].toString();
        QVERIFY2(diff.contains("\n-/* Doubles each value. */\n+int unused;\n") && !diff.contains("k.toml"),
                 qPrintable(diff));

        std::string broken = slowSource();
        writeFile(cli.folder / "k.c", broken.replace(broken.find("2 * in"), 1, "(SLOW == 1 ? 3 : 2)"));
        const Result wrong = cli(retimeLine(slow, fast));
        QCOMPARE(wrong.errorCode(), "retiming_failed");
        QVERIFY2(wrong.out.contains(QString("Trial %1 fails now (wrong_result)").arg(fast)), qPrintable(wrong.out));
        writeSlowKernel(cli.folder, true, "TILE = [1, 2]\n");
        QCOMPARE(cli(retimeLine(slow, fast)).errorCode(), "knobs_changed");
    }

    void importedTrialsAreNotRetimed() {
        const Cli cli;
        VERIFY_STATUS(cli("import \"" + QFINDTESTDATA("../../fuzz/seeds/autotvm/dense.log") + "\" --study s.tw"), 0);
        QCOMPARE(cli(retimeLine(1, 2)).errorCode(), "imported_trial");
        QCOMPARE(cli("runs --study s.tw --json").rows().at(0)["state"], "imported");
    }
};

QTEST_GUILESS_MAIN(RunsTest)
#include "test_runs.moc"
