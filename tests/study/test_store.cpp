#include "engine/study/database.h"
#include "engine/study/schema.h"
#include "engine/study/study_writer.h"
#include "engine/study/trial_scan.h"
#include "tests/study/raw_database.h"
#include "tests/study/scratch_folder.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

Task smallTask() {
    return taskFor(parseOperator("dense:m=8,n=8,k=8"), 3);
}

RunConditions usualConditions() {
    return {"local", "Some CPU", {Isa::Avx2, Os::Linux}, 1, "1", "warm", ""};
}

/// A study with one task and a run in progress.
struct Tuning {
    explicit Tuning(const fs::path& file) : study(file) { startRun(usualConditions()); }

    void startRun(const RunConditions& conditions) {
        run = {.workload = study.addWorkload({"operator", smallTask().spec, "", "{}", {{smallTask()}}})};
        run.conditions = conditions;
        study.addRun(run);
    }

    TrialRecord recordOf(double seconds, bool baseline = false) {
        TrialRecord record{{.run = run.id, .task = smallTask().id, .baseline = baseline, .seconds = seconds}};
        record.trial.module = study.newModulePath(run);
        writeFile(record.trial.module, "module");
        return record;
    }

    std::int64_t add(double seconds, bool baseline = false) {
        const KernelObject kernel{"symbol", std::string("co\0de", 5)};
        return study.addTrial(recordOf(seconds, baseline), &kernel);
    }

    /// Each time stands for seven equal rounds. Trial 1 is the baseline.
    void pair(const std::map<std::int64_t, double>& times, std::optional<std::int64_t> verdict = {}) {
        Pairing pairing{run.id, lastTrialId(study), {}, verdict};
        for (const auto& [trial, seconds] : times) {
            pairing.entrants.push_back({trial, trial == 1, std::vector(7, seconds)});
        }
        study.addPairing(smallTask().id, pairing);
    }

    std::int64_t addFailure(Status status, const std::string& message, std::optional<std::int64_t> retryOf = {}) {
        return study.addTrial(
            {.trial = {.run = run.id, .task = smallTask().id, .outcome = {status, Phase::Check, message}},
             .retryOf = retryOf});
    }

    StudyWriter study;
    Run run;
};

fs::path oldStudyIn(const ScratchFolder& folder, int schema = 1) {
    const QString stored = QFINDTESTDATA(QString("schema_%1/study.tw").arg(schema));
    writeFile(folder / "old.tw", contentsOf(pathFromText(stored.toStdString())));
    return folder / "old.tw";
}

constexpr const char* oldSummary = "41 trials, 2 failed; 34: 1.14x ± 0.02 over the baseline, verified; "
                                   "2: no gain found; 11: no gain found";

std::string summaryOf(const Study& study) {
    std::string text = concat(study.trials().size(), " trials, ", study.failures().at(0).trials.size(), " failed");
    for (const Best& best : study.bests()) {
        text += concat("; ", best.trial.id, ": ", verdictText(best));
    }
    return text;
}

} // namespace

class StoreTest : public QObject {
    Q_OBJECT

private slots:
    void aTrialReadsBackAsItWasWritten() {
        const ScratchFolder folder;
        Tuning tuning(folder / "it's 100% #1.tw");
        TrialRecord record = tuning.recordOf(0.1 + 0.2);
        record.trial.config = {{"z'); DROP TABLE trials; --", std::int64_t{4}}, {"a", 2.0}, {"<b>", "$(x)\""}};
        record.trial.samples = {1e-9, 0.1 + 0.2};
        record.trial.outcome.log = std::string("not UTF-8: \xff\0!", 14);
        record.trial.outcome.facts = {{"source", std::string(5000, 'x')}, {"command", "cc \"a b.c\""}};
        const std::int64_t id = tuning.study.addTrial(record);

        const Trial read = *Study(tuning.study.path()).trial(id);
        QVERIFY(read.config == record.trial.config);
        QVERIFY(read.samples == record.trial.samples);
        QVERIFY(read.seconds == record.trial.seconds);
        QCOMPARE(read.outcome.log, record.trial.outcome.log);
        QVERIFY(read.outcome.facts == record.trial.outcome.facts);
        QVERIFY(read.module == record.trial.module);
        QVERIFY(read.command.ends_with("it's 100% #1.tw\" --trial 1"));
        QVERIFY(!tuning.study.trial(id + 1));

        tuning.study.addTrial(record);
        QCOMPARE(RawDatabase(tuning.study.path()).run("SELECT count(*) FROM long_facts"), "1");
    }

