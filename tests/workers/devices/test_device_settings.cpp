#include "engine/workers/devices/device_command.h"
#include "engine/workers/devices/device_settings.h"
#include "tests/study/scratch_folder.h"
#include "tests/toolchains/tools.h"
#include "tests/workers/support.h"

#include <QProcess>
#include <QStringEncoder>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const DeviceSpec pi{.key = "pi", .host = "pi@board.example"};
const std::vector<std::string> awkwardWords = {"a b", "it's", "$(x) `y` $HOME", "\"q\"; z", "back\\slash!", "", "核*"};

} // namespace

class DeviceSettingsTest : public QObject {
    Q_OBJECT

    ScratchFolder folder_;
    fs::path file_ = folder_ / "settings.toml";

private slots:
    void readsEveryKind() {
        writeFile(file_, R"(tuner = "ga"
            [[device]]
            key = "pi"
            kind = "ssh"
            host = "pi@board.example"
            identity = "keys/pi"
            [[device]]
            key = "hpc"
            kind = "slurm"
            partition = "short"
            constraint = "icelake&ib"
            count = 4
            time_limit = 30
            [[device]]
            key = "pi"
            kind = "adb"
            [[device]]
            key = "box"
            kind = "command"
            command = ["docker", "run", "-i", "some-image", "tunewright-runner"])");
        const std::vector<DeviceSpec> specs = readDevices(file_);
        QCOMPARE(join(keysOf(specs), " "), "pi hpc box");
        QCOMPARE(devicesWithKey(specs, "pi").size(), 2U);
        QVERIFY(pathFromText(specs[0].identity) == folder_ / "keys/pi");
        QCOMPARE(specs[1].count, 4);
        VERIFY_CONTAINS(join(commandFor(specs[1]), " "), "--partition short --constraint icelake&ib --time 30 sh -c");
        QCOMPARE(commandFor(specs[3]), specs[3].command);
        QCOMPARE(errorCodeOf([&] { devicesWithKey(specs, "absent"); }), "unknown_device");
        QVERIFY(readDevices(folder_ / "absent.toml").empty());
    }

    void refusesMistakes_data() {
        QTest::addColumn<QString>("lines");
        QTest::addColumn<QString>("words");
        const auto row = [](const char* lines, const char* words) {
            QTest::newRow(QByteArray(lines).simplified()) << lines << words;
        };
        row("kind = 'ssh'\nhost = '-v'", "starts with '-'");
        row("kind = 'ssh'\nhost = 'me@-v'", "starts with '-'");
        row("kind = 'ssh'\nhost = 'a;b'", "is not a host");
        row("kind = 'ssh'", "needs a host");
        row("kind = 'ssh'\nhost = 'a'\nport = 70000", "port from 1 to 65535");
        row("kind = 'ssh'\nhots = 'a'", "line 4: 'hots' is not a setting");
        row("kind = 'telnet'", "use ssh, slurm, adb or command");
        row("host = 'a'", "needs a key and a kind");
        row("kind = 'adb'\nhost = 'a'", "has no host");
        row("kind = 'adb'\nserial = \"a\\nb\"", "control character");
        row("kind = 'command'\ncommand = 'docker run'", "list of words");
        row("kind = 'command'\ncommand = []", "needs the command");
        row("kind = 'slurm'\ncount = 0", "count from 1");
        row("kind = 'slurm'\ntime_limit = 'soon'", "not a time limit");
        row("kind = 'slurm'\nplatform = '../x'", "not a platform");
        row("kind = ", "line 3");
    }

    void refusesMistakes() {
        QFETCH(QString, lines);
        QFETCH(QString, words);
        const std::string text = "[[device]]\nkey = 'k'\n" + lines.toStdString();
        writeFile(file_, text);
        try {
            addDevice(file_, pi);
            QFAIL("It was accepted.");
        } catch (const InputError& error) {
            VERIFY_CONTAINS(error.what(), words.toStdString());
        }
        QCOMPARE(contentsOf(file_), text);
    }

    void addingAndRemovingHarmNothing_data() {
        QTest::addColumn<QByteArray>("before");
        const QString text = "# Réglages\ntuner   = 'ga' # mine\n\n[[device]] # first\nkey = 'a'\nkind = 'adb'\n\n"
                             "# The tools\n[worker]\nnote = '''\n[[device]]\n'''\n";
        QTest::newRow("plain") << text.toUtf8();
        QTest::newRow("CRLF") << QString(text).replace("\n", "\r\n").toUtf8();
        QTest::newRow("BOM") << "\xef\xbb\xbf" + text.toUtf8();
        QTest::newRow("UTF-16") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(text));
    }

    void addingAndRemovingHarmNothing() {
        QFETCH(QByteArray, before);
        writeFile(file_, before.toStdString());
        DeviceSpec awkward{.key = "<b>\"é\"", .kind = DeviceKind::Command, .command = awkwardWords, .count = 2};
        awkward.command.emplace_back("two\nlines");
        addDevice(file_, awkward);
        addDevice(file_, pi);
        QVERIFY(contentsOf(file_).starts_with(before.toStdString()));
        QVERIFY(readDevices(file_).at(1) == awkward && readDevices(file_).at(2) == pi);
        removeDevices(file_, {awkward});
        QVERIFY(readDevices(file_).at(1) == pi);
        removeDevices(file_, {pi});
        QCOMPARE(contentsOf(file_), before.toStdString());
    }

    void removesAListOfSeveralLinesAndKeepsTheNextComment() {
        writeFile(file_, "[[device]]\nkey = 'a'\nkind = 'command'\ncommand = [\n'x',\n]\n# Next\n[worker]\n");
        removeDevices(file_, readDevices(file_));
        QCOMPARE(contentsOf(file_), "# Next\n[worker]\n");
    }

    void makesTheFileAndLeavesInlineListsAlone() {
        addDevice(folder_ / "new/settings.toml", pi);
        QVERIFY(readDevices(folder_ / "new/settings.toml") == std::vector{pi});
        const std::string text = "device = [{key = 'a', kind = 'adb'}, {key = 'b', kind = 'adb'}]\n";
        writeFile(file_, text);
        QCOMPARE(errorCodeOf([&] { addDevice(file_, pi); }), "bad_settings");
        QCOMPARE(errorCodeOf([&] { removeDevices(file_, {readDevices(file_).at(0)}); }), "bad_settings");
        QCOMPARE(contentsOf(file_), text);
    }

    void remoteWordsStayWords() {
        NEEDS("sh");
        DeviceSpec spec = pi;
        spec.runner = "my runner";
        spec.launcher = {"printf", "[%s]"};
        spec.launcher.insert(spec.launcher.end(), awkwardWords.begin(), awkwardWords.end());
        QProcess shell;
        shell.start("sh", {"-c", QString::fromStdString(commandFor(spec).back())});
        QVERIFY(shell.waitForFinished());
        VERIFY_CONTAINS(shell.readAll().toStdString(),
                        concat("[", join(awkwardWords, "]["), "][my runner][--started-as]"));
    }
};

QTEST_GUILESS_MAIN(DeviceSettingsTest)
#include "test_device_settings.moc"
