// Input just past each stated limit is refused with the limit's name, and input at the limit is read.
#include "engine/base/qt/settings_text.h"
#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/kernel_file.h"
#include "tests/interchange/log_samples.h"
#include "tests/workloads/source/kernel_folder.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

/// So many copies of the pattern, each with its number in place of %1.
std::string numbered(const QString& pattern, int count, const char* separator = "\n") {
    QStringList parts;
    for (int number = 0; number < count; ++number) {
        parts << QString(pattern).replace("%1", QString::number(number));
    }
    return parts.join(separator).toStdString();
}

std::string outcomeOfKernel(const std::string& text, const std::string& t1 = {}) {
    const ScratchFolder folder;
    writeFile(folder / "k.c", "void scale() {}");
    writeFile(folder / "t1.json", t1);
    writeFile(folder / "k.toml", "source = 'k.c'\nentry = 'scale'\n" + text + "\n" + scaleArguments);
    try {
        readKernelFile(folder / "k.toml");
    } catch (const InputError& error) {
        return error.what();
    }
    return "read";
}

std::string outcomeOfSettings(const std::string& text) {
    const ScratchFolder folder;
    writeFile(folder / "settings.toml", text);
    try {
        SettingsText(folder / "settings.toml").parse();
    } catch (const InputError& error) {
        return error.what();
    }
    return "read";
}

std::string outcomeOfExpression(const std::string& text) {
    try {
        python::Expression(text, {}).evaluate();
    } catch (const python::ExpressionError& error) {
        return error.what();
    }
    return "read";
}

} // namespace

class LimitsTest : public QObject {
    Q_OBJECT

private slots:
    void expressionsCannotTakeAnyAmountOfWork() {
        std::string doubling = "['ab']";
        for (int turn = 0; turn < 22; ++turn) {
            doubling = concat("[s + s for s in ", doubling, "]");
        }
        VERIFY_HAS(outcomeOfExpression(doubling), "more than 2000000 steps");
        VERIFY_HAS(outcomeOfExpression("[range(99999) for i in range(99999)]"), "more than 2000000 steps");
        QCOMPARE(outcomeOfExpression("[2 * i + 1 for i in range(100000) if i % 3]"), "read");
    }

    void kernelFilesHaveSoManyParts() {
        const auto knobs = [](int count) { return "[knobs]\n" + numbered("K%1 = [1]", count); };
        QCOMPARE(outcomeOfKernel(knobs(500)), "read");
        VERIFY_HAS(outcomeOfKernel(knobs(501)), "may have 500 knobs");
        VERIFY_HAS(outcomeOfKernel("[knobs]\n" + numbered("K%1 = 'range(100000)'", 11)), "1000000 values");

        const auto rules = [&](int count) { return "constraints = [" + numbered("'K0',", count) + "]\n" + knobs(1); };
        QCOMPARE(outcomeOfKernel(rules(200)), "read");
        VERIFY_HAS(outcomeOfKernel(rules(201)), "may have 200 constraints");

        const QString scalar = "\n[[args]]\nname = 'a%1'\ntype = 'i32'\nvalue = 1";
        QCOMPARE(outcomeOfKernel(knobs(1) + numbered(scalar, 124)), "read");
        VERIFY_HAS(outcomeOfKernel(knobs(1) + numbered(scalar, 125)), "may have 127 arguments");
        VERIFY_HAS(outcomeOfKernel(std::string(1 << 20, '\n') + knobs(1)), "may have 1 MB");
    }

    void nestingCannotOverflowTheStack() {
        for (const char* part : {"a", "'=,'", "\"\\\"=\""}) {
            VERIFY_HAS(outcomeOfKernel(numbered(part, 100000, ".") + " = 1"), "more than 8 parts");
        }
        VERIFY_HAS(outcomeOfKernel("flags = " + std::string(100000, '[')), "maximum nested");
        const std::string deep = std::string(100000, '[') + std::string(100000, ']');
        VERIFY_HAS(outcomeOfKernel("t1 = 't1.json'", deep), "more than 64 deep");
        // Dots that are no keys do not count.
        const std::string dots(20, '.');
        QCOMPARE(outcomeOfKernel(concat("# it's ", dots, "\nname = '''", dots, "\n'", dots, "'''\nflags = [\"\\\"",
                                        dots, "\"]\nknobs.A = [", numbered("%1.5", 20, ", "), "]")),
                 "read");
    }

    void settingsFilesAreBoundedToo() {
        QCOMPARE(outcomeOfSettings(numbered("a", 8, ".") + " = 1"), "read");
        VERIFY_HAS(outcomeOfSettings(numbered("a", 9, ".") + " = 1"), "more than 8 parts");
        VERIFY_HAS(outcomeOfSettings(numbered("a", 100000, ".") + " = 1"), "more than 8 parts");
        QCOMPARE(outcomeOfSettings(std::string(1 << 20, ' ')), "read");
        VERIFY_HAS(outcomeOfSettings(std::string((1 << 20) + 1, ' ')), "too large");
    }

    void costlyConstraintsEndTheReading() {
        VERIFY_HAS(outcomeOfKernel("constraints = ['A + B > len(range(99999))']\n[knobs]\nA = 'range(1000)'\n"
                                   "B = 'range(1000)'"),
                   "take too long");
    }

    void aRecordWithTooManyKnobsIsDamage() {
        const auto tvm = [](int knobs) {
            const std::string more = numbered("[\"k%1\", \"ot\", 1], ", knobs - 2, "");
            return autoTvmLine(1).replace("[\"unroll", more + "[\"unroll");
        };
        const auto steps = [](int count) {
            return QByteArray(autoSchedulerLine).replace("[\"CR\", 1], ", numbered("[\"CR\", 1], ", count, "")) + "\n";
        };
        const TuningLog log = logOf(tvm(500) + tvm(501) + steps(400) + steps(50000));
        QCOMPARE(linesOf(log), "1 3 | 2 4");
        QCOMPARE(log.damaged.at(1).reason, "it has more than 500 knobs");
        const std::string wide = numbered("\"k%1\": 1, ", 500, "") + "\"x\"";
        QCOMPARE(linesOf(logOf(t4Of({t4Result(1), t4Result(2).replace("\"x\"", wide)}))), "2 | 3");
    }
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "test_limits.moc"
