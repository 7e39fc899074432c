#include "engine/search/constraint_search.h"
#include "engine/search/tuner.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/wrapper.h"
#include "tests/workloads/source/kernel_folder.h"

#include <QStringEncoder>
#include <QTest>

#include <algorithm>
#include <set>

using namespace tw;
using namespace tw::test;

namespace {

const std::string head = "source = \"scale.c\"\nentry = \"scale\"\n";

/// The arguments start at line 7, and [check] is line 21.
const std::string sound = head + R"(constraints = ["TILE % UNROLL == 0"]
[knobs]
UNROLL = [1, 2, 3]
TILE = [16, 8]
)" + scaleArguments + "[check]\nreference = \"plain\"\nrtol = 1e-3\n";

struct Folder : ScratchFolder {
    Folder() {
        writeFile(*this / "scale.c", "/* void gone(void) {} */\nvoid plain(float* out, const float* in, int n) {}\n"
                                     "void scale(float* out, const float* in, int n) { TILE; UNROLL; }\n");
    }

    KernelFile read(const std::string& text) const {
        writeFile(*this / "k.toml", text);
        return readKernelFile(*this / "k.toml");
    }

    std::string mistakeIn(const std::string& text) const {
        try {
            read(text);
        } catch (const InputError& error) {
            return error.what();
        }
        return "none";
    }
};

std::string baselineOf(const KernelFile& kernel) {
    return textOf(kernel.space.configAt(kernel.space.baseline));
}

int validPoints(const Space& space) {
    int count = 0;
    Point point(space.knobs.size());
    do {
        count += space.isValid(point) ? 1 : 0;
    } while (stepForward(space, point));
    return count;
}

std::string npyFile(const std::string& dictionary, const std::string& values) {
    return concat("\x93NUMPY\1", '\0', static_cast<char>(dictionary.size()), '\0', dictionary, values);
}

} // namespace

class KernelFileTest : public QObject {
    Q_OBJECT

private slots:
    void readsKnobsInTheFilesOrder() {
        const KernelFile kernel = Folder().read("name = \"My  Scalé\"\n" + sound);
        QCOMPARE(baselineOf(kernel), "UNROLL=1,TILE=16");
        QCOMPARE(validPoints(kernel.space), 4);
        QCOMPARE(kernel.task().id, "my_scale");
        QVERIFY(!kernel.task().flop);
        QCOMPARE(kernel.call.rtol, 1e-3);
        QVERIFY(kernel.notices.empty());
    }

