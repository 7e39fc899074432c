// What is read and proposed for GPU kernels. No device is needed.
#include "engine/actions/start/kernel_draft.h"
#include "engine/actions/start/propose.h"
#include "engine/trial/element_bytes.h"
#include "engine/trial/half.h"
#include "engine/workers/gpus.h"
#include "engine/workloads/source/kernel_file.h"
#include "tests/workloads/gpu/gpu_cli.h"

using namespace tw;
using namespace tw::test;

namespace {

QString refusalOf(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

QString launchIn(const std::filesystem::path& file) {
    const KernelFile kernel = readKernelFile(file);
    return qtText(gpuBuildFor(kernel, kernel.call.entry, kernel.baseline()).program.launch.text());
}

} // namespace

class GpuFilesTest : public QObject {
    Q_OBJECT

private slots:
    void mistakesAreNamed_data() {
        QTest::addColumn<QString>("old");
        QTest::addColumn<QString>("with");
        QTest::addColumn<QString>("told");
        QTest::newRow("a name") << "['BLOCK']" << "['BLOK']" << "line 8: launch.block: in \"BLOK\"";
        QTest::newRow("a fraction") << "['BLOCK']" << "['BLOCK / 5']" << "gives 6.4, but must be a whole number";
        QTest::newRow("four axes") << "['n']" << "[1, 1, 1, 1]" << "one to three sizes";
        QTest::newRow("no launch") << "[launch]\nproblem = ['n']\nblock = ['BLOCK']" << "" << "add [launch]";
        QTest::newRow("another type") << "type = \"i32\"" << "type = \"f32\"" << "parameter 3 of scale is 'int n'";
        QTest::newRow("halves for floats")
            << "\"out\"\ntype = \"f32\"" << "\"out\"\ntype = \"f16\"" << "type f16, but parameter 1";
        QTest::newRow("one too many")
            << "[[args]]\nname = \"n\""
            << "[[args]]\nname = 'l'\ntype = 'f32'\nsize = 4\nrole = 'local'\n[[args]]\nname = \"n\""
            << "3 parameters, but there are 4";
        QTest::newRow("a compiler") << "entry =" << "compiler = 'gcc'\nentry =" << "means nothing to OpenCL";
        QTest::newRow("CUDA's key") << "block =" << "shared_bytes = 4\nblock =" << "role = \"local\"";
    }

    void mistakesAreNamed() {
        QFETCH(QString, old);
        QFETCH(QString, with);
        QFETCH(QString, told);
        const GpuCli cli;
        cli.writeOpenCl({""});
        QCOMPARE(launchIn(cli.folder / "k.toml"), "32 blocks of 32");
        cli.edit("k.toml", old.toStdString(), with.toStdString());
        VERIFY_HAS(refusalOf([&] { readKernelFile(cli.folder / "k.toml"); }), told);
    }

    void eachDialectOfT1HasItsLaunch_data() {
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("launch");
        QTest::newRow("KTT, work-items") << R"("GlobalSizeType": "OpenCL",)" << "8x1x1 blocks of 16x1x1";
        QTest::newRow("KTT, blocks") << R"("GlobalSizeType": "CUDA",)" << "128x1x1 blocks of 16x1x1";
        QTest::newRow("Kernel Tuner") << R"("ProblemSize": [1000, 3], "GridDivX": ["B", "T"],)"
                                      << "32x3x1 blocks of 16x1x1";
    }

