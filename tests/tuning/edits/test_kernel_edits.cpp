// What an edit of a kernel costs, between runs and in the middle of one, and how its space is steered.
#include "engine/study/study_writer.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/workloads/source/fingerprint.h"
#include "tests/tuning/edits/packed_kernel.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
using Configs = std::set<std::string>;

#define AWAIT(condition) QVERIFY(QTest::qWaitFor([&] { return static_cast<bool>(condition); }, patienceMilliseconds))

namespace {

Configs packedConfigs() {
    return {"PACK=1,TILE=1", "PACK=1,TILE=2", "PACK=1,TILE=3"};
}

/// A run that is held after its baseline, and has all its configs still to try.
struct HeldRun {
    explicit HeldRun(const KernelCli& cli) : cli(cli) {
        cli.start(tuner, QProcess::splitCommand(u"tune k.toml --study s.db --trials 40 --tuner grid --jobs 1 "
                                                "--build-timeout 60s --cooldown 300ms"));
        AWAIT(Study::isStudy(cli.folder / "s.db") && !cli.trials().empty());
        VERIFY_STATUS(control("pause"), 0);
    }

    Result control(const QString& words) const { return cli("control --study s.db --json " + words); }
    bool waitsForSave() const {
        return liveRunOf(Study(cli.folder / "s.db")).progress.activity == Activity::WaitingForSave;
    }

    Result finish() {
        control("continue");
        return Cli::finish(tuner);
    }

    const KernelCli& cli;
    QProcess tuner;
};

} // namespace

class KernelEditsTest : public QObject {
    Q_OBJECT

private slots:
    void seesThroughCommentsAndNothingElse_data() {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::addColumn<bool>("same");
        QTest::newRow("a comment") << "int a;" << "/* it's\n two */ int a; // one \"\n\n" << true;
        QTest::newRow("indentation") << "int a;\nint b;" << "\tint  a;\r\n    int b;" << true;
        QTest::newRow("a text") << "char* a = \"/* a */\";" << "char* a = \"/* b */\";" << false;
        QTest::newRow("spaces in a text") << "char* a = \"a b\";" << "char* a = \"a  b\";" << false;
        QTest::newRow("a raw text") << "auto a = R\"x(\n\" // a\n)x\";" << "auto a = R\"x(\n\" // b\n)x\";" << false;
        QTest::newRow("a quote as a letter")
            << "char a = '\"'; char* b = \"// a\";" << "char a = '\"'; char* b = \"// b\";" << false;
        QTest::newRow("a comment that goes on") << "// a\nint a;" << "// a \\\nint a;" << false;
        QTest::newRow("a directive's end") << "#define A /*\n*/ int a;" << "#define A /* */\n int a;" << false;
        QTest::newRow("a macro's parameters") << "#define A(x) 1" << "#define A (x) 1" << false;
        QTest::newRow("its own line") << "int a = __LINE__;" << "\nint a = __LINE__;" << false;
    }

    void seesThroughCommentsAndNothingElse() {
        QFETCH(QString, before);
        QFETCH(QString, after);
        QFETCH(bool, same);
        const KernelCli cli;
        const auto fingerprintWith = [&](const QString& prelude) {
            cli.writeCases({"", ""}, prelude.toStdString());
            return Fingerprint(readKernelSizes(cli.folder / "k.toml"));
        };
        const Fingerprint first = fingerprintWith(before);
        QCOMPARE(fingerprintWith(after).changesSince(first).empty(), same);
    }

    void aFixCostsOnlyTheTrialsThatItChanges() {
        const PackedKernel cli("n = m;");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.trialOf("PACK=1,TILE=2").outcome.status, Status::BuildError);
        const std::optional<double> seconds = cli.trialOf("PACK=0,TILE=3").seconds;

        cli.edit("k.c", "void scale", "// Doubles its input.\nvoid scale");
        QCOMPARE(cli.currentStatuses().size(), 6U);
        VERIFY_STATUS(cli("resume --study s.db"), 0);
        QCOMPARE(cli.trials().size(), 6U);

        cli.edit("k.c", "n = m;", "volatile int m = n; n = m;");
        VERIFY_STATUS(cli("resume --study s.db"), 0);
        QCOMPARE(cli.ranAfter(6), packedConfigs());
        QCOMPARE(cli.trialOf("PACK=0,TILE=3").seconds, seconds);
        const auto statuses = cli.currentStatuses();
        QCOMPARE(std::ranges::count(statuses, "ok", &decltype(statuses)::value_type::second), 6);
        VERIFY_STATUS(cli("export --study s.db --format library --out out"), 0);

