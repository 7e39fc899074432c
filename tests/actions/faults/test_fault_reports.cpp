// What is told of a failure and of a listing: the pure parts, then the command line with a real compiler.
#include "engine/actions/inspect/assembly/assembly.h"
#include "engine/runner/own_kernels/wrong_places.h"
#include "engine/toolchains/tool_process.h"
#include "tests/actions/faults/flawed_kernel.h"

#include <QFileInfo>

#include <functional>

using namespace tw;
using namespace tw::test;

namespace {

WrongPlaces placesWhere(std::int64_t size, const std::vector<std::int64_t>& scalars,
                        const std::function<bool(std::int64_t)>& isWrong) {
    std::vector<Stretch> wrong;
    for (std::int64_t index = 0; index < size; ++index) {
        if (isWrong(index) && !wrong.empty() && wrong.back().end == index) {
            ++wrong.back().end;
        } else if (isWrong(index)) {
            wrong.push_back({index, index + 1});
        }
    }
    return wrongPlacesOf(wrong, size, scalars);
}

/// Of 70 rows of 100.
std::string wordsOfGrid(const std::function<bool(std::int64_t row, std::int64_t column)>& isWrong) {
    return placesWhere(7000, {70, 100}, [&](std::int64_t index) { return isWrong(index / 100, index % 100); }).words;
}

// The entry copies in a deeper loop than it computes in, and calls the work. The reference is not reached.
constexpr std::string_view listedSource = R"(typedef float four __attribute__((vector_size(16)));
void reference(float* c, const float* a, int n) {
    for (int h = 0; h < n; ++h) for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) for (int k = 0; k < n; ++k)
        c[h + i + j] += a[k] * a[j] / c[k];
}
__attribute__((noinline)) static void work(four* c, const four* a, long n) {
    for (long j = 0; j < n; ++j) {
        c[j] += a[j] * a[j + 1] * a[j + 2] + a[j + 3] * a[j + 4];
    }
}
void entry(float* c, float* a, long n) {
    for (long i = 0; i < n; ++i) for (long j = 0; j < n; ++j) for (long k = 0; k < n; ++k)
        ((volatile float*)a)[i + j * n + k] = ((volatile float*)c)[k * n];
    for (long i = 0; i < n; ++i)
        work((four*)c + i, (const four*)a, n);
}
)";

// Every vector register is lost between the load of a value and its use.
constexpr std::string_view spillingSource = R"(typedef float four __attribute__((vector_size(16)));
void entry(four* c, long n) {
    for (long j = 0; j < n; ++j) {
        four value = c[j] * c[j + 1];
        __asm__ volatile("" ::: "memory", CLOBBERED);
        c[j] += value;
    }
}
)";

} // namespace

class FaultReportsTest : public QObject {
    Q_OBJECT

    Cli cli_;

    Result inspect(int trial, const QString& more) const {
        return cli_(QString("inspect --study s.tw --trial %1 ").arg(trial) + more);
    }

    static bool isLast(const QString& path, const char* name) { return QFileInfo(path).fileName() == name; }

    static std::optional<Assembly> compiled(const QString& compiler, std::string_view source) {
        const ScratchFolder folder;
        writeFile(folder / "é k.c", std::string(source));
        const bool isArm = compiler.contains("arm64") || compiler.contains("aarch64");
        std::vector<std::string> registers(isArm ? 32 : 16);
        for (std::size_t index = 0; index < registers.size(); ++index) {
            registers[index] = concat(isArm ? "\"v" : "\"xmm", index, "\"");
        }
        Words command = splitWords(compiler.toStdString());
        append(command, {"-O2", "-g", "-S", "-DCLOBBERED=" + join(registers, ","), "é k.c", "-o", "k.s"});
        if (!runTool({command, {}, folder.path(), 120}).failure.empty()) {
            return std::nullopt;
        }
        return readAssembly(asText(contentsOf(folder / "k.s")).toStdString(),
                            [](std::string_view name) { return name == "entry" || name == "_entry"; });
    }

private slots:
    void initTestCase() {
        if (hasCompiler()) {
            VERIFY_STATUS(tuneFlawedKernel(cli_), 0);
        }
    }