    void eachDialectOfT1HasItsLaunch() {
        QFETCH(QString, keys);
        QFETCH(QString, launch);
        const GpuCli cli;
        writeFile(cli.folder / "k.hip",
                  "#ifndef kernel_tuner\n#define U 1\n#endif\n__global__ void fill(float* out) {}");
        writeFile(cli.folder / "t1.JSON", concat(R"({"ConfigurationSpace": {"TuningParameters": [
            {"Name": "B", "Values": "[16, 64]"}, {"Name": "T", "Values": [1, 2], "Default": 2},
            {"Name": "U", "Values": [1, 2]}]},
            "KernelSpecification": {"Language": "CUDA", "KernelName": "fill", "KernelFile": "k.hip",)",
                                                 keys.toStdString(), R"json(
            "GlobalSize": {"X": "int(256 / T)"}, "LocalSize": {"X": "B"}, "Arguments": [
            {"Type": "float4", "MemoryType": "Vector", "Size": "max(B) + 1", "FillType": "Generator", "DataSource": "i / 2"}]}})json"));
        QCOMPARE(launchIn(cli.folder / "t1.JSON"), launch);
        const KernelFile kernel = readKernelFile(cli.folder / "t1.JSON");
        QCOMPARE(kernel.notices.empty(), keys.contains("ProblemSize")); // Only Kernel Tuner defines its name.
        const Argument out = kernel.call.arguments.at(0);
        QCOMPARE(out.size, 260);
        QCOMPARE(elementAt<float>(initialBytes(out), 259), 129.5F);
    }

    void headersAreInlinedWithTheirLines() {
        const GpuCli cli;
        cli.writeOpenCl({"#include \"a.h\" // why\n/*\n#include \"a.h\"\n*/"});
        writeFile(cli.folder / "a.h", "#pragma once\r\n#include \"a.h\"\r\n#include <absent.h>\r\nint é;");
        const KernelFile kernel = readKernelFile(cli.folder / "k.toml");
        const QString inlined = QString::fromStdString(wholeSourceOf(kernel, kernel.baseline()))
                                    .replace(QRegularExpression("\"[^\"\n]*/"), "\"");
        QCOMPARE(inlined.count("int é;"), 1);
        VERIFY_HAS(inlined, "#include <absent.h>\n#line 4 \"a.h\"\nint é;");
        VERIFY_HAS(inlined, "#line 4 \"k.cl\"\n/*\n#include \"a.h\"\n*/\n#endif\n#line 8 \"k.cl\"\n");
    }

    void aGpuComesBeforeACpuAndDoubleIsAskedFor() {
        const FoundGpus found{.gpus = {Gpu{.name = "cpu", .compiler = "c", .isCpu = true},
                                       Gpu{.index = 1, .name = "gpu", .compiler = "c", .hasDouble = false}}};
        const DeviceName local("local");
        QCOMPARE(chooseGpu(found, {}, local, "").name, "gpu");
        QCOMPARE(chooseGpu(found, {.hasDouble = true}, local, "").name, "cpu");
        VERIFY_HAS(refusalOf([&] { chooseGpu(found, {.hasDouble = true}, DeviceName("opencl:1"), ""); }),
                   "gpu cannot compute with double");
    }

    void everyHalfSurvivesTheRoundTrip() {
        for (std::uint32_t bits = 0; bits < 65536; ++bits) {
            QVERIFY(std::isnan(fromHalf(bits)) || toHalf(fromHalf(bits)) == bits);
        }
        QCOMPARE(fromHalf(toHalf(2049)), 2048.0F);
        QCOMPARE(fromHalf(toHalf(2047.9F)), 2048.0F);
        QVERIFY(std::isinf(fromHalf(toHalf(65520))));
    }

    void aKernelFileIsProposed_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("proposed");
        QTest::newRow("OpenCL")
            << "k.cl" << R"(
            float twice(__global float* x) { return 2 * *x; }
            kernel void blend(global float4* out, global half* in, global int* count, local float* spare, int height, int width) {
                int at = get_global_id(1) * width + get_global_id(0);
                out[at] = vload_half(at, (global const half*)&in[0]);
                atomic_inc(count);
            })"
            << "blend: width, height / BLOCK_X, BLOCK_Y / ; f32 output 4 * width * height; f16 inout width * height; "
               "i32 inout width * height; f32 local BLOCK_X * BLOCK_Y; i32 scalar 512; i32 scalar 512";
        QTest::newRow("CUDA") << "k.cu" << R"(
            __global__ void add(float* c, float* a, int n) {
                for (int t = 0; t < tile_size_x; ++t) {
                    int i = (blockIdx.x * block_size_x + threadIdx.x) * tile_size_x + t;
                    if (i < n) c[i] += a[i];
                }
            })" << "add: n / block_size_x / block_size_x * tile_size_x; f32 inout n; f32 input n; i32 scalar 1048576";
    }

    void aKernelFileIsProposed() {
        QFETCH(QString, file);
        QFETCH(QString, source);
        QFETCH(QString, proposed);
        const GpuCli cli;
        writeFile(cli.folder / file.toStdString(), source.toStdString());
        const KernelDraft draft = draftOf(writeProposal(cli.folder / file.toStdString(), "", {}).text);
        const auto described = [](const ArgumentDraft& one) {
            return concat("; ", one.type, " ", one.role, " ", one.amount);
        };
        QCOMPARE(qtText(concat(draft.entry, ": ", draft.problem, " / ", draft.block, " / ", draft.perBlock,
                               join(draft.arguments, "", described))),
                 proposed);
        QVERIFY(readKernelFile(cli.folder / "k.toml").gpu.has_value());
    }

    void theExamplesAreSound() {
        QCOMPARE(launchIn(programFolder() / "examples/opencl_gemm/opencl_gemm.toml"), "64x64 blocks of 8x8");
        QCOMPARE(launchIn(programFolder() / "examples/cuda_stencil/cuda_stencil.toml"), "128x128 blocks of 16x16");
    }
};

QTEST_GUILESS_MAIN(GpuFilesTest)
#include "test_gpu_files.moc"
