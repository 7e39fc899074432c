#include "engine/actions/import/import.h"
#include "engine/interchange/log_format.h"
#include "engine/interchange/own_tasks.h"
#include "engine/study/latest_run.h"
#include "engine/study/study_writer.h"
#include "tests/actions/import/sample_logs.h"
#include "tests/study/scratch_folder.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include <algorithm>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

/// Imports a text, and says how many records it had and how many were new.
std::string importText(const ScratchFolder& folder, const std::string& text, const char* name = "a.log") {
    writeFile(folder / name, text);
    const FileReport report = importFiles({{folder / name}, folder / "s.tw"}).files.at(0);
    return concat(report.records, "/", report.added);
}

/// A run with a baseline, a timeout that was retried, and a verified winner.
void tuneOn(const fs::path& file, const RunConditions& conditions, double winnerSeconds) {
    const Task task = taskFor(parseOperator("dense:m=8,n=8,k=8"));
    StudyWriter study(file);
    Run run{.workload = study.addWorkload({"operator", task.spec, "", "{}", {{task}}}), .conditions = conditions};
    study.addRun(run);
    const KernelObject kernel{"symbol", concat("code ", winnerSeconds)};
    const auto baseline = study.addTrial({{.run = run.id, .task = task.id, .baseline = true, .seconds = 10}}, &kernel);
    const Outcome timeout{Status::RunTimeout, Phase::Time, "Too slow.", "log", {{"source", std::string(2000, 's')}}};
    const auto slow = study.addTrial({{.run = run.id, .task = task.id, .outcome = timeout}});
    // Luck made it look faster than any winner, and the verdict has seen through that.
    study.addTrial({{.run = run.id, .task = task.id, .seconds = 0.5}});
    const auto winner =
        study.addTrial({.trial = {.run = run.id, .task = task.id, .seconds = winnerSeconds}, .retryOf = slow});
    study.keepKernel(winner, kernel);
    study.addPairing(task.id, {run.id, winner, {{baseline, true, {10}}, {winner, false, {winnerSeconds}}}, winner});
}

WrittenLog writeAs(
    std::string_view format, const Study& study, std::string& text,
    const std::function<bool(const Trial&)>& includes = [](const Trial&) { return true; }) {
    const LogWriter writer = *std::ranges::find(logFormats(), format, &LogFormat::name)->writer;
    return writer.write(study, includes, [&](std::string_view piece) { text += piece; });
}

/// The trials and the winners, without their ids.
std::string rowsOf(const fs::path& file) {
    const Study study(file);
    std::vector<std::string> rows;
    for (const Trial& trial : study.trials()) {
        rows.push_back(concat(trial.device, " ", trial.threads, " ", trial.seconds.value_or(0), " ", trial.finishedAt,
                              " ", trial.outcome.log, " ",
                              trial.outcome.facts.empty() ? 0 : trial.outcome.facts[0].second.size()));
    }
    std::sort(rows.begin(), rows.end());
    return concat(join(rows, "\n"), "\nfailures: ", study.failures().size());
}

std::string winnersOf(const fs::path& file) {
    const Study study(file);
    std::vector<std::string> winners;
    for (const Best& best : study.bests()) {
        winners.push_back(concat(best.conditions.device, " x", best.conditions.threads, ": ",
                                 study.kernel(best.trial.id).value_or(KernelObject()).code,
                                 best.lead().verified ? "" : "?"));
    }
    return join(winners, "; ");
}

/// Follows a file, and takes the next step whenever the study has as many trials as the last one should have led to.
struct Step {
    std::size_t trials = 0;
    std::function<void()> action;
};

ImportReport follow(const ScratchFolder& folder, const std::vector<Step>& steps) {
    constexpr int looksBetweenSteps = 2;
    constexpr int mostLooks = 200;
    std::size_t next = 0;
    int looks = 0;
    int settled = 0;
    return importFiles({{folder / "live"}, folder / "s.tw", true}, [&](const ImportReport& report) {
        if (report.following && Study(folder / "s.tw").trials().size() == steps[next].trials &&
            ++settled >= looksBetweenSteps) {
            settled = 0;
            steps[next++].action();
        }
        return next < steps.size() && ++looks < mostLooks;
    });
}

} // namespace

