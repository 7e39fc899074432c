// CUDA through the command line, with the real NVRTC and the stand-in for the driver.
#include "tests/gpu/scale_kernel.h"
#include "tests/toolchains/tools.h"
#include "tests/workloads/gpu/gpu_cli.h"

using namespace tw;
using namespace tw::test;

class CudaTest : public QObject {
    Q_OBJECT

    static void prepare(GpuCli& cli, const std::string& flaws) {
        cli.environment.insert("TUNEWRIGHT_CUDA", STAND_IN_DRIVER);
        writeFile(
            cli.folder / "k.cu",
            concat("#include <cuda_fp16.h>\n#if FLAW == 9\n__device__ int oops = absent;\n#endif\n", scaleInCuda));
        writeFile(cli.folder / "k.toml",
                  concat("source = 'k.cu'\nentry = 'scale<FLAW>'\n[knobs]\nFLAW = ", flaws, "\nBLOCK = [32, 128]\n",
                         "[launch]\nproblem = ['n']\nblock = ['BLOCK']\nshared_bytes = '4 * BLOCK'\n", scaleArguments,
                         "\n[[args]]\nname = 'factor'\ntype = 'f32'\nsize = 1\nrole = 'constant'\nvalue = 2\n"));
    }

private slots:
    void initTestCase() {
        GpuCli cli;
        prepare(cli, "[0]");
        if (cli("doctor").out.contains("NVRTC is missing")) {
            QSKIP("There is no NVRTC.");
        }
    }

    void aTemplateIsTunedByTheDevicesClockAndExported() {
        GpuCli cli;
        prepare(cli, "[0, 3, 9]");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.trialOf("FLAW=0,BLOCK=128").seconds.value_or(0), 0.000125);
        QCOMPARE(factOf(cli.trialOf("FLAW=0,BLOCK=128").outcome, "occupancy_percent"), "50");
        VERIFY_HAS(cli.messageOf("FLAW=3,BLOCK=32"), "an illegal memory access");
        VERIFY_HAS(cli.messageOf("FLAW=9,BLOCK=32"), "k.cu:3: error: identifier \"absent\" is undefined");
        VERIFY_HAS(cli("best --study s.db").out, "4.00x");
        VERIFY_HAS(cli("inspect --study s.db --trial 1 --show ir").out, ".entry _Z5scaleILi0E");

        VERIFY_STATUS(cli("export --study s.db --format library --name fast --out out"), 0);
        NEEDS("nvcc");
        cli.program = "nvcc";
        VERIFY_STATUS(cli("-c out/examples/fast/main.cu"), 0);
    }

    void anEditCostsOnlyTheTrialsThatItChanges() {
        GpuCli cli;
        prepare(cli, "[0, 9]");
        VERIFY_STATUS(cli.tune(), 0);
        // The code is the same, but the launch is not.
        QCOMPARE(factOf(cli.trialOf("FLAW=0,BLOCK=128").outcome, fact::sameAs), "");
        cli.edit("k.cu", "= absent", "= 1");
        VERIFY_STATUS(cli("resume --study s.db"), 0);
        QVERIFY(!factOf(cli.trialOf("FLAW=0,BLOCK=128").outcome, fact::sameAs).empty());
        QVERIFY(cli.statusOf("FLAW=9,BLOCK=32") != "build_error");
    }

    void aStudyFollowsItsGpuWhenTheOrderChanges() {
        GpuCli cli;
        prepare(cli, "[0]");
        VERIFY_STATUS(cli("tune k.toml --study s.db --trials 1 --device cuda:1 --build-timeout 60s"), 0);
        cli.environment.insert("STAND_IN_SWAPPED", "1");
        VERIFY_STATUS(cli("resume --study s.db --trials 1"), 0);
        const std::vector<Run> runs = Study(cli.folder / "s.db").runs();
        QCOMPARE(runs.back().conditions.cpu, "Stand-in B (CUDA, driver 13.0)");
        QVERIFY(runs.front().conditions == runs.back().conditions);
    }

    void withoutNvrtcTheRemedyIsNamed() {
        GpuCli cli;
        prepare(cli, "[0]");
        cli.environment.insert("TUNEWRIGHT_NVRTC", "absent");
        VERIFY_HAS(cli.tune().out, "install NVIDIA's CUDA toolkit");
    }
};

QTEST_GUILESS_MAIN(CudaTest)
#include "test_cuda.moc"