    void readsTheSameAsWindowsEditorsSaveIt() {
        const Folder folder;
        const std::string plain = Fingerprint(std::vector{folder.read(sound)}).text();
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
            const auto saved = [&](const std::string& text) {
                QStringEncoder encoder(encoding, QStringConverter::Flag::WriteBom);
                return QByteArray(encoder(QString::fromStdString(text).replace("\n", "\r\n"))).toStdString();
            };
            QCOMPARE(Fingerprint(std::vector{folder.read(saved(sound))}).text(), plain);
            VERIFY_HAS(folder.mistakeIn(saved(replaced(sound, "rtol", "rtl"))), "line 23: check.rtl");
        }
    }

    void namesLineKeyAndNearestName_data() {
        QTest::addColumn<QString>("old");
        QTest::addColumn<QString>("place");
        QTest::addColumn<QString>("remedy");
        const auto row = [](const char* old, const char* with, const char* place, const char* remedy) {
            QTest::newRow(with) << old << place << remedy;
        };
        row("entry", "entyr", "line 2: entyr", "did you mean 'entry'");
        row("[knobs]", "[knob]", "line 4: knob", "did you mean 'knobs'");
        row("scale.c", "scael.c", "line 1: source", "did you mean 'scale.c'");
        row("\"scale\"", "\"scal\"", "line 2: entry", "did you mean 'scale'");
        row("\"plain\"", "\"gone\"", "line 22: check.reference", "no function 'gone'");
        row("TILE %", "TILES %", "line 3: constraints", "nearest name is 'TILE'");
        row("[1, 2, 3]", "[3, 1]", "line 3: constraints", "the baseline, UNROLL=3,TILE=16, breaks");
        row("[1, 2, 3]", "[1, 'a']", "line 3: constraints", "needs a number");
        row("[16, 8]", "[]", "line 6: knobs.TILE", "no values");
        row("[16, 8]", "[8, 8]", "line 6: knobs.TILE", "given twice");
        row("[16, 8]", "{ flag = ['-O2'] }", "line 6: knobs.TILE.flag", "did you mean 'flags'");
        row("[16, 8]", "[8]\nflop = 3", "line 7: knobs.flop", "belongs at the top");
        row("\"f32\"", "\"float\"", "line 9: args.type", "did you mean 'f32'");
        row("\"f32\"", "\"f64\"", "line 9: args.type", "parameter 1 of scale is 'float* out'");
        row("\"f32\"", "\"i32\"", "line 9: args.type", "parameter 1 of scale is 'float* out'");
        row("\"i32\"", "\"f32\" ", "line 19: args.type", "parameter 3 of scale is 'int n'");
        row("\"i32\"", "\"i64\"", "line 19: args.type", "parameter 3 of scale is 'int n'");
        row("\"i32\"", "\"u32\"", "line 19: args.type", "parameter 3 of scale is 'int n'");
        row("value = 1009", "size = 1\nrole = 'input'", "line 19: args.type", "is a buffer");
        row("[check]", "[[args]]\nname = 'm'\ntype = 'i32'\nvalue = 1\n[check]", "line 7: args", "has 3 parameters");
        row("\"scale.c\"", R"("src\blur.c")", "line 1", "backslash starts an escape");
        row("\"scale.c\"", R"("C:\Users\me\scale.c")", "line 1", "backslash starts an escape");
        row("\"scale.c\"", "\"scale.c\"\ninclude_paths = [\"lib\\tools\"]", "line 2: include_paths", "backslash");
        row("\"scale.c\"", "\"scale.c\"\nflags = [\"-Ilib\\new\"]", "line 2: flags", "backslash");
        row("[16, 8]", "['16', '8']", "line 3: constraints", "needs a number");
        row("value = 1009", "value = 'n + 1'", "line 20: args.value", "depends on itself");
        row("size", "szie", "line 10: args.szie", "did you mean 'size'");
        row("1009", "-1", "line 10: args.size", "at least 1");
        row("1009", "'2 * m'", "line 10: args.size", "nearest name is 'n'");
        row("1009", "10 09", "line 10: size", "TOML");
        row("\"output\"", "\"out\"", "line 11: args.role", "did you mean 'output'");
        row("\"output\"", "\"input\"", "line 7: args", "no result could be checked");
        row("\"input\"", "'input'\nrange = [1, 0]", "line 17: args.range", "lowest value");
        row("\"input\"", "'input'\nfile = 'scale.c'", "line 17: args.file", "not a .npy file");
        row("value = 1009", "value = 3000000000", "line 20: args.value", "to 2147483647");
        row("rtol = 1e-3", "rtol = '1 / m'", "line 23: check.rtol", "'m' is unknown");
    }

    void namesLineKeyAndNearestName() {
        QFETCH(QString, old);
        QFETCH(QString, place);
        QFETCH(QString, remedy);
        const std::string message = Folder().mistakeIn(replaced(sound, old.toStdString(), QTest::currentDataTag()));
        VERIFY_HAS(message, "k.toml, " + place + ": ");
        VERIFY_HAS(message, remedy);
    }

    void refusesTextThatIsNotUtf8() {
        const Folder folder;
        VERIFY_HAS(folder.mistakeIn(head + "# Gr\xf6\xdf"
                                           "e\r\n"),
                   "line 3: it is not UTF-8 text; save the file as UTF-8");
        VERIFY_HAS(folder.mistakeIn(sound + "# caf\xc3"), "as UTF-8");
        const QByteArray unmarked = QStringEncoder(QStringConverter::Utf16LE)(QString::fromStdString(sound));
        VERIFY_HAS(folder.mistakeIn(unmarked.toStdString()), "as UTF-8");
    }

    void takesBackslashesThatAreNoEscapes() {
        const Folder folder;
        for (const char* path : {R"('.\scale.c')", R"(".\\scale.c")"}) {
            QCOMPARE(folder.mistakeIn(replaced(sound, "\"scale.c\"", path)), "none");
        }
    }

    void refusesToCompareAQuotedNumberWithANumber() {
        const Folder folder;
        const auto mistakeWith = [&](const std::string& rule, const std::string& values) {
            return folder.mistakeIn(
                concat(head, "constraints = [\"", rule, "\"]\nknobs.U = ", values, "\n", scaleArguments));
        };
        for (const char* rule : {"U != 2", "not 2 == U", "U not in [2, 8]", "(U, 1) != (2, 1)"}) {
            VERIFY_HAS(mistakeWith(rule, "['1', '2']"), "compares the text '1' with the number 2");
        }
        VERIFY_HAS(mistakeWith("U != '2'", "[1, 2]"), "compares the text '2' with the number 1");
        QCOMPARE(mistakeWith("U != '2'", "['1', '2']"), "none");
        QCOMPARE(mistakeWith("U != 2", "['AUTO', 2]"), "none");
    }

    void noticesKnobsThatDoNothing() {
        const Folder folder;
        writeFile(folder / "scale.c", "#define TILE 4\nvoid plain() {} void scale() {} // UNROLL\n");
        const std::string notices = join(folder.read(sound).notices, " ");
        VERIFY_HAS(notices, "UNROLL appears nowhere");
        VERIFY_HAS(notices, "defines TILE itself");
    }

    void turnsKnobsIntoMacrosFlagsAndPragmas() {
        const KernelFile kernel = Folder().read(head + R"(flags = ["-O{LEVEL}"]
[knobs]
LEVEL = [3]
WEIGHT = [2.0]
ON = [true]
MATH = { flags = ["-ffast-math -fno-trapping-math"] }
LOOP = { pragma = ["GCC unroll {LEVEL}"] }
)" + scaleArguments);
        const Config config = kernel.space.configAt(kernel.space.baseline);
        const NamedTexts macros = {
            {"LEVEL", "3"}, {"WEIGHT", "2.0"}, {"ON", "1"}, {"LOOP", "_Pragma(\"GCC unroll 3\")"}};
        QCOMPARE(macrosOf(config, kernel.knobKinds), macros);
        QCOMPARE(join(flagsOf(kernel.flags, config, kernel.knobKinds), "|"), "-O3|-ffast-math|-fno-trapping-math");
    }

    void servesHugeTinyAndEmptySpaces() {
        const Folder folder;
        std::string knobs = "[knobs]\n";
        for (const char name : std::string_view("ABCDEF")) {
            knobs += concat(name, " = \"range(100)\"\n");
        }
        const auto with = [&](const std::string& rules, const std::string& table) {
            return concat(head, "constraints = [", rules, "]\n", table, scaleArguments);
        };
        const Space huge = folder.read(with("'A <= B'", knobs)).space;
        QCOMPARE(huge.cartesianSize(), 1e12);
        const Space tiny = folder.read(with("'A == B'", "[knobs]\nA = [1, 2, 3]\nB = 'range(1, 20)'\n")).space;
        for (const std::string& tuner : tunerNames()) {
            const std::vector<Point> points = makeTuner(tuner, huge, {})->propose(8);
            QCOMPARE(std::ranges::count_if(points, [](const Point& point) { return point[0] <= point[1]; }), 8);
            QCOMPARE(makeTuner(tuner, tiny, {})->propose(8).size(), 3U);
        }
        const std::string message = folder.mistakeIn(with("'A > B', 'C < 50', 'A < B'", knobs));
        VERIFY_HAS(message, "together: 'A > B' and 'A < B'.");
    }

    void takesKnobsAndConstraintsFromT1() {
        const Folder folder;
        const std::string t1 = R"json({"ConfigurationSpace": {"TuningParameters": [
            {"Name": "TILE", "Type": "int", "Values": "[2**i for i in range(4)]", "Default": 4},
            {"Name": "UNROLL", "Type": "int", "Values": "[0] + list(range(2, 5))", "Default": [2]},
            {"Name": "ON", "Type": "bool", "Values": "[True, False]"}],
            "Conditions": [{"Expression": "TILE % UNROLL == 0", "Parameters": ["TILE"]}]}})json";
        writeFile(folder / "t1.json", t1);
        const std::string text = head + "t1 = 't1.json'\nconstraints = ['ON']\n" + scaleArguments;
        const KernelFile kernel = folder.read(text);
        QCOMPARE(baselineOf(kernel), "TILE=4,UNROLL=2,ON=1");
        // Four of them divide by zero, which Kernel Tuner lets pass.
        QCOMPARE(validPoints(kernel.space), 9);

        writeFile(folder / "t1.json", replaced(t1, "[2]", "3"));
        const KernelFile repaired = folder.read(text);
        QVERIFY(repaired.space.isValid(repaired.space.baseline));
        VERIFY_HAS(repaired.notices.front(), "UNROLL=3,ON=1, breaks");
        writeFile(folder / "t1.json", "{\"cache\": {}}");
        VERIFY_HAS(folder.mistakeIn(text), "t1.json: it is not a sound T1 file");
    }

    // The counts are those that Python's eval gives.
    void countsTheConfigsOfRealT1Files() {
        if (!qEnvironmentVariableIsSet("TUNEWRIGHT_TEST_DATA")) {
            QSKIP("TUNEWRIGHT_TEST_DATA is not set");
        }
        const auto countOf = [](const char* name) {
            const std::string data = qEnvironmentVariable("TUNEWRIGHT_TEST_DATA").toStdString();
            return validPoints(Folder().read(concat(head, "t1 = '", data, name, "'\n", scaleArguments)).space);
        };
        QCOMPARE(countOf("/kerneltuner/t1_convolution_milo.json"), 4362);
        QCOMPARE(countOf("/kerneltuner/t1_gemm_milo.json"), 116928);
    }

    void drawsTheSameValuesWithinTheRange() {
        const KernelFile kernel = Folder().read(replaced(sound, "\"input\"", "'input'\nrange = [2, 3]"));
        const Argument& in = kernel.call.arguments[1];
        const std::vector<float> values = Tensor{{in.type, {in.size}}, initialBytes(in)}.floats();
        QVERIFY(std::ranges::min(values) >= 2 && std::ranges::max(values) <= 3);
        QVERIFY(std::set(values.begin(), values.end()).size() > 1000);
        QCOMPARE(initialBytes(in), initialBytes(Argument(in)));
    }

    void readsNpyInEveryOrder() {
        const Folder folder;
        const std::string columns("\0\1\0\4\0\2\0\5\0\3\1\0", 12);
        writeFile(folder / "a.npy", npyFile("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n", columns));
        QCOMPARE(readNpy(folder / "a.npy").floats(), (std::vector<float>{1, 2, 3, 4, 5, 256}));
        const auto as = [&](ElementType type, int size) {
            return errorCodeOf([&] { fileBytes({"in", type, Role::Input, size}, folder / "a.npy"); });
        };
        QCOMPARE(as(ElementType::F64, 6), "none");
        QCOMPARE(as(ElementType::F64, 7), "bad_npy");
        QCOMPARE(as(ElementType::U8, 6), "bad_npy");
    }

    void refusesDamagedNpy() {
        const Folder folder;
        const std::string whole = npyOf<double>(ElementType::F64, {1.5, -2});
        writeFile(folder / "a.npy", whole);
        QCOMPARE(readNpy(folder / "a.npy").floats(), (std::vector<float>{1.5, -2}));
        std::vector<std::string> damaged = {replaced(whole, "<f8", "<c8"), replaced(whole, "(2,", "(x,"),
                                            replaced(whole, "descr", "other"), "PK\3\4 an archive",
                                            npyFile("{'descr': '<f4', 'shape': (4294967296, 4294967296)}", "")};
        for (std::size_t size = 0; size < whole.size(); ++size) {
            damaged.push_back(whole.substr(0, size));
        }
        for (const std::string& bytes : damaged) {
            writeFile(folder / "a.npy", bytes);
            QCOMPARE(errorCodeOf([&] { readNpy(folder / "a.npy"); }), "bad_npy");
        }
    }
};

QTEST_GUILESS_MAIN(KernelFileTest)
#include "test_kernel_file.moc"
