// Exports as their users meet them: compiled against, linked and called.
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/runner/reference.h"
#include "resources/export/tw_thread_pool.h"
#include "tests/actions/export/export_fixture.h"

#include <QProcess>
#include <QStandardPaths>
#include <QTest>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numeric>
#include <random>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const char* const allRight = "300 of 300 calls were right\n";

/// Runs a command, given as words with single spaces between them, in a folder. Returns what it printed.
QString execute(const fs::path& folder, const QString& program, const QString& arguments = {}) {
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(pathText(folder)));
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(program, arguments.split(' ', Qt::SkipEmptyParts));
    const bool ok = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    const QString output = process.readAll().replace("\r\n", "\n");
    if (!ok || process.exitCode() != 0) {
        throw std::runtime_error((program + ' ' + arguments + " failed:\n" + output).toStdString());
    }
    return output;
}

QString runBuilt(const fs::path& file) {
    return execute(file.parent_path(), QString::fromStdString(pathText(file)));
}

fs::path testFile(const char* name) {
    return pathFromText(QFINDTESTDATA(name).toStdString());
}

bool installed(const QStringList& programs) {
    return std::ranges::none_of(programs, [](const QString& p) { return QStandardPaths::findExecutable(p).isEmpty(); });
}

/// The exports that client.c calls, side by side in one folder with it.
struct ClientFolder : ExportFixture {
    explicit ClientFolder(std::optional<Target> target = {}) {
        const std::string dense = addBaseline("dense:m=13,n=37,k=29,bias=1,act=relu", 2).task;
        const std::string conv = addBaseline("conv2d:h=9,w=11,ci=5,co=19,k=3,pad=1", 2).task;
        for (const auto& [name, task] : {std::pair{"first", dense}, {"twin", dense}, {"second", conv}}) {
            exportLibrary({study.path(), out, name, {task}, {}, target});
        }
        fs::copy_file(testFile("client.c"), out / "client.c");
    }
};

QString strictly(const QString& rest, const QString& program = "client") {
    return "-Wall -Wextra -pedantic -Werror -pthread -Iinclude -o " + program + ' ' + rest;
}

/// An exported kernel, loaded into this process with its constants packed.
class LoadedKernel {
public:
    LoadedKernel(const ExportFixture& fixture, const Operator& op, const Operands& operands)
        : library_(sharedLibraryOf(exportLibrary(fixture.options()))), operands_(operands),
          packed_(blocksFor("kernel_packed_bytes")), outputs_(outputOf(op).elements()) {
        library_.function<void(const void* const*, void*)>("kernel_pack")(addresses(operands.constants).data(),
                                                                          packed_.data());
    }

    std::vector<float> run(const tw_threads* threads) const {
        std::vector<float> output(outputs_, NAN);
        std::vector<Block> scratch = blocksFor("kernel_scratch_bytes");
        void* outputs = output.data();
        library_.function<void(const void* const*, void* const*, const void*, void*, const tw_threads*)>("kernel_run")(
            addresses(operands_.inputs).data(), &outputs, packed_.data(), scratch.data(), threads);
        return output;
    }

private:
    struct alignas(64) Block {
        char bytes[64];
    };

    static fs::path sharedLibraryOf(const ExportedLibrary& library) {
        return *std::ranges::find(library.files, sharedLibrarySuffix(library.target.os), &fs::path::extension);
    }

    static std::vector<const void*> addresses(const std::vector<std::vector<float>>& tensors) {
        std::vector<const void*> list(tensors.size());
        std::ranges::transform(tensors, list.begin(), [](const auto& tensor) { return tensor.data(); });
        return list;
    }

    std::vector<Block> blocksFor(const std::string& size) const {
        return std::vector<Block>(library_.function<std::size_t()>(size)() / sizeof(Block) + 1);
    }

    SharedLibrary library_;
    const Operands& operands_;
    std::vector<Block> packed_;
    std::size_t outputs_;
};

/// A user's own executor, which runs the jobs one by one in a random order.
struct ShufflingExecutor {
    std::minstd_rand random;
    int mostJobs = 0;

    static void run(void* self, int jobs, void (*job)(void*, int), void* arg) {
        auto& executor = *static_cast<ShufflingExecutor*>(self);
        executor.mostJobs = std::max(executor.mostJobs, jobs);
        std::vector<int> order(jobs);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, executor.random);
        for (const int index : order) {
            job(arg, index);
        }
    }
};

using Pool = std::unique_ptr<tw_threads, decltype(&tw_thread_pool_destroy)>;