class ImportingTest : public QObject {
    Q_OBJECT

private slots:
    void aLogBecomesARunForEachDevice() {
        const ScratchFolder folder;
        importText(folder, lineOf({1, 0.004}) + lineOf({2, 0.002}) + lineOf({3, 0, 7}) + lineOf({4, 0.1, 0, "cuda"}));
        const Study study(folder / "s.tw");
        QCOMPARE(study.tasks().size(), 1U);
        QCOMPARE(study.tasks()[0].spec, "dense_pack.x86 float32[8,16] float32[32,16] null float32");
        const std::vector<Run> runs = study.runs();
        QCOMPARE(runs.size(), 2U);
        QVERIFY(runs[0].conditions.imported() && runs[0].state == RunState::Finished);
        QCOMPARE(runs[0].startedAt, 1600000001.5);
        QCOMPARE(runs[0].elapsedSeconds, 2.0);

        const std::vector<Best> bests = study.bests();
        QCOMPARE(bests.size(), 2U);
        QCOMPARE(bests[1].trial.device, "llvm");
        QCOMPARE(textOf(bests[1].trial.config), "tile_x=[-1,2]");
        QCOMPARE(*bests[1].task.flop, 2 * 8 * 32 * 16);
        QCOMPARE(verdictText(bests[1]), "imported from AutoTVM, unverified");
        QCOMPARE(study.failures().at(0).status, Status::RunTimeout);
        QCOMPARE(study.trial(3)->outcome.log, "Line 3 of a.log");
        QCOMPARE(study.trial(3)->command, "");
    }

    void aFileAddsOnlyWhatTheStudyLacks() {
        const ScratchFolder folder;
        const std::string twice = lineOf({1, 0.001}) + lineOf({1, 0.002}) + lineOf({2}) + lineOf({2});
        QCOMPARE(importText(folder, twice), "4/4");
        QCOMPARE(importText(folder, twice), "4/0");
        QCOMPARE(importText(folder, "\xef\xbb\xbf# a copy\r\n" + twice, "copy.json"), "4/0");
        QCOMPARE(importText(folder, twice + lineOf({2}) + lineOf({3})), "6/2");
        QCOMPARE(Study(folder / "s.tw").runs().size(), 1U);

        QCOMPARE(importText(folder, cacheStart() + cacheEntry(1), "cache.json"), "1/1");
        QCOMPARE(importText(folder, cacheStart() + cacheEntry(1) + cacheEntry(2), "cache.json"), "2/1");
        const Trial entry = Study(folder / "s.tw").trials().back();
        QCOMPARE(entry.outcome.facts.at(0).first, "GFLOP/s");
        QVERIFY(!Study(folder / "s.tw").tasks().back().flop);
    }

    void filesThatNameNoDeviceAreNotRankedTogether() {
        const ScratchFolder folder;
        const auto results = [](int time) {
            return concat(R"({"results": [{"configuration": {"x": 1}, "times": {"runtimes": [)", time,
                          R"(]}, "invalidity": "correct"}]})");
        };
        QCOMPARE(importText(folder, results(1), "a.json"), "1/1");
        QCOMPARE(importText(folder, results(2), "b.json"), "1/1");
        QCOMPARE(importText(folder, results(2), "c.json"), "1/0");
        QCOMPARE(Study(folder / "s.tw").bests().size(), 2U);
        importFiles({.files = {folder / "a.json"}, .study = folder / "named.tw", .device = "A100"});
        QCOMPARE(Study(folder / "named.tw").trial(1)->device, "A100");
    }

