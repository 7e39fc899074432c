// What differs between users' machines: no tools, locked files, locales and CPUs.
// TUNEWRIGHT_TEST_INSTALLATION names a folder of installed programs to test instead of the build's.
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/trial/target.h"
#include "tests/end_to_end/cli.h"
#include "tests/toolchains/tools.h"

#include <QDir>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const QString smallDense = "dense:m=16,n=48,k=32";
const bool onWindows = hostTarget().os == Os::Windows;

fs::path installation() {
    const QString chosen = qEnvironmentVariable("TUNEWRIGHT_TEST_INSTALLATION");
    return chosen.isEmpty() ? programFolder() : pathFromText(chosen.toStdString());
}

struct InstalledCli : Cli {
    InstalledCli() { program = installation() / "tunewright-cli"; }

    fs::path exportedLibrary(const std::string& name) const {
        const auto suffix = sharedLibrarySuffix(hostTarget().os);
        return folder / "out" / "lib" / concat(onWindows ? "" : "lib", name, suffix);
    }
};

/// On Windows, a build that is not installed finds its DLLs through PATH.
QString pathForLibrariesAlone() {
    if (fs::exists(installation() / "Qt6Core.dll")) {
        return {};
    }
    QStringList folders = qEnvironmentVariable("PATH").split(QDir::listSeparator());
    folders.removeIf([](const QString& folder) { return QDir(folder).entryList({"*.dll"}).isEmpty(); });
    return onWindows ? folders.join(QDir::listSeparator()) : QString();
}

QByteArray printedBy(const QString& program, const QStringList& arguments, const QProcessEnvironment& environment) {
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(program, arguments);
    process.waitForFinished(patienceMilliseconds);
    return process.readAllStandardOutput().trimmed();
}

/// Gives programs a German locale, and says whether that worked. Linux may have to compile one first.
bool useDecimalCommas(QProcessEnvironment& environment, const QString& folder) {
    environment.insert("LC_ALL", "de_DE.UTF-8");
    if (onWindows) {
        // Wine follows the variable. Windows itself keeps the user's locale.
        return true;
    }
    if (isInstalled("localedef") && hostTarget().os == Os::Linux) {
        QProcess::execute("localedef", {"-i", "de_DE", "-f", "UTF-8", folder + "/de_DE.UTF-8"});
        environment.insert("LOCPATH", folder);
    }
    return printedBy("locale", {"decimal_point"}, environment) == ",";
}

} // namespace

class CliPlatformsTest : public QObject {
    Q_OBJECT

private slots:
    void aModelIsTunedAndExportedWithNoToolOnThePath() {
        InstalledCli cli;
        cli.environment.insert("PATH", pathForLibrariesAlone());
        cli.environment.remove("CC");
        cli.environment.remove("WINEPATH");
        fs::copy_file(installation() / "examples" / "resnet_mini.onnx", cli.folder / "net.onnx");

        VERIFY_STATUS(cli("tune net.onnx --study s.tw --trials-per-task 2"), 0);
        VERIFY_STATUS(cli("export --study s.tw --format library --name parts --out parts"), 0);
        VERIFY_STATUS(cli("export --study s.tw --format model --name net --out out"), 0);
        const SharedLibrary model(cli.exportedLibrary("net"));
        QCOMPARE(model.function<int()>("net_supported")(), 1);
        QVERIFY(model.function<std::size_t()>("net_scratch_bytes")() > 0);
    }

    void aModuleThatIsHeldOpenIsRemovedLater() {
        const InstalledCli cli;
        VERIFY_STATUS(cli("tune " + smallDense + " --study s.tw --trials 2"), 0);
        const QString built = cli("trials --study s.tw --json").rows().at(0)["module"].toString();
        const fs::path module = pathFromText(built.toStdString());
        // No trial names it, so it is due for removal.
        const fs::path held = module.parent_path() / concat("run1-9999", module.extension());
        fs::copy_file(module, held);
        {
            const SharedLibrary loaded(held);
            VERIFY_STATUS(cli("resume --study s.tw --trials 2"), 0);
            QCOMPARE(fs::exists(held), onWindows);
        }
        VERIFY_STATUS(cli("resume --study s.tw --trials 2"), 0);
        QVERIFY(!fs::exists(held));
        QCOMPARE(cli("trials --study s.tw --json").rows().size(), 6);
    }