    void wrongPlacesArePutInWords() {
        const auto words = [](const std::function<bool(std::int64_t)>& isWrong) {
            return placesWhere(1024, {1024}, isWrong).words;
        };
        QCOMPARE(words([](auto i) { return i >= 1000; }), "from index 1000 to the end");
        QCOMPARE(words([](auto i) { return i == 17; }), "only at index 17");
        QCOMPARE(words([](auto i) { return i >= 0; }), "everywhere");
        QCOMPARE(words([](auto i) { return i % 48 >= 45; }), "the last 3 of every 48");
        QCOMPARE(words([](auto i) { return i % 48 >= 45 && i < 500; }), "3 of every 48 from 45 to 479");
        QCOMPARE(words([](auto i) { return i == 0 || i > 1021; }), "the first value and the last 2 values");
        QCOMPARE(words([](auto i) { return i == 3 || i == 9 || i == 700; }), "in 3 places from index 3 to index 700");

        QCOMPARE(wordsOfGrid([](auto, auto x) { return x >= 97; }), "the last 3 of each row of 100");
        QCOMPARE(wordsOfGrid([](auto y, auto) { return y >= 67; }), "the last 3 rows, of 100 values each");
        QCOMPARE(wordsOfGrid([](auto y, auto x) { return y >= 64 || x >= 96; }),
                 "the last 4 of each row of 100, and the last 6 rows");
        QCOMPARE(wordsOfGrid([](auto y, auto x) { return y >= 64 && x >= 96; }),
                 "the last 4 columns of the last 6 rows, in rows of 100");
        QCOMPARE(wordsOfGrid([](auto y, auto x) { return x >= 97 && y * x != 99; }),
                 "some values in the last 3 columns, in rows of 100");
        QCOMPARE(wordsOfGrid([](auto, auto x) { return x % 16 == 15; }),
                 "columns: the last of every 16, in each row of 100");
        const auto onBorder = [](std::int64_t i) { return i < 10 || i >= 90 || i % 10 == 0 || i % 10 == 9; };
        QCOMPARE(placesWhere(100, {8}, onBorder).words,
                 "the first column and the last column of each row of 10, and the first row and the last row");
    }

    void theMapShowsEveryWrongValueAndNoOther() {
        const ErrorMap one = placesWhere(1021 * 1021, {1021}, [](auto i) { return i == 1021 * 1021 - 1; }).map;
        QCOMPARE(one.rows, 1021);
        const std::string cells = join(one.cells, "");
        QCOMPARE(cells, std::string(cells.size() - 1, '0') + '1');
        QCOMPARE(errorMapFrom(textOf(one)).value().cells, one.cells);
        QCOMPARE(textOf(placesWhere(5, {}, [](auto i) { return i % 3 == 1; }).map), "1x5 09009");
        // One value tells nothing about whether rows have 70 or 100.
        QCOMPARE(placesWhere(7000, {70, 100}, [](auto i) { return i == 17; }).map.rows, 1);
        for (const char* damaged : {"", "1x5", "1x5 ", "0x5 09", "2x2 09 0", "1x2 0…", "x 09"}) {
            QVERIFY2(!errorMapFrom(damaged), damaged);
        }
        QVERIFY(stackFrom("11a0 zz").empty());
    }

    void listingsAreRead_data() {
        QTest::addColumn<QString>("compiler");
        for (const char* compiler :
             {"x86_64-linux-gnu-gcc -fPIC", "aarch64-linux-gnu-gcc", "x86_64-w64-mingw32-gcc",
              "clang --target=x86_64-linux-gnu -mavx2 -mfma", "clang --target=x86_64-linux-gnu -masm=intel",
              "clang --target=x86_64-pc-windows-msvc", "clang --target=x86_64-apple-macos",
              "clang --target=arm64-apple-macos", "clang --target=aarch64-linux-gnu"}) {
            QTest::newRow(compiler) << QString(compiler);
        }
    }

    void listingsAreRead() {
        QFETCH(const QString, compiler);
        const std::optional<Assembly> code = compiled(compiler, listedSource);
        if (!code) {
            QSKIP("That compiler is not installed.");
        }
        const std::string text = code->text();
        VERIFY_SAYS(code->functionName, "work");
        QVERIFY2(code->hotLoop, text.c_str());
        const InstructionCounts loop = code->hotLoop->counts;
        QVERIFY2(loop.vector >= 5 && loop.vector < loop.instructions && loop.spills == 0, text.c_str());
        QVERIFY(code->function.counts.instructions > loop.instructions);
        for (const AssemblyLine& line : code->lines) {
            if (line.inHotLoop && line.text.find("mul") != std::string::npos) {
                QCOMPARE(line.line, 8);
                VERIFY_SAYS(code->files.at(line.file), "é k.c");
            }
        }
        for (const char* noise : {".loc", ".cfi", ".cv_", ".seh", "debug", "Ltmp", "LVL", ".byte", ".quad"}) {
            QVERIFY2(text.find(noise) == std::string::npos, text.c_str());
        }

        const Assembly spilling = compiled(compiler, spillingSource).value();
        const InstructionCounts spilled = spilling.hotLoop.value().counts;
        // A store and a load for each turn, however often the loop is unrolled.
        QVERIFY2(spilled.spills >= 2 && spilled.spills % 2 == 0, spilling.text().c_str());
    }