        // A wrong result stays one, and a new budget pays for what must be timed.
        cli.edit("k.c", "n = m;", "n = m - 1;");
        VERIFY_STATUS(cli("tune k.toml --study s.db --trials 3 --build-timeout 60s"), 0);
        QCOMPARE(cli.ranAfter(12).size(), 2U);
        QCOMPARE(cli.currentStatuses().size(), 5U);
        QCOMPARE(Study(cli.folder / "s.db").trials({.status = Status::WrongResult}).size(), 2U);
    }

    void theSameCodeIsCheckedAgainOnceTheRightResultsDiffer() {
        const KernelCli cli;
        writeFile(cli.folder / "k.c", "void scale(float* out, const float* in, int n) {\n#if CASE\n"
                                      "while (n--) out[n] = in[n] + in[n];\n#else\n"
                                      "for (int i = 0; i < n; ++i) out[i] = 2 * in[i];\n#endif\n}\n");
        writeFile(cli.folder / "k.toml", "source = 'k.c'\nentry = 'scale'\n[knobs]\nCASE = [0, 1]\n" + scaleArguments);
        VERIFY_STATUS(cli.tune(), 0);
        cli.edit("k.c", "int i = 0", "volatile int i = 0");
        VERIFY_STATUS(cli("resume --study s.db"), 0);
        QCOMPARE(cli.summaryOf(0, {fact::sameAs}), "ok same_as=");
        QCOMPARE(cli.summaryOf(1, {fact::sameAs}), "ok same_as=2");

        cli.edit("k.c", "2 * in", "3 * in");
        VERIFY_STATUS(cli("resume --study s.db"), 0);
        QCOMPARE(cli.summaryOf(1, {fact::sameAs}), "wrong_result same_as=");
    }

    void anotherEnvironmentIsAnotherExperiment() {
        const KernelCli cli;
        cli.writeCases({"", "n -= getenv(\"SHORT\") != 0;"}, "#include <stdlib.h>");
        VERIFY_STATUS(cli.tune(), 0);
        writeFile(cli.folder / "other.toml", "[worker]\nenvironment = { SHORT = '1' }\n");
        VERIFY_STATUS(cli("resume --study s.db --settings other.toml"), 0);
        QCOMPARE(cli.summaryOf(1, {fact::sameAs}), "wrong_result same_as=");
    }

    void equalConfigsRunOnceAndEachHasItsRow() {
        const KernelCli cli;
        cli.writeCases({"", "", "--n;", "n -= 1;", "volatile int m = n; n = m;"});
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(1, {fact::sameAs}), "ok same_as=1");
        QCOMPARE(cli.trialOf("CASE=1").seconds, cli.trialOf("CASE=0").seconds);
        QCOMPARE(cli.summaryOf(3, {fact::sameAs}), "wrong_result same_as=3");
        QCOMPARE(cli.summaryOf(4, {fact::sameAs}), "ok same_as=");

        VERIFY_STATUS(cli("tune dense:m=4,n=4,k=4 --study all.db --trials 2 --build-timeout 60s"), 0);
        VERIFY_STATUS(cli("import s.db --study all.db"), 0);
        QCOMPARE(factOf(Study(cli.folder / "all.db").trial(4)->outcome, fact::sameAs), "3");

        StudyWriter(cli.folder / "s.db").markFailed(1, {Status::Crash});
        QCOMPARE(cli.summaryOf(1), "crash");
        QCOMPARE(cli.summaryOf(4), "ok");
    }

    void aRunOutlastsSavesAndTheirMistakes() {
        const PackedKernel cli("n = m;");
        HeldRun run(cli);
        cli.edit("k.toml", "[knobs]", "[knobs");
        AWAIT(run.waitsForSave());
        cli.edit("k.toml", "[knobs", "[knobs]");
        cli.edit("k.c", "2 * in[i];", "2 * in[i]");
        AWAIT(Study(cli.folder / "s.db").runs().size() > 1);
        VERIFY_STATUS(run.control("continue"), 0);
        AWAIT(run.waitsForSave() && cli.trialOf("PACK=0,TILE=1").outcome.status == Status::BuildError);

        cli.edit("k.c", "n = m;", "volatile int m = n; n = m;");
        cli.edit("k.c", "2 * in[i]", "2 * in[i];");
        VERIFY_STATUS(run.finish(), 0);
        const auto statuses = cli.currentStatuses();
        QCOMPARE(std::ranges::count(statuses, "ok", &decltype(statuses)::value_type::second), 6);
    }

    void aHarmlessSaveDoesNotEvenStartAnotherRun() {
        KernelCli cli;
        cli.environment.insert("SOURCE", qtText(cli.folder / "k.c"));
        cli.writeCases({R"(FILE* source = fopen(getenv("SOURCE"), "a"); fputc('\n', source); fclose(source);)", ""},
                       "#include <stdio.h>\n#include <stdlib.h>");
        VERIFY_STATUS(cli.tune("--number 1 --repeat 1"), 0);
        QCOMPARE(cli.trials().size(), 2U);
        QCOMPARE(Study(cli.folder / "s.db").runs().size(), 1U);
    }

    void steersTheSpaceAndSavesIt() {
        const PackedKernel cli("volatile int m = n; n = m;", "'range(1, 21)'");
        HeldRun run(cli);
        QCOMPARE(run.control("exclude scale TILE=99").errorCode(), "unknown_value");
        QCOMPARE(run.control("exclude scale PACK=0,1").errorCode(), "bad_control");
        QCOMPARE(run.control("include scale TILE=wide").errorCode(), "unknown_value");
        VERIFY_HAS(run.control("constrain scale TILES > 1").out.toStdString(), "the nearest name is 'TILE'");
        VERIFY_STATUS(run.control("keep scale TILE=1,17,18 TILE=19"), 0);
        VERIFY_STATUS(run.control("exclude scale TILE=18"), 0);
        VERIFY_STATUS(run.control("include scale TILE=2000"), 0);
        VERIFY_STATUS(run.control("constrain scale \"PACK == 0 or TILE > n\""), 0);
        const std::int64_t before = std::ssize(cli.trials());
        VERIFY_STATUS(run.finish(), 0);
        QCOMPARE(cli.ranAfter(before),
                 (Configs{"PACK=0,TILE=17", "PACK=0,TILE=19", "PACK=0,TILE=2000", "PACK=1,TILE=2000"}));
        QCOMPARE(cli.currentStatuses().at("PACK=1,TILE=2000"), "ok");

        VERIFY_STATUS(cli("resume --study s.db --trials 5 --cooldown 0"), 0);
        QCOMPARE(std::ssize(cli.trials()), before + 4);

        VERIFY_STATUS(run.control("save scale"), 0);
        VERIFY_STATUS(run.control("exclude scale TILE=19 --save"), 0);
        VERIFY_HAS(contentsOf(cli.folder / "k.toml"), "TILE = [1, 17, 2000] # rows");
        QCOMPARE(readKernelFile(cli.folder / "k.toml").space.constraints.at(0).description, "PACK == 0 or TILE > n");

        const std::string sound = contentsOf(cli.folder / "k.toml");
        QCOMPARE(run.control("constrain scale \"TILE < 0\" --save").status, 2);
        QCOMPARE(contentsOf(cli.folder / "k.toml"), sound);
    }

    void eachSizeIsATask() {
        const PackedKernel cli;
        writeFile(cli.folder / "k.toml", R"(source = 'k.c'
entry = 'scale'
flop = '2 * n'
constraints = ['n % TILE == 0']
knobs = { PACK = [0], TILE = [1, 2, 5] }
sizes = { rows = [3, '2 + 3'] }
args = [{ name = 'out', type = 'f32', size = 'n', role = 'output' },
        { name = 'in', type = 'f32', size = 'n', role = 'input', range = [0, 'n / 2'] },
        { name = 'n', type = 'i32', value = 'rows * rows + 1' }]
)");
        VERIFY_HAS(cli("tasks k.toml").err.toStdString(), "sizes.rows: 'rows' is not an integer scalar");
        cli.edit("k.toml", "rows = [3, '2 + 3']", "n = [10, '2 + 3 * 7']");
        cli.edit("k.toml", ", value = 'rows * rows + 1'", "");
        VERIFY_STATUS(cli.tune(), 0);
        const Study study(cli.folder / "s.db");
        QCOMPARE(transformed(study.tasks(), &Task::id), (std::vector<std::string>{"scale_n10", "scale_n23"}));
        QCOMPARE(study.tasks().back().flop, 46);
        QCOMPARE(study.trials({.task = "scale_n10", .status = Status::Ok}).size(), 3U);
        QCOMPARE(study.trials({.task = "scale_n23"}).size(), 1U);

        cli.edit("k.toml", "'2 + 3 * 7'", "25, 10");
        VERIFY_HAS(cli("tasks k.toml").err.toStdString(), "n=10 is given twice");
        cli.edit("k.toml", "25, 10", "25");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.ranAfter(4), (Configs{"PACK=0,TILE=1", "PACK=0,TILE=5"}));
    }

    void theCompilerIsAKnob() {
        const KernelCli cli;
        cli.writeCases({""}, "#ifdef __OPTIMIZE_SIZE__\n#error small\n#endif");
        const std::string compiler = concat('"', C_COMPILER, '"');
        cli.edit("k.toml", "[knobs]",
                 concat("[knobs]\nCC = { compiler = ['", compiler, "', '", compiler, " -D__OPTIMIZE_SIZE__'] }"));
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(transformed(cli.trials(), [](const Trial& trial) { return trial.outcome.status; }),
                 (std::vector{Status::Ok, Status::BuildError}));

        cli.edit("k.toml", " -D__OPTIMIZE_SIZE__'", " -DSMALL', 'no-such-cc'");
        VERIFY_HAS(cli.tune().out.toStdString(), "no-such-cc, named by the kernel file, was not found");
    }
};

QTEST_GUILESS_MAIN(KernelEditsTest)
#include "test_kernel_edits.moc"