    void aGivenDeviceKeepsTargetsApart() {
        const ScratchFolder folder;
        writeFile(folder / "a.log", lineOf({1, 0.004}) + lineOf({2, 0.001, 0, "cuda"}));
        writeFile(folder / "b.log", lineOf({3, 0.002, 0, "llvm -mcpu=b"}) + lineOf({4, 0.003}));
        for (const std::int64_t added : {2, 0}) {
            for (const char* name : {"a.log", "b.log"}) {
                const ImportRequest request{.files = {folder / name}, .study = folder / "s.tw", .device = "box"};
                QCOMPARE(importFiles(request).sum(&FileReport::added), added);
            }
        }
        std::map<std::string, double> winners;
        for (const Best& best : Study(folder / "s.tw").bests()) {
            winners[best.conditions.device] = *best.trial.seconds;
        }
        QVERIFY(winners == (decltype(winners){{"box", 0.003}, {"box (cuda)", 0.001}, {"box (llvm -mcpu=b)", 0.002}}));
    }

    void metaScheduleWorkloadsAreKnownByTheirHashes() {
        const ScratchFolder folder;
        const auto tasksAfter = [&](const char* name, const std::string& records, const std::vector<int>& hashes) {
            fs::create_directory(folder / name);
            writeFile(folder / name / "database_tuning_record.json", records);
            for (const int hash : hashes) {
                appendTo(folder / name / "database_workload.json", concat("[\"", hash, "\", \"AAAA\"]\r\n"));
            }
            importFiles({{folder / name}, folder / "s.tw"});
            return Study(folder / "s.tw").tasks().size();
        };
        QCOMPARE(tasksAfter("first", metaScheduleRecord(0, 3, 0.9), {100}), 1U);
        // The same tensors and the same number, as with another dilation.
        QCOMPARE(tasksAfter("other", metaScheduleRecord(0, 3, 0.1), {200}), 2U);
        QCOMPARE(tasksAfter("renumbered", metaScheduleRecord(1, 3, 0.5), {200, 100}), 2U);
        QCOMPARE(Study(folder / "s.tw").bests().at(0).trial.seconds.value(), 0.5);

        const std::string joined = metaScheduleRecord(0, 3, 0.7) + metaScheduleRecord(0, 1, 0.7);
        QCOMPARE(tasksAfter("bare", joined, {}), 4U);
        QCOMPARE(tasksAfter("bare copy", joined, {}), 4U);
        QCOMPARE(tasksAfter("bare other", metaScheduleRecord(0, 3, 0.2), {}), 5U);
    }

    void aFollowedStudyCanBeCopiedWithoutItsLog() {
        const ScratchFolder folder;
        writeFile(folder / "live", lineOf({1}));
        int looks = 0;
        std::size_t copied = 0;
        importFiles({{folder / "live"}, folder / "s.tw", true}, [&](const ImportReport& report) {
            if (report.following && ++looks == 1) {
                appendTo(folder / "live", lineOf({2}));
            }
            fs::remove(folder / "copy.tw"); // MinGW's copy_file cannot overwrite.
            fs::copy_file(folder / "s.tw", folder / "copy.tw");
            copied = Study(folder / "copy.tw").trials().size();
            return copied < 2 && looks < 200;
        });
        QCOMPARE(copied, 2U);
    }

    void oneBadFileLeavesEverythingAsItWas() {
        const ScratchFolder folder;
        writeFile(folder / "good.log", lineOf({}));
        writeFile(folder / "bad.log", "Dear diary\n");
        importText(folder, lineOf({2}));
        const auto before = folder.snapshot();
        for (const char* study : {"s.tw", "new.tw"}) {
            const auto codeWith = [&](const char* file, bool follow = false) {
                return errorCodeOf(
                    [&] { importFiles({{folder / "good.log", folder / file}, folder / study, follow}); });
            };
            QCOMPARE(codeWith("bad.log"), "unknown_format");
            QCOMPARE(codeWith("bad.log", true), "unknown_format");
            QCOMPARE(codeWith("missing.log"), "unreadable_file");
            QCOMPARE(codeWith("s.tw", true), "bad_option");
        }
        QCOMPARE(errorCodeOf([&] { importFiles({{folder / "good.log"}, folder / "bad.log"}); }), "not_a_study");
        QVERIFY(folder.snapshot() == before);
    }

