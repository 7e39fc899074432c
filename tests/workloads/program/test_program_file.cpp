// Reading a kernel file that has [command], and filling its placeholders in.
#include "engine/search/constraint_search.h"
#include "engine/workloads/source/fingerprint.h"
#include "tests/workloads/source/kernel_folder.h"

#include <QTest>

#include <algorithm>

using namespace tw;
using namespace tw::test;

namespace {

const std::string plainRun = "[command]\nrun = ['solver']\n";

const std::string everyKey = "name = 'résumé'\n"
                             "constraints = ['TILE >= THREADS']\n"
                             "[knobs]\n"
                             "TILE = [16, 8]\n"
                             "THREADS = { range = [1, 4], default = 2 }\n"
                             "LEVEL = { flags = ['-O2 -g', ''] }\n"
                             "[command]\n"
                             "build = ['cc', '{LEVEL}', 'a.c', '-o', '{dir}/a']\n"
                             "run = ['{dir}/a', '--tile={TILE}', 3, 0.5]\n"
                             "environment = { OMP_NUM_THREADS = '{THREADS}' }\n"
                             "templates = ['config.h.in']\n"
                             "sources = ['data.txt']\n"
                             "score = '''\nrate: (\\S+)'''\n"
                             "unit = 'MB/s'\n"
                             "goal = 'max'\n"
                             "[check]\n"
                             "same = '{dir}/out.bin'\n"
                             "command = ['./verify', '{dir}/out.bin']\n";

struct ProgramFolder : ScratchFolder {
    ProgramFolder() {
        writeFile(*this / "a.c", "int main(void) {}\n");
        writeFile(*this / "data.txt", "1\n");
        writeFile(*this / "config.h.in", "int a[] = {{TILE}, {OTHER}};\n");
    }

    KernelFile read(const std::string& text) const {
        writeFile(*this / "k.toml", text);
        return readKernelFile(*this / "k.toml");
    }

    KernelFile withKnobs(const std::string& knobs) const { return read(concat("[knobs]\n", knobs, "\n", plainRun)); }

    std::string mistakeIn(const std::string& text) const {
        try {
            read(text);
        } catch (const InputError& error) {
            return error.what();
        }
        return "none";
    }

    ProgramCommands commandsAt(const KernelFile& kernel, const Point& point) const {
        return commandsOf(kernel.program.value(), kernel.space.configAt(point), path(), "DIR");
    }
};

std::string valuesText(const Knob& knob) {
    return join(knob.values, ",", [](const KnobValue& value) { return textOf(value); });
}

Words validConfigs(const Space& space) {
    Words configs;
    Point point(space.knobs.size());
    do {
        if (space.isValid(point)) {
            configs.push_back(textOf(space.configAt(point)));
        }
    } while (stepForward(space, point));
    std::ranges::sort(configs);
    return configs;
}

} // namespace

class ProgramFileTest : public QObject {
    Q_OBJECT

private slots:
    void everyKeyIsRead_data() {
        QTest::addColumn<QString>("text");
        const QString plain = asQString(everyKey);
        QTest::newRow("plain") << plain;
        QTest::newRow("byte order mark") << QChar(0xFEFF) + plain;
        QTest::newRow("CRLF") << QString(plain).replace("\n", "\r\n");
        QTest::newRow("no last line end") << plain.chopped(1);
    }

