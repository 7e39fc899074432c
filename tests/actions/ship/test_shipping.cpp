// Exports of a chosen trial, of a config as text, and of several sizes, with a real compiler and the real programs.
#include "engine/base/platform/shared_library.h"
#include "engine/base/qt/template_text.h"
#include "engine/workloads/source/call_rules.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/workloads/source/kernel_cli.h"

#include <QDir>
#include <QTest>

#ifndef Q_MOC_RUN // It cannot read these raw strings.
#include "templates.h"
#endif

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const bool onWindows = hostTarget().os == Os::Windows;
const QString toLibrary = "export --study s.db --format library --name fast --out out --json ";

fs::path libraryIn(const Cli& cli) {
    return cli.folder / "out/lib" / concat(onWindows ? "" : "lib", "fast", sharedLibrarySuffix(hostTarget().os));
}

QStringList partsIn(const Cli& cli) {
    return QDir(qtText(cli.folder / "out/lib")).entryList({"fast-part-*"});
}

QString trialOption(const KernelCli& cli, const std::string& config, const std::string& task = {}) {
    for (const Trial& trial : cli.trials()) {
        if (textOf(trial.config) == config && trial.task.starts_with(task)) {
            return QString(" --trial %1").arg(trial.id);
        }
    }
    return " --trial none";
}

/// A kernel over m rows of n values that first runs the statement, and tells its CASE. `m` is 3 unless it is a size.
void writeSized(const KernelCli& cli, const std::string& statement, const std::string& keys) {
    writeFile(cli.folder / "k.c", concat(R"(
        void plain(float* out, const float* in, int* who, int m, int n) {
            for (int i = 0; i < m * n; ++i) out[i] = 2 * in[i];
        }
        void scale(float* out, const float* in, int* who, int m, int n) {
            *who = CASE; )",
                                         statement, R"(
            for (int i = 0; i < m * n; ++i) out[i] = 2 * in[i];
        })"));
    writeFile(cli.folder / "k.toml", concat(R"(source = "k.c"
        entry = "scale"
        args = [{ name = "out", type = "f32", role = "output", size = "m * n" },
                { name = "in", type = "f32", role = "input", size = "m * n" },
                { name = "who", type = "i32", role = "scratch", size = 1 },
                { name = "m", type = "i32", value = 3 },
                { name = "n", type = "i32" }]
        )",
                                            keys));
}

/// Its parts stay loaded, and Windows would not let the next export replace them.
fs::path copyOfLibrary(const Cli& cli) {
    static int copies = 0;
    const fs::path folder = cli.folder / concat("copy", ++copies);
    fs::copy(libraryIn(cli).parent_path(), folder);
    return folder / libraryIn(cli).filename();
}

/// The exported entry of such a kernel.
class Sized {
public:
    explicit Sized(const Cli& cli) : library_(copyOfLibrary(cli)) {}

    /// The CASE that served the call, or -1 if its result is wrong.
    int serving(int n, int m = 3) const {
        const std::vector<float> in(std::max(0, m * n), 1.5F);
        std::vector<float> out(in.size());
        int who = -1;
        library_.function<void(float*, const float*, int*, int, int)>("scale")(out.data(), in.data(), &who, m, n);
        return out == std::vector<float>(in.size(), 3) ? who : -1;
    }

private:
    SharedLibrary library_;
};

} // namespace

