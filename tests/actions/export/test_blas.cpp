// Kernels that call BLAS, from the settings that allow them to the programs that link their exports.
#include "engine/actions/export/exporting.h"
#include "tests/actions/export/client_programs.h"
#include "tests/actions/export/export_fixture.h"
#include "tests/compiler/llvm/installed_blas.h"
#include "tests/compiler/program/compiled_model.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

#define NEED_OPENBLAS()                                                                                                \
    if (installedBlas() != openBlas) {                                                                                 \
        QSKIP("This needs OpenBLAS on Linux.");                                                                        \
    }

namespace {

const std::string openBlas = "libopenblas.so.0";
const char* const layer = "dense:m=13,n=37,k=29,bias=1,act=relu";
const char* const convolution = "conv2d:h=9,w=11,ci=5,co=19,k=3,pad=1";

void nameInSettings(const Cli& cli, const std::string& library) {
    writeBytes(cli.folder / "s.toml", concat("[toolchain]\nblas_library = '", library, "'\n"));
}

/// Such as "direct:ok blas:ok".
QString outcomesOf(const Cli& cli, const QString& study) {
    QStringList outcomes;
    for (const QJsonArray rows = cli("trials --json --study " + study).rows(); const QJsonValue row : rows) {
        outcomes << row["config"]["algorithm"].toString() + ':' + row["status"].toString();
    }
    return outcomes.join(' ');
}

/// For each task the baseline, a winner that calls BLAS, and between them in speed a trial that does not.
void addBlasWinners(ExportFixture& f, const std::vector<std::string>& specs, const Target& target = hostTarget()) {
    f.addRun(specs, 2, target, "local", blasOn(target.os, target.os == Os::Windows ? "libopenblas.dll" : openBlas));
    for (const std::string& spec : specs) {
        f.addTrial(spec, 0, 3e-3);
        f.addTrial(spec, 1, 1e-3);
        f.addTrial(spec, 2, 2e-3);
    }
}

QString noticesOf(const ExportSummary& summary) {
    return QString::fromStdString(join(summary.notices, "\n", [](const Message& one) { return one.text(); }));
}

bool mentions(const fs::path& file, const std::string& text) {
    return contentsOf(file).find(text) != std::string::npos;
}

} // namespace

class TestBlas : public QObject {
    Q_OBJECT

private slots:
    void itIsTriedOnlyWhereTheSettingsNameIt() {
        NEED_OPENBLAS();
        const Cli cli;
        nameInSettings(cli, openBlas);
        const QString tune = QString("tune %1 --trials 2 --threads 2 ").arg(layer);
        VERIFY_STATUS(cli(tune + "--study with.tw --settings s.toml"), 0);
        QCOMPARE(outcomesOf(cli, "with.tw"), "direct:ok blas:ok");
        VERIFY_STATUS(cli(tune + "--study forbidden.tw --settings s.toml --no-blas"), 0);
        QCOMPARE(outcomesOf(cli, "forbidden.tw"), "direct:ok direct:ok");
        VERIFY_STATUS(cli(tune + "--study without.tw"), 0);
        QCOMPARE(outcomesOf(cli, "without.tw"), "direct:ok direct:ok");

        const Result exported =
            cli("export --study with.tw --format library --trial 2 --out o --settings s.toml --json");
        QCOMPARE(exported.json()["blas"].toString().toStdString(), openBlas);
        QCOMPARE(cli("export --study with.tw --format library --trial 2 --out o --no-blas --json").errorCode(),
                 "blas_conflict");
        VERIFY_STATUS(cli("rerun --study with.tw --trial 2 --settings s.toml"), 0);
        const Result unnamed = cli("rerun --study with.tw --trial 2");
        VERIFY_CONTAINS(unnamed.out + unnamed.err, "set blas_library");
    }

    void aLibraryThatIsMissingCostsOnlyItsTrials() {
        NEED_OPENBLAS();
        const Cli cli;
        const QString tune = QString("tune %1 --trials 3 --study s.tw --settings s.toml").arg(layer);
        nameInSettings(cli, "/usr/lib/libopenblas.so");
        VERIFY_CONTAINS(cli(tune).err, "line 2: blas_library: give a file name without a folder");
        nameInSettings(cli, "libabsent.so");
        VERIFY_STATUS(cli(tune), 0);
        QCOMPARE(outcomesOf(cli, "s.tw"), "direct:ok blas:load_error direct:ok");
        VERIFY_CONTAINS(cli("failures --study s.tw").out, "libabsent.so");
    }

