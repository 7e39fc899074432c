// Real OpenCL kernels, through the command line. PoCL serves as the device.
#include "tests/workloads/gpu/gpu_cli.h"

using namespace tw;
using namespace tw::test;

class OpenClTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (!GpuCli().has("opencl:0")) {
            QSKIP("There is no OpenCL device.");
        }
    }

    void eachWayOfFailingHasItsStatus() {
        if (hostOs() != Os::Linux) {
            QSKIP("An endless loop would freeze a real GPU, and Wine cannot end one in PoCL.");
        }
        const GpuCli cli;
        cli.writeOpenCl({"", "undeclared = 1;", "if (i == 7) return;", "out[n + 2] = 0;", "out[-3] = 0;",
                         "((__global float*)in)[5] = 9;", "*(volatile __global float*)(size_t)(8 * n) = 0;",
                         "while (*(volatile __global const float*)in < 2) {}",
                         "__local volatile float hoard[1 << 24]; hoard[n] = hoard[i];",
                         "if (i == n - 1) { out[i] = in[i + 1]; return; }", "if (n < 0) return;"});
        VERIFY_STATUS(cli.tune("--run-timeout 20s"), 0);
        const auto told = [&](int index) {
            return concat(cli.statusOf(concat("CASE=", index, ",BLOCK=32")), " ",
                          cli.trialOf(concat("CASE=", index, ",BLOCK=32")).outcome.message);
        };
        const std::vector<std::string> expected = {
            "ok",
            "build_error k.cl:6:1: error: use of undeclared identifier",
            "wrong_result out[7] was not written",
            "wrong_result The kernel wrote past the end of out, at byte 4044 of 4036 (index 1011)",
            "wrong_result The kernel wrote 9 bytes before the start of out (index -3)",
            "wrong_result The kernel changed",
            "crash",
            "run_timeout",
            "invalid_config A block uses 67108864 bytes of shared memory",
            "wrong_result out[1008]",
            "ok"};
        for (int index = 0; index < std::ssize(expected); ++index) {
            QCOMPARE(qtText(told(index).substr(0, expected[index].size())), qtText(expected[index]));
        }
    }

    void aLaunchBeyondTheLimitsNamesItsConstraint() {
        const GpuCli cli;
        cli.writeOpenCl({""}, "BLOCK = [32, 65536, 131072, 0]");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.statusOf("CASE=0,BLOCK=65536"), "invalid_config");
        VERIFY_HAS(cli.messageOf("CASE=0,BLOCK=65536"), "add the constraint \"BLOCK <= ");
        VERIFY_HAS(cli.messageOf("CASE=0,BLOCK=0"), "\"BLOCK\" gives 0");
        QCOMPARE(cli("failures --study s.db --json").rows().size(), 2);
    }

    void anEditOfAHeaderMakesResultsStale() {
        const GpuCli cli;
        cli.writeOpenCl({"", "#include \"part.h\""}, "BLOCK = [32, 64]");
        writeFile(cli.folder / "part.h", "#pragma once\n\noops;\n");
        VERIFY_STATUS(cli.tune(), 0);
        VERIFY_HAS(cli.messageOf("CASE=1,BLOCK=32"), "part.h:3:1");

        writeFile(cli.folder / "part.h", "if (n < 0) return;\n");
        VERIFY_STATUS(cli("export --study s.db --format library --out out"), 2);
        VERIFY_STATUS(cli("resume --study s.db"), 0);
        QCOMPARE(cli.statusOf("CASE=1,BLOCK=32") + factOf(cli.trialOf("CASE=1,BLOCK=32").outcome, fact::sameAs), "ok");
    }

    void everyKindOfArgumentIsCheckedAgainstCAndExported() {
        const GpuCli cli;
        writeFile(cli.folder / "k.cl", R"(
            __kernel void blend(__global float* sums, __local float* staged, __global const half* in, __constant float* table,
                              float3 weights, __global half* copy, int n) {
                const int i = get_global_id(0), own = get_local_id(0);
                staged[own] = i < n ? vload_half(i, in) : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                if (i >= n) return;
                sums[i] += staged[own] * (WRONG ? weights.x : weights.z) + table[i % 4];
                vstore_half(3 * staged[own], i, copy);
            })");
        writeFile(cli.folder / "plain.c", R"(
            void plain(float* sums, const float* in, const float* table, const float* weights, float* copy, int n) {
                for (int i = 0; i < n; ++i) { sums[i] += in[i] * weights[2] + table[i % 4]; copy[i] = 3 * in[i]; }
            })");
        writeFile(cli.folder / "k.toml", R"(source = "k.cl"
            entry = "blend"
            knobs = { WRONG = [1, 0], BLOCK = [16] }
            launch = { problem = ["n"], block = ["BLOCK"] }
            check = { reference_source = "plain.c", reference = "plain" }
            args = [{ name = "sums", type = "f32", size = "n", role = "inout", range = [1, 2] },
                    { name = "staged", type = "f32", size = "BLOCK", role = "local" },
                    { name = "in", type = "f16", size = "n", role = "input", range = [2, 3] },
                    { name = "table", type = "f32", size = 4, role = "input", values = "10 + i" },
                    { name = "weights", type = "f32", value = [1, 2, 4] },
                    { name = "copy", type = "f16", size = "n", role = "output" },
                    { name = "n", type = "i32", value = 1009 }])");
        VERIFY_STATUS(cli.tune("--flush-cache"), 0);
        QCOMPARE(cli.statusOf("WRONG=1,BLOCK=16") + " " + cli.statusOf("WRONG=0,BLOCK=16"), "wrong_result ok");

        VERIFY_STATUS(cli("export --study s.db --format library --name fast --out out"), 0);
        QCOMPARE(contentsOf(cli.folder / "out/fast.json"), "{\"WRONG\":0,\"BLOCK\":16}\n");
        VERIFY_STATUS(cli("export --study s.db --format kernel_tuner --out cache.json"), 0);
        VERIFY_STATUS(cli("import cache.json --study back.db"), 0);
        const std::vector<Trial> back = Study(cli.folder / "back.db").trials();
        QCOMPARE(back.size(), 2U);
        QCOMPARE(back.front().seconds.value_or(0), cli.trialOf("WRONG=0,BLOCK=16").seconds.value_or(1));

        if (hostOs() == Os::Windows) {
            QSKIP("The example needs OpenCL's SDK.");
        }
        Cli other;
        other.program = CMAKE_PROGRAM;
        const QString out = qtText(cli.folder / "out");
        VERIFY_STATUS(other(QString("-S \"%1/examples/fast\" -B b -DCMAKE_C_FLAGS=-Werror").arg(out)), 0);
        VERIFY_STATUS(other("--build b"), 0);
        other.program = other.folder / "b/fast_example";
        VERIFY_HAS(other('"' + out + "/src/fast.cl\"").out, "argument1[0] is 19.");
    }

    void aT1FileTunesAsItIs() {
        const GpuCli cli;
        cli.writeOpenCl({"", "if (i == 99) return;"});
        writeFile(cli.folder / "t1.json", R"({
            "ConfigurationSpace": {"TuningParameters": [{"Name": "CASE", "Type": "int", "Values": "[0, 1]"}]},
            "KernelSpecification": {"Language": "OpenCL", "KernelName": "scale", "KernelFile": "k.cl",
                "GlobalSize": {"X": "128"}, "LocalSize": {"X": "16"}, "Arguments": [
                {"Type": "float", "MemoryType": "Vector", "Size": 128, "AccessType": "WriteOnly", "FillType": "Constant", "FillValue": 0},
                {"Type": "float", "MemoryType": "Vector", "Size": 128, "AccessType": "ReadOnly", "FillType": "Random", "FillValue": 5},
                {"Type": "int32", "MemoryType": "Scalar", "FillValue": 128}]}})");
        VERIFY_STATUS(cli("tune t1.json --study s.db --trials 5 --build-timeout 60s"), 0);
        QCOMPARE(cli.statusOf("CASE=0") + " " + cli.statusOf("CASE=1"), "ok wrong_result");
    }

    void anotherMachineBuildsAndTimesAndLeavesNoCache() {
        GpuCli cli;
        cli.writeOpenCl({"", "oops;"});
        cli.environment.insert("XDG_CACHE_HOME", qtText(cli.folder / "cache"));
        VERIFY_STATUS(cli(QString("devices add box --settings d.toml -- \"%1\"")
                              .arg(qtText(programFolder() / "tunewright-runner"))),
                      0);
        VERIFY_STATUS(cli.tune("--settings d.toml --device box/opencl:0"), 0);
        QCOMPARE(cli.trialOf("CASE=0,BLOCK=32").device + " " + cli.statusOf("CASE=0,BLOCK=32"), "box ok");
        VERIFY_HAS(cli.messageOf("CASE=1,BLOCK=32"), "k.cl:6:1");
        QVERIFY(!std::filesystem::exists(cli.folder / "cache/pocl"));
    }

    void whatCannotWorkIsToldBeforeAnySearch() {
        GpuCli cli;
        cli.writeOpenCl({""});
        VERIFY_HAS(cli.tune("--device opencl:99").out, "There is no opencl:99; use opencl:0");
        VERIFY_HAS(cli.tune("--device cuda:0").out, "written in OpenCL");
        VERIFY_HAS(cli("tune dense:m=8,n=8,k=8 --study d.db --device opencl:0").err, "Only an OpenCL or a CUDA kernel");
        cli.environment.insert("TUNEWRIGHT_OPENCL", "absent");
        VERIFY_HAS(cli.tune().out, "OpenCL is missing; it comes with a GPU's driver");
        VERIFY_HAS(cli("doctor").out, "OpenCL is missing");
        QVERIFY(!std::filesystem::exists(cli.folder / "s.db"));
    }
};

QTEST_GUILESS_MAIN(OpenClTest)
#include "test_opencl.moc"