class ShippingTest : public QObject {
    Q_OBJECT

private slots:
    void anyCorrectTrialIsExportedAndNamed() {
        const KernelCli cli;
        cli.writeCases({"", "for (volatile int i = 0; i < 300000; ++i) {}", "--n;"});
        VERIFY_STATUS(cli.tune(), 0);
        const QJsonValue winner = cli(toLibrary).json()["configs"][0];
        QVERIFY(winner["winner"].toBool() && winner["config"]["CASE"] == 0);

        const Result chosen = cli(toLibrary + trialOption(cli, "CASE=1"));
        VERIFY_STATUS(chosen, 0);
        const QJsonValue named = chosen.json()["configs"][0];
        QVERIFY(named["winner"] == false && named["config"]["CASE"] == 1);
        QCOMPARE(named["seconds"].toDouble(), cli.trialOf("CASE=1").seconds.value_or(0));
        QVERIFY(chosen.err.contains("checked again"));
        VERIFY_HAS(contentsOf(cli.folder / "out/include/fast.h"), "#define FAST_CASE 1\n");
        QCOMPARE(Study(cli.folder / "s.db").exports().back().trials, std::vector{cli.trialOf("CASE=1").id});
        const Result worded = cli(QString(toLibrary).remove("--json") + trialOption(cli, "CASE=1"));
        VERIFY_HAS(worded.out.toStdString(), ", not the winner: ");
        VERIFY_HAS(worded.out.toStdString(), "\n  CASE=1\nWrote ");

        QCOMPARE(cli(toLibrary + trialOption(cli, "CASE=2")).errorCode(), "failed_trial");
        QCOMPARE(cli(toLibrary + "--trial 99").errorCode(), "unknown_trial");
        QCOMPARE(cli(toLibrary + "--trial one").errorCode(), "bad_option");
        QCOMPARE(cli(toLibrary + "--trial 1 --threads 7").errorCode(), "bad_option");
        QCOMPARE(cli(toLibrary + trialOption(cli, "CASE=0") + trialOption(cli, "CASE=1")).errorCode(), "bad_option");
        QCOMPARE(cli(toLibrary + "--trial 1 --target neon-windows").errorCode(), "nothing_to_export");
        QCOMPARE(cli("export --study s.db --format csv --out a.csv --trial 1 --json").errorCode(), "bad_option");
        QCOMPARE(cli("export --study s.db --format csv --json").errorCode(), "bad_option");
        cli.edit("k.c", "2 * in", "3 * in");
        QCOMPARE(cli(toLibrary + trialOption(cli, "CASE=1")).errorCode(), "stale_results");
        VERIFY_HAS(contentsOf(cli.folder / "out/include/fast.h"), "#define FAST_CASE 1\n");
    }

