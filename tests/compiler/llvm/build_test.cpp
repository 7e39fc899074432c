#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/build.h"
#include "engine/trial/choices.h"
#include "tests/compiler/llvm/random_cases.h"

#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

using namespace tw;

namespace {

BuildModule baselineOf(const std::string& spec, const Target& target, const std::filesystem::path& module) {
    const Space space = scheduleSpace(parseOperator(spec), {target, 2});
    return {spec, space.configAt(space.baseline), target, 2, module};
}

QString inspect(const QString& tool, QStringList arguments, const std::filesystem::path& file) {
    QProcess process;
    process.start(LLVM_TOOLS "/" + tool, arguments << QString::fromStdString(pathText(file)));
    process.waitForFinished();
    return process.readAllStandardOutput() + process.readAllStandardError();
}

QStringList exportsOf(Os os, const std::filesystem::path& library) {
    QStringList names;
    if (os == Os::Windows) {
        for (const QString& line : inspect("llvm-readobj", {"--coff-exports"}, library).split('\n')) {
            if (line.contains("Name: ")) {
                names << line.section(' ', -1);
            }
        }
    } else {
        const QString listed = inspect("llvm-nm", {os == Os::Linux ? "-D" : "-g", "-j", "--defined-only"}, library);
        for (const QString& name : listed.split('\n', Qt::SkipEmptyParts)) {
            names << name.mid(os == Os::MacOs ? 1 : 0);
        }
    }
    names.sort();
    return names;
}

} // namespace

class BuildTest : public QObject {
    Q_OBJECT

    QTemporaryDir temporary_;
    std::filesystem::path folder_;

    static void addEveryTarget() {
        QTest::addColumn<QString>("name");
        for (const Os os : {Os::Linux, Os::Windows, Os::MacOs}) {
            for (const Isa isa : {Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon}) {
                const std::string name = nameOf(Target{isa, os});
                QTest::newRow(name.c_str()) << QString::fromStdString(name);
            }
        }
    }

private slots:
    void init() {
        folder_ = pathFromText(temporary_.filePath("é 模 folder").toStdString());
        std::filesystem::remove_all(folder_);
    }

    // The linkers refuse an undefined symbol, and are given nothing that could define one.
    void modulesNeedNothingElse_data() { addEveryTarget(); }
    void modulesNeedNothingElse() {
        QFETCH(QString, name);
        const Target target = parseTarget(name.toStdString());
        const auto module = folder_ / concat("module", sharedLibrarySuffix(target.os));
        std::vector<BuildModule> requests = {
            baselineOf("conv2d:h=57,w=57,ci=67,co=69,k=3,pad=1,bias=1,act=prelu,residual=1", target, module),
            baselineOf("conv2d:h=40,w=40,ci=64,co=64,k=31,pad=15,groups=64", target, module),
            baselineOf("matmul:m=300,n=300,k=300", target, module)};
        for (int seed = 0; seed < 10; ++seed) {
            const test::KernelCase drawn = test::randomCase(seed, target);
            requests.push_back({specOf(drawn.op), drawn.config, target, drawn.threads, module});
        }
        for (const BuildModule& request : requests) {
            const BuildReply reply = build(request);
            QVERIFY2(reply.outcome.ok(), concat(request.spec, ": ", reply.outcome.log).c_str());
            QCOMPARE(reply.module, module);
        }
        QCOMPARE(exportsOf(target.os, module).size(), 4);
        const QString headers = inspect("llvm-objdump", {"-p"}, module);
        QVERIFY2(headers.contains("file format") || headers.contains("Mach header"), qPrintable(headers));
        QVERIFY2(!headers.contains("NEEDED") && !headers.contains("DLL Name: "), qPrintable(headers));
        QCOMPARE(std::distance(std::filesystem::directory_iterator(folder_), {}), 1);
    }

    void librariesExportOnlyTheChosenNames_data() { addEveryTarget(); }
    void librariesExportOnlyTheChosenNames() {
        QFETCH(QString, name);
        const Target target = parseTarget(name.toStdString());
        const KernelObject object = build(baselineOf("dense:m=5,n=9,k=7", target, {})).object;
        const BuildLibrary library{{target},
                                   {{"mine", {object}}},
                                   folder_ / concat("mine", sharedLibrarySuffix(target.os)),
                                   folder_ / "mine.a",
                                   target.os == Os::Windows ? folder_ / "mine.lib" : ""};
        const BuildReply reply = build(library);
        QVERIFY2(reply.outcome.ok(), reply.outcome.log.c_str());
        QCOMPARE(exportsOf(target.os, library.sharedLibrary),
                 QStringList({"mine_pack", "mine_packed_bytes", "mine_run", "mine_scratch_bytes", "mine_supported"}));
        QVERIFY(inspect("llvm-nm", {"--defined-only"}, library.staticLibrary).contains("mine_run"));
        if (target.os == Os::Windows) {
            QVERIFY(inspect("llvm-nm", {}, library.importLibrary).contains("__imp_mine_run"));
        }
    }

    void supportedAgreesWithTheHost() {
        const Target host = hostTarget();
        for (const Isa isa :
             host.isa == Isa::Neon ? std::vector{Isa::Neon} : std::vector{Isa::Sse2, Isa::Avx2, Isa::Avx512}) {
            const Target target{isa, host.os};
            const KernelObject object = build(baselineOf("dense:m=5,n=9,k=7", target, {})).object;
            const auto file = folder_ / concat(nameOf(isa), sharedLibrarySuffix(host.os));
            QVERIFY(build(BuildLibrary{{target}, {{"mine", {object}}}, file, folder_ / "mine.a", folder_ / "mine.lib"})
                        .outcome.ok());
            QCOMPARE(SharedLibrary(file).function<int()>("mine_supported")() != 0, canRun(host, target));
        }
    }

    void leavesAndroidsRegisterAlone() {
        const Target target{Isa::Neon, Os::Linux};
        for (int seed = 0; seed < 10; ++seed) {
            const test::KernelCase drawn = test::randomCase(seed, target);
            const std::string text =
                listing({specOf(drawn.op), drawn.config, target, drawn.threads}, Listing::Assembly);
            QVERIFY2(!QString::fromStdString(text).contains(QRegularExpression(R"(\b[xw]18\b)")), text.c_str());
        }
    }

    void refusesATileThatOverflowsTheRegisters() {
        const Target target{Isa::Avx2, Os::Linux};
        BuildModule request = baselineOf("dense:m=64,n=64,k=64", target, {});
        const Space space = scheduleSpace(parseOperator(request.spec), {target, request.threads});
        request.config = space.configAt(parsePoint(space, "tile_rows=8,tile_vectors=4"));
        const Outcome outcome = build(request).outcome;
        QCOMPARE(outcome.status, Status::InvalidConfig);
        QVERIFY(QString::fromStdString(outcome.message).contains("16 vector registers"));
    }

    void emitsVectorFmas() {
        for (const auto& [isa, instruction] :
             {std::pair(Isa::Avx2, "vfmadd231ps\\s.*%ymm"), std::pair(Isa::Avx512, "vfmadd231ps\\s.*%zmm"),
              std::pair(Isa::Neon, "fmla\\sv\\d+\\.4s")}) {
            const std::string text =
                listing(baselineOf("dense:m=64,n=64,k=64", {isa, Os::Linux}, {}), Listing::Assembly);
            QVERIFY2(QString::fromStdString(text).contains(QRegularExpression(instruction)), instruction);
        }
    }
};

QTEST_GUILESS_MAIN(BuildTest)
#include "build_test.moc"
