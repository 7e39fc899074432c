// The bundled examples of programs, and the helper for Python, with the machine's own cc and Python.
#include "engine/base/platform/host.h"
#include "tests/workloads/program/program_cli.h"

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

QString pythonName() {
    return hostOs() == Os::Windows ? "python" : "python3";
}

bool canStart(const QString& tool) {
    return runProgram(Cli(), tool, "--version").status == 0;
}

} // namespace

class ProgramExamplesTest : public QObject {
    Q_OBJECT

private slots:
    void anExampleIsTunedCheckedAndLeftAsItWas_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("tool");
        QTest::addColumn<QString>("unit");
        QTest::newRow("compiler flags") << "compiler_flags" << "cc" << "s";
        QTest::newRow("a compressor") << "compressor" << pythonName() << "bytes";
        QTest::newRow("a Python function") << "python_function" << pythonName() << "ms";
    }

    void anExampleIsTunedCheckedAndLeftAsItWas() {
        QFETCH(QString, name);
        QFETCH(QString, tool);
        if (!canStart(tool)) {
            QSKIP(qPrintable("There is no " + tool + "."));
        }
        const ProgramCli cli;
        fs::copy(programFolder() / "examples" / name.toStdString(), cli.folder / "example");
        const auto files = [&] { return QDir(qtText(cli.folder / "example")).entryList(); };
        const QStringList before = files();
        const Result result = cli.ask("tune example/" + name + ".toml --trials 4 --run-timeout 120s");
        VERIFY_STATUS(result, 0);
        VERIFY_HAS(result.err, "4 trials (0 failed)");
        QVERIFY2(!result.err.contains("changes nothing"), qPrintable(result.err));
        const QJsonValue best = result.json()[0];
        QTEST(best["unit"].toString(), "unit");
        QVERIFY(best["score"].toDouble() > 0 && best["speedup"].toDouble() >= 1);
        QVERIFY(!best["verdict"].toString().contains("not checked"));
        QCOMPARE(files(), before);
    }

    void theHelperTurnsWhatMeasureDoesIntoAnAnswer() {
        if (!canStart(pythonName())) {
            QSKIP("There is no Python.");
        }
        ProgramCli cli;
        cli.write("bench.py", "import os, sys\n"
                              "def wrong(): assert False, 'Row 3 differs.'\n"
                              "def greedy(): raise MemoryError()\n"
                              "def measure(config): return eval(config['DO'])\n");
        cli.writeCases({"float(sys.argv[1])", "print('é', end='') or len('研究')", "wrong()", "greedy()", "1 / 0",
                        "None", "float('nan')", "dict(status='invalid_config')", "os._exit(3)", "0"},
                       "serve = ['{python}', '{helper}', 'bench.py', '9']\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok wrong_result out_of_memory crash crash crash invalid_config crash ok");
        QCOMPARE(cli.column("score"), "9 2 - - - - - - - 0");
        QCOMPARE(cli.inspectCase(1)["log"].toString(), "é");
        QCOMPARE(cli.inspectCase(2)["message"].toString(), "Row 3 differs.");
        VERIFY_HAS(cli.inspectCase(4)["log"].toString(), "bench.py\", line 4");
    }
};

QTEST_GUILESS_MAIN(ProgramExamplesTest)
#include "test_program_examples.moc"