    void anImportedTrialHasFlagsButNoCode() {
        const Cli cli;
        writeFile(cli.folder / "cache.json",
                  R"({"device_name": "gpu", "kernel_name": "k", "tune_params_keys": ["block"],
                      "tune_params": {"block": [8, 16]}, "objective": "time",
                      "cache": {"8": {"block": 8, "time": 2.0}, "16": {"block": 16, "time": 1.0}}})");
        VERIFY_STATUS(cli("import cache.json --study s.db"), 0);
        QCOMPARE(cli(toLibrary + "--trial 1").errorCode(), "imported_trial");
        QCOMPARE(cli("export --study s.db --format flags").out.trimmed(), "-Dblock=16");
    }

    void aTrialReplacesItsTasksWinnerInAModel() {
        const Cli cli;
        const TextModel model("(float[8,32] x, float[32,48] A, float[48,16] B) => (float[] y) "
                              "{ z = MatMul(x, A) y = MatMul(z, B) }");
        fs::copy_file(model.path(), cli.folder / "m.onnx");
        VERIFY_STATUS(cli("tune m.onnx --study s.db --trials-per-task 3 --tuner random --build-timeout 60s"), 0);
        const Study study(cli.folder / "s.db");
        const std::vector<Best> bests = study.bests();
        const std::vector<Trial> trials = study.trials({.task = bests[1].task.id, .status = Status::Ok});
        const Trial& other = trials.back().id == bests[1].trial.id ? trials[trials.size() - 2] : trials.back();
        const QString choice = QString(" --trial %1").arg(other.id);
        for (const QString format : {"library", "model"}) {
            const QString line = "export --study s.db --name net --json --out " + format + " --format " + format;
            VERIFY_STATUS(cli(line + choice), 0);
            QCOMPARE(study.exports().back().trials, (std::vector{bests[0].trial.id, other.id}));
            VERIFY_HAS(contentsOf(cli.folder / format.toStdString() / "include/net.h"), textOf(other.config).c_str());
            const QString foreign = hostTarget().isArm() ? " --target avx2" : " --target neon";
            QCOMPARE(cli(line + choice + foreign).errorCode(), "target_conflict");
        }
        QCOMPARE(cli(toLibrary + choice + " --task " + bests[0].task.id.c_str()).errorCode(), "bad_option");
        QCOMPARE(cli("export --study s.db --format flags --json" + choice).errorCode(), "no_macros");
        QCOMPARE(cli("export --study s.db --format config --json").errorCode(), "bad_option");
        QCOMPARE(cli("export --study s.db --format config" + choice).json().object().size(), std::ssize(other.config));
    }

    void aCopiedConfigCompilesTheSource() {
        if (onWindows) {
            QSKIP("The flags are pasted into a POSIX shell, and are those of GCC.");
        }
        const KernelCli cli;
        writeFile(cli.folder / "k.c", R"(#include <stdio.h>
            void scale(float* out, const float* in, int n) {
                LOOP
                for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
                TW_PRAGMA(GCC unroll TILE)
                for (int i = 0; i < n; ++i) out[i] += 0;
            }
            int main(void) { return printf("%d %s %d %d", TILE, NOTE, (int)sizeof(GAIN), FROM_FLAG) < 0; })");
        writeFile(cli.folder / "k.toml", R"(source = "k.c"
            entry = "scale"
            flags = ["-DFROM_FLAG={TILE}"]
            [knobs]
            TILE = [4]
            GAIN = [2.0]
            LOOP = { pragma = ["GCC unroll {TILE}"] }
            OPT = { flags = ["-O1 -include stdint.h -include stddef.h"] }
            CC.compiler = )"
                                         "['" C_COMPILER "']\n"
                                         "NOTE = ['''\"it's $HOME; [ ]=] $<1:a> \\\\ #é\"''']\n" +
                                             scaleArguments);
        VERIFY_STATUS(cli.tune(), 0);
        const QString printed = R"(4 it's $HOME; [ ]=] $<1:a> \ #é 8 4)";

        const Result flags = cli("export --study s.db --format flags");
        VERIFY_HAS(flags.err.toStdString(), "Its compiler is " C_COMPILER);
        writeFile(cli.folder / "build.sh", C_COMPILER " k.c -o pasted " + flags.out.toStdString());
        VERIFY_STATUS(runProgram(cli, "sh", "build.sh"), 0);
        QCOMPARE(runProgram(cli, qtText(cli.folder / "pasted")).out, printed);

        VERIFY_STATUS(cli("export --study s.db --format cmake --name app --out tuned.cmake"), 0);
        writeFile(cli.folder / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(app C)\n"
                                                 "add_executable(app k.c)\ninclude(tuned.cmake)\n");
        VERIFY_STATUS(runProgram(cli, CMAKE_PROGRAM, "-S . -B build -DCMAKE_C_COMPILER=" C_COMPILER), 0);
        VERIFY_STATUS(runProgram(cli, CMAKE_PROGRAM, "--build build"), 0);
        QCOMPARE(runProgram(cli, qtText(cli.folder / "build/app")).out, printed);

        const QJsonDocument json = cli("export --study s.db --format config").json();
        QVERIFY(json["TILE"] == 4 && json["LOOP"] == "GCC unroll {TILE}");
    }

    void constraintsMeanInCWhatTheyDoInTheSearch() {
        const std::vector<std::string> rules = {"n % TILE == 0 and m % 3 != 1",
                                                "TILE <= n < 3 * m or not n",
                                                "n // -TILE == m - 5 or n % -3 == -1",
                                                "n / TILE >= 1.5",
                                                "n & (n - 1) == 0 or (n | 1) ^ 2 == ~m",
                                                "n >> 1 << 1 == n",
                                                "min(m, n) > 2 if KIND == 'a' else max(m, n) < 5",
                                                "abs(m - n) in [0, 2, TILE] and n not in range(3)",
                                                "all(size % 2 == 0 for size in [m, n]) or sum([m, n]) ** 2 > 200",
                                                "n % (TILE - 4) == 1",
                                                "len(range(n)) > 2"};
        const Cli cli;
        std::string cases, expected;
        writeFile(cli.folder / "k.c", "void f(float* out, int m, int n) {}");
        for (std::size_t index = 0; index < rules.size(); ++index) {
            writeFile(cli.folder / "k.toml", concat(R"(source = "k.c"
                entry = "f"
                knobs = { TILE = [1, 4], KIND = ["a"] }
                args = [{ name = "out", type = "f32", role = "output", size = 1 },
                        { name = "m", type = "i32", value = 5 }, { name = "n", type = "i32", value = 8 }]
                constraints = )",
                                                    "[\"TILE == 1 or (", rules[index], ")\"]"));
            const CallRules live(readKernelFile(cli.folder / "k.toml"), {{"TILE", std::int64_t{4}}, {"KIND", "a"}});
            const CallRules::Translation translation = live.inC();
            const bool isLast = index + 1 == rules.size();
            QCOMPARE(translation.untranslated.size(), isLast ? 1U : 0U);
            cases += concat("case ", index, ": return ", translation.code, " && !tw_doubt;\n");
            for (std::int64_t pair = 0; pair < 400; ++pair) {
                const std::int64_t n = pair % 20 - 5;
                expected += (isLast ? n == 8 : live.hold({pair / 20 - 5, n})) ? "1" : "0";
            }
        }
        const Fields fields{{"UNDEFINE", ""},   {"ENTRY", "f"},         {"NAME", "f"},           {"FILES", "\"none\""},
                            {"SIZES", "0"},     {"SCALARS", "0, 0"},    {"WINNERS", "{0, {0}}"}, {"PARAMETERS", "void"},
                            {"ADDRESSES", "0"}, {"BINDS_LOOSELY", "0"}, {"CASES", cases}};
        writeFile(cli.folder / "rules.c", concat(filled(templates::sizes_c_in, fields), R"(int main(void) {
            for (int i = 0; i < 400 * )",
                                                 rules.size(), R"(; ++i) {
                const double v[] = {i % 400 / 20 - 5, i % 20 - 5};
                putchar('0' + tw_may_serve(i / 400, v));
            }})"));
        const QString libraries = hostTarget().os == Os::Linux ? " -ldl -lm" : "";
        VERIFY_STATUS(runProgram(cli, C_COMPILER, "-Wall -Werror rules.c -o rules.exe" + libraries), 0);
        QCOMPARE(runProgram(cli, qtText(cli.folder / "rules.exe")).out.toStdString(), expected);
    }

    void eachSizeGetsTheNearestWinnerThatIsRightThere() {
        const KernelCli cli;
        // Each case but the baseline is quick at one size. The first has limits, the second is wrong at odd sizes, and
        // the third declares what it needs.
        writeSized(cli, R"(
            if (CASE != (n == 128 ? 1 : n == 1024 ? 2 : 3) && (n == 128 || n == 1024 || n == 8192))
                for (volatile int i = 0; i < 1000000; ++i) {}
            if (CASE == 1 && (n < 10 || n > 9000)) return;
            if (CASE == 2) n &= ~1;
            if (CASE == 3) n &= ~7;)",
                   "knobs.CASE = [0, 1, 2, 3]\nsizes.n = [128, 1024, 8192]\nconstraints = ['CASE != 3 or n % 8 == 0']");
        VERIFY_STATUS(cli.tune(), 0);
        const Result result = cli(toLibrary);
        VERIFY_STATUS(result, 0);
        const auto servedBy = [&](int size) {
            return result.json()["configs"][size]["serves"].toString().toStdString();
        };
        VERIFY_HAS(servedBy(0), "n from 17 to 8192; it fails at ");
        VERIFY_HAS(servedBy(1), "only m=3, n=1024, since it fails at n=1025 (wrong_result)");
        VERIFY_HAS(servedBy(2), "n from 8 up, where CASE != 3 or n % 8 == 0");
        VERIFY_HAS(result.err.toStdString(), servedBy(1).c_str());
        VERIFY_HAS(contentsOf(cli.folder / "out/include/fast.h"), servedBy(1).c_str());
        {
            const Sized entry(cli);
            for (int n = -2; n < 12000; n += n < 1100 ? 1 : 37) {
                QVERIFY2(entry.serving(n) >= 0, qPrintable(QString::number(n)));
            }
            const std::vector<int> sizes{-1, 0, 3, 8, 128, 333, 1016, 1023, 1024, 1032, 5001, 8192, 9001, 400000};
            QCOMPARE(transformed(sizes, [&](int n) { return entry.serving(n); }),
                     (std::vector{0, 0, 0, 3, 1, 1, 1, 1, 2, 3, 1, 3, 0, 3}));
            QVERIFY(entry.serving(1024, 4) % 2 == 1);
        }
        QCOMPARE(partsIn(cli).size(), 4);

        VERIFY_STATUS(cli(toLibrary + trialOption(cli, "CASE=1", "scale_n1024")), 0);
        QCOMPARE(Sized(cli).serving(1024), 1);
        QCOMPARE(partsIn(cli).size(), 3);
        VERIFY_STATUS(cli(toLibrary + "--task scale_n1024"), 0);
        VERIFY_HAS(contentsOf(cli.folder / "out/include/fast.h"), "checked only with n=1024.");
        QCOMPARE(partsIn(cli), QStringList());
    }

    void whatCannotBeCheckedOrFailsTogetherIsBounded() {
        const KernelCli cli;
        writeSized(cli, "if (n % 2) return; if (CASE == 1 && m < 4 && n < 4) return; if (CASE == 2) n &= ~3;",
                   "knobs.CASE = [0, 1, 2, 3]\nsizes = { m = [16], n = [32] }\ncheck.reference = 'plain'\n"
                   "constraints = ['CASE != 3 or len(range(n)) < 99']");
        VERIFY_STATUS(cli.tune(), 0);
        // The baseline fails at odd sizes too, so those say nothing against a winner.
        const Result together = cli(toLibrary + trialOption(cli, "CASE=1"));
        VERIFY_HAS(together.err.toStdString(), "The baseline or the reference fails at sizes such as m=16, n=33");
        QCOMPARE(Sized(cli).serving(500, 100), 1);
        QCOMPARE(Sized(cli).serving(2, 2), 0);

        VERIFY_HAS(cli(toLibrary + trialOption(cli, "CASE=2")).err.toStdString(), "since it fails at m=16, n=34");
        QCOMPARE(Sized(cli).serving(32, 16), 2);
        QCOMPARE(Sized(cli).serving(34, 16), 0);
        VERIFY_HAS(cli(toLibrary + trialOption(cli, "CASE=3")).err.toStdString(), "cannot be evaluated at the call");
        QCOMPARE(Sized(cli).serving(32, 16), 3);
        QCOMPARE(Sized(cli).serving(32, 17), 0);

        fs::remove(cli.folder / "k.toml");
        VERIFY_HAS(cli(toLibrary).out.toStdString(), "is gone, so the winners cannot be checked");
        VERIFY_STATUS(cli(toLibrary + "--task scale_m16_n32"), 0);
    }

    void dataFromFilesConfinesAWinner() {
        for (const bool hasResults : {false, true}) {
            const KernelCli cli;
            writeSized(cli, "", "knobs.CASE = [0, 1]\nsizes.n = [1]");
            writeFile(cli.folder / "in.npy", npyOf<float>(ElementType::F32, {1, 2, 3}));
            writeFile(cli.folder / "out.npy", npyOf<float>(ElementType::F32, {2, 4, 6}));
            cli.edit("k.toml", "role = \"input\"", "role = 'input', file = 'in.npy'");
            cli.edit("k.toml", "role = \"output\"",
                     hasResults ? "role = 'output', expected = 'out.npy'" : "role = 'output'");
            VERIFY_STATUS(cli.tune(), 0);
            VERIFY_HAS(cli(toLibrary + trialOption(cli, "CASE=1")).err.toStdString(),
                       hasResults ? "its right results come from a file" : "could be checked at no size");
            QCOMPARE(Sized(cli).serving(1), 1);
            QCOMPARE(Sized(cli).serving(2), 0);
        }
    }

    void aClientShipsAllPartsAndMissesNoneInSilence() {
        if (onWindows) {
            QSKIP("The client is built with CMake's default generator, which needs Visual Studio there.");
        }
        const KernelCli cli;
        writeSized(cli, "", "knobs.CASE = [0, 1]\nsizes.n = [64]");
        // Without -Bsymbolic, a module's own name for its kernel would lead back to the library's entry.
        writeFile(cli.folder / "s.toml",
                  "build = 'mine'\n[[build_function]]\nname = 'mine'\noutput = 'shared'\ncommand = ['" C_COMPILER
                  "', '-shared', '-fPIC', '{defines}', '{sources}', '-o', '{output}', '{libraries}']");
        VERIFY_STATUS(cli.tune("--settings s.toml"), 0);
        VERIFY_STATUS(cli(toLibrary + "--settings s.toml" + trialOption(cli, "CASE=1")), 0);
        writeFile(cli.folder / "main.c", R"(#include "fast.h"
            #include <stdio.h>
            int main(void) {
                float out[99], in[99] = {[98] = 4};
                int who;
                fprintf(stderr, "%d ", fast_load_error() != NULL);
                scale(out, in, &who, 3, 33);
                return printf("%d %g", who, out[98]) < 0;
            })");
        writeFile(cli.folder / "CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
            project(app C)
            find_package(fast REQUIRED PATHS out)
            add_executable(app main.c)
            target_link_libraries(app fast::fast)
            set_target_properties(app PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;@loader_path")
            fast_copy_runtime(app))");
        VERIFY_STATUS(runProgram(cli, CMAKE_PROGRAM, "-S . -B build -DCMAKE_C_COMPILER=" C_COMPILER), 0);
        VERIFY_STATUS(runProgram(cli, CMAKE_PROGRAM, "--build build"), 0);
        const std::string part = partsIn(cli).front().toStdString();
        fs::remove_all(cli.folder / "out");
        const Result whole = runProgram(cli, qtText(cli.folder / "build/app"));
        QCOMPARE(whole.err + whole.out, "0 1 8");

        fs::remove(cli.folder / "build" / part);
        const Result broken = runProgram(cli, qtText(cli.folder / "build/app"));
        QVERIFY(broken.status != 0 && broken.out.isEmpty());
        VERIFY_HAS(broken.err.toStdString(), concat("1 The library fast cannot load ", part).c_str());
    }
};

QTEST_GUILESS_MAIN(ShippingTest)
#include "test_shipping.moc"