    void exportingOverALoadedLibraryBreaksNeither() {
        const InstalledCli cli;
        VERIFY_STATUS(cli("tune " + smallDense + " --study old.tw --trials 1"), 0);
        VERIFY_STATUS(cli("tune dense:m=3,n=500,k=70 --study new.tw --trials 1"), 0);
        const QString exportFrom = "export --format library --name fc --out out --study ";
        VERIFY_STATUS(cli(exportFrom + "old.tw"), 0);
        const auto exported = [&] {
            auto files = cli.folder.snapshot();
            std::erase_if(files, [&](const auto& file) { return file.first.parent_path() == cli.folder.path(); });
            return files;
        };
        const auto before = exported();
        {
            const SharedLibrary loaded(cli.exportedLibrary("fc"));
            const std::size_t packedBytes = loaded.function<std::size_t()>("fc_packed_bytes")();
            const Result again = cli(exportFrom + "new.tw");
            VERIFY_STATUS(again, onWindows ? 1 : 0);
            QCOMPARE(again.err.contains("fc.dll"), onWindows);
            QCOMPARE(exported() == before, onWindows);
            QCOMPARE(loaded.function<std::size_t()>("fc_packed_bytes")(), packedBytes);
        }
        VERIFY_STATUS(cli(exportFrom + "new.tw"), 0);
        QVERIFY(exported() != before);
    }

    void aDecimalCommaLocaleChangesNoFile() {
        InstalledCli cli;
        const QTemporaryDir locales;
        const QProcessEnvironment plain = cli.environment;
        if (!useDecimalCommas(cli.environment, locales.path())) {
            QSKIP("There is no German locale, and none can be compiled.");
        }
        const QProcessEnvironment german = cli.environment;
        writeFile(cli.folder / "réglages 设置.toml", "run_timeout = 20.5\n");
        VERIFY_STATUS(cli("tune " + smallDense +
                          " --study \"é 研.tw\" --trials 5 --build-timeout 60.5s --settings \"réglages 设置.toml\""),
                      0);

        const auto resultsIn = [&](const QProcessEnvironment& environment) {
            cli.environment = environment;
            std::map<QString, std::string> results;
            for (const QString format : {"csv", "json", "t4"}) {
                cli("export --study \"é 研.tw\" --out \"ü 表\" --format " + format);
                results[format] = contentsOf(cli.folder / "ü 表");
                fs::remove(cli.folder / "ü 表");
            }
            cli("export --study \"é 研.tw\" --format library --name fc --out out");
            results["header"] = contentsOf(cli.folder / "out" / "include" / "fc.h");
            results["library"] = contentsOf(cli.exportedLibrary("fc"));
            fs::remove_all(cli.folder / "out");
            results["best"] = cli("best --study \"é 研.tw\"").out.toStdString();
            return results;
        };
        const auto expected = resultsIn(plain);
        for (const auto& [name, found] : resultsIn(german)) {
            QVERIFY2(!found.empty() && found == expected.at(name), qPrintable(name));
        }
        const QJsonValue trial = cli("trials --study \"é 研.tw\" --json").rows().at(0);
        QVERIFY(trial["status"] == "ok" && trial["gflops"].toDouble() > 0);
        VERIFY_SAYS(trial["module"].toString(), "mes études 研究");
    }

    void anUnknownCpuGetsItsTargetFromItsFeatures_data() {
        QTest::addColumn<QString>("features");
        QTest::addColumn<QString>("target");
        QTest::newRow("with AVX2") << "" << "avx2-linux";
        QTest::newRow("without FMA") << ",-fma" << "sse2-linux";
    }

    void anUnknownCpuGetsItsTargetFromItsFeatures() {
        QFETCH(QString, features);
        QFETCH(QString, target);
        NEEDS("qemu-x86_64");
        const fs::path runner = installation() / "tunewright-runner-linux-x86_64";
        if (!fs::exists(runner)) {
            QSKIP("This build has no static runner.");
        }
        const InstalledCli cli;
        const QString emulator =
            QString("qemu-x86_64 -cpu max,vendor=NobodysChips,family=99,model=77,model-id=Unheard-of%1 \"%2\"")
                .arg(features, qtText(runner));
        writeFile(cli.folder / "s.toml", "");
        VERIFY_STATUS(cli("devices add future --settings s.toml -- " + emulator + " --started-as " + emulator), 0);
        const QJsonValue device = cli("devices test --settings s.toml --json").rows().at(0);
        QCOMPARE(device["cpu"].toString(), "Unheard-of");
        QCOMPARE(device["target"].toString(), target);

        const Result tuned = cli("tune " + smallDense + " --study s.tw --trials 2 --device future --settings s.toml");
        VERIFY_STATUS(tuned, 0);
        VERIFY_SAYS(tuned.err + tuned.out, target);
        QCOMPARE(cli("failures --study s.tw --json").rows().size(), 0);
    }
};

QTEST_GUILESS_MAIN(CliPlatformsTest)
#include "test_cli_platforms.moc"