    void aCancelledImportIsCompletedByTheNext() {
        const ScratchFolder folder;
        std::string log;
        for (int tile = 0; tile < 3000; ++tile) {
            log += lineOf({tile});
        }
        writeFile(folder / "a.log", log);
        const ImportReport part = importFiles({{folder / "a.log"}, folder / "s.tw"}, [](const auto&) { return false; });
        const std::int64_t kept = part.files[0].added;
        QVERIFY(part.cancelled && part.fraction > 0 && part.fraction < 1 && kept > 0 && kept < 3000);
        QCOMPARE(part.files[0].damagedCount, 0);
        QCOMPARE(Study(folder / "s.tw").runs().at(0).state, RunState::Stopped);
        QCOMPARE(importText(folder, log), concat("3000/", 3000 - kept));
        QCOMPARE(Study(folder / "s.tw").runs().at(0).state, RunState::Finished);
    }

    void aLogIsFollowedThroughHalfLinesTruncationAndReplacement() {
        const ScratchFolder folder;
        const fs::path live = folder / "live";
        writeFile(live, "");
        const std::string second = lineOf({2});
        const ImportReport report =
            follow(folder, {{0, [&] { appendTo(live, lineOf({1}) + second.substr(0, 70)); }},
                            {1, [&] { appendTo(live, second.substr(70)); }},
                            {2, [&] { writeFile(live, ""); }},
                            {2, [&] { appendTo(live, lineOf({3})); }},
                            {3, [&] { writeFile(live, lineOf({4})); }},
                            {4, [&] { fs::remove(live); }},
                            {4, [&] { writeFile(live, lineOf({4}) + "oops\n" + lineOf({5}) + second.substr(0, 70)); }},
                            {5, [] {}}});
        const FileReport& file = report.files.at(0);
        QCOMPARE(file.added, 5);
        QCOMPARE(file.damagedCount, 1);
        QCOMPARE(file.unfinishedLine.value_or(0), 4);
        QCOMPARE(file.notices.size(), 1U);
        QCOMPARE(Study(folder / "s.tw").runs().at(0).state, RunState::Finished);
    }

    void aCacheIsFollowedWhileItIsClosedAndOpenedAgain() {
        const ScratchFolder folder;
        const fs::path live = folder / "live";
        const std::string open = cacheStart() + cacheEntry(1) + cacheEntry(2);
        writeFile(live, open.substr(0, 30));
        const ImportReport report =
            follow(folder, {{0, [&] { writeFile(live, open.substr(0, open.size() - 9)); }},
                            {1, [&] { appendTo(live, open.substr(open.size() - 9)); }},
                            {2, [&] { writeFile(live, open.substr(0, open.size() - 1) + "}\n}"); }},
                            {2, [&] { writeFile(live, open + cacheEntry(3)); }},
                            {3, [] {}}});
        const FileReport& file = report.files.at(0);
        QCOMPARE(file.added, 3);
        QVERIFY(file.records == 3 && file.damagedCount == 0 && file.notices.empty() && !file.unfinishedLine);
    }