    void anExportSaysSoAndItsPackageLinksIt() {
        NEED_OPENBLAS();
        ExportFixture f;
        addBlasWinners(f, {layer, convolution});
        for (const auto& [name, spec] : {std::pair{"first", layer}, {"twin", layer}, {"second", convolution}}) {
            const ExportSummary summary =
                exportStudy({f.study.path(), "library", f.out, name, "", {}, {taskIdOf(parseOperator(spec))}});
            QVERIFY(callsBlas(summary.kernels.at(0).config) && summary.kernels[0].timed);
            VERIFY_CONTAINS(noticesOf(summary), "calls BLAS, so a program needs libopenblas.so.0");
        }
        QVERIFY(mentions(f.out / "include/first.h", "calls BLAS, so a program needs libopenblas.so.0"));
        VERIFY_STATUS(
            compileIn(f.out,
                      QString("\"%1\" -Llib -lfirst -ltwin -lsecond -Wl,-rpath,lib").arg(QFINDTESTDATA("client.c"))),
            0);
        QCOMPARE(runIn(f.out, qtText(f.out / "client"), "").out, "300 of 300 calls were right\n");

        // The example links the static library, and here also tells how many threads OpenBLAS is left with.
        writeFile(f.out / "examples/first/main.c",
                  contentsOf(f.out / "examples/first/main.c") +
                      "int openblas_get_num_threads(void);\nvoid openblas_set_num_threads(int);\n"
                      "static void tell(void) { printf(\"threads=%d\\n\", openblas_get_num_threads()); }\n"
                      "__attribute__((constructor)) static void before(void) { openblas_set_num_threads(2); tell(); "
                      "atexit(tell); }\n");
        VERIFY_STATUS(runIn(f.out, CMAKE_PROGRAM, "-S examples/first -B build -DCMAKE_C_COMPILER=" C_COMPILER), 0);
        VERIFY_STATUS(runIn(f.out, CMAKE_PROGRAM, "--build build"), 0);
        const QString printed = runIn(f.out, qtText(f.out / "build/first_example"), "").out;
        QVERIFY2(printed.startsWith("threads=2\nThe first output is") && printed.endsWith("threads=1\n"),
                 qPrintable(printed));
    }

    void forbiddenItGivesWayToTheFastestOtherTrial() {
        ExportFixture f;
        addBlasWinners(f, {layer}, {Isa::Avx2, Os::Linux});
        ExportRequest request{
            .study = f.study.path(), .format = "library", .out = f.out, .name = "net", .allowsBlas = false};
        const ExportSummary forbidden = exportStudy(request);
        QCOMPARE(forbidden.kernels.at(0).trial, 3);
        VERIFY_CONTAINS(noticesOf(forbidden), "the fastest trial that does not");
        for (const char* file : {"lib/libnet.so", "lib/libnet.a", "lib/cmake/net/netConfig.cmake"}) {
            QVERIFY2(!mentions(f.out / file, "blas"), file);
        }

        // Windows has no BLAS that the study knows of, and every Mac has one.
        request.allowsBlas = true;
        request.target = "avx2-windows";
        QCOMPARE(exportStudy(request).kernels.at(0).trial, 3);
        request.target = "sse2+avx2-macos";
        const ExportSummary mac = exportStudy(request);
        QCOMPARE(mac.blas, "Accelerate");
        QCOMPARE(mac.kernels.at(1).trial, 2);
        QVERIFY(mentions(f.out / "lib/libnet.dylib", "Accelerate.framework"));
        QVERIFY(mentions(f.out / "lib/cmake/net/netConfig.cmake", "-framework Accelerate"));

        // A later run that forbids it rules out the earlier winner.
        f.addRun({layer}, 2, {Isa::Avx2, Os::Linux});
        f.addTrial(layer, 0, 3e-3);
        QCOMPARE(exportStudy({f.study.path(), "library", f.out, "net"}).kernels.at(0).trial, 4);
    }

    void aWindowsLibraryImportsTheNamedDll() {
        ExportFixture f;
        addBlasWinners(f, {layer}, {Isa::Avx2, Os::Windows});
        exportStudy({f.study.path(), "library", f.out, "net"});
        for (const char* name : {"libopenblas.dll", "cblas_sgemm", "openblas_set_num_threads"}) {
            QVERIFY2(mentions(f.out / "lib/net.dll", name), name);
        }
    }

