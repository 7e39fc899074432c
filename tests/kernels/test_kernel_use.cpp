// Own kernels from their files to an export, with a real compiler and the real programs.
#include "engine/kernels/staleness.h"
#include "engine/platform/host.h"
#include "tests/kernels/kernel_cli.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const bool onWindows = hostTarget().os == Os::Windows;
const QString exportLine = "export --study s.db --format library --name fast --out out --json";

Result runProgram(const KernelCli& cli, const QString& program, const QString& arguments = {}) {
    QProcess process;
    process.setWorkingDirectory(qtText(cli.folder.path()));
    process.start(program, QProcess::splitCommand(arguments));
    return Cli::finish(process);
}

std::string reasonFor(const KernelCli& cli, std::int64_t trial) {
    const Study study(cli.folder / "s.db");
    return Staleness(study).reasonFor(*study.trial(trial));
}

void writeKernelWithHeader(const KernelCli& cli) {
    fs::create_directories(cli.folder / "inc");
    writeFile(cli.folder / "inc/outer.h", "#include \"inner.h\"\n");
    writeFile(cli.folder / "inc/inner.h", "enum { ONE = 1 };\n");
    cli.writeCases({"", "n *= ONE;"}, "#include <outer.h>", "include_paths = ['inc']\nflags = ['-O1']");
}

} // namespace

class KernelUseTest : public QObject {
    Q_OBJECT

private slots:
    void tunesTheExamples_data() {
        QTest::addColumn<bool>("hasFlop");
        QTest::newRow("blur") << true;
        QTest::newRow("transpose") << false;
    }

    void tunesTheExamples() {
        const KernelCli cli;
        const std::string name = QTest::currentDataTag();
        const QString file = qtText(programFolder() / "examples" / name / (name + ".toml"));
        const QJsonValue task = cli("tasks --json \"" + file + '"').json()["tasks"][0];
        QCOMPARE(task["id"].toString().toStdString(), name);
        const QString spec = task["spec"].toString();
        VERIFY_STATUS(cli("tune \"" + spec + "\" --study s.db --trials 2 --tuner random --build-timeout 60s"), 0);
        VERIFY_STATUS(cli("resume --study s.db --trials 1"), 0);
        QCOMPARE(cli("trials --study s.db --status ok --json").rows().size(), 3);
        const QJsonArray best = cli("best --study s.db --json").rows();
        QVERIFY(best[0]["seconds"].toDouble() > 0);
        QTEST(best[0]["gflops"].isDouble(), "hasFlop");
    }

    void exportsCppForAPlainCProgram() {
        const KernelCli cli;
        writeFile(cli.folder / "k.cpp", R"(#include <cstdint>
            #include <stdexcept>
            static void mix(std::int64_t* out, const double* in, double* work, float gain, std::uint8_t n) {
                if (CASE == 2) throw std::runtime_error("not today");
                for (int i = 0; i < n; ++i) work[i] = in[i] * gain + (CASE == 0);
                LOOP
                for (int i = 0; i < n; ++i) out[i] = static_cast<std::int64_t>(work[i]);
            })");
        writeFile(cli.folder / "in.npy", npyOf<float>(ElementType::F32, {2, 4, -6}));
        writeFile(cli.folder / "out.npy", npyOf<std::int64_t>(ElementType::I64, {3, 6, -9}));
        writeFile(cli.folder / "k.toml", R"(source = "k.cpp"
            entry = "mix"
            knobs = { CASE = [0, 1, 2], LOOP = { pragma = ["GCC unroll 2"] }, OPT = { flags = ["-O1 -fvisibility=hidden"] } }
            args = [{ name = "out", type = "i64", role = "output", expected = "out.npy" },
                    { name = "in", type = "f64", role = "input", file = "in.npy" },
                    { name = "work", type = "f64", role = "scratch", size = "n" },
                    { name = "gain", type = "f32", value = 1.5 },
                    { name = "n", type = "u8", value = 3 }])");
        VERIFY_STATUS(cli.tune(), 0);
        const std::vector<Trial> trials = cli.trials();
        VERIFY_HAS(trials.at(0).outcome.message, "out[0] is 4; expected 3");
        VERIFY_HAS(trials.at(2).outcome.message, "threw an exception: \"not today\"");

        // The study alone is enough.
        fs::remove_all(cli.folder / "s.db.modules");
        fs::remove(cli.folder / "k.toml");
        VERIFY_STATUS(cli(exportLine), 0);
        VERIFY_HAS(contentsOf(cli.folder / "out/include/fast_knobs.h"), "#define LOOP _Pragma(\"GCC unroll 2\")\n");
        writeFile(cli.folder / "main.c", R"(#include "fast.h"
            #include <stdio.h>
            int main(void) {
                int64_t out[2]; double in[2] = {10, 20}, work[2];
                mix(out, in, work, 2.5f, 2);
                printf("%d %d %d %d", (int)out[0], (int)out[1], CASE, FAST_CASE);
                return 0;
            })");
        if (onWindows) {
            QSKIP("Linking needs an import library, which the user makes from the .def file.");
        }
        const QString linking = "-Lout/lib -lfast \"-Wl,-rpath," + qtText(cli.folder / "out/lib") + '"';
        VERIFY_STATUS(
            runProgram(cli, C_COMPILER, "-std=c99 -Wall -Werror main.c -Iout/include -o out/lib/main " + linking), 0);
        QCOMPARE(runProgram(cli, qtText(cli.folder / "out/lib/main")).out, "25 50 1 1");
    }

