// The wrapper around the user's source, built by each compiler that is installed.
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/compiler/llvm/binary_file.h"
#include "engine/toolchains/tool_process.h"
#include "engine/workloads/source/wrapper.h"
#include "tests/workloads/source/kernel_folder.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

std::vector<BuildFunction> installedCompilers() {
    std::vector<BuildFunction> functions;
    for (const char* name : {"gcc", "clang"}) {
        if (const std::filesystem::path program = findTool(name); !program.empty()) {
            functions.push_back({.compiler = {.command = {pathText(program)}, .version = name}});
        }
    }
    return functions;
}

/// `types` is such as "f32* i32"; the first is the output.
KernelFile kernelOf(const ScratchFolder& folder, const QString& file, const QString& source, const QString& entry,
                    const QString& types, const QString& flags = {}) {
    QStringList tables;
    for (QString type : types.split(' ')) {
        const QString rest = !type.endsWith('*') ? "value = 2"
                             : tables.isEmpty()  ? "size = 64, role = 'output'"
                                                 : "size = 64, role = 'input'";
        tables << QString("{name = 'a%1', type = '%2', %3}").arg(tables.size()).arg(type.remove('*'), rest);
    }
    writeFile(folder / file.toStdString(), source.toStdString() + "\n");
    writeFile(folder / "k.toml",
              QString("source = '%1'\nentry = '%2'\nknobs = {REAL = ['float'], OPT = {flags = ['%3']}}\nargs = [%4]\n")
                  .arg(file, entry, flags, tables.join(", "))
                  .toStdString());
    return readKernelFile(folder / "k.toml");
}

SourceBuild buildOf(const KernelFile& kernel, const std::string& name) {
    return sourceBuildFor(kernel, kernel.call.entry, kernel.space.configAt(kernel.space.baseline), hostTarget(), 1,
                          kernel.file.parent_path() / concat(name, sharedLibrarySuffix(hostTarget().os)));
}

} // namespace

class KernelWrapperTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (installedCompilers().empty()) {
            QSKIP("Neither gcc nor clang is on the PATH.");
        }
    }

    void exportsTheEntryWhateverItsNameAndLinkage_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("entry");
        QTest::addColumn<QString>("flags");
        QTest::addColumn<QString>("source");
        const QString body = "(float* out, const float* in) { *out = 2 * *in; }";
        const QString strict = " -Wall -Wextra -pedantic-errors -Werror";
        const QString scan = R"(void scan(float* out, const float* in) {
            float sum = *in;
            #pragma omp simd reduction(inscan, + : sum)
            for (int i = 0; i < 1; ++i) {
                sum += in[i];
                #pragma omp scan inclusive(sum)
                out[i] = sum;
            } })";
        QTest::newRow("in a pragma") << "k.c" << "scan" << "-fopenmp-simd" << scan;
        QTest::newRow("static") << "k.c" << "scan" << "-fopenmp-simd" << "static " + scan;
        QTest::newRow("inline") << "k.c" << "max" << "-O0" << "inline void max" + body;
        QTest::newRow("hidden") << "k.c" << "k" << "-fvisibility=hidden -std=c99" + strict << "void k" + body;
        QTest::newRow("optimised at link time") << "k.c" << "k" << "-flto" << "static void k" + body;
        QTest::newRow("as in std") << "k.cpp" << "max" << "-std=c++11" + strict
                                   << "#include <algorithm>\nusing namespace std;\nvoid max" + body;
        QTest::newRow("as a member") << "k.cpp" << "copy" << ""
                                     << "#include <string>\nstatic void copy(float* out, const float* in) {\n"
                                        "char two[2]; *out = *in * std::string(40, 'a').copy(two, 2); }";
        QTest::newRow("extern C") << "k.cpp" << "k" << "-fvisibility=hidden" + strict << "extern \"C\" void k" + body;
        QTest::newRow("extern C, declared") << "k.cpp" << "k" << "-O0"
                                            << "extern \"C\" { void k(float*, const float*); }\nvoid k" + body;
        QTest::newRow("suffix in capitals") << "k.CPP" << "k" << "" << "namespace { void k" + body + " }";
        QTest::newRow("unnamed namespace") << "k.cpp" << "k" << "" << "namespace { void k" + body + " }";
    }

    void exportsTheEntryWhateverItsNameAndLinkage() {
        QFETCH(QString, file);
        QFETCH(QString, entry);
        QFETCH(QString, flags);
        QFETCH(QString, source);
        const ScratchFolder folder;
        const KernelFile kernel = kernelOf(folder, file, source, entry, "f32* f32*", flags);
        for (const BuildFunction& function : installedCompilers()) {
            const SourceBuild build = buildOf(kernel, function.compiler.version);
            const Outcome outcome = buildSources(function, build, readBinary).outcome;
            if (outcome.log.find("Invalid summary version") != std::string::npos) {
                QSKIP("The linker is too old for this compiler's bitcode.");
            }
            QVERIFY2(outcome.ok(), concat(function.compiler.version, ": ", outcome.message, outcome.log).c_str());
            const float in = 21;
            float out = 0;
            SharedLibrary(build.module).function<void(float*, const float*)>(kernel.call.entry)(&out, &in);
            QCOMPARE(out, 42.0F);
        }
    }

    void comparesTheSignature_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("right");
        QTest::addColumn<QStringList>("wrong");
        const auto row = [](const char* file, const char* source, const char* right, const QStringList& wrong) {
            QTest::newRow(source) << file << right << wrong;
        };
        row("k.c", "void k(REAL* restrict o, const volatile REAL a[], const REAL s) {}", "f32* f32* f32",
            {"f64* f32* f32", "f32* i32* f32", "f32* f32* f64", "f32* f32* i32", "f32* f32*", "f32* f32* f32 i32"});
        row("k.c", "typedef long long big; typedef const big* bigs; int k(big* o, bigs a, big n) { return 0; }",
            "i64* i64* i64", {"i32* i64* i64", "i64* f64* i64", "i64* u64* i64", "i64* i64* i32", "i64* i64* i64*"});
        row("k.c", "#define DEFINE(name) void name(short* o, unsigned char n)\nDEFINE(k) {}", "i16* u8",
            {"i32* u8", "i16* i32"});
        row("k.c",
            "typedef struct { float x, y; } point; enum mode { ONE };\n"
            "void k(point* o, const void* a, enum mode m, REAL b[][8], char* c) {}",
            "f32* u16* i32 f32* u8*", {"f32* u16* f32 f32* u8*"});
        row("k.c", "typedef REAL row[8]; void k(row* o, int n, const float a[n][n], float (*b)[8]) {}",
            "f32* i32 f32* f32*", {"f64* i32 f32* f32*"});
        row("k.c", "void k(REAL o[][2][2], int n) {}", "f32* i32", {"f64* i32", "f32* f32"});
        row("k.c", "#if 1\nvoid k(REAL* o) {}\n#else\nvoid k(unknown* o) {}\n#endif", "f32*", {"i32*"});
        row("k.cpp", "using count = int; void k(REAL* __restrict o, const count& n, REAL s, bool b) {}",
            "f32* i32 f32 u8", {"f64* i32 f32 u8", "f32* f32 f32 u8", "f32* i64 f32 u8", "f32* i32 f64 u8"});
        row("k.cpp", "template <class T> void k(T* o, T s, int n, int more = 0) {}", "f64* f64 i32", {"f64* f64 f32"});
        row("k.cpp", "void k(float* o, float s) {}\nvoid k(double* o, double s) {}", "f64* f64", {"f64* f32"});
    }

    void comparesTheSignature() {
        QFETCH(QString, file);
        QFETCH(QString, right);
        QFETCH(QStringList, wrong);
        for (const BuildFunction& function : installedCompilers()) {
            const auto mistakeWith = [&](const QString& types) -> std::string {
                const ScratchFolder folder;
                try {
                    // No warning is needed for it.
                    const KernelFile kernel = kernelOf(folder, file, QTest::currentDataTag(), "k", types, "-O0 -w");
                    return buildSources(function, buildOf(kernel, "module"), readBinary).outcome.message;
                } catch (const InputError& error) {
                    return error.what();
                }
            };
            QCOMPARE(mistakeWith(right), "");
            for (const QString& types : wrong) {
                QVERIFY2(!mistakeWith(types).empty(), qPrintable(types + " by " + function.compiler.version.c_str()));
            }
        }
    }
};

QTEST_GUILESS_MAIN(KernelWrapperTest)
#include "test_kernel_wrapper.moc"
