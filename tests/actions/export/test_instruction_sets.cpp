// Exports that hold several instruction sets, on emulated processors that have some of them.
#include "engine/actions/export/exporting.h"
#include "tests/actions/export/client_programs.h"
#include "tests/actions/export/export_fixture.h"
#include "tests/compiler/program/compiled_model.h"

#include <QStandardPaths>
#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

#define NEED_X86_EMULATOR()                                                                                            \
    if (hostTarget().withoutFeatures() != Target{Isa::Sse2, Os::Linux} ||                                              \
        QStandardPaths::findExecutable("qemu-x86_64").isEmpty()) {                                                     \
        QSKIP("This needs qemu-x86_64 on Linux for x86.");                                                             \
    }

namespace {

const char* const denseSpec = "dense:m=13,n=37,k=29,bias=1,act=relu";
const char* const convSpec = "conv2d:h=9,w=11,ci=5,co=19,k=3,pad=1";

Result runAs(const QString& cpu, const fs::path& folder) {
    return runIn(folder, "qemu-x86_64", "-cpu " + cpu + " ./client");
}

void addRunOn(ExportFixture& f, const std::string& device, const Isa& isa) {
    f.addRun({denseSpec, convSpec}, 1, {isa, Os::Linux}, device);
}

QString originsOf(const ExportSummary& summary) {
    return QString::fromStdString(join(summary.kernels, " ", [](const ExportedKernel& kernel) {
        return concat(kernel.set, ':', kernel.trial ? concat(kernel.device, *kernel.trial) : "untuned");
    }));
}

} // namespace

class TestInstructionSets : public QObject {
    Q_OBJECT

private slots:
    void setsAreReadInAnyOrder() {
        QCOMPARE(nameOf(parseTargetSets("avx512+sse2+avx2+avx2", Os::Windows)), "sse2+avx2+avx512-windows");
        QCOMPARE(nameOf(parseTargetSets("avx512vnni+avx512+avxvnni-macos", Os::Linux)),
                 "avxvnni+avx512+avx512vnni-macos");
        QCOMPARE(nameOf(parseTargetSets("dotprod+neon", Os::Linux)), "neon+dotprod-linux");
        for (const char* text :
             {"", "+", "avx2+", "avx2+mmx", "avx2+neon", "neon+i8mm-macos", "sse2-linux+avx2", "sse2+avx2-"}) {
            QVERIFY2(refusalOf([&] { parseTargetSets(text, Os::Linux); }).startsWith("bad_target"), text);
        }
    }

    void aModelRunsTheBestSetOfEachCpu_data() {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<bool>("isOpen");
        QTest::newRow("convolutions")
            << "(float[1,8,12,12] x, float[24,8,3,3] W, float[24] B, float[20,24,1,1] U) => (float[] y) "
               "{ a = Conv<pads = [1,1,1,1]>(x, W, B) b = Relu(a) c = Conv(b, U) y = Softmax<axis = 1>(c) }"
            << false;
        QTest::newRow("open rows") << "(float[N,40] x, float[40,50] W, float[50] G) => (float[] y) "
                                      "{ a = MatMul(x, W) y = LayerNormalization(a, G) }"
                                   << true;
        QTest::newRow("quantised")
            << "(float[5,40] x, float[40,24] W, float[24,24] U) => (float[] y) <float s = {0.01}, int8 z = {0}> "
               "{ p = QuantizeLinear(x, s, z) a = DequantizeLinear(p, s, z) q = QuantizeLinear(W, s, z) "
               "w = DequantizeLinear(q, s, z) b = MatMul(a, w) y = MatMul(b, U) }"
            << false;
    }