bool keepsSubnormals() {
    volatile float tiny = std::numeric_limits<float>::min();
    tiny = tiny / 4;
    return tiny * 4 == std::numeric_limits<float>::min();
}

} // namespace

class TestLibraryUse : public QObject {
    Q_OBJECT

private slots:
    void severalExportsWorkInOnePlainCProgram() {
        const ClientFolder f;
        if (hostTarget().os == Os::Windows) {
            execute(f.out, C_COMPILER,
                    strictly("client.c lib/first.lib lib/twin.lib lib/second.lib", "lib/client.exe"));
            QCOMPARE(runBuilt(f.out / "lib/client.exe"), allRight);
            execute(f.out, C_COMPILER,
                    strictly("client.c lib/first_static.lib lib/twin_static.lib lib/second_static.lib", "client.exe"));
            fs::remove_all(f.out / "lib");
            QCOMPARE(runBuilt(f.out / "client.exe"), allRight);
            return;
        }
        execute(f.out, C_COMPILER, strictly("-std=c99 client.c -Llib -lfirst -ltwin -lsecond -Wl,-rpath,lib"));
        QCOMPARE(runBuilt(f.out / "client"), allRight);

        execute(f.out, C_COMPILER, strictly("-std=c99 client.c lib/libfirst.a lib/libtwin.a lib/libsecond.a"));
        execute(f.out, CXX_COMPILER,
                strictly("-std=c++11 -xc++ client.c -xnone lib/libfirst.a lib/libtwin.a lib/libsecond.a", "client++"));
        fs::remove_all(f.out / "lib");
        QCOMPARE(runBuilt(f.out / "client"), allRight);
        QCOMPARE(runBuilt(f.out / "client++"), allRight);
    }

    void theCMakePackageWorksAfterTheFolderHasMoved() {
        if (hostTarget().os == Os::Windows) {
            QSKIP("The client's project does not copy the DLLs.");
        }
        const ClientFolder f;
        const fs::path moved = f.root / "moved";
        fs::rename(f.out, moved);
        writeFile(moved / "CMakeLists.txt", contentsOf(testFile("client.cmake")));
        execute(moved, CMAKE_PROGRAM, "-S . -B build -G Ninja -DCMAKE_C_FLAGS=-Werror=all");
        execute(moved, CMAKE_PROGRAM, "--build build");
        QCOMPARE(runBuilt(moved / "build/client"), allRight);

        // The example's first output: four taps of each of five channels, on its values (i % 7 + 1) / 8.
        double expected = 0;
        for (int channel = 0; channel < 5; ++channel) {
            for (const auto& [pixel, tap] : {std::pair{0, 4}, {1, 5}, {11, 7}, {12, 8}}) {
                expected += ((pixel * 5 + channel) % 7 + 1) * ((channel * 9 + tap) % 7 + 1) / 64.0;
            }
        }
        const QString printed = runBuilt(moved / "build/examples/second/second_example");
        QVERIFY2(std::abs(printed.section(' ', -1).chopped(2).toDouble() - expected) < 1e-3, qPrintable(printed));
    }

    void windowsProgramsLinkWithAnExport() {
        const QString mingw = "x86_64-w64-mingw32-gcc-posix";
        if (!installed({mingw})) {
            QSKIP("MinGW is not installed");
        }
        const ClientFolder f(Target{Isa::Avx2, Os::Windows});
        execute(f.out, mingw, strictly("-std=c99 client.c lib/first.lib lib/twin.lib lib/second.lib"));
        QVERIFY(contentsOf(f.out / "client.exe").find("second.dll") != std::string::npos);
        execute(f.out, mingw, strictly("client.c lib/first_static.lib lib/twin_static.lib lib/second_static.lib"));
        QVERIFY(contentsOf(f.out / "client.exe").find("second.dll") == std::string::npos);
    }

    void aMacExportDefinesItsFunctionsAndNeedsNothing() {
        if (!installed({"llvm-nm-19", "llvm-otool-19"})) {
            QSKIP("LLVM's tools are not installed");
        }
        const ClientFolder f(Target{Isa::Neon, Os::MacOs});
        for (const QString library : {"lib/libfirst.dylib", "lib/libfirst.a"}) {
            const QString symbols = execute(f.out, "llvm-nm-19", "--arch=arm64 --extern-only " + library);
            for (const QString function : {"supported", "packed_bytes", "scratch_bytes", "pack", "run"}) {
                QVERIFY2(symbols.contains(" T _first_" + function + '\n'), qPrintable(symbols));
            }
        }
        QCOMPARE(execute(f.out, "llvm-nm-19", "-u lib/libfirst.dylib").remove("dyld_stub_binder").trimmed(), "");
        QVERIFY(execute(f.out, "llvm-otool-19", "-D lib/libfirst.dylib").contains("@rpath/libfirst.dylib"));
    }