    void aWholeModelCallsItWithItsEpilogues_data() {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<bool>("isOpen");
        QTest::newRow("convolutions") << "(float[1,8,12,12] x, float[8,8,3,3] W, float[8] B, float[20,8,1,1] U, "
                                         "float[6,10,3,3] G) => (float[] y) "
                                         "{ a = Conv<pads = [1,1,1,1]>(x, W, B) b = Add(a, x) c = Relu(b) d = Conv(c, "
                                         "U) s = Sigmoid(d) e = Mul(d, s) "
                                         "y = Conv<group = 2, strides = [2,2]>(e, G) }"
                                      << false;
        QTest::newRow("slices")
            << "(float[1,8,6,6] x, float[8,8,1,1] V, float[8,8,3,3] W, float[5,24,1,1] U) => (float[] y) "
               "{ a = Conv(x, V) b = Conv<pads = [1,1,1,1]>(a, W) c = Add(b, a) d = Conv(c, V) e = Relu(d) "
               "f = Concat<axis = 1>(a, c, e) y = Conv(f, U) }"
            << false;
        QTest::newRow("open rows") << "(float[N,40] x, float[40,50] W, float[50] B, float[50,40] U) => (float[] y) "
                                      "{ a = Gemm(x, W, B) b = Relu(a) c = MatMul(b, U) y = Add(c, x) }"
                                   << true;
    }

    void aWholeModelCallsItWithItsEpilogues() {
        NEED_OPENBLAS();
        QFETCH(QString, graph);
        QFETCH(bool, isOpen);
        const TextModel model(graph.toStdString());
        const Cli cli;
        nameInSettings(cli, openBlas);
        fs::copy_file(model.path(), cli.folder / "m.onnx");
        VERIFY_STATUS(cli(QString("tune m.onnx --study m.tw --trials-per-task 2 --threads 2 --settings s.toml") +
                          (isOpen ? " --dim N=1..8" : "")),
                      0);
        QString chosen;
        for (const QJsonArray rows = cli("trials --json --study m.tw").rows(); const QJsonValue row : rows) {
            QCOMPARE(row["status"], "ok");
            chosen += row["config"]["algorithm"] == "blas" ? QString(" --trial %1").arg(row["id"].toInt()) : "";
        }
        const Result exported =
            cli("export --study m.tw --format model --name net --out o --json --settings s.toml" + chosen);
        VERIFY_STATUS(exported, 0);
        const QJsonArray configs = exported.json()["configs"].toArray();
        QVERIFY(configs.size() >= 3);
        for (const QJsonValue kernel : configs) {
            QCOMPARE(kernel["config"]["algorithm"], "blas");
        }

        const Tensor x = isOpen ? noiseOf({5, 40}) : model.tensors().at("x");
        writeBytes(cli.folder / "x.bin", x.bytes);
        const fs::path out = cli.folder / "o";
        VERIFY_STATUS(compileIn(out, QString("\"%1\" -Llib -lnet -Wl,-rpath,lib %2")
                                         .arg(QFINDTESTDATA("model_client.c"), isOpen ? "-DROWS=5" : "")),
                      0);
        VERIFY_STATUS(runIn(out, qtText(out / "client"), ""), 0);
        const std::vector<Tensor> expected =
            foldedOutputs(model.path(), {{"x", x}}, isOpen ? ModelOptions{{{"N", 5}}} : ModelOptions());
        Tensor y = expected.front();
        y.bytes = bytesOf(out / "y.bin");
        QCOMPARE(differenceBetweenTensors({y}, expected, 1e-5), "");
    }

    void aModelFollowsTheSameRules() {
        NEED_OPENBLAS();
        const TextModel model(
            "(float[13,29] x, float[29,37] W, float[37] B) => (float[] y) { a = Gemm(x, W, B) y = Relu(a) }");
        ExportFixture f;
        addBlasWinners(f, {layer});
        ExportRequest request{
            .study = f.study.path(), .format = "model", .out = f.out, .name = "net", .model = model.path()};
        const ExportSummary allowed = exportStudy(request);
        QCOMPARE(allowed.blas, openBlas);
        VERIFY_CONTAINS(noticesOf(allowed), "not compared, since the settings do not name libopenblas.so.0");
        request.allowsBlas = false;
        const ExportSummary forbidden = exportStudy(request);
        QCOMPARE(forbidden.kernels.at(0).trial, 3);
        VERIFY_CONTAINS(noticesOf(forbidden), "the fastest trial that does not");
        QVERIFY(!mentions(f.out / "lib/libnet.so", "blas"));

        // A study cannot have a library loaded that the settings do not name.
        const Cli cli;
        nameInSettings(cli, openBlas);
        const QString evaluate = QString("evaluate --study \"%1\" --model \"%2\" --time 10ms")
                                     .arg(qtText(f.study.path()), qtText(model.path()));
        VERIFY_CONTAINS(cli(evaluate).err, "set blas_library");
        VERIFY_STATUS(cli(evaluate + " --settings s.toml"), 0);
    }
};

QTEST_GUILESS_MAIN(TestBlas)
#include "test_blas.moc"