    void everyKeyIsRead() {
        QFETCH(QString, text);
        const ProgramFolder folder;
        const KernelFile kernel = folder.read(text.toStdString());
        QCOMPARE(kernel.name, "résumé");
        QCOMPARE(textOf(kernel.baseline()), "TILE=16,THREADS=2,LEVEL=-O2 -g");
        QVERIFY(kernel.notices.empty() && kernel.task().isProgram());
        QCOMPARE(kernel.program->pattern, "rate: (\\S+)");
        QVERIFY(kernel.task().reportedUnit == (Unit{"MB/s", false}));
        QCOMPARE(join(kernel.sourceFiles(), " ", &std::filesystem::path::filename), "a.c config.h.in data.txt");

        const ProgramCommands commands = folder.commandsAt(kernel, kernel.space.baseline);
        QCOMPARE(join(commands.build, "|"), "cc|-O2|-g|a.c|-o|DIR/a");
        QCOMPARE(join(commands.run, "|"), "DIR/a|--tile=16|3|0.5");
        QCOMPARE(join(commands.check, "|"), "./verify|DIR/out.bin");
        QCOMPARE(commands.same, "DIR/out.bin");
        QVERIFY(commands.environment == (NamedTexts{{"OMP_NUM_THREADS", "2"}}));
        QVERIFY(commands.files == (NamedTexts{{"config.h", "int a[] = {16, {OTHER}};\n"}}));
        QVERIFY(!commands.buildsInPlace);
        QCOMPARE(Fingerprint({kernel}).text(), Fingerprint({folder.read(everyKey)}).text());
    }

    void aKnobHasItsValues_data() {
        QTest::addColumn<QString>("form");
        QTest::addColumn<QString>("values");
        QTest::addColumn<QString>("baseline");
        const auto row = [](const char* form, const char* values, const char* baseline) {
            QTest::newRow(form) << form << values << baseline;
        };
        row("[6, 1, 9]", "6,1,9", "6");
        row("['rows', 'a b']", "rows,a b", "rows");
        row("[false, true]", "0,1", "0");
        row("[0.5, -1.25]", "0.5,-1.25", "0.5");
        row("'range(2, 9, 3)'", "2,5,8", "2");
        row("{ values = [3, 5] }", "3,5", "3");
        row("{ flags = ['-O2', ''] }", "-O2,", "-O2");
        row("{ range = [-2, 2] }", "-2,-1,0,1,2", "-2");
        row("{ range = [0, 10], step = 4 }", "0,4,8", "0");
        row("{ range = [0, 8], step = 4, default = 5 }", "0,4,5,8", "5");
        row("{ range = [0.1, 0.4], step = 0.1, default = 0.3 }", "0.1,0.2,0.3,0.4", "0.3");
        row("{ range = [1, 6], log = true, default = 4 }", "1,2,3,4,5,6", "4");
        row("{ range = [1, 3], log = false }", "1,2,3", "1");
    }

    void aKnobHasItsValues() {
        QFETCH(QString, form);
        const KernelFile kernel = ProgramFolder().withKnobs("K = " + form.toStdString());
        QTEST(asQString(valuesText(kernel.space.knobs.at(0))), "values");
        QTEST(asQString(textOf(kernel.baseline().at(0).second)), "baseline");
    }

    void wideRangesGetBoundedSteps() {
        const KernelFile kernel =
            ProgramFolder().withKnobs("REAL = { range = [-1.0, 1.0] }\nRATE = { range = [1e-6, 1.0], log = true }\n"
                                      "BYTES = { range = [3, 1000000], log = true }\nMANY = { range = [0, 1000000] }");
        const auto has = [&](int knob, const KnobValue& value) {
            return std::ranges::count(kernel.space.knobs[knob].values, value) == 1;
        };
        QCOMPARE(kernel.space.knobs[0].values.size(), 201U);
        QVERIFY(has(0, -1.0) && has(0, 0.0) && has(0, 0.07) && has(0, 1.0));
        QCOMPARE(kernel.space.knobs[1].values.size(), 201U);
        QVERIFY(has(1, 1e-6) && has(1, 1e-3) && has(1, 1.0));
        QVERIFY(has(2, 3) && has(2, 4096) && has(2, 524288) && has(2, 1000000) && !has(2, 2));
        QCOMPARE(kernel.space.knobs[3].values.size(), 10001U);
        QVERIFY(has(3, 100) && has(3, 1000000));
    }