    void sendsItsDataAndReferenceToAnotherDevice() {
        const KernelCli cli;
        cli.writeCases({"", "n -= 1;"});
        writeFile(cli.folder / "in.npy", npyOf(ElementType::F32, std::vector<float>(1009, 4)));
        cli.edit("k.toml", "\"input\"", "'input'\nfile = 'in.npy'");
        writeFile(cli.folder / "devices.toml", concat("[[device]]\nkey = 'box'\nkind = 'command'\ncommand = ['",
                                                      programFolder() / "tunewright-runner", "']\n"));
        VERIFY_STATUS(cli.tune("--settings devices.toml --device box"), 0);
        QCOMPARE(cli.trialOf("CASE=0").device, "box");
        QCOMPARE(cli.summaryOf(1, {fact::index, fact::expected}), "wrong_result index=1008 expected=8");
    }

    void linksTheUsersLibrary() {
        const KernelCli cli;
        const auto buildHelper = [&](const char* body) {
            writeFile(cli.folder / "helper.c", body);
            return runProgram(cli, C_COMPILER,
                              onWindows ? "-shared helper.c -o helper.dll" : "-shared -fPIC helper.c -o libhelper.so");
        };
        VERIFY_STATUS(buildHelper("int same(int n) { return n; }"), 0);
        cli.writeCases({"", "n = same(n);"}, "int same(int n);", "libraries = ['helper']\nlibrary_paths = ['.']");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(1), "ok");
        VERIFY_STATUS(buildHelper("int same(int n) { return n - 1; }"), 0);
        QCOMPARE(reasonFor(cli, 2), "the flags or libraries changed");
    }

    void marksResultsStale_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("old");
        QTest::addColumn<QString>("with");
        QTest::newRow("the source changed") << "k.c" << "2 * in" << "3 * in";
        QTest::newRow("the header inc/inner.h changed") << "inc/inner.h" << "= 1" << "= 2 - 1";
        QTest::newRow("the flags or libraries changed") << "k.toml" << "-O1" << "-O3";
        QTest::newRow("the arguments or the check changed") << "k.toml" << "value = 1009" << "value = 1000";
    }

    void marksResultsStale() {
        QFETCH(QString, file);
        QFETCH(QString, old);
        QFETCH(QString, with);
        const KernelCli cli;
        writeKernelWithHeader(cli);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(reasonFor(cli, 1), "");

        cli.edit(file.toStdString(), old.toStdString(), with.toStdString());
        const Result refused = cli(exportLine);
        QCOMPARE(refused.errorCode(), "stale_results");
        VERIFY_HAS(refused.out.toStdString(), QTest::currentDataTag());
        QVERIFY(!fs::exists(cli.folder / "out"));
        QCOMPARE(cli("best --study s.db --json").rows().at(0)["stale"].toString(), QTest::currentDataTag());

        VERIFY_STATUS(cli.tune(), 0);
        const QJsonArray rows = cli("trials --study s.db --json").rows();
        QCOMPARE(rows.size(), 4);
        QCOMPARE(rows[1]["stale"].toString(), QTest::currentDataTag());
        QVERIFY(rows[2]["stale"].toString().isEmpty());
        VERIFY_STATUS(cli(exportLine), 0);
        QVERIFY(Study(cli.folder / "s.db").exports().back().trials.front() > 2);
    }

    void marksResultsOfOtherThreadsAndCompilersStale() {
        const KernelCli cli;
        cli.writeCases({"", "n -= atoi(getenv(\"OMP_NUM_THREADS\")) - TW_THREADS;"}, "#include <stdlib.h>");
        VERIFY_STATUS(cli.tune(), 0);
        VERIFY_STATUS(cli.tune("--threads 2"), 0);
        QCOMPARE(cli.summaryOf(1), "ok");
        QCOMPARE(reasonFor(cli, 1), "the number of threads changed from 1 to 2");
        VERIFY_STATUS(cli(exportLine), 0);
        QVERIFY(Study(cli.folder / "s.db").exports().back().trials.front() > 2);

        writeFile(cli.folder / "other.toml", "[toolchain]\ncompiler = ['" C_COMPILER "', '-fwrapv']\n");
        VERIFY_STATUS(cli.tune("--threads 2 --settings other.toml"), 0);
        VERIFY_HAS(reasonFor(cli, 3), "the compiler changed from ");
        QCOMPARE(cli(exportLine + " --threads 1").errorCode(), "stale_results");
    }

    void keepsResultsWhenValuesAreAddedButNotWhenTheyAreRuledOut() {
        const KernelCli cli;
        cli.writeCases({"", ""});
        VERIFY_STATUS(cli.tune(), 0);
        cli.edit("k.toml", "range(2)", "range(3)");
        VERIFY_STATUS(cli("resume --study s.db --trials 9"), 0);
        QCOMPARE(cli.trials().size(), 3U);
        QCOMPARE(reasonFor(cli, 2), "");

        cli.edit("k.toml", "range(3)", "[0, 2]");
        QCOMPARE(reasonFor(cli, 2), "the kernel file now rules out its config");
        QCOMPARE(reasonFor(cli, 3), "");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(reasonFor(cli, 3), "the knobs' values or constraints changed");
        QCOMPARE(reasonFor(cli, 5), "");
    }

    void carriesOnAfterItsFolderMoved() {
        const KernelCli before;
        const KernelCli after;
        writeKernelWithHeader(before);
        VERIFY_STATUS(before("tune k.toml --study s.db --trials 1 --build-timeout 60s"), 0);
        fs::remove(after.folder.path());
        fs::rename(before.folder.path(), after.folder.path());
        VERIFY_STATUS(after("resume --study s.db --trials 1"), 0);
        QCOMPARE(after.summaryOf(1), "ok");
        QCOMPARE(reasonFor(after, 1), "");
    }

    void aCopyOfItsFolderFollowsItsOwnSources() {
        const KernelCli original;
        const KernelCli copy;
        original.writeCases({"n = same(n);"}, "int same(int);", "flags = ['same.c']");
        writeFile(original.folder / "same.c", "int same(int n) { return n; }\n");
        VERIFY_STATUS(original.tune(), 0);
        fs::remove(copy.folder.path());
        fs::copy(original.folder.path(), copy.folder.path(), fs::copy_options::recursive);
        QCOMPARE(reasonFor(copy, 1), "");
        copy.edit("same.c", "return n", "return +n");
        VERIFY_HAS(reasonFor(copy, 1), "same.c changed");
        QCOMPARE(reasonFor(original, 1), "");
        VERIFY_HAS(copy("export --study s.db --format t4 --out s.json --json").out.toStdString(), "left out: 1");
    }

    void stopsWhenTheSourceIsEditedDuringARun() {
        KernelCli cli;
        cli.environment.insert("SOURCE", qtText(cli.folder / "k.c"));
        cli.writeCases({R"(FILE* source = fopen(getenv("SOURCE"), "a"); fputc('\n', source); fclose(source);)", ""},
                       "#include <stdio.h>\n#include <stdlib.h>");
        QCOMPARE(cli.tune().errorCode(), "source_changed");
        QCOMPARE(cli.trials().size(), 1U);
    }
};

QTEST_GUILESS_MAIN(KernelUseTest)
#include "test_kernel_use.moc"