    void machinesMergeAlikeInEitherOrderAndTwice() {
        const ScratchFolder folder;
        tuneOn(folder / "x86.tw", {"local", "Xeon", {Isa::Avx2, Os::Windows}, 1, "1", "warm"}, 4);
        tuneOn(folder / "x86.tw", {"local", "Xeon", {Isa::Avx2, Os::Windows}, 2, "1", "warm"}, 3);
        tuneOn(folder / "arm.tw", {"local", "M2", {Isa::Neon, Os::MacOs}, 1, "1", "warm"}, 2);
        for (const std::int64_t added : {12, 0}) {
            QCOMPARE(importFiles({{folder / "x86.tw", folder / "arm.tw"}, folder / "a.tw"}).sum(&FileReport::added),
                     added);
            QCOMPARE(importFiles({{folder / "arm.tw", folder / "x86.tw"}, folder / "b.tw"}).sum(&FileReport::added),
                     added);
            QCOMPARE(rowsOf(folder / "a.tw"), rowsOf(folder / "b.tw"));
            QVERIFY(rowsOf(folder / "a.tw").ends_with("failures: 0"));
            QVERIFY(rowsOf(folder / "a.tw").find("log 2000") != std::string::npos);
            for (const char* study : {"a.tw", "b.tw"}) {
                QCOMPARE(winnersOf(folder / study),
                         "M2 (macos) x1: code 2; Xeon (windows) x1: code 4; Xeon (windows) x2: code 3");
                QCOMPARE(Study(folder / study).runs().size(), 3U);
            }
        }
        // Back home, a study's own results are known again.
        QCOMPARE(importFiles({{folder / "a.tw"}, folder / "arm.tw"}).sum(&FileReport::added), 8);
        QCOMPARE(winnersOf(folder / "arm.tw"),
                 "Xeon (windows) x1: code 4; Xeon (windows) x2: code 3; local x1: code 2");
    }

    void aMergeLeavesAStudyItsOwnRuns() {
        const ScratchFolder folder;
        const RunConditions own{"local", "Xeon", {Isa::Avx2, Os::Linux}, 1, "1", "warm"};
        tuneOn(folder / "mine.tw", own, 4);
        fs::copy_file(folder / "mine.tw", folder / "copy.tw");
        tuneOn(folder / "copy.tw", own, 3);
        tuneOn(folder / "arm.tw", {"local", "M2", {Isa::Neon, Os::MacOs}, 1, "1", "warm"}, 2);
        importFiles({{folder / "arm.tw"}, folder / "mine.tw"});
        QCOMPARE(latestOwnRun(Study(folder / "mine.tw"))->conditions.cpu, "Xeon");
        const ImportReport back =
            importFiles({.files = {folder / "copy.tw"}, .study = folder / "mine.tw", .device = "node2"});
        QCOMPARE(back.sum(&FileReport::added), 4);
    }

    void twoCpusMergedUnderOneNameBothKeepTheirWinners() {
        const ScratchFolder folder;
        tuneOn(folder / "x86.tw", {"local", "Xeon", {Isa::Avx2, Os::Linux}, 1, "1", "warm"}, 4);
        tuneOn(folder / "arm.tw", {"local", "M2", {Isa::Neon, Os::MacOs}, 1, "1", "warm"}, 2);
        importFiles({.files = {folder / "x86.tw", folder / "arm.tw"}, .study = folder / "a.tw", .device = "box"});
        QCOMPARE(winnersOf(folder / "a.tw"), "box x1: code 4; box (M2) x1: code 2");
    }

    void oneMachinesBetterVerdictWinsInEitherOrder() {
        const ScratchFolder folder;
        const RunConditions conditions{"board", "A72", {Isa::Neon, Os::Linux}, 1, "1", "warm"};
        tuneOn(folder / "earlier.tw", conditions, 4);
        tuneOn(folder / "later.tw", conditions, 5);
        importFiles({{folder / "earlier.tw", folder / "later.tw"}, folder / "a.tw"});
        importFiles({{folder / "later.tw", folder / "earlier.tw"}, folder / "b.tw"});
        QCOMPARE(winnersOf(folder / "a.tw"), "board x1: code 4");
        QCOMPARE(winnersOf(folder / "b.tw"), "board x1: code 4");
    }

    void aReleasedStudyMergesWithoutBeingChanged() {
        const ScratchFolder folder;
        const std::string old = contentsOf(pathFromText(QFINDTESTDATA("../../study/schema_1/study.tw").toStdString()));
        writeFile(folder / "old.tw", old);
        QCOMPARE(importFiles({{folder / "old.tw"}, folder / "s.tw"}).sum(&FileReport::added), 41);
        QCOMPARE(verdictText(Study(folder / "s.tw").bests().at(0)), "1.14x ± 0.02 over the baseline, verified");
        QVERIFY(contentsOf(folder / "old.tw") == old);
    }