    void aModelRunsTheBestSetOfEachCpu() {
        NEED_X86_EMULATOR();
        QFETCH(QString, graph);
        QFETCH(bool, isOpen);
        const TextModel model(graph.toStdString());
        const Cli cli;
        fs::copy_file(model.path(), cli.folder / "m.onnx");
        VERIFY_STATUS(cli(QString("tune m.onnx --study m.tw --trials-per-task 2") + (isOpen ? " --dim N=1..8" : "")),
                      0);
        QCOMPARE(cli("trials --study m.tw").out.contains("integer"), graph.contains("Quantize"));
        const Tensor x = isOpen ? noiseOf({5, 40}) : model.tensors().at("x");
        writeBytes(cli.folder / "x.bin", x.bytes);
        const std::vector<Tensor> expected =
            foldedOutputs(model.path(), {{"x", x}}, isOpen ? ModelOptions{{{"N", 5}}} : ModelOptions());

        const QString all = "sse2+avx2+avxvnni+avx512";
        for (const QString& target : {all, QString("sse2"), QString("avx2")}) {
            VERIFY_STATUS(
                cli(QString("export --study m.tw --format model --name net --target %1 --out %1").arg(target)), 0);
            VERIFY_STATUS(compileIn(cli.folder / target.toStdString(),
                                    QString("\"%1\" lib/libnet.a %2 %3")
                                        .arg(QFINDTESTDATA("model_client.c"), isOpen ? "-DROWS=5" : "",
                                             target == all ? "-DSEVERAL" : "")),
                          0);
        }
        const fs::path several = cli.folder / all.toStdString();
        // Sandy Bridge has AVX, but not AVX2.
        for (const auto& [cpu, set] : {std::pair("Nehalem", "sse2"), {"SandyBridge", "sse2"}, {"Haswell", "avx2"}}) {
            const Result result = runAs(cpu, several);
            VERIFY_STATUS(result, 0);
            QCOMPARE(result.out, set);
            Tensor y = expected.front();
            y.bytes = bytesOf(several / "y.bin");
            QCOMPARE(differenceBetweenTensors({y}, expected, 1e-4), "");
            VERIFY_STATUS(runAs(cpu, cli.folder / set), 0);
            QVERIFY(y.bytes == bytesOf(cli.folder / set / "y.bin"));
        }
        // The sets round differently, so the last bits above showed whose code ran.
        QVERIFY(bytesOf(cli.folder / "sse2/y.bin") != bytesOf(cli.folder / "avx2/y.bin"));
    }

    void weightsThatLieAlikeAreStoredOnce() {
        const TextModel model(
            "(int64[2] x, float[500,64] T, float[64,64] W) => (float[] y) { a = Gather(T, x) y = MatMul(a, W) }");
        ExportFixture f;
        f.addBaseline(denseSpec);
        const auto bytesFor = [&](const std::string& target) {
            exportStudy({.study = f.study.path(),
                         .format = "model",
                         .out = f.out,
                         .name = "net",
                         .target = target,
                         .model = model.path()});
            return fs::file_size(f.out / "net.weights");
        };
        constexpr std::uintmax_t product = 64 * 64 * sizeof(float);
        const std::uintmax_t alone = bytesFor("avx2-linux");
        QVERIFY(alone > 500 * 64 * sizeof(float) + product);
        QCOMPARE(bytesFor("avx2+avxvnni-linux"), alone);
        QVERIFY(bytesFor("sse2+avx2+avx512-windows") <= alone + 2 * product);
    }

    void operatorsRunTheBestSetOfEachCpu() {
        NEED_X86_EMULATOR();
        ExportFixture f;
        const std::string dense = f.addBaseline(denseSpec, 2).task;
        const std::string conv = f.addBaseline(convSpec, 2).task;
        for (const auto& [name, task] : {std::pair{"first", dense}, {"twin", dense}, {"second", conv}}) {
            exportStudy({f.study.path(), "library", f.out, name, "sse2+avx2+avx512", {}, {task}});
        }
        for (const char* libraries :
             {"lib/libfirst.a lib/libtwin.a lib/libsecond.a", "-Llib -lfirst -ltwin -lsecond -Wl,-rpath,lib"}) {
            VERIFY_STATUS(compileIn(f.out, QString("\"%1\" %2").arg(QFINDTESTDATA("client.c"), libraries)), 0);
            for (const char* cpu : {"Nehalem", "Haswell"}) {
                QCOMPARE(runAs(cpu, f.out).out, "300 of 300 calls were right\n");
            }
        }
        VERIFY_STATUS(compileIn(f.out, "examples/first/main.c lib/libfirst.a"), 0);
        VERIFY_CONTAINS(runAs("Nehalem", f.out).out, "It runs the code for sse2.");
        VERIFY_CONTAINS(runAs("Haswell", f.out).out, "It runs the code for avx2.");

        exportStudy({f.study.path(), "library", f.out, "first", "avx2+avx512", {}, {dense}});
        VERIFY_STATUS(compileIn(f.out, "examples/first/main.c lib/libfirst.a"), 0);
        VERIFY_CONTAINS(runAs("Nehalem", f.out).err, "cannot run code for avx2+avx512-linux");
    }