    void switchesAreOneKnobEachAndOneArgumentEach() {
        const ProgramFolder folder;
        const KernelFile kernel =
            folder.read("[knobs]\nX = { switches = ['-funroll-loops', ['', '-fgcse', '-fno-gcse'], '--param a=1'] }\n"
                        "[command]\nrun = ['cc', '{X}', '-DALL={X}', '{X_fgcse}']\n");
        QCOMPARE(join(kernel.space.knobs, " ", &Knob::name), "X_funroll_loops X_fgcse X_param_a_1");
        QCOMPARE(validConfigs(kernel.space).size(), 12U);
        QCOMPARE(join(folder.commandsAt(kernel, kernel.space.baseline).run, "|"), "cc|-DALL=");
        QCOMPARE(join(folder.commandsAt(kernel, {1, 2, 1}).run, "|"),
                 "cc|-funroll-loops|-fno-gcse|--param|a=1|-DALL=-funroll-loops -fno-gcse --param a=1|-fno-gcse");
    }

    void anIdleKnobKeepsTheBaselinesValue() {
        const KernelFile kernel =
            ProgramFolder().withKnobs("C = { values = [7, 8], when = 'B == 3' }\nA = ['off', 'on']\n"
                                      "B = { range = [1, 3], default = 2, when = \"A == 'on'\" }");
        QCOMPARE(join(validConfigs(kernel.space), " "),
                 "C=7,A=off,B=2 C=7,A=on,B=1 C=7,A=on,B=2 C=7,A=on,B=3 C=8,A=on,B=3");
    }

