// An own kernel's export, linked into real programs in each way that it offers.
#include "engine/base/platform/host.h"
#include "engine/workloads/library.h"
#include "tests/workloads/source/kernel_cli.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const bool onWindows = hostOs() == Os::Windows;

Result exportAs(const KernelCli& cli, const QString& name, const QString& study = "s.db") {
    return cli(QString("export --study %1 --format library --name %2 --out out").arg(study, name));
}

QString staticLibrary(const std::string& name) {
    return QString::fromStdString("out/" + LibraryLayout(name, hostOs()).staticLibrary);
}

} // namespace

class KernelLinkingTest : public QObject {
    Q_OBJECT

private slots:
    void twoStaticLibrariesGoIntoOneProgram_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("linkage");
        QTest::newRow("C") << "thrice.c" << "";
        QTest::newRow("static C") << "thrice.c" << "static";
        QTest::newRow("C++") << "thrice.cpp" << "";
        QTest::newRow("C++ with C linkage") << "thrice.cpp" << "extern \"C\"";
    }

    void twoStaticLibrariesGoIntoOneProgram() {
        QFETCH(QString, file);
        QFETCH(QString, linkage);
        const KernelCli cli;
        cli.writeCases({""});
        VERIFY_STATUS(cli.tune(), 0);
        VERIFY_STATUS(exportAs(cli, "first"), 0);
        writeFile(cli.folder / file.toStdString(), linkage.toStdString() +
                                                       " void thrice(float* out, const float* in, int n) {\n"
                                                       "    for (int i = 0; i < n; ++i) out[i] = FACTOR * in[i];\n}\n");
        writeFile(cli.folder / "t.toml", concat("source = '", file.toStdString(),
                                                "'\nentry = 'thrice'\nknobs.FACTOR = [3]\n", scaleArguments));
        VERIFY_STATUS(cli("tune t.toml --study t.db --trials 1 --build-timeout 60s"), 0);
        VERIFY_STATUS(exportAs(cli, "second", "t.db"), 0);

        writeFile(cli.folder / "main.c", R"(#include "first.h"
            #include "second.h"
            #include <stdio.h>
            int main(void) {
                float in[1] = {5}, half[1], out[1];
                scale(half, in, 1);
                thrice(out, half, 1);
                return printf("%g", out[0]) < 0;
            })");
        VERIFY_STATUS(
            runProgram(cli, C_COMPILER,
                       "main.c -Iout/include -o main.exe " + staticLibrary("first") + ' ' + staticLibrary("second")),
            0);
        fs::remove_all(cli.folder / "out");
        QCOMPARE(runProgram(cli, qtText(cli.folder / "main.exe")).out, "30");
    }

    void theExampleRuns_data() {
        QTest::addColumn<QString>("sizes");
        QTest::newRow("one size") << "";
        QTest::newRow("several sizes") << "sizes.n = [3, 8]";
    }

    void theExampleRuns() {
        QFETCH(QString, sizes);
        const KernelCli cli;
        cli.writeCases({""}, "", sizes.toStdString());
        cli.edit("k.toml", "role = \"input\"", "role = 'input'\nrange = [4, 5]");
        VERIFY_STATUS(cli.tune(), 0);
        VERIFY_STATUS(exportAs(cli, "fast"), 0);
        if (onWindows) {
            VERIFY_STATUS(runProgram(cli, C_COMPILER,
                                     "-Wall -Werror -Iout/include out/examples/fast/main.c out/lib/fast.lib "
                                     "-o out/lib/fast_example.exe"),
                          0);
        } else {
            VERIFY_STATUS(
                runProgram(cli, CMAKE_PROGRAM, "-S out/examples/fast -B build \"-DCMAKE_C_FLAGS=-Wall -Werror\""), 0);
            VERIFY_STATUS(runProgram(cli, CMAKE_PROGRAM, "--build build"), 0);
        }
        const fs::path example = cli.folder / (onWindows ? "out/lib" : "build") / "fast_example";
        QCOMPARE(runProgram(cli, qtText(example)).out.trimmed(), "buffer1[0] is 8.");
    }

    void aLibraryOfTheUsersIsFoundWhenTuningAndLinking() {
        const KernelCli cli;
        writeFile(cli.folder / "two.c", "int two(void) { return 2; }\n");
        fs::create_directories(cli.folder / "their $kit/lib");
        fs::create_directories(cli.folder / "their $kit/bin");
        const QString where = onWindows
                                  ? R"(-o "their $kit/bin/two.dll" "-Wl,--out-implib,their $kit/lib/libtwo.dll.a")"
                                  : '"' + ("-o" + qtText(cli.folder / "their $kit/lib/libtwo")) +
                                        QString::fromUtf8(sharedLibrarySuffix(hostOs())) + "\" -fPIC";
        VERIFY_STATUS(runProgram(cli, C_COMPILER, "-shared two.c " + where), 0);
        cli.writeCases({"n += two() - 2;"}, "int two(void);",
                       "library_paths = ['their $kit/lib']\nlibraries = ['two']");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.summaryOf(0), "ok");
        if (onWindows) {
            return; // CMake's default generator needs Visual Studio there.
        }
        VERIFY_STATUS(exportAs(cli, "fast"), 0);
        cli.edit("out/examples/fast/CMakeLists.txt", "fast::fast)", "fast::fast_static)");
        VERIFY_STATUS(runProgram(cli, CMAKE_PROGRAM, "-S out/examples/fast -B build"), 0);
        VERIFY_STATUS(runProgram(cli, CMAKE_PROGRAM, "--build build"), 0);
        VERIFY_STATUS(runProgram(cli, qtText(cli.folder / "build/fast_example")), 0);
    }

    void aStaticLibraryNeverHoldsOtherCodeThanWasTimed() {
        const KernelCli cli;
        // No fingerprint sees a header that only the compiler can find.
        cli.writeCases({"n -= FEWER;"}, "#include <hidden.h>");
        fs::create_directory(cli.folder / "system");
        writeFile(cli.folder / "system/hidden.h", "#define FEWER 0\n");
        writeFile(cli.folder / "s.toml", "[worker]\nenvironment = { CPATH = 'system' }\n");
        VERIFY_STATUS(cli.tune("--settings s.toml"), 0);
        VERIFY_STATUS(exportAs(cli, "fast --settings s.toml"), 0);
        QVERIFY(fs::exists(cli.folder / staticLibrary("fast").toStdString()));

        writeFile(cli.folder / "system/hidden.h", "#define FEWER 1\n");
        const Result again = exportAs(cli, "fast --settings s.toml");
        VERIFY_STATUS(again, 0);
        VERIFY_HAS(again.err.toStdString(), "no longer give the code that was timed");
        QVERIFY(!fs::exists(cli.folder / staticLibrary("fast").toStdString()));
    }
};

QTEST_GUILESS_MAIN(KernelLinkingTest)
#include "test_kernel_linking.moc"
