// What the check of an own kernel lets pass, with a real compiler and the real programs.
#include "engine/base/platform/host.h"
#include "engine/trial/kernel_call.h"
#include "tests/workloads/source/kernel_cli.h"

#include <QTest>

#include <cmath>
#include <numeric>

using namespace tw;
using namespace tw::test;

namespace {

/// A kernel `k(out, in)` whose knob CASE has so many values. `input` ends the table of `in`.
void writeKernel(const KernelCli& cli, const QString& body, int cases, const QString& input = "type = 'f32'",
                 const QString& output = "size = 4096, role = 'output'") {
    writeFile(cli.folder / "k.c",
              QString("#include <math.h>\n#include <stdlib.h>\n#define EACH for (int i = 0; i < 4096; ++i)\n"
                      "void k(float* out, const %1* in) {\n%2\n}\n")
                  .arg(input.contains("i32") ? "int" : "float", body)
                  .toStdString());
    writeFile(cli.folder / "k.toml", QString("source = 'k.c'\nentry = 'k'\nknobs.CASE = 'range(%1)'\n"
                                             "args = [{name = 'out', type = 'f32', %2},\n"
                                             "        {name = 'in', size = 4096, role = 'input', %3}]\n")
                                         .arg(cases)
                                         .arg(output, input)
                                         .toStdString());
}

/// Element (i, j) is made of a sum. CASE 1 adds it up backwards; where `small` holds, 2 drops a term and 3 all of them.
QString sumsAs(const QString& value, const QString& small) {
    return QString(R"(for (int i = 0; i < 64; ++i) for (int j = 0; j < 64; ++j) {
            float sum = 0;
            for (int step = !(%2) || CASE < 2 ? 0 : CASE == 2 ? 1 : 1000; step < 1000; ++step) {
                const int d = CASE == 1 ? 999 - step : step;
                sum += (in[i * 7 + d] - CENTRE) * 0.3f * (in[2000 + j * 11 + d] - CENTRE);
            }
            out[i * 64 + j] = %1;
        })")
        .arg(value, small);
}

/// What an input of that name gets by default.
std::vector<float> seededValues(const std::string& name) {
    const auto raw = [](float value) { return std::string(reinterpret_cast<const char*>(&value), sizeof value); };
    const Argument argument{.name = name, .size = 4096, .low = raw(-1), .high = raw(1)};
    return Tensor{{argument.type, {argument.size}}, initialBytes(argument)}.floats();
}

std::string statusesOf(const KernelCli& cli, int cases) {
    std::vector<std::string> statuses;
    statuses.reserve(cases);
    for (int index = 0; index < cases; ++index) {
        statuses.push_back(cli.summaryOf(index));
    }
    return join(statuses, " ");
}

const std::string onlyReorderingPasses = "ok ok wrong_result wrong_result";

} // namespace

class KernelCheckTest : public QObject {
    Q_OBJECT

private slots:
    void largeValuesDoNotExcuseSmallOnes_data() {
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("small");
        QTest::newRow("causal mask") << "j < i ? sum : -1e9f" << "j < i";
        QTest::newRow("infinite mask") << "j < i / 4 ? sum : -INFINITY" << "j < i / 4";
        QTest::newRow("added mask") << "sum + (j == i ? 0 : -1e4f)" << "j == i";
        QTest::newRow("mask by the data") << "in[i * 64 + j] > 0.5f ? sum : -1e9f" << "1";
        QTest::newRow("one small value") << "sum * (i + j == 0 ? 1 : 1e6f)" << "i + j == 0";
        QTest::newRow("one outlier") << "i + j == 0 ? 1e30f : sum" << "1";
        QTest::newRow("most rows large") << "sum * (i < 60 ? 1e6f : 1)" << "i >= 60";
        QTest::newRow("few rows large") << "sum * (i < 20 ? 1e6f : 1)" << "i >= 20";
        QTest::newRow("columns of every scale") << "sum * exp2f(j - 32)" << "j == 3";
        QTest::newRow("cut off at zero") << "fmaxf(sum, 0) * exp2f(i - 32)" << "i == 3";
    }

    void largeValuesDoNotExcuseSmallOnes() {
        QFETCH(QString, value);
        QFETCH(QString, small);
        const KernelCli cli;
        writeKernel(cli, "#define CENTRE 0\n" + sumsAs(value, small), 4);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(statusesOf(cli, 4), onlyReorderingPasses);
    }