    void theBestLinesAreThoseOfPickBest() {
        const ScratchFolder folder;
        const std::string conv = "conv2d_nchw.cuda";
        const std::vector<std::string> lines = {lineOf({1, 0.003}),
                                                lineOf({2, 0.001, 0, "llvm -mcpu=b"}),
                                                lineOf({3, 0.001, 0, "llvm -mcpu=b"}),
                                                lineOf({4, 0.005, 0, "llvm -model=pi"}),
                                                lineOf({5, 0, 4, "cuda"}),
                                                lineOf({6, 0.009, 0, "cuda"}),
                                                lineOf({7, 0, 2, "cuda", conv})};
        importText(folder, join(lines, ""));
        importFiles({{folder / "s.tw"}, folder / "merged.tw"});
        for (const char* name : {"s.tw", "merged.tw"}) {
            const Study study(folder / name);
            std::string text;
            const WrittenLog bests = writeAs("autotvm", study, text);
            QCOMPARE(text, lines[1] + lines[3] + lines[5]);
            QCOMPARE(bests.notices.size(), 1U);
            QCOMPARE(
                errorCodeOf([&] { writeAs("autotvm", study, text, [](const Trial& trial) { return trial.id == 7; }); }),
                "no_winner");
        }
        tuneOn(folder / "own.tw", {}, 1);
        const Study own(folder / "own.tw");
        std::string text;
        QCOMPARE(errorCodeOf([&] { writeAs("autotvm", own, text); }), "not_autotvm");
    }

    void t4HasWhatItsSchemaRequiresAndReadsBack() {
        const ScratchFolder folder;
        importText(folder, lineOf({1, 0.25}) + lineOf({2, 0, 5}) + lineOf({3, 0.5, 0, "cuda"}));
        const Study study(folder / "s.tw");
        std::string text;
        writeAs("t4", study, text);
        const QJsonArray results = QJsonDocument::fromJson(QByteArray::fromStdString(text))["results"].toArray();
        QCOMPARE(results.size(), 3);
        for (const QJsonValue result : results) {
            QVERIFY(result["configuration"].isObject() && result["times"].isObject() &&
                    result["correctness"].isDouble());
        }
        QCOMPARE(results[0]["measurements"][0]["value"].toDouble(), 250.0);
        QCOMPARE(results[1]["invalidity"].toString(), "correctness");
        QVERIFY(results[1]["measurements"].toArray().isEmpty());

        writeFile(folder / "t4.json", text);
        const TuningLog log = readTuningLog(folder / "t4.json");
        QVERIFY(log.damaged.empty() && log.tasks.size() == 2);
        QCOMPARE(log.records.at(0).trial.seconds.value(), 0.25);
        QCOMPARE(log.records.at(0).trial.finishedAt, 1600000001.5);
        QCOMPARE(log.records.at(1).trial.outcome.status, Status::WrongResult);
    }

    void aLogAndItsStudyGiveTheSameOwnTasks() {
        const ScratchFolder folder;
        const auto line = [](const char* name, const std::string& arguments) {
            return lineOf({.name = name, .arguments = arguments});
        };
        const std::string conv = R"([["TENSOR", [1, 4, 9, 9], "int8"], ["TENSOR", [8, 4, 3, 3], "int8"], 2, 1, 1])";
        importText(folder, lineOf({}) + lineOf({.name = "dense_nopack.x86"}) + line("conv2d_NCHWc_int8.x86", conv) +
                               line("tutorial/matmul", "[8, 8, 8]"));
        for (const char* name : {"a.log", "s.tw"}) {
            QVERIFY(hasImportedTasks(folder / name));
            const TaskList list = ownTasksOf(folder / name);
            QCOMPARE(list.tasks.size(), 2U);
            QCOMPARE(list.tasks[0].spec, "dense:m=8,n=32,k=16");
            QVERIFY(parseOperator(list.tasks[1].spec) == parseOperator("conv2d:h=9,w=9,ci=4,co=8,k=3,stride=2,pad=1"));
            QCOMPARE(list.skipped.at(0).op, "tutorial/matmul");
            QCOMPARE(list.notices.size(), 1U);
        }
        writeFile(folder / "cache.json", cacheStart() + cacheEntry(1));
        QCOMPARE(errorCodeOf([&] { ownTasksOf(folder / "cache.json"); }), "no_tasks");
    }