    void aRunReadsBackAsItWasWritten() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        Run resumed{.firstRun = 1, .workload = 1, .conditions = usualConditions(), .budget = {40, {}, 1.5, 7}};
        tuning.study.addRun(resumed);
        resumed.state = RunState::Stopped;
        resumed.profile = {{"build", 0.25}};
        tuning.study.updateRun(resumed);

        const std::vector<Run> runs = Study(folder / "a.tw").runs();
        QCOMPARE(runs.size(), 2U);
        QVERIFY(runs[0].firstRun == 1 && runs[0].budget.empty() && runs[0].state == RunState::Running);
        QVERIFY(runs[1].firstRun == 1 && runs[1].budget == resumed.budget && runs[1].state == RunState::Stopped);
        QVERIFY(runs[1].conditions == usualConditions() && runs[1].profile == resumed.profile);
        QVERIFY(tuning.study.tasks() == std::vector{smallTask()});
    }

    void filtersSelectTrials() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        tuning.add(1);
        tuning.addFailure(Status::Crash, "It crashed.");
        tuning.add(2);
        QCOMPARE(tuning.study.trials({.status = Status::Crash}).at(0).id, 2);
        QCOMPARE(tuning.study.trials({.status = Status::Ok, .afterId = 1}).at(0).id, 3);
        QCOMPARE(tuning.study.trials({.task = smallTask().id}).size(), 3U);
        QVERIFY(tuning.study.trials({.task = "other"}).empty());
        QCOMPARE(tuning.study.trials({.afterId = 1, .limit = 1}).size(), 1U);
    }

    void aScanVisitsRowsUntilItIsStopped() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        tuning.add(1);
        tuning.addFailure(Status::Crash, "It crashed.");
        tuning.add(2);
        tuning.add(3);
        std::vector<std::string> seen;
        scanTrials(tuning.study, 1, [&](const TrialColumns& row) {
            seen.push_back(concat(row.id, " ", nameOf(row.status), " ", row.seconds.value_or(0), " ", row.message));
            return row.id < 3;
        });
        QCOMPARE(join(seen, "|"), "2 crash 0 It crashed.|3 ok 2 ");
        QCOMPARE(lastTrialId(tuning.study), 4);
    }

    void withoutPairingsTheLeastMeasuredTimeLeads() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        tuning.add(10, true);
        const std::int64_t fastest = tuning.add(6);
        tuning.study.setDrift({{tuning.add(12), 2.94}});
        const Best best = tuning.study.bests().at(0);
        QCOMPARE(best.trial.id, fastest);
        QCOMPARE(verdictText(best), "1.67x over the baseline, unverified");
        QCOMPARE(best.standing.history().size(), 2U);
    }

    void onlyAPairingDisplacesALeader() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        const auto best = [&] { return tuning.study.bests().at(0); };
        tuning.pair({{tuning.add(10, true), 10}});
        tuning.add(1);
        QCOMPARE(verdictText(best()), "the baseline, unverified");

        const std::int64_t winner = tuning.add(8);
        tuning.pair({{1, 10}, {winner, 7.6}}, winner);
        QVERIFY(tuning.study.isSettled(best()));
        QCOMPARE(*tuning.study.database().value<double>("SELECT speedup FROM verdicts"), 10 / 7.6);

        const std::int64_t newer = tuning.add(5);
        QVERIFY(!tuning.study.isSettled(best()));
        QCOMPARE(*best().trial.seconds, 7.6);
        QCOMPARE(verdictText(best()), "1.32x ± 0.01 over the baseline, verified");

        tuning.pair({{1, 12}, {winner, 9}, {newer, 6}});
        QCOMPARE(verdictText(best()), "2.00x over the baseline, unverified");

        tuning.study.markFailed(newer, {Status::WrongResult, Phase::Check, "It was wrong.", "", {{"index", "7"}}});
        QCOMPARE(tuning.study.trial(newer)->outcome.facts.at(0).second, "7");
        QCOMPARE(best().trial.id, winner);
    }

    void aLeadersCodeSurvivesPruningHoweverSlowItsOwnTime() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        tuning.pair({{tuning.add(10, true), 10}});
        const std::int64_t leader = tuning.add(20);
        tuning.pair({{1, 10}, {leader, 5}});
        const std::vector lucky{tuning.add(1), tuning.add(2), tuning.add(3)};
        tuning.study.prune();
        QCOMPARE(tuning.study.kernel(leader)->code, std::string("co\0de", 5));
        QVERIFY(tuning.study.kernel(1) && !tuning.study.kernel(lucky[0]));
    }

    void pruningKeepsAnOwnKernelsLeaderWhateverItsKnobsAreCalled() {
        const ScratchFolder folder;
        StudyWriter study(folder / "a.tw");
        const Task task{.id = "own", .spec = "own", .kind = "kernel"};
        Run run{.workload = study.addWorkload({"kernel", "own.toml", "", "{}", {{task}}}),
                .conditions = usualConditions()};
        study.addRun(run);
        const KernelObject kernel{"symbol", "code"};
        const std::int64_t leader = study.addTrial(
            {{.run = run.id, .task = task.id, .config = {{"algorithm", "strassen"}}, .seconds = 1.0}}, &kernel);
        study.prune();
        QVERIFY(study.kernel(leader));
    }

    void damagedCodeCountsAsLost_data() {
        QTest::addColumn<QString>("damage");
        QTest::newRow("code") << "UPDATE kernels SET code = x'636f006464'";
        QTest::newRow("symbol") << "UPDATE kernels SET symbol = 'symbom'";
        QTest::newRow("no checksum") << "DELETE FROM kernel_checksums";
    }
    void damagedCodeCountsAsLost() {
        QFETCH(const QString, damage);
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        QVERIFY(tuning.study.kernel(tuning.add(10, true)));
        tuning.study.database().execute(damage.toStdString());
        QVERIFY(!tuning.study.kernel(1));
    }

    void aNewRunIsTheLatestWhateverTheClockSays() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        tuning.study.database().execute("UPDATE runs SET started_at = started_at + 3600");
        tuning.startRun(usualConditions());
        QCOMPARE(latestRun(tuning.study.runs())->id, tuning.run.id);
    }

    void otherConditionsAreNeverRankedTogether() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        tuning.add(1, true);
        RunConditions conditions = usualConditions();
        conditions.restrictions = "no-winograd";
        tuning.startRun(conditions);
        const std::int64_t direct = tuning.add(5, true);
        conditions.threads = 2;
        tuning.startRun(conditions);
        const std::int64_t threaded = tuning.add(3, true);

        const std::vector<Best> bests = tuning.study.bests();
        QCOMPARE(bests.size(), 2U);
        QCOMPARE(bests[0].trial.id, direct);
        QCOMPARE(bests[1].trial.id, threaded);
        QCOMPARE(tuning.study.history(smallTask().id, usualConditions()).size(), 1U);
    }

    void failuresAreGroupedWithoutTheirNumbers() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        const std::int64_t timeout = tuning.addFailure(Status::RunTimeout, "Over the limit of 1 s.");
        tuning.addFailure(Status::Crash, "Bad access at 0x7ffe12.", timeout);
        tuning.addFailure(Status::WrongResult, "Element 3 is -1.5e-3, not 2.");
        tuning.addFailure(Status::WrongResult, "Element 4711 is 7, not 0.25.");
        const std::vector<Cause> groups = tuning.study.failures();
        QCOMPARE(groups.size(), 2U);
        QVERIFY((groups[0].trials == std::vector<std::int64_t>{3, 4}));
        QCOMPARE(groups[1].status, Status::Crash);
    }

    void aSlowReaderDoesNotBlockTheTuner() {
        const ScratchFolder folder;
        Tuning(folder / "a.tw").add(1);
        RawDatabase slow(folder / "a.tw");
        QCOMPARE(slow.run("BEGIN; SELECT count(*) FROM trials"), "1");
        const Study window(folder / "a.tw");

        Tuning tuning(folder / "a.tw");
        for (int trial = 0; trial < 300; ++trial) {
            tuning.add(2);
        }
        window.recordExport({"csv", folder / "a.csv", "hash", {1, 2}});
        QCOMPARE(slow.run("SELECT count(*) FROM trials"), "1");
        QCOMPARE(window.trials().size(), 301U);
        QVERIFY((tuning.study.exports().at(0).trials == std::vector<std::int64_t>{1, 2}));
    }

    void aStudyHasOneTunerAtATime() {
        const ScratchFolder folder;
        std::optional<Tuning> first(folder / "a.tw");
        const Study reader(folder / "a.tw");
        QVERIFY(reader.isBeingTuned());
        QCOMPARE(errorCodeOf([&] { StudyWriter(folder / "." / "a.tw"); }), "study_in_use");
        QVERIFY(reader.isBeingTuned());
        first.reset();
        QVERIFY(!reader.isBeingTuned());
        QCOMPARE(Tuning(folder / "a.tw").add(1), 1);
    }

    void readingChangesNothing() {
        const ScratchFolder folder;
        Tuning(folder / "a.tw").add(1);
        const auto before = folder.snapshot();
        QCOMPARE(Study(folder / "a.tw").bests().size(), 1U);
        QVERIFY(Study::isStudy(folder / "a.tw"));
        QVERIFY(folder.snapshot() == before);
    }

    void aReadOnlyStudyIsReadWithoutATrace() {
        const ScratchFolder folder;
        Tuning(folder / "a.tw").add(1);
        fs::permissions(folder / "a.tw", fs::perms::owner_read);
        if (std::ofstream(folder / "a.tw", std::ios::app)) {
            QSKIP("This user can write to any file.");
        }
        const auto before = folder.snapshot();
        QCOMPARE(Study(folder / "a.tw").bests().size(), 1U);
        QCOMPARE(errorCodeOf([&] { StudyWriter(folder / "a.tw"); }), "study_inaccessible");
        QVERIFY(folder.snapshot() == before);
    }

    void otherFilesAreRefusedUntouched() {
        const ScratchFolder folder;
        Tuning(folder / "good.tw").add(1);
        const std::string good = contentsOf(folder / "good.tw");
        writeFile(folder / "half.tw", good.substr(0, good.size() / 2));
        writeFile(folder / "nearly.tw", good.substr(0, good.size() - 10));
        writeFile(folder / "newer.tw", good);
        RawDatabase(folder / "newer.tw").run(concat("PRAGMA user_version = ", studySchemaVersion + 1));
        RawDatabase(folder / "foreign.db").run("PRAGMA journal_mode = WAL; CREATE TABLE trials (id)");
        writeFile(folder / "notes.txt", "Dear diary");

        const auto before = folder.snapshot();
        const std::map<std::string, std::string> codes = {
            {"half.tw", "damaged_study"},  {"nearly.tw", "damaged_study"}, {"newer.tw", "newer_study"},
            {"foreign.db", "not_a_study"}, {"notes.txt", "not_a_study"},   {"good.tw.modules", "not_a_study"}};
        for (const auto& entry : codes) {
            const fs::path file = folder / entry.first;
            QCOMPARE(errorCodeOf([&] { Study{file}; }), entry.second);
            QCOMPARE(errorCodeOf([&] { StudyWriter{file}; }), entry.second);
        }
        QCOMPARE(errorCodeOf([&] { Study(folder / "missing.tw"); }), "no_study");
        QCOMPARE(errorCodeOf([&] { StudyWriter(folder / "no folder" / "a.tw"); }), "study_inaccessible");
        QVERIFY(folder.snapshot() == before);
    }

    void aStudyOfSchemaOneOpensWithItsWinner() {
        const ScratchFolder folder;
        RawDatabase(folder / "old.tw").run(contentsOf(pathFromText(QFINDTESTDATA("schema_1.sql").toStdString())));
        const Study study(folder / "old.tw");
        const Best best = study.bests().at(0);
        QCOMPARE(best.trial.id, 2);
        QVERIFY(best.lead().verified);
        QCOMPARE(*best.lead().speedup(), 1.25);
        QVERIFY(!study.kernel(2)); // It has no checksum.
        QCOMPARE(study.failures().size(), 1U);
        QCOMPARE(Tuning(folder / "old.tw").add(1), 4);
    }

    void anOldStudyIsViewedAndExportedWithoutAnUpgrade() {
        const ScratchFolder folder;
        QCOMPARE(summaryOf(Study(oldStudyIn(folder))), oldSummary);
        for (const int schema : {1, 2}) {
            const fs::path file = oldStudyIn(folder, schema);
            const auto before = folder.snapshot();
            const std::string summary = summaryOf(Study(file));
            QCOMPARE(Study(file).isCopy(), schema == 1);
            QVERIFY(folder.snapshot() == before);
            Study(file).recordExport({"csv", folder / "a.csv", "hash", {1}});
            QCOMPARE(RawDatabase(file).run("PRAGMA user_version"), concat(schema));
            QCOMPARE(summaryOf(StudyWriter(file)), summary);
        }
    }

    // As a read-only file is opened, which an administrator's never is.
    void anOldStudyIsReadThroughAReadOnlyConnection() {
        const ScratchFolder folder;
        for (const auto access : {Database::Access::Frozen, Database::Access::ReadOnly}) {
            {
                const Database database(oldStudyIn(folder, 2), access);
                attachEmptyTablesOfSchema3(database);
                QCOMPARE(*database.value<int>("SELECT count(*) FROM pairings"), 0);
                QCOMPARE(errorCodeOf([&] { database.execute("DELETE FROM kernels"); }), "study_inaccessible");
            }
            Database database(oldStudyIn(folder, 1), access);
            database.goOnWithCopy();
            upgradeSchema(database);
            QCOMPARE(*database.value<int>("SELECT count(*) FROM trial_facts"), 0);
            QCOMPARE(*database.value<int>("SELECT count(*) FROM trials"), 41);
        }
    }

    void aViewerSeesWhatATunerAddsAfterAnUpgrade() {
        const ScratchFolder folder;
        const Study viewer(oldStudyIn(folder, 2));
        Tuning tuning(viewer.path());
        TrialRecord record = tuning.recordOf(1);
        record.trial.outcome.facts = {{"seen", "by a viewer from before the upgrade"}};
        QVERIFY(viewer.trial(tuning.study.addTrial(record))->outcome.facts == record.trial.outcome.facts);
        QVERIFY(viewer.kernel(tuning.add(2)));
    }

    void aWriterUpgradesAnOldStudyAfterABackup() {
        const ScratchFolder folder;
        const fs::path file = oldStudyIn(folder);
        writeFile(folder / "old.tw.schema1.bak", "an earlier backup");
        QCOMPARE(summaryOf(StudyWriter(file)), oldSummary);
        QCOMPARE(contentsOf(folder / "old.tw.schema1.bak"), "an earlier backup");
        QCOMPARE(summaryOf(Study(folder / "old.tw.schema1-2.bak")), oldSummary);
        QCOMPARE(RawDatabase(folder / "old.tw.schema1-2.bak").run("PRAGMA user_version"), "1");

        Tuning fresh(folder / "new.tw");
        const std::string schema = "SELECT group_concat(sql) FROM (SELECT sql FROM sqlite_schema ORDER BY name)";
        QCOMPARE(RawDatabase(file).run(schema), RawDatabase(folder / "new.tw").run(schema));

        Tuning(folder / "old.tw").add(1);
        QVERIFY(!fs::exists(folder / "old.tw.schema1-3.bak"));
    }

    void anUpgradeThatFailsLeavesTheOldSchema() {
        const ScratchFolder folder;
        const fs::path file = oldStudyIn(folder);
        fs::create_directories(folder / "old.tw-draft" / "in the way");
        QCOMPARE(errorCodeOf([&] { StudyWriter{file}; }), "upgrade_failed");
        fs::remove_all(folder / "old.tw-draft");

        RawDatabase(file).run("CREATE TABLE estimates (id)");
        QCOMPARE(errorCodeOf([&] { StudyWriter{file}; }), "damaged_study");
        QCOMPARE(RawDatabase(file).run("SELECT count(*) FROM sqlite_schema WHERE name = 'trial_facts'"), "0");
        QCOMPARE(RawDatabase(file).run("PRAGMA user_version"), "1");
        RawDatabase(file).run("DROP TABLE estimates");
        QCOMPARE(summaryOf(Study(file)), oldSummary);
    }

    void aStartWithoutARunLeavesNothing() {
        const ScratchFolder folder;
        QVERIFY(StudyWriter(folder / "a.tw").runs().empty());
        QVERIFY(folder.snapshot().empty());
    }

    void anEmptyFileBecomesAStudy() {
        const ScratchFolder folder;
        writeFile(folder / "a.tw", "");
        QCOMPARE(Tuning(folder / "a.tw").add(1), 1);
        QCOMPARE(RawDatabase(folder / "a.tw").run("PRAGMA journal_mode"), "wal");
    }

    void aMovedStudyFindsItsModulesAndItsModel() {
        const ScratchFolder folder;
        fs::create_directory(folder / "old");
        writeFile(folder / "old" / "net.onnx", "model");
        std::int64_t workload = 0;
        {
            Tuning tuning(folder / "old" / "a.tw");
            tuning.add(1);
            workload = tuning.study.addWorkload({"model", pathText(folder / "old" / "net.onnx")});
        }
        fs::rename(folder / "old", folder / "new");
        const Study study(folder / "new" / "a.tw");
        QVERIFY(study.trial(1)->module.parent_path() == folder / "new" / "a.tw.modules");
        QVERIFY(pathFromText(study.workload(workload).source) == folder / "new" / "net.onnx");

        fs::remove_all(folder / "new" / "a.tw.modules");
        QVERIFY(study.trial(1)->module.empty());
        QVERIFY(study.kernel(1));
    }

    void modulePathsAreNotFollowedOutOfTheFolder() {
        const ScratchFolder folder;
        fs::create_directory(folder / "inner");
        writeFile(folder / "run9-9.so", "someone else's");
        Tuning tuning(folder / "inner" / "a.tw");
        tuning.add(1);
        std::error_code noLinksHere;
        fs::create_directory_symlink(folder.path(), folder / "inner" / "link", noLinksHere);
        for (const std::string& path :
             {pathText(folder / "run9-9.so"), concat("../run9-9.so"), concat("link/run9-9.so")}) {
            RawDatabase(tuning.study.path()).run(concat("UPDATE trials SET module = '", path, "'"));
            QVERIFY(tuning.study.trial(1)->module.empty());
            tuning.study.prune({.files = 0});
            QVERIFY(fs::exists(folder / "run9-9.so"));
        }
    }

    void pruningKeepsTheBaselineAndTheFastest() {
        const ScratchFolder folder;
        Tuning tuning(folder / "a.tw");
        tuning.add(100, true);
        for (int seconds = 20; seconds > 0; --seconds) {
            tuning.add(seconds);
        }
        const fs::path orphan = tuning.recordOf(1).trial.module;
        writeFile(orphan.parent_path() / "notes.txt", "the user's");
        tuning.study.prune({.files = 4});

        std::vector<double> withModule;
        std::vector<double> withKernel;
        for (const Trial& trial : tuning.study.trials()) {
            if (!trial.module.empty()) {
                withModule.push_back(*trial.seconds);
            }
            if (tuning.study.kernel(trial.id)) {
                withKernel.push_back(*trial.seconds);
            }
        }
        QVERIFY((withModule == std::vector<double>{100, 3, 2, 1}));
        QVERIFY((withKernel == std::vector<double>{100, 2, 1}));
        QCOMPARE(std::distance(fs::directory_iterator(orphan.parent_path()), {}), 5);

        tuning.study.prune({.bytes = 7});
        QCOMPARE(std::distance(fs::directory_iterator(orphan.parent_path()), {}), 2);
        QCOMPARE(contentsOf(orphan.parent_path() / "notes.txt"), "the user's");
    }
};

QTEST_GUILESS_MAIN(StoreTest)
#include "test_store.moc"