    void norDoTheyWithIntegerInputs() {
        const KernelCli cli;
        writeKernel(cli, "#define CENTRE 50\n" + sumsAs("sum * exp2f(j - 32)", "j == 3"), 4, "type = 'i32'");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(statusesOf(cli, 4), onlyReorderingPasses);
    }

    void norDoTheyWithExpectedFiles() {
        const KernelCli cli;
        const std::vector<float> in = seededValues("data");
        std::vector<double> out(4096);
        for (int at = 0; at < 4096; ++at) {
            for (int d = 0; d < 1000; ++d) {
                out[at] += std::ldexp(0.3 * in[at / 64 * 7 + d] * in[2000 + at % 64 * 11 + d], at % 64 - 32);
            }
        }
        writeFile(cli.folder / "in.npy", npyOf(ElementType::F32, in));
        writeFile(cli.folder / "out.npy", npyOf(ElementType::F64, out));
        writeKernel(cli, "#define CENTRE 0\n" + sumsAs("sum * exp2f(j - 32)", "j == 3"), 4,
                    "type = 'f32', file = 'in.npy'", "role = 'output', expected = 'out.npy'");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(statusesOf(cli, 4), onlyReorderingPasses);
    }

    void aSumThatCancelsEntirelyPassesInAnyOrder() {
        const KernelCli cli;
        std::vector<float> in = seededValues("data");
        in.back() -= static_cast<float>(std::accumulate(in.begin(), in.end(), 0.0));
        writeFile(cli.folder / "in.npy", npyOf(ElementType::F32, in));
        writeKernel(cli, "float sum = 0; EACH if (CASE < 2 || i > 0) sum += in[CASE == 1 ? 4095 - i : i]; *out = sum;",
                    3, "type = 'f32', file = 'in.npy'", "size = 1, role = 'output'");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(statusesOf(cli, 3), "ok ok wrong_result");
    }

    void anotherFormulaMayDifferInTheLastBits() {
        const KernelCli cli;
        writeKernel(cli, "EACH out[i] = CASE == 0 ? tanhf(in[i]) : 1 - 2 / (expf(2 * in[i]) + 1) + (CASE - 1) * 1e-3f;",
                    3);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(statusesOf(cli, 3), "ok ok wrong_result");
    }

    void goesOnIfTheReferenceTakesNoOtherInputs() {
        const KernelCli cli;
        writeKernel(
            cli,
            "#define CENTRE 0\nstatic float seen; if (CASE == 0 && seen && seen != in[9]) abort(); seen = in[9];\n" +
                sumsAs("sum", "1"),
            4);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(statusesOf(cli, 4), onlyReorderingPasses);
    }

