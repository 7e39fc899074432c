// What an export holds, and what it does to the folder and the study.
#include "engine/actions/export/library_export.h"
#include "engine/actions/export/rebuild.h"
#include "engine/base/error.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/study/database.h"
#include "tests/actions/export/export_fixture.h"

#include <QCryptographicHash>
#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

constexpr const char* dense = "dense:m=24,n=72,k=40,bias=1";
constexpr const char* conv = "conv2d:h=9,w=11,ci=8,co=24,k=3,pad=1";
constexpr Target avx2Linux{Isa::Avx2, Os::Linux};

bool contains(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

bool noticed(const ExportedLibrary& library, const std::string& part) {
    return std::ranges::any_of(library.notices, [&](const Message& notice) { return contains(notice.text(), part); });
}

/// The message of the error that the export must end in.
template <typename Kind>
std::string refusal(const LibraryRequest& options) {
    try {
        exportLibrary(options);
    } catch (const Kind& error) {
        return error.what();
    }
    return "";
}

std::string idOf(const std::string& spec) {
    return taskIdOf(parseOperator(spec));
}

} // namespace

class TestLibraryExport : public QObject {
    Q_OBJECT

private slots:
    void holdsTheTimedCodeAndIsRecorded() {
        ExportFixture f;
        f.addRun({dense}, 1, avx2Linux);
        f.addTrial(dense, 0, 2e-3);
        const Trial winner = f.addTrial(dense, 1, 1e-3);
        f.addTrial(dense, 2, 3e-3);
        const ExportedLibrary library = exportLibrary(f.options());

        QCOMPARE(library.kernels.at(0).trial, winner.id);
        QVERIFY(library.kernels[0].timed && !library.kernels[0].baseline && noticed(library, "unverified"));
        QVERIFY(contains(contentsOf(f.out / "lib/libkernel.a"), f.study.kernel(winner.id)->code));
        QCOMPARE(library.files.size(), 7);
        QCOMPARE(snapshot(f.out).size(), 7 + 6);

        const std::string header = contentsOf(f.out / "include/kernel.h");
        for (const std::string& part : {std::string("constants[0]  W[72][40]"), std::string("inputs[0]     X[24][40]"),
                                        std::string("int kernel_supported(void);"), textOf(winner.config)}) {
            QVERIFY2(contains(header, part), header.c_str());
        }

        const ExportRecord record = f.study.exports().at(0);
        const auto bytes = QByteArray::fromStdString(contentsOf(f.out / "lib/libkernel.so"));
        QCOMPARE(record.hash, QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString());
        QCOMPARE(record.trials, std::vector{winner.id});
        QVERIFY(fs::equivalent(record.path, f.out));
    }

    void damagedCodeIsCompiledAgain() {
        ExportFixture f;
        f.addBaseline(dense);
        exportLibrary(f.options());
        const std::string sound = contentsOf(f.out / LibraryLayout("kernel", hostTarget().os).staticLibrary);
        KernelObject kernel = f.study.kernel(1).value();
        kernel.code[kernel.code.size() / 2] ^= 4;
        f.study.database().execute("UPDATE kernels SET code = ?", Blob{kernel.code});

        const ExportedLibrary library = exportLibrary(f.options());
        QVERIFY(contains(library.notices.at(0).text(), "compiled again"));
        QVERIFY(contentsOf(f.out / LibraryLayout("kernel", hostTarget().os).staticLibrary) == sound);
    }

    void whatTheLatestRunForbidsIsNotExported() {
        const std::string conv = "conv2d:h=28,w=28,ci=64,co=64,k=3,pad=1";
        ExportFixture f;
        f.addRun({conv, dense});
        QVERIFY(contains(textOf(f.addTrial(conv, 0, 1e-3).config), "winograd"));
        f.addTrial(dense, 0, 1e-3);
        f.run.conditions.restrictions = "no-winograd";
        f.study.addRun(f.run);

        QCOMPARE(exportLibrary(f.options()).kernels.size(), 1U);
        QVERIFY(!contains(contentsOf(f.out / "include/kernel.h"), "winograd"));
        QCOMPARE(f.study.bests().size(), 1U);
    }

    void exportsTheBaselineWhenNoGainWasFound() {
        ExportFixture f;
        const Trial baseline = f.addBaseline(dense);
        const Trial other = f.addTrial(dense, 1, 0.99e-3);
        f.study.addPairing(idOf(dense), {f.run.id, other.id, {{baseline.id, true, {1e-3}}}, baseline.id});
        const ExportedLibrary library = exportLibrary(f.options());
        QCOMPARE(library.kernels.at(0).trial, baseline.id);
        QVERIFY(library.kernels[0].baseline && library.notices.empty());
        QVERIFY(contains(contentsOf(f.out / "include/kernel.h"), "no gain found"));
    }