    void aListingInMicrosoftsFormIsRead() {
        const Assembly code = readAssembly(
            "; Listing generated by Microsoft (R) Optimizing Compiler\r\n\r\nINCLUDELIB LIBCMT\r\nPUBLIC\tentry\r\n"
            "pdata\tSEGMENT\r\n$pdata$entry DD imagerel $LN9\r\n\tDD\timagerel $LN9+40\r\npdata\tENDS\r\n"
            "; File C:\\a b\\k.c\r\n_TEXT\tSEGMENT\r\ntv70 = 8\r\nentry\tPROC\t\t\t; COMDAT\r\n\r\n"
            "; 3    :     for (int i = 0; i < n; ++i)\r\n\r\n$LN9:\r\n\txor\teax, eax\r\n\tnpad\t6\r\n$LL4@entry:\r\n"
            "\r\n; 4    :         c[i] *= s; // why: so\r\n\r\n\tvmovups\tymm1, YMMWORD PTR tv70[rsp]\r\n"
            "\tvmulps\tymm0, ymm1, YMMWORD PTR [rcx+rax*4]\r\n\tvmovups\tYMMWORD PTR [rcx+rax*4], ymm0\r\n"
            "\tadd\trax, 8\r\n\tcmp\trax, 1024\t\t; 00000400H\r\n\tjl\tSHORT $LL4@entry\r\n\r\n"
            "; 5    : }\r\n\r\n\tret\t0\r\nentry\tENDP\r\n_TEXT\tENDS\r\nEND\r\n",
            [](std::string_view name) { return name == "entry"; });
        QCOMPARE(textOf(code.function.counts), "8 instructions, 3 vector, 1 spill");
        QCOMPARE(textOf(code.hotLoop.value().counts), "6 instructions, 3 vector, 1 spill");
        QCOMPARE(code.lines.size(), 10U);
        const AssemblyLine& first = code.lines.at(code.hotLoop->firstLine + 1);
        QCOMPARE(concat(code.files.at(first.file), ":", first.line), "C:\\a b\\k.c:4");
    }

    void onlyACycleIsALoop() {
        const auto isEntry = [](std::string_view name) { return name == "f"; };
        QVERIFY(!readAssembly("f:\n\tje .L2\n.L1:\n\tret\n.L2:\n\tincq %rax\n\tjmp .L1\n", isEntry).hotLoop);
        QCOMPARE(readAssembly("f:\n1:\tdecq %rax\n\tjnz 1b\n1:\tret\n", isEntry).hotLoop.value().counts.instructions,
                 2);
        for (const char* odd :
             {"", ":", "f:", "f:\n\tjmp", ".loc 9 9\nf:\n\tcall f\n.file 1 \"\\", "\t.cfi_startproc"}) {
            QVERIFY2(!readAssembly(odd, isEntry).hotLoop, odd);
        }
    }

    void anOperatorHasItsLoopAndCounts() {
        VERIFY_STATUS(cli_("tune dense:m=64,n=64,k=64 --study dense.tw --trials 1"), 0);
        const QJsonDocument shown = cli_("inspect --study dense.tw --trial 1 --show assembly --json").json();
        const QJsonValue loop = shown["hot_loop"];
        QVERIFY(2 * loop["vector"].toInt() > loop["instructions"].toInt());
        QCOMPARE(loop["spills"], 0);
        QVERIFY(!shown["function"]["name"].toString().endsWith("_pack"));
        QCOMPARE(cli_("rerun --study dense.tw --trial 1 --sanitize --json").errorCode(), "no_sanitizer");
    }

    void failuresAreTracedToTheirLines() {
        if (!hasCompiler()) {
            QSKIP("There is no compiler.");
        }
        QCOMPARE(inspect(ShortRows, "--json").json()["facts"]["wrong_where"], "the last 3 of each row of 61");
        VERIFY_SAYS(inspect(ShortRows, "").out, "....##\n");
        QCOMPARE(inspect(ShortRows, "--show stack --json").errorCode(), "no_stack");

        const Result wild = inspect(WildPointer, "--show stack --json");
        VERIFY_STATUS(wild, 0);
        QStringList frames;
        for (const QJsonValue frame : wild.json()["frames"].toArray()) {
            frames << frame["function"].toString() + ':' + QString::number(frame["line"].toInt()) +
                          (frame["inlined"].toBool() ? " inlined" : "");
        }
        QCOMPARE(frames.join(", "),
                 QString("store:%1 inlined, poke:%2, product:%3").arg(storeLine).arg(pokeLine).arg(wildLine));
        QVERIFY(isLast(wild.json()["place"]["file"].toString(), "st ore.h"));
        const Result overrun = inspect(FarOverrun, "--show stack");
        VERIFY_SAYS(overrun.out, "> 2 |     *where = value;");
        VERIFY_SAYS(overrun.out, QString("product at k.c:%1").arg(overrunLine));
    }