    void stopsWhenTheSeededInputsProveNothing_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("output");
        QTest::addColumn<QString>("said");
        const QString many = "size = 4096, role = 'output'";
        const QString inPlace = "size = 4096, role = 'inout'";
        QTest::newRow("threshold") << "EACH out[i] = in[i] > 127 ? 255 : 0;" << many << "out is the constant 0";
        QTest::newRow("signed zeros") << "EACH out[i] = (in[i] > 127) * in[i];" << many << "out is the constant";
        QTest::newRow("needle") << "EACH out[i] = in[i] == 12345;" << many << "out is the constant 0";
        QTest::newRow("pattern") << "EACH out[i] = i + (in[i] > 127);" << many << "the same whatever they are";
        QTest::newRow("count") << "*out = 0; EACH *out += in[i] > 127;" << "size = 1, role = 'output'" << "constant 0";
        QTest::newRow("clamp") << "EACH out[i] = fminf(in[i], 255);" << many << "out is a copy of in";
        QTest::newRow("clamp in place") << "EACH out[i] = fminf(out[i], 255);" << inPlace << "out is unchanged";
        QTest::newRow("threshold in place") << "EACH out[i] = out[i] > 127;" << inPlace << "out is the constant 0";
    }

    void stopsWhenTheSeededInputsProveNothing() {
        QFETCH(QString, body);
        QFETCH(QString, output);
        QFETCH(QString, said);
        const KernelCli cli;
        writeKernel(cli, body, 4, "type = 'f32'", output);
        const Result result = cli.tune();
        VERIFY_STATUS(result, 1);
        VERIFY_HAS(result.out.toStdString(), said);
        VERIFY_HAS(result.out.toStdString(), "in (now from -1 to 1) a range");
        QCOMPARE(cli.trials().size(), 1U);
    }

    void tunesWhatIsMeantToBeConstant_data() {
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("role");
        QTest::newRow("fill") << "in[0]" << ", value = 7" << "output";
        QTest::newRow("fill that reads no input") << "7" << "" << "output";
        QTest::newRow("fill of an inout buffer") << "0" << ", value = 7" << "inout";
        QTest::newRow("broadcast") << "in[5]" << "" << "output";
        QTest::newRow("copy") << "in[i]" << "" << "output";
        QTest::newRow("threshold with a range") << "in[i] > 127" << ", range = [0, 255]" << "output";
    }

    void tunesWhatIsMeantToBeConstant() {
        QFETCH(QString, value);
        QFETCH(QString, input);
        QFETCH(QString, role);
        const KernelCli cli;
        writeKernel(cli, "EACH if (CASE == 0 || i % 8 == 0) out[i] = " + value + ";", 2, "type = 'f32'" + input,
                    "size = 4096, role = '" + role + "'");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(statusesOf(cli, 2), "ok wrong_result");
    }

    void aFinalistThatWasRightByLuckIsFoundOut() {
        const KernelCli cli;
        // The lucky one looks only at the block that holds the largest of the first values.
        const std::vector<float> in = seededValues("in");
        const auto block = (std::ranges::max_element(in) - in.begin()) / 8;
        writeKernel(cli,
                    QString("*out = -9; for (int i = CASE * %1 * 8; i < (CASE ? %1 * 8 + 8 : 4096); ++i) "
                            "*out = fmaxf(*out, in[i]);")
                        .arg(block),
                    2, "type = 'f32'", "size = 1, role = 'output'");
        const Result result = cli.tune();
        VERIFY_STATUS(result, 0);
        QCOMPARE(cli.summaryOf(1), "wrong_result");
        VERIFY_HAS(cli.trialOf("CASE=1").outcome.message, "seeded inputs redrawn");
        QCOMPARE(result.rows().at(0)["config"]["CASE"].toInt(-1), 0);
        VERIFY_HAS(cli("rerun --study s.db --trial 2 --json").out.toStdString(), "seeded inputs redrawn");
    }

    void aReproductionHasTheRedrawnInputs() {
        if (hostTarget().os == Os::Windows) {
            QSKIP("run.sh needs a POSIX shell.");
        }
        const KernelCli cli;
        writeKernel(cli, QString("*out = %1;").arg(seededValues("in").front(), 0, 'g', 9), 1, "type = 'f32'",
                    "size = 1, role = 'output'");
        cli.edit("k.c", "void k(", "void plain(float* out, const float* in) { *out = *in; }\nvoid k(");
        cli.edit("k.toml", "args", "check.reference = 'plain'\nargs");
        VERIFY_STATUS(cli.tune(), 1);
        QCOMPARE(cli.summaryOf(0, {drawFact}), "wrong_result draw=1");
        QCOMPARE(reproduced(cli, 1), 1);
    }

    void aReproductionSeesTheSmallErrorToo() {
        if (hostTarget().os == Os::Windows) {
            QSKIP("run.sh needs a POSIX shell.");
        }
        const KernelCli cli;
        writeKernel(cli, "#define CENTRE 0\n" + sumsAs("j < i ? sum : -1e9f", "j < i"), 3);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(reproduced(cli, cli.trialOf("CASE=1").id), 0);
        QCOMPARE(reproduced(cli, cli.trialOf("CASE=2").id), 1);
    }

private:
    /// The exit status of the trial's reproduction.
    static int reproduced(const KernelCli& cli, std::int64_t trial) {
        cli(QString("reproduce --study s.db --trial %1 --out t%1").arg(trial));
        QProcess process;
        process.start("sh", {qtText(cli.folder / concat("t", trial) / "run.sh")});
        return Cli::finish(process).status;
    }
};

QTEST_GUILESS_MAIN(KernelCheckTest)
#include "test_kernel_check.moc"