    void anArmExportIsRightUnderEmulation() {
        if (!installed({"clang-19", "qemu-aarch64"}) || !fs::exists("/usr/aarch64-linux-gnu/include/stdio.h")) {
            QSKIP("clang, qemu-user or the arm64 C library is not installed");
        }
        const ClientFolder f(Target{Isa::Neon, Os::Linux});
        execute(f.out, "clang-19",
                strictly("--target=aarch64-linux-gnu -fuse-ld=lld -std=c99 client.c -Llib -lfirst -ltwin "
                         "lib/libsecond.a -Wl,-rpath,lib"));
        QCOMPARE(execute(f.out, "qemu-aarch64", "-L /usr/aarch64-linux-gnu ./client"), allRight);
    }

    void anyThreadCountAndJobOrderIsRight_data() {
        QTest::addColumn<QString>("spec");
        QTest::newRow("matmul") << "matmul:batch=3,m=45,n=70,k=53";
        QTest::newRow("dense") << "dense:m=67,n=131,k=90,bias=1,act=relu,residual=1";
        QTest::newRow("one row") << "dense:m=1,n=515,k=300";
        QTest::newRow("3x3") << "conv2d:h=19,w=17,ci=32,co=40,k=3,pad=1,bias=1";
        QTest::newRow("depthwise") << "conv2d:h=30,w=29,ci=40,co=40,groups=40,k=3,pad=1,stride=2";
    }

    void anyThreadCountAndJobOrderIsRight() {
        QFETCH(QString, spec);
        const Operator op = parseOperator(spec.toStdString());
        const Operands operands = randomOperands(op);
        const std::vector<float> expected = referenceOutput(op, operands);
        const auto isRight = [&](const std::vector<float>& found) {
            return checkOutput(expected, found, toleranceFor(expected)).badCount == 0;
        };
        const std::size_t choices = std::min<std::size_t>(scheduleSpace(op, {hostTarget(), 3}).suggestions.size(), 2);
        ShufflingExecutor executor;
        for (std::size_t choice = 0; choice <= choices; ++choice) {
            ExportFixture f;
            f.addRun({specOf(op)}, 3);
            f.addTrial(specOf(op), choice, 1e-3);
            const LoadedKernel kernel(f, op, operands);
            QVERIFY(isRight(kernel.run(nullptr)));
            for (const int count : {1, 2, 3, 8}) {
                const tw_threads shuffled{count, &executor, ShufflingExecutor::run};
                QVERIFY(isRight(kernel.run(&shuffled)));
                QVERIFY(isRight(kernel.run(Pool(tw_thread_pool_create(count), tw_thread_pool_destroy).get())));
            }
        }
        QVERIFY(executor.mostJobs > 1);
    }

    void subnormalsAreFlushedOnAllThreadsAndTheCallersModeSurvives() {
        const Operator op = parseOperator("dense:m=96,n=128,k=64");
        // Unless the weights count as zero, every output is 64 * 1e-39 * 1e30.
        const Operands operands{{std::vector(96 * 64, 1e30F)}, {std::vector(128 * 64, 1e-39F)}};
        ExportFixture f;
        f.addBaseline(specOf(op), 2);
        const Pool pool(tw_thread_pool_create(2), tw_thread_pool_destroy);
        const LoadedKernel kernel(f, op, operands);

        std::fesetround(FE_UPWARD);
        const std::vector<float> alone = kernel.run(nullptr), together = kernel.run(pool.get());
        volatile float one = 1, little = 1e-20F;
        const volatile float roundedUp = one + little;
        std::fesetround(FE_TONEAREST);
        QVERIFY(roundedUp > 1);
        QCOMPARE(std::ranges::count(alone, 0.0F), 96 * 128);
        QCOMPARE(std::ranges::count(together, 0.0F), 96 * 128);

        bool kept[2] = {};
        pool->run(pool->pool, 2, [](void* flags, int i) { static_cast<bool*>(flags)[i] = keepsSubnormals(); }, kept);
        QVERIFY(kept[0] && kept[1]);
    }
};

QTEST_GUILESS_MAIN(TestLibraryUse)
#include "test_library_use.moc"