    void namesSeveralTasksByTheirIds() {
        ExportFixture f;
        f.addRun({dense, conv});
        f.addTrial(dense, 0, 1e-3);
        const ExportedLibrary partial = exportLibrary(f.options());
        QCOMPARE(partial.kernels.size(), 1);
        QCOMPARE(partial.kernels[0].prefix, "kernel_" + idOf(dense));
        QVERIFY(noticed(partial, idOf(conv)));

        f.addTrial(conv, 0, 1e-3);
        QCOMPARE(exportLibrary(f.options()).kernels.size(), 2);
        QVERIFY(contains(contentsOf(f.out / "include/kernel.h"), "void kernel_" + idOf(conv) + "_run("));

        LibraryRequest one = f.options();
        one.tasks = {idOf(conv)};
        QCOMPARE(exportLibrary(one).kernels.at(0).prefix, "kernel");
        one.tasks = {"nonsense"};
        QVERIFY(contains(refusal<InputError>(one), "nonsense"));
    }

    void choosesAmongThreadCounts() {
        ExportFixture f;
        const Trial single = f.addBaseline(dense, 1);
        const Trial twofold = f.addBaseline(dense, 2);
        LibraryRequest options = f.options();
        const ExportedLibrary latest = exportLibrary(options);
        QCOMPARE(latest.kernels.at(0).trial, twofold.id);
        QVERIFY(noticed(latest, "--threads 2"));

        options.threads = 1;
        QCOMPARE(exportLibrary(options).kernels.at(0).trial, single.id);
        options.threads = 3;
        QVERIFY(contains(refusal<InputError>(options), "only for 1 and 2"));

        // A later run that has no result yet hides nothing.
        f.addRun({dense}, 4);
        QCOMPARE(exportLibrary(f.options()).kernels.at(0).trial, twofold.id);
    }

    void compilesTheSameConfigForAnotherSystem() {
        ExportFixture f;
        f.addRun({dense}, 1, avx2Linux);
        f.addTrial(dense, 0, 2e-3);
        const Trial winner = f.addTrial(dense, 1, 1e-3);
        exportLibrary(f.options());
        LibraryRequest options = f.options();
        options.target = {Isa::Avx2, Os::Windows};
        const ExportedLibrary library = exportLibrary(options);
        QCOMPARE(library.kernels.at(0).trial, winner.id);
        QVERIFY(!library.kernels[0].timed && noticed(library, "not timed") && noticed(library, "libkernel.so"));
        QVERIFY(contains(contentsOf(f.out / "include/kernel.h"), textOf(winner.config)));
        QVERIFY(contentsOf(f.out / "lib/kernel.dll").starts_with("MZ"));
    }

    void takesTheBaselineOfAnotherInstructionSet() {
        ExportFixture f;
        f.addRun({dense}, 1, avx2Linux);
        f.addTrial(dense, 0, 2e-3);
        LibraryRequest options = f.options();
        options.target = {Isa::Neon, Os::MacOs};
        const ExportedLibrary library = exportLibrary(options);
        QVERIFY(!library.kernels.at(0).trial && library.kernels[0].baseline && noticed(library, "not timed"));
        const Space space = scheduleSpace(parseOperator(dense), {*options.target});
        QVERIFY(contains(contentsOf(f.out / "include/kernel.h"), textOf(space.configAt(space.baseline))));
    }

    void prefersWinnersTunedForTheTarget() {
        ExportFixture f;
        f.addRun({dense}, 1, {Isa::Sse2, Os::Linux});
        const Trial narrow = f.addTrial(dense, 0, 2e-3);
        f.addRun({conv}, 1, avx2Linux);
        f.addTrial(conv, 0, 1e-3);
        const ExportedLibrary mixed = exportLibrary(f.options());
        QVERIFY(mixed.target == avx2Linux && mixed.kernels.at(0).timed && mixed.kernels.at(1).timed);

        f.addRun({dense}, 1, avx2Linux);
        f.addTrial(dense, 0, 1e-3);
        LibraryRequest options = f.options();
        options.target = {Isa::Sse2, Os::Linux};
        const ExportedLibrary library = exportLibrary(options);
        QCOMPARE(library.kernels.at(0).trial, narrow.id);
        QVERIFY(library.kernels[0].timed && !library.kernels.at(1).timed);
    }

