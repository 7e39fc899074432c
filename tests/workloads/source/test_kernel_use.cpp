// Own kernels from their files to an export, with a real compiler and the real programs.
#include "engine/base/platform/cpu.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/workloads/staleness.h"
#include "tests/study/raw_database.h"
#include "tests/workloads/source/kernel_cli.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const bool onWindows = hostTarget().os == Os::Windows;
const QString exportLine = "export --study s.db --format library --name fast --out out --json";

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
        const QString linking =
            onWindows ? "out/lib/fast.lib" : "-Lout/lib -lfast \"-Wl,-rpath," + qtText(cli.folder / "out/lib") + '"';
        VERIFY_STATUS(
            runProgram(cli, C_COMPILER, "-std=c99 -Wall -Werror main.c -Iout/include -o out/lib/main.exe " + linking),
            0);
        QCOMPARE(runProgram(cli, qtText(cli.folder / "out/lib/main.exe")).out, "25 50 1 1");
    }

    void aFastMathLibraryLeavesItsHostAlone_data() {
        QTest::addColumn<QString>("settings");
        QTest::newRow("-ffast-math") << "";
        QTest::newRow("-Ofast") << "build = 'tar'";
        QTest::newRow("-funsafe-math-optimizations")
            << "build = 'mine'\n[[build_function]]\nname = 'mine'\noutput = 'shared'\ncommand = ['" C_COMPILER
               "', '-shared', '-fPIC', '{flags}', '{defines}', '{sources}', '-o', '{output}']";
    }

    void aFastMathLibraryLeavesItsHostAlone() {
        QFETCH(QString, settings);
        const KernelCli cli;
        cli.writeCases({""}, "", concat("flags = ['", QTest::currentDataTag(), "']"));
        writeFile(cli.folder / "s.toml", settings.toStdString());
        VERIFY_STATUS(cli.tune("--settings s.toml"), 0);
        VERIFY_STATUS(cli(exportLine), 0);
        const std::uint64_t mode = floatingPointMode();
        const SharedLibrary library(cli.folder / "out/lib" /
                                    concat(onWindows ? "" : "lib", "fast", sharedLibrarySuffix(hostTarget().os)));
        QCOMPARE(floatingPointMode(), mode);
    }

    void refusesAModuleThatChangesTheModeAsItLoads() {
        const KernelCli cli;
        cli.writeCases({"", "", ""}, "#include <fenv.h>\n__attribute__((constructor)) static void start(void) {\n"
                                     "    if (CASE == 1) fesetround(FE_UPWARD);\n}");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(1), "load_error");
        VERIFY_HAS(cli.trialOf("CASE=1").outcome.message, "floating-point mode");
        QCOMPARE(cli.summaryOf(2), "ok");
    }

    void theHeaderGivesTheCommandThatCompilesTheWinner() {
        if (onWindows) {
            QSKIP("The command is pasted into a POSIX shell.");
        }
        const KernelCli cli;
        cli.writeCases({"_Static_assert(sizeof NOTE == 8 && SIX == 6, \"the flags\");"}, "",
                       R"(flags = ['-DNOTE="/* é*/"', '-DSIX=2*3'])");
        writeFile(cli.folder / "s.toml", "[toolchain]\ncompiler = ['" C_COMPILER "', '-fwrapv']\n");
        VERIFY_STATUS(cli.tune("--settings s.toml"), 0);
        VERIFY_STATUS(cli(exportLine), 0);
        fs::copy(cli.folder / "out/include/fast_knobs.h", cli.folder.path());
        const std::string command = split(contentsOf(cli.folder / "fast_knobs.h"), '\n').at(4).substr(7);
        VERIFY_HAS(command, C_COMPILER " -fwrapv -O2 ");
        VERIFY_HAS(contentsOf(cli.folder / "out/include/fast.h"), command.c_str());
        writeFile(cli.folder / "build.sh", command + " -Wcomment -Werror");
        VERIFY_STATUS(runProgram(cli, "sh", "build.sh"), 0);
        QVERIFY(fs::exists(cli.folder / "k.o"));
    }

    void buildsAndChecksAgainWhatTheStudyHasLost() {
        KernelCli cli;
        cli.writeCases(
            {"if (getenv(\"SPOIL\")) --n;"},
            "#include <stdlib.h>\nvoid plain(float* o, const float* i, int n) { while (n--) o[n] = 2 * i[n]; }",
            "check.reference = 'plain'");
        VERIFY_STATUS(cli.tune(), 0);
        RawDatabase(cli.folder / "s.db").run("DELETE FROM kernels");
        writeFile(cli.trialOf("CASE=0").module, "not what was timed");

        const Result rebuilt = cli(exportLine);
        VERIFY_STATUS(rebuilt, 0);
        VERIFY_HAS(rebuilt.out.toStdString(), "built from its sources and checked again");
        const SharedLibrary library(cli.folder / "out/lib" /
                                    concat(onWindows ? "" : "lib", "fast", sharedLibrarySuffix(hostTarget().os)));
        const float in = 21;
        float out = 0;
        library.function<void(float*, const float*, int)>("scale")(&out, &in, 1);
        QCOMPARE(out, 42.0F);

        cli.environment.insert("SPOIL", "1");
        QCOMPARE(cli("export --study s.db --format library --out other --json").errorCode(), "not_rebuilt");
        QVERIFY(!fs::exists(cli.folder / "other"));
    }

    void buildsAgainWhenTheCompilerIsKilled_data() {
        QTest::addColumn<QString>("death");
        QTest::addColumn<int>("times");
        QTest::newRow("SIGKILL") << "kill -KILL $$" << 1;
        QTest::newRow("SIGTERM") << "kill -TERM $$" << 2;
        QTest::newRow("under a shell") << "sh -c 'kill -KILL $$'; exit $?" << 1;
        QTest::newRow("under gcc") << "echo 'gcc: fatal error: Killed signal terminated program cc1'; exit 1" << 1;
        QTest::newRow("under clang") << "echo 'clang-14: error: unable to execute command: Killed'; exit 1" << 1;
        QTest::newRow("the linker") << "echo 'collect2: fatal error: ld terminated with signal 9 [Killed]'; exit 1"
                                    << 1;
        QTest::newRow("for a whole run") << "kill -KILL $$" << 3;
    }

    void buildsAgainWhenTheCompilerIsKilled() {
        if (onWindows) {
            QSKIP("The compiler is wrapped in a POSIX shell.");
        }
        QFETCH(QString, death);
        QFETCH(int, times);
        const KernelCli cli;
        cli.writeCases({"", "", "#error Killed"});
        writeFile(cli.folder / "cc.sh",
                  concat("case \"$*\" in *CASE=1*) echo >> tries; if [ $(wc -l < tries) -le ", times, " ]; then ",
                         death.toStdString(), "; fi;; esac\nexec " C_COMPILER " \"$@\"\n"));
        writeFile(cli.folder / "s.toml", "[toolchain]\ncompiler = ['sh', '{settings_dir}/cc.sh']\n");
        VERIFY_STATUS(cli.tune("--settings s.toml"), 0);
        QCOMPARE(cli.summaryOf(2, {fact::endedBy}), "build_error ended_by=");
        if (times == 3) {
            QCOMPARE(cli.summaryOf(1, {fact::endedBy}), "build_error ended_by=outside");
            VERIFY_STATUS(cli("resume --study s.db --trials 1 --settings s.toml"), 0);
        }
        QCOMPARE(cli.summaryOf(1), "ok");
    }

    void namesTheSuffixThatAnEditorAdded() {
        const KernelCli cli;
        cli.writeCases({""});
        fs::rename(cli.folder / "k.toml", cli.folder / "k.toml.txt");
        for (const QString name : {"k.toml", "k.toml.txt"}) {
            const Result result = cli("tasks --json " + name);
            VERIFY_STATUS(result, 2);
            VERIFY_HAS(result.out.toStdString(), "has added .txt");
        }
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
};

QTEST_GUILESS_MAIN(KernelUseTest)
#include "test_kernel_use.moc"
