// What macOS's loader will look at in a module, read from the file's bytes, since it cannot be loaded here.
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/llvm/build.h"
#include "tests/study/scratch_folder.h"

#include <QCryptographicHash>
#include <QTest>
#include <QtEndian>

using namespace tw;

namespace {

enum Command : quint32 {
    SymbolTable = 0x2,
    LoadDylib = 0xc,
    IdDylib = 0xd,
    Segment = 0x19,
    Uuid = 0x1b,
    CodeSignature = 0x1d,
    BuildVersion = 0x32,
};

class MachO {
public:
    explicit MachO(Isa isa, bool withBlas = false) {
        const test::ScratchFolder folder;
        const Target target{isa, Os::MacOs};
        // Large enough to have several pages.
        const std::string spec = "conv2d:h=57,w=57,ci=67,co=69,k=3,pad=1,bias=1";
        const Space space = scheduleSpace(parseOperator(spec), {.target = target, .threads = 2, .blas = true});
        build(BuildModule{spec, space.configAt(withBlas ? space.suggestions.front() : space.baseline), target, 2,
                          folder / "module.dylib"});
        bytes = test::contentsOf(folder / "module.dylib");
        for (quint32 index = 0, place = 32; index < little(16); ++index, place += little(place + 4)) {
            commands.emplace(little(place), place);
        }
    }

    quint32 little(std::size_t place) const { return qFromLittleEndian<quint32>(&bytes.at(place + 3) - 3); }
    quint32 big(std::size_t place) const { return qFromBigEndian<quint32>(&bytes.at(place + 3) - 3); }
    std::size_t placeOf(Command command) const { return places(command).at(0); }

    std::vector<std::size_t> places(Command command) const {
        std::vector<std::size_t> found;
        for (auto [entry, end] = commands.equal_range(command); entry != end; ++entry) {
            found.push_back(entry->second);
        }
        return found;
    }

    /// Of a command that names a library.
    QString nameAt(std::size_t place) const { return &bytes.at(place + little(place + 8)); }

    std::string bytes;
    std::multimap<quint32, std::size_t> commands;
};

} // namespace

class MachOTest : public QObject {
    Q_OBJECT

private slots:
    void loadCommandsAskOnlyForTheSystemLibrary_data() {
        QTest::addColumn<bool>("arm");
        QTest::newRow("arm64") << true;
        QTest::newRow("x86_64") << false;
    }

    void loadCommandsAskOnlyForTheSystemLibrary() {
        QFETCH(bool, arm);
        const MachO module(arm ? Isa::Neon : Isa::Avx2);
        QCOMPARE(module.little(0), 0xfeedfacf);
        QCOMPARE(module.little(4), arm ? 0x0100000c : 0x01000007);
        constexpr quint32 dylib = 6, macOs = 1, version13 = 13 << 16;
        QCOMPARE(module.little(12), dylib);
        QCOMPARE(module.little(module.placeOf(BuildVersion) + 8), macOs);
        QVERIFY(module.little(module.placeOf(BuildVersion) + 12) <= version13);
        QCOMPARE(module.places(Uuid).size(), 1);
        QCOMPARE(module.nameAt(module.placeOf(IdDylib)), "@rpath/module.dylib");
        QCOMPARE(module.places(LoadDylib).size(), 1);
        QCOMPARE(module.nameAt(module.placeOf(LoadDylib)), "/usr/lib/libSystem.B.dylib");

        QVERIFY(!module.places(Segment).empty());
        for (const std::size_t segment : module.places(Segment)) {
            constexpr quint32 writableAndExecutable = 6;
            QVERIFY((module.little(segment + 60) & writableAndExecutable) != writableAndExecutable);
        }
    }

    void blasComesFromAccelerate_data() { loadCommandsAskOnlyForTheSystemLibrary_data(); }

    // macOS has had the functions for threading only since 15, and refuses a library whose other imports it lacks.
    void blasComesFromAccelerate() {
        QFETCH(bool, arm);
        const MachO module(arm ? Isa::Neon : Isa::Avx2, true);
        const std::vector<std::size_t> libraries = module.places(LoadDylib);
        QCOMPARE(libraries.size(), 2);
        QCOMPARE(module.nameAt(libraries[1]), "/System/Library/Frameworks/Accelerate.framework/Versions/A/Accelerate");

        const std::size_t table = module.placeOf(SymbolTable);
        QStringList imports;
        for (std::size_t index = 0; index < module.little(table + 12); ++index) {
            const std::size_t symbol = module.little(table + 8) + 16 * index;
            const quint32 description = module.little(symbol + 4);
            constexpr quint32 kind = 0xe, weak = 0x40 << 16;
            if ((description & kind) == 0 && description >> 24 == 2) {
                const QString name = &module.bytes.at(module.little(table + 16) + module.little(symbol));
                imports << name + ((description & weak) != 0 ? " if present" : "");
            }
        }
        imports.sort();
        QCOMPARE(imports.join(", "), "_BLASGetThreading if present, _BLASSetThreading if present, _cblas_sgemm");
    }

    // Apple silicon kills a process that runs a page without a valid signature.
    void everyPageOfAnArmModuleIsSigned() {
        const MachO module(Isa::Neon);
        const std::size_t signature = module.little(module.placeOf(CodeSignature) + 8);
        QCOMPARE(module.big(signature), 0xfade0cc0);
        const std::size_t directory = signature + module.big(signature + 16);
        QCOMPARE(module.big(directory), 0xfade0c02);
        constexpr quint32 adHocAndByTheLinker = 0x20002;
        QCOMPARE(module.big(directory + 12), adHocAndByTheLinker);
        QCOMPARE(module.big(directory + 32), signature);

        const std::size_t hashes = directory + module.big(directory + 16);
        const std::size_t pageBytes = std::size_t{1} << module.bytes.at(directory + 39);
        const std::size_t pages = module.big(directory + 28);
        QCOMPARE(pages, (signature + pageBytes - 1) / pageBytes);
        QVERIFY(pages > 1);
        const std::string signedBytes = module.bytes.substr(0, signature);
        for (std::size_t page = 0; page < pages; ++page) {
            const auto contents = QByteArray::fromStdString(signedBytes.substr(page * pageBytes, pageBytes));
            QCOMPARE(QByteArray::fromStdString(module.bytes.substr(hashes + 32 * page, 32)),
                     QCryptographicHash::hash(contents, QCryptographicHash::Sha256));
        }
    }
};

QTEST_GUILESS_MAIN(MachOTest)
#include "mach_o_test.moc"