    // The counts are those published with the files; the least times are as Python's json module reads them.
    void realLogsImportWhole_data() {
        QTest::addColumn<QString>("counts");
        QTest::addColumn<double>("leastSeconds");
        QTest::newRow("ansor/bennu_x86_resnet18.json") << "1025 0 24" << 2.0691e-06;
        QTest::newRow("ansor/tvm_matmul_v03.json") << "1 0 1" << 0.0044742;
        QTest::newRow("ansor/tvm_resnet50_llvm.json") << "26 0 26" << 7.8309e-06;
        QTest::newRow("autotvm/bennu_conv2d.log") << "368 29 1" << 0.0018312722;
        QTest::newRow("autotvm/bennu_matmul.log") << "1000 191 1" << 5.8728321e-06;
        QTest::newRow("kerneltuner/open_cache_1000.json") << "898 0 1" << 0.010159648;
        QTest::newRow("kerneltuner/t4_pnpoly_RTX_3090.json.gz") << "4092 330 1" << 0.007224192;
        QTest::newRow("kerneltuner/test_cache_file.json") << "15 0 1" << 3.1757714e-05;
        QTest::newRow("metaschedule/bennu_reduce/database_tuning_record.json") << "60 0 1" << 0.0083390141;
        QTest::newRow("spaces/3700x_bert_bmm1.log.gz") << "448 0 1" << 0.00015727552;
        QTest::newRow("spaces/3700x_vgg16_conv1.log.gz") << "1078 0 1" << 0.013152257;
        QTest::newRow("spaces/3700x_vgg16_conv7.log.gz") << "1600 23 1" << 0.012784649;
        QTest::newRow("spaces/convolution_milo_A100.json.gz") << "4362 161 1" << 0.00055360001;
        QTest::newRow("spaces/convolution_milo_MI250X.json.gz") << "4362 0 1" << 0.00065879625;
        QTest::newRow("spaces/dedispersion_MI250X.json.gz") << "11130 0 1" << 0.04957248;
        QTest::newRow("spaces/gemm_RTX_2080_Ti.json.gz") << "17956 0 1" << 0.011482779;
        QTest::newRow("spaces/i7_3770_resnet18_conv5.log.gz") << "1024 0 1" << 0.0020377336;
        QTest::newRow("spaces/pnpoly_RTX_3090.json.gz") << "4092 330 1" << 0.007224192;
    }
    void realLogsImportWhole() {
        if (!qEnvironmentVariableIsSet("TUNEWRIGHT_TEST_DATA")) {
            QSKIP("TUNEWRIGHT_TEST_DATA is not set");
        }
        const ScratchFolder folder;
        const fs::path file =
            pathFromText(qEnvironmentVariable("TUNEWRIGHT_TEST_DATA").toStdString()) / QTest::currentDataTag();
        const FileReport report = importFiles({{file}, folder / "s.tw"}).files.at(0);
        QVERIFY(report.damagedCount == 0 && report.added == report.records);
        const Study study(folder / "s.tw");
        QTEST(QString::fromStdString(concat(report.records, " ", report.failures, " ", study.tasks().size())),
              "counts");
        double least = 1e9;
        for (const Best& best : study.bests()) {
            least = std::min(least, *best.trial.seconds);
        }
        QFETCH(const double, leastSeconds);
        QVERIFY(std::abs(least / leastSeconds - 1) < 1e-6);
    }
};

QTEST_GUILESS_MAIN(ImportingTest)
#include "test_importing.moc"