    void armPicksOnLinux() {
        if (QStandardPaths::findExecutable("clang-19").isEmpty() ||
            QStandardPaths::findExecutable("qemu-aarch64").isEmpty() || hostTarget().isArm()) {
            QSKIP("This needs clang-19 and qemu on x86.");
        }
        ExportFixture f;
        f.addBaseline("dense:m=4,n=8,k=32,type=i8");
        exportStudy({f.study.path(), "library", f.out, "net", "neon+dotprod"});
        VERIFY_STATUS(runIn(f.out, "clang-19",
                            "--target=aarch64-linux-gnu -fuse-ld=lld -pthread -Iinclude examples/net/main.c "
                            "lib/libnet.a -o client"),
                      0);
        for (const auto& [cpu, set] : {std::pair("cortex-a53", "for neon."), {"cortex-a76", "for dotprod."}}) {
            const Result result =
                runIn(f.out, "qemu-aarch64", QString("-cpu %1 -L /usr/aarch64-linux-gnu ./client").arg(cpu));
            VERIFY_STATUS(result, 0);
            VERIFY_CONTAINS(result.out, set);
        }
    }

    void eachSetHasTheWinnersOfItsDevice() {
        ExportFixture f;
        addRunOn(f, "laptop", Isa::Avx2);
        f.addTrial(denseSpec, 0, 1e-3);
        f.addTrial(convSpec, 0, 1e-3);
        addRunOn(f, "server", Isa::Avx512);
        f.addTrial(denseSpec, 0, 1e-3);
        addRunOn(f, "desktop", Isa::Avx2);
        f.addTrial(denseSpec, 0, 1e-3);
        f.addTrial(convSpec, 0, 1e-3);
        const std::int64_t slower = f.addTrial(convSpec, 1, 2e-3).id;

        ExportRequest request{f.study.path(), "library", f.out, "net", "sse2+avx2+avx512-linux"};
        const ExportSummary latest = exportStudy(request);
        QCOMPARE(originsOf(latest),
                 "sse2:untuned sse2:untuned avx2:desktop4 avx2:desktop5 avx512:server3 avx512:untuned");
        const QString notices =
            QString::fromStdString(join(latest.notices, "\n", [](const Message& one) { return one.text(); }));
        for (const char* origin : {"sse2 has the untuned baselines.", "avx2 has the winners of 'desktop'.",
                                   "avx512 has the winners of 'server', and baselines for 1 task."}) {
            VERIFY_CONTAINS(notices, origin);
            VERIFY_CONTAINS(QString::fromStdString(contentsOf(f.out / "include/net.h")), origin);
        }

        request.chosen = {slower};
        QCOMPARE(originsOf(exportStudy(request)),
                 "sse2:untuned sse2:untuned avx2:desktop4 avx2:desktop6 avx512:server3 avx512:untuned");
        request.target = "sse2+avx512";
        VERIFY_CONTAINS(refusalOf([&] { exportStudy(request); }), "target_conflict");

        request.chosen = {};
        request.target = "avx2+avx512-macos";
        request.devices = {"laptop"};
        QCOMPARE(originsOf(exportStudy(request)), "avx2:laptop1 avx2:laptop2 avx512:untuned avx512:untuned");
        request.target = "";
        request.devices = {"server"};
        QCOMPARE(originsOf(exportStudy(request)), ":server3");
        QCOMPARE(exportStudy({.study = f.study.path(), .format = "csv", .out = f.root / "t.csv", .devices = {"laptop"}})
                     .trials,
                 (std::vector<std::int64_t>{1, 2}));
        request.devices = {"phone"};
        VERIFY_CONTAINS(refusalOf([&] { exportStudy(request); }),
                        "no run on 'phone'; name 'desktop' or 'laptop' or 'server'");
    }

    void aModelTakesTheWinnersOfTheNamedDevice() {
        const TextModel model(
            "(float[13,29] x, float[29,37] W, float[37] B) => (float[] y) { a = Gemm(x, W, B) y = Relu(a) }");
        ExportFixture f;
        for (const auto& [device, isa] : {std::pair("pi", Isa::Neon), {"old", Isa::Sse2}, {"new", Isa::Avx2}}) {
            addRunOn(f, device, isa);
            f.addTrial(denseSpec, 0, 1e-3);
        }
        const auto exportWith = [&](const QString& options) {
            return Cli()(QString("export --json --format model --study \"%1\" --model \"%2\" --out o %3")
                             .arg(qtText(f.study.path()), qtText(model.path()), options))
                .json()["configs"];
        };
        QCOMPARE(exportWith("--device pi")[0]["trial"], 1);
        const QJsonValue both = exportWith("--target sse2+avx2");
        QCOMPARE(both[0]["instruction_set"].toString() + both[0]["device"].toString(), "sse2old");
        QCOMPARE(both[1]["instruction_set"].toString() + both[1]["device"].toString(), "avx2new");
    }
};

QTEST_GUILESS_MAIN(TestInstructionSets)
#include "test_instruction_sets.moc"
