// Narrow operators and models on the command line: tuned by real workers, evaluated, exported and called.
#include "engine/base/platform/host.h"
#include "engine/trial/npy.h"
#include "tests/compiler/program/compiled_model.h"
#include "tests/end_to_end/cli.h"

#include <QStandardPaths>
#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

class TestNarrowExport : public QObject {
    Q_OBJECT

    Cli cli_;

    static Result outputOf(const QString& program, const QStringList& arguments = {}) {
        QProcess process;
        process.start(program, arguments);
        return Cli::finish(process);
    }

    QString pathOf(const QString& name) const { return qtText(cli_.folder / name.toStdString()); }

    Result compileExample(const QString& folder, const QString& compiler = C_COMPILER,
                          const QStringList& more = {}) const {
        const QString root = pathOf(folder);
        return outputOf(compiler, more + QStringList{"-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread",
                                                     "-I" + root + "/include", root + "/examples/net/main.c",
                                                     root + "/lib/libnet.a", "-o", root + "/example"});
    }

    void writeNpy(const char* name, const Tensor& tensor) const {
        writeFile(cli_.folder / name, npyBytes(tensor, std::as_bytes(std::span(tensor.bytes))));
    }

private slots:
    void everyTypeIsTunedAndChecked_data() {
        QTest::addColumn<QString>("spec");
        for (const char* spec :
             {"dense:m=9,n=20,k=70,act=gelu,type=bf16", "dense:m=2,n=20,k=70,bias=1,type=w4,block=32,zeros=1",
              "dense:m=9,n=20,k=70,residual=1,type=i8,ranges=rows", "dense:m=9,n=20,k=70,type=i8,y=i32",
              "conv2d:h=6,w=6,ci=5,co=9,k=3,pad=1,bias=1,act=silu,type=i8,x=i8,y=u8,zeros=1"}) {
            QTest::newRow(spec) << spec;
        }
    }

    void everyTypeIsTunedAndChecked() {
        QFETCH(QString, spec);
        const QString name = QString::fromStdString(taskIdOf(parseOperator(spec.toStdString())));
        VERIFY_STATUS(cli_(QString("tune %1 --study %2.tw --trials 5 --threads 2").arg(spec, name)), 0);
        QCOMPARE(cli_(QString("trials --study %1.tw --json").arg(name)).out.count(R"("status":"ok")"), 5);
        VERIFY_STATUS(cli_(QString("export --study %1.tw --format library --name net --out %1").arg(name)), 0);
        VERIFY_CONTAINS(QString::fromStdString(contentsOf(pathFromText(pathOf(name + "/include/net.h").toStdString()))),
                        spec.contains("bf16") ? "], bfloat16" : "], int8");
        if (hostTarget().os != Os::Windows) {
            VERIFY_STATUS(compileExample(name), 0);
            VERIFY_CONTAINS(outputOf(pathOf(name + "/example")).out, "The first output is");
        }
    }

    void aLibraryKnowsWhetherItsProductsOfBytesCanRun() {
        const QString clang = QStandardPaths::findExecutable("clang-19");
        const QString arm = QStandardPaths::findExecutable("qemu-aarch64");
        const QString x86 = QStandardPaths::findExecutable("qemu-x86_64");
        if (clang.isEmpty() || arm.isEmpty() || x86.isEmpty() || hostTarget().isArm()) {
            QSKIP("This needs clang-19 and qemu on x86.");
        }
        VERIFY_STATUS(cli_("tune dense:m=4,n=8,k=32,type=i8 --study bytes.tw --trials 1"), 0);
        for (const QString target : {"dotprod", "i8mm", "avxvnni"}) {
            VERIFY_STATUS(
                cli_(QString("export --study bytes.tw --format library --name net --target %1 --out %1").arg(target)),
                0);
            VERIFY_STATUS(compileExample(target, clang,
                                         target == "avxvnni"
                                             ? QStringList()
                                             : QStringList{"--target=aarch64-linux-gnu", "-fuse-ld=lld"}),
                          0);
        }
        const auto runsOn = [&](const char* cpu, const QString& target) {
            return outputOf(arm, {"-cpu", cpu, "-L", "/usr/aarch64-linux-gnu", pathOf(target + "/example")});
        };
        VERIFY_CONTAINS(runsOn("cortex-a53", "dotprod").err, "cannot run code for dotprod");
        VERIFY_STATUS(runsOn("cortex-a76", "dotprod"), 0);
        VERIFY_CONTAINS(runsOn("cortex-a76", "i8mm").err, "cannot run code for i8mm");
        VERIFY_STATUS(runsOn("max", "i8mm"), 0);
        VERIFY_CONTAINS(outputOf(x86, {"-cpu", "Haswell", pathOf("avxvnni/example")}).err,
                        "cannot run code for avxvnni");
    }

    void theExamplesTakeNarrowFloats() {
        const TextModel model("(float16[2] a, bfloat16[2] b) => (float16[2] y, bfloat16[2] z) <float k = {-3.0}> "
                              "{ h = CastLike(k, a) y = Mul(a, h) g = CastLike(k, b) z = Add(b, g) }");
        fs::copy_file(model.path(), cli_.folder / "halves.onnx");
        VERIFY_STATUS(cli_("tune dense:m=4,n=8,k=32 --study any.tw --trials 1"), 0);
        VERIFY_STATUS(cli_("export --study any.tw --model halves.onnx --format model --name net --out halves"), 0);
        const QString python = QStandardPaths::findExecutable("python3");
        if (hostTarget().os == Os::Windows || python.isEmpty()) {
            QSKIP("The compiler's options are for POSIX, and Python is needed.");
        }
        const QString expected = "Output 0 starts with -1.5.\nOutput 1 starts with -2.5.\n";
        VERIFY_STATUS(compileExample("halves"), 0);
        QCOMPARE(outputOf(pathOf("halves/example"), {pathOf("halves/net.weights")}).out, expected);
        QCOMPARE(outputOf(python, {pathOf("halves/examples/net/main.py")}).out, expected);
    }

    void evaluateAllowsForTheModelsOwnRounding_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<float>("allowed");
        QTest::newRow("float16") << "y = Identity(x)" << 0.008F;
        QTest::newRow("quantised") << "q = QuantizeLinear(x, s) d = DequantizeLinear(q, s) y = Identity(d)" << 0.1F;
    }

    void evaluateAllowsForTheModelsOwnRounding() {
        QFETCH(QString, nodes);
        QFETCH(float, allowed);
        const TextModel model("(float16[2] x) => (float16[2] z) <float s = {0.25}> { " + nodes.toStdString() +
                              " z = Relu(y) }");
        writeFile(cli_.folder / "rough.onnx", contentsOf(model.path()));
        writeNpy("x.npy", tensorOfFloats({ElementType::F16, {2}}, Floats{1, 0.5F}));
        for (const auto& [error, status] : {std::pair(allowed, 0), {2 * allowed, 1}}) {
            writeNpy("z.npy", tensorOfFloats({ElementType::F16, {2}}, Floats{1, 0.5F + error}));
            VERIFY_STATUS(cli_("evaluate --model rough.onnx --time 0.05s --input x.npy --expected z.npy"), status);
        }
    }
};

QTEST_GUILESS_MAIN(TestNarrowExport)
#include "test_narrow_export.moc"