    void onlyPlaceholdersAreFilled_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("filled");
        const auto row = [](const char* text, const char* filled) { QTest::newRow(text) << text << filled; };
        row("{A}{A}-{A}", "11-1");
        row("{{A}} {A}", "{A} 1");
        row("${A} $ {A}", "${A} $ 1");
        row("{ A } {} {1} {A", "{ A } {} {1} {A");
        row("f() { return {A}; }", "f() { return 1; }");
        row("{{A}, {A}}", "{1, 1}");
        row("{B}", "{A}");
        row("}{", "}{");
    }

    void onlyPlaceholdersAreFilled() {
        QFETCH(QString, text);
        const auto valueOf = [](const std::string& name) { return name == "A" ? "1" : "{A}"; };
        QTEST(asQString(withPlaceholdersFilled(text.toStdString(), valueOf)), "filled");
    }

    /// As the exported header has it. In C, 1 / 2 is another number than 1 / 2.0.
    void aWholeFloatStaysAFloat() {
        const ProgramFolder folder;
        const KernelFile kernel = folder.read("[knobs]\nX = [2.0, 0.5]\n[command]\nrun = ['cc', '-DX={X}', 3.0]\n");
        QCOMPARE(join(folder.commandsAt(kernel, kernel.space.baseline).run, " "), "cc -DX=2.0 3.0");
    }

    void aTemplateIsReadWithoutItsByteOrderMark() {
        const ProgramFolder folder;
        writeFile(folder / "config.h.in", "\xEF\xBB\xBF#define T {TILE}\n");
        const KernelFile kernel = folder.read(everyKey);
        QCOMPARE(folder.commandsAt(kernel, kernel.space.baseline).files.at(0).second, "#define T 16\n");
    }

    void aKnobThatNothingUsesIsPointedOut() {
        const KernelFile kernel =
            ProgramFolder().read("[knobs]\nA = [1]\nB = [1]\n[command]\nrun = ['x', '{A}', '{{B}}']\n");
        QCOMPARE(join(kernel.notices, "\n"),
                 "No command, variable or template has {B}, so tuning that changes nothing.");
    }

    void aMistakeHasItsPlaceCauseAndRemedy_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QStringList>("parts");
        const auto edit = [](const char* old, const char* with, const QStringList& parts) {
            QTest::newRow(qPrintable(parts.join(' '))) << asQString(replaced(everyKey, old, with)) << parts;
        };
        edit("{TILE}", "{TILES}", {"line 9:", "{TILES} is no knob", "TILE", "{{TILES}}"});
        edit("['{dir}/a', '--tile={TILE}', 3, 0.5]", "'./a 3'", {"line 9:", "no shell", "give a list"});
        edit("['{dir}/a', '--tile={TILE}', 3, 0.5]", "[]", {"line 9:", "names no program"});
        edit("'{dir}/a', '--", "\".\\build\", '--", {"line 9:", "backslash", "single quotes"});
        edit("run =", "serve =", {"line 13:", "in its answer", "remove this key"});
        edit("build =", "serve =", {"line 8:", "either run or serve"});
        edit("run =", "# run =", {"run", "./solver"});
        edit("build =", "biuld =", {"line 8:", "biuld", "build"});
        edit("OMP_NUM_THREADS", "'A B'", {"line 10:", "letters, digits and underscores"});
        edit("config.h.in", "absent.in", {"line 11:", "absent.in"});
        edit("'config.h.in'", "'config.h.in', 'config.h.in'", {"line 11:", "name of its own"});
        edit("(\\S+)", "(\\S+", {"line 13:", "no regular expression", "parenthesis"});
        edit("'max'", "'most'", {"line 16:", "min", "max"});
        edit("score = '''\nrate: (\\S+)'''", "", {"least wall time", "add such as score"});
        edit("same = '{dir}/out.bin'", "same = ''", {"line 18:", "name a file"});
        edit("same = '{dir}/out.bin'", "by_program = 'yes'", {"line 18:", "true or false"});
        edit("name = 'résumé'", "source = 'a.c'", {"line 1:", "source", "Valid: name"});

        const auto knob = [](const char* line, const QStringList& parts) {
            QTest::newRow(line) << asQString(concat("[knobs]\n", line, "\n", plainRun)) << parts;
        };
        knob("dir = [1]", {"line 2:", "meaning of its own", "rename"});
        knob("K = { pragma = ['', 'unroll'] }", {"line 2:", "a range, flags or switches"});
        knob("K = []", {"line 2:", "at least one"});
        knob("K = { range = [4, 1] }", {"line 2:", "the lower first"});
        knob("K = { range = [1, 4, 8] }", {"line 2:", "two ends"});
        knob("K = { range = [0, inf] }", {"line 2:", "give a number"});
        knob("K = { range = [0, 4], log = true }", {"line 2:", "above zero"});
        knob("K = { range = [1, 4], log = 1 }", {"line 2:", "true or false"});
        knob("K = { range = [1, 4], step = 0 }", {"line 2:", "step above zero"});
        knob("K = { range = [0.0, 1.0], step = 1e-9 }", {"line 2:", "at most 10000 values"});
        knob("K = { range = [1, 4], default = 5 }", {"line 2:", "whole number from 1 to 4"});
        knob("K = { range = [1, 4], default = 1.5 }", {"line 2:", "whole number from 1 to 4"});
        knob("K = { range = [1, 4], values = [1] }", {"line 2:", "give one of"});
        knob("K = { values = [1], step = 1 }", {"line 2:", "step: this key is unknown"});
        knob("K = { values = [1, 2], when = 'J > 1' }", {"line 2:", "'J' is unknown"});
        knob("K = { switches = ['-a', '-a'] }", {"line 2:", "give that flag once"});
        knob("K = { switches = [''] }", {"line 2:", "a switch is a flag"});
        knob("K = { switches = [] }", {"line 2:", "at least one"});
    }

    void aMistakeHasItsPlaceCauseAndRemedy() {
        QFETCH(QString, text);
        QFETCH(QStringList, parts);
        const std::string message = ProgramFolder().mistakeIn(text.toStdString());
        for (const QString& part : parts + QStringList("k.toml")) {
            VERIFY_HAS(message, part);
        }
    }
};

QTEST_GUILESS_MAIN(ProgramFileTest)
#include "test_program_file.moc"