    void needsNeitherTheModulesNorTodaysKnobs() {
        ExportFixture f;
        const KernelObject object = *f.study.kernel(f.addBaseline(dense).id);
        f.addTrial(dense, {{"a knob of the past", "*/ #error"}}, 1e-6, &object);
        QVERIFY(exportLibrary(f.options()).kernels.at(0).timed);
        QVERIFY(!contains(contentsOf(f.out / "include/kernel.h"), "*/ #error"));
    }

    void leavesOtherFilesAlone() {
        ExportFixture f;
        f.addBaseline(dense);
        writeFile(f.out / "include/mine.h", "mine");
        writeFile(f.out / "lib/libmine.a", "mine too");
        exportLibrary(f.options());
        const auto before = snapshot(f.out);
        QCOMPARE(before.at("include/mine.h"), "mine");
        QCOMPARE(before.at("lib/libmine.a"), "mine too");
        QVERIFY(contains(refusal<InputError>(f.options("mine")), "in the way"));
        QVERIFY(snapshot(f.out) == before);
    }

    void keepsTheOldExportWholeOnFailure() {
        ExportFixture f;
        f.addRun({dense}, 1, avx2Linux);
        f.addTrial(dense, 0, 2e-3);
        exportLibrary(f.options());
        f.addTrial(dense, 1, 1e-3);
        // The last file to be moved cannot be replaced, like a library that Windows has loaded.
        fs::remove(f.out / "lib/libkernel.a");
        writeFile(f.out / "lib/libkernel.a/obstacle", "x");
        fs::remove_all(f.out / "examples");
        const auto before = snapshot(f.out);
        QVERIFY(contains(refusal<WorkError>(f.options()), "libkernel.a"));
        QVERIFY(snapshot(f.out) == before);

        const KernelObject damaged{"symbol", "not an object file"};
        f.addTrial(dense, {}, 1e-6, &damaged);
        QVERIFY(contains(refusal<WorkError>(f.options()), "link"));
        QVERIFY(snapshot(f.out) == before);
        QCOMPARE(f.study.exports().size(), 1);
    }

    void leavesNothingBehindWhenItCannotStart() {
        ExportFixture f;
        f.addRun({dense});
        QVERIFY(contains(refusal<InputError>(f.options()), "no correct trial"));

        f.addTrial(dense, 0, 1e-3);
        LibraryRequest options = f.options();
        options.folder /= "deeper";
        options.builder = f.root / "missing-builder";
        QVERIFY(contains(refusal<WorkError>(options), "missing-builder"));
        QVERIFY(!fs::exists(f.out));

        writeFile(f.out, "a file");
        QVERIFY(contains(refusal<InputError>(f.options()), "Cannot write"));
        QCOMPARE(contentsOf(f.out), "a file");
    }

    void aFailedRebuildLeavesItsRemedyToTheView() {
        ExportFixture f;
        f.addRun({dense});
        f.run = {.workload = f.run.workload, .conditions = f.run.conditions, .settings = "{\"device\": \"gone\"}"};
        f.study.addRun(f.run);
        const Trial trial = f.addTrial(dense, 0, 1e-3);
        writeFile(f.root / "empty.toml", "");
        std::string worded;
        try {
            rebuildTrial({.study = f.study.path(), .settingsFile = f.root / "empty.toml"}, trial.id);
        } catch (const WorkError& error) {
            worded = error.message().text([](const Remedy&) { return "REMEDY"; });
        }
        QVERIFY2(contains(worded, "REMEDY"), worded.c_str());
    }

    void refusesBadNamesAndSuggestsGoodOnes() {
        for (const std::string& name : std::vector<std::string>{"", "3x3", "a-b", "../up", "a b", "a\n", "_a", "NUL",
                                                                "math", "tw_thread_pool", std::string(65, 'a')}) {
            QVERIFY_THROWS_EXCEPTION(InputError, validateLibraryName(name));
            QVERIFY_THROWS_NO_EXCEPTION(validateLibraryName(libraryNameFrom(name)));
        }
        QCOMPARE(libraryNameFrom("r\xc3\xa9sum\xc3\xa9 (v2)"), "resume_v2");
        QCOMPARE(libraryNameFrom("ResNet_50"), "ResNet_50");
    }
};

QTEST_GUILESS_MAIN(TestLibraryExport)
#include "test_library_export.moc"