    void theSanitizerFindsWhatGuardPagesMiss() {
        if (!hasCompiler()) {
            QSKIP("There is no compiler.");
        }
        // A user's options for any sanitizer must not hide the report.
        for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"}) {
            cli_.environment.insert(name, cli_.environment.value(name) + ":print_summary=0");
        }
        const QString rerun = "rerun --study s.tw --sanitize --json --trial %1";
        const Result found = cli_(rerun.arg(NearOverread));
        if (found.errorCode() == "no_sanitizer") {
            QSKIP("The compiler has no AddressSanitizer.");
        }
        VERIFY_STATUS(found, 1);
        VERIFY_SAYS(found.json()["summary"].toString(), "a read of 4 bytes at a[1220]");
        QCOMPARE(found.json()["place"]["line"], overreadLine);
        const Result clean = cli_(rerun.arg(ShortRows));
        VERIFY_STATUS(clean, 0);
        QCOMPARE(clean.json()["found_error"], false);
        QCOMPARE(cli_(rerun.arg(Typo)).errorCode(), "build_failed");
        QCOMPARE(cli_(rerun.arg(Typo) + " --group").errorCode(), "bad_option");
    }

    void aCompilerWithoutTheSanitizerIsNamed() {
        NEEDS("sh");
        NEEDS("cc");
        Cli cli;
        writeScript(cli.folder / "plain-cc",
                    R"(case "$*" in *-fsanitize*) echo "cc: error: unknown option" >&2; exit 1;; esac
exec cc "$@")");
        cli.environment.insert("CC", '"' + qtText(cli.folder / "plain-cc") + '"');
        VERIFY_STATUS(tuneFlawedKernel(cli), 0);
        const Result refused = cli(QString("rerun --study s.tw --sanitize --json --trial %1").arg(WildPointer));
        QCOMPARE(refused.errorCode(), "no_sanitizer");
        VERIFY_SAYS(refused.out, "has no AddressSanitizer");
    }

    void twoTrialsAreCompared() {
        if (!hasCompiler()) {
            QSKIP("There is no compiler.");
        }
        const QString against = QString("--show assembly --against %1").arg(AlsoSound);
        const QJsonDocument both = inspect(Sound, against + " --json").json();
        QCOMPARE(both["against"]["id"], AlsoSound);
        QVERIFY(both["against"]["text"] != both["text"]);
        const QJsonArray lines = both["lines"].toArray();
        QCOMPARE(lines.size(), both["text"].toString().count('\n'));
        QVERIFY(std::any_of(lines.begin(), lines.end(), [](const QJsonValue& line) {
            return line["hot"].toBool() && line["line"] == productLine && isLast(line["file"].toString(), "k.c");
        }));
        QCOMPARE(inspect(Sound, against).out.split('\n').value(2).count("Hot loop: "), 2);
        QCOMPARE(inspect(Sound, "--against 2 --json").errorCode(), "bad_option");
        QCOMPARE(inspect(Sound, "--show assembly --against 99 --json").errorCode(), "unknown_trial");
    }

    // Last, since it edits the source.
    void anEditNeverGivesAWrongLine() {
        if (!hasCompiler()) {
            QSKIP("There is no compiler.");
        }
        writeFile(cli_.folder / "k.c", concat("/* Two\n   lines */\n", flawedSource));
        const QJsonDocument moved = inspect(FarOverrun, "--show stack --json").json();
        QCOMPARE(moved["frames"][1]["line"], overrunLine + 2);
        QVERIFY(moved["caveat"].isNull());

        writeFile(cli_.folder / "k.c", concat("int added;\n", flawedSource));
        const QJsonDocument edited = inspect(FarOverrun, "--show stack --json").json();
        QCOMPARE(edited["frames"][1]["line"], overrunLine + 1);
        VERIFY_SAYS(edited["caveat"].toString(), "have changed");

        writeFile(cli_.folder / "k.c", asText(flawedSource).replace("m * n + 100, 1", "5, 7").toStdString());
        QCOMPARE(inspect(FarOverrun, "--show stack --json").errorCode(), "source_changed");
        const QString rerun = "rerun --study s.tw --group --trial %1";
        QCOMPARE(cli_(rerun.arg(FarOverrun) + " --json").rows().at(0)["fate"], "fails_otherwise");
        VERIFY_SAYS(cli_(rerun.arg(WildPointer)).out, QString("Trial %1 fails as before.").arg(WildPointer));
        writeFile(cli_.folder / "k.c", asText(flawedSource).replace("undeclared", "0").toStdString());
        VERIFY_SAYS(cli_(rerun.arg(Typo)).out, QString("Trial %1 passes now: ").arg(Typo));
    }
};

QTEST_GUILESS_MAIN(FaultReportsTest)
#include "test_fault_reports.moc"
