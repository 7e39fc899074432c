#include "engine/base/platform/host.h"
#include "engine/workers/devices/device_settings.h"
#include "engine/workers/devices/runner_delivery.h"
#include "tests/end_to_end/cli.h"
#include "tests/workers/devices/pool_fixture.h"
#include "tests/workers/devices/ssh_server.h"

#include <QStandardPaths>

using namespace tw;
using namespace tw::test;
using tw::testing::Answer;
using tw::testing::eventually;
using tw::testing::haveEnded;
using tw::testing::requestFor;
using tw::testing::SshServer;
using tw::testing::WatchedPool;
namespace fs = std::filesystem;

namespace {

const QString tune = "tune dense:m=16,n=48,k=32 --study s.tw --tuner random --json ";

/// The command line, with a settings file of its own.
struct User : Cli {
    User() { environment.insert("TUNEWRIGHT_SETTINGS", qtText(settings)); }

    int trialsThatAreOk() const {
        return static_cast<int>((*this)("trials --study s.tw --status ok --json").rows().size());
    }

    fs::path settings = folder / "settings.toml";
};

QString addCommand(const SshServer& server) {
    const DeviceSpec spec = server.device();
    return QString(R"(devices add board --json --host 127.0.0.1 --port %1 --ssh-config "%2" )")
        .arg(spec.port.value())
        .arg(server.path("ssh_config"));
}

bool kernelStarts(const SshServer& server) {
    return eventually([&] { return QFile::remove(server.path("started")); });
}

} // namespace

class RemoteDevicesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (!SshServer::isInstalled()) {
            QSKIP("Needs openssh-server and openssh-client.");
        }
    }

    void addsTunesAndRemoves() {
        const SshServer server;
        const User user;
        writeFile(user.settings, "# Mine\nseed = 3\n");
        const Result added = user(addCommand(server) + "--folder \"it's $(here)\"");
        VERIFY_STATUS(added, 0);
        QCOMPARE(added.json()["target"].toString().toStdString(), nameOf(hostTarget()));
        const QStringList files = server.filesOnDevice();
        QVERIFY(files.size() == 1 && files[0].startsWith("home/it's $(here)/tunewright-runner-linux-"));
        QCOMPARE(user("devices --json").rows().at(1)["host"], "127.0.0.1");
        QCOMPARE(user("devices test board --json").rows().at(0)["state"], "ready");

        const Result tuned = user(tune + "--device board --trials 8");
        VERIFY_STATUS(tuned, 0);
        QCOMPARE(tuned.rows().at(0)["device"], "board");
        QCOMPARE(user.trialsThatAreOk(), 8);
        VERIFY_STATUS(user("resume --study s.tw --trials 2"), 0);
        VERIFY_STATUS(user("rerun --study s.tw --trial 2"), 0);
        QVERIFY(eventually([&] { return server.sessionProcesses().empty(); }));
        QCOMPARE(server.filesOnDevice(), files);

        VERIFY_STATUS(user("devices remove board"), 0);
        QCOMPARE(contentsOf(user.settings), "# Mine\nseed = 3\n");
        QCOMPARE(user(tune + "--device board --trials 1").errorCode(), "unknown_device");
    }

    void tunesOnArmUnderQemu() {
        if (hostTarget().isa == Isa::Neon || runnersFor("linux-aarch64").empty() ||
            QStandardPaths::findExecutable("qemu-aarch64").isEmpty()) {
            QSKIP("Needs an x86-64 machine with qemu-user and g++-aarch64-linux-gnu.");
        }
        const SshServer server;
        const User user;
        DeviceSpec arm = server.device("arm");
        arm.launcher = {"qemu-aarch64"};
        arm.platform = "linux-aarch64";
        addDevice(user.settings, arm);
        QCOMPARE(user("devices test --json").rows().at(0)["target"], "neon-linux");

        const QString runner = qtText(runnersFor("linux-aarch64").back());
        VERIFY_STATUS(user(QString("devices add direct -- qemu-aarch64 -cpu cortex-a53 \"%1\"").arg(runner)), 0);

        const Result conflict = user(tune + "--device arm --trials 4 --target avx2");
        VERIFY_STATUS(conflict, 2);
        QCOMPARE(conflict.errorCode(), "target_conflict");
        QVERIFY(conflict.out.contains("neon-linux") && user.trialsThatAreOk() == 0);

        VERIFY_STATUS(user("tune dense:m=4,n=8,k=32,type=i8 --study bytes.tw --device arm --trials 2"), 0);
        QCOMPARE(user("runs --study bytes.tw --json").rows().at(0)["target"], "dotprod-linux");
        QCOMPARE(user("trials --study bytes.tw --json").rows().at(0)["status"], "ok");

        VERIFY_STATUS(user(tune + "--device arm --trials 4"), 0);
        QCOMPARE(user.trialsThatAreOk(), 4);
        const QString module = user("trials --study s.tw --json").rows().at(0)["module"].toString();
        constexpr std::size_t elfMachine = 18;
        constexpr char aarch64 = '\xb7';
        QCOMPARE(contentsOf(pathFromText(module.toStdString())).at(elfMachine), aarch64);
        QCOMPARE(server.filesOnDevice(), QStringList());
    }

    void tunesTheUsersOwnKernel() {
        const SshServer server;
        const User user;
        addDevice(user.settings, server.device());
        writeFile(user.folder / "wave.c", "#include <math.h>\nvoid wave(float* out, const float* in) {\n"
                                          "  if (WAY == 2) *(volatile int*)0 = 0;\n"
                                          "  for (int i = 0; i < 64; ++i) out[i] = sinf(in[i]) + (WAY == 3);\n}\n");
        writeFile(user.folder / "wave.toml", R"(name = "wave"
            source = "wave.c"
            entry = "wave"
            knobs = {WAY = [0, 1, 2, 3]}
            args = [{name = "out", type = "f32", size = 64, role = "output"},
                    {name = "in", type = "f32", size = 64, role = "input"}])");
        VERIFY_STATUS(user("tune wave.toml --study s.tw --tuner grid --device board --trials 4"), 0);
        QCOMPARE(user.trialsThatAreOk(), 2);
        QCOMPARE(user("trials --study s.tw --status crash --json").rows().size(), 1);
        QCOMPARE(user("trials --study s.tw --status wrong_result --json").rows().size(), 1);
        QCOMPARE(server.filesOnDevice(), QStringList());
    }

    // A kernel crashes one of two devices, which is then cut off in mid-trial.
    void survivesACrashAndACutAndRejoins() {
        SshServer first;
        const SshServer second;
        WatchedPool devices({first.device(), second.device()});
        QVERIFY(eventually([&] { return devices.pool.usableDevices() == 2; }));
        QCOMPARE(devices.measure(requestFor("crashes"), 0)->reply.outcome.status, Status::Crash);
        QCOMPARE(devices.status(0).losses, 0);

        std::optional<Answer> answer;
        MeasureRequest slow = requestFor("takes_20_steps");
        slow.timing.repeat = 12;
        devices.start(slow, 0, answer);
        QVERIFY(kernelStarts(first));
        const std::vector<std::int64_t> processes = first.sessionProcesses();
        first.cutOff();
        QVERIFY(eventually([&] { return answer && haveEnded(processes); }));
        QVERIFY(answer->reply.outcome.ok() && answer->member == 1);
        QCOMPARE(devices.status(0).state, DeviceState::Unreachable);
        QCOMPARE(first.filesOnDevice(), QStringList());

        first.start();
        QVERIFY(devices.reaches(0, DeviceState::Ready));
        QCOMPARE(devices.measure(requestFor("right"), 0)->member, 0);
        VERIFY_CONTAINS(devices.notices, "has joined");
    }

    void aRunOutlastsTheLossOfItsOnlyDevice() {
        SshServer server;
        const User user;
        addDevice(user.settings, server.device());
        QProcess tuner;
        user.start(tuner, QProcess::splitCommand(tune + "--device board --trials 20 --cooldown 100ms"));
        QVERIFY(eventually([&] { return user.trialsThatAreOk() >= 2; }));
        server.cutOff();
        server.start();
        const Result result = Cli::finish(tuner);
        VERIFY_STATUS(result, 0);
        QVERIFY2(result.err.contains("is unreachable") && result.err.contains("has joined"), qPrintable(result.err));
        QCOMPARE(user.trialsThatAreOk(), 20);
    }

    void nothingOutlivesAHangUpInMidTrial() {
        const SshServer server;
        std::optional<WatchedPool> devices(std::in_place, std::vector{server.device()});
        std::optional<Answer> answer;
        devices->start(requestFor("spins"), {}, answer);
        QVERIFY(kernelStarts(server));
        const std::vector<std::int64_t> processes = server.sessionProcesses();
        QVERIFY(processes.size() >= 3);
        devices.reset();
        QVERIFY(eventually([&] { return haveEnded(processes); }));
        QCOMPARE(server.filesOnDevice(), QStringList());
    }

    void unreachableBusyAndWrongVersionReadDifferently() {
        SshServer server;
        const User user;
        DeviceSpec old = server.device("old");
        old.runner = "old";
        old.launcher = {tw::testing::fixtureDevice("").command.front()};
        DeviceSpec bare = server.device("bare");
        bare.runner = "~/no-runner-here";
        for (const DeviceSpec& spec : {server.device(), old, bare}) {
            addDevice(user.settings, spec);
        }
        WatchedPool rival({server.device()});
        QVERIFY(rival.hello());
        const Result tested = user("devices test --json");
        VERIFY_STATUS(tested, 1);
        QCOMPARE(tested.rows().at(0)["state"], "busy");
        QCOMPARE(tested.rows().at(1)["state"], "wrong_version");
        QCOMPARE(tested.rows().at(2)["state"], "unusable");

        server.cutOff();
        const Result tuned = user(tune + "--device board --trials 2");
        VERIFY_STATUS(tuned, 1);
        QVERIFY2(tuned.out.contains("is unreachable") && tuned.out.contains("refused"), qPrintable(tuned.out));
    }

    void refusesAnUnknownHostKey() {
        const SshServer server;
        const User user;
        QVERIFY(QFile::remove(server.path("known_hosts")));
        const Result added = user(addCommand(server));
        QCOMPARE(added.errorCode(), "device_unreachable");
        QVERIFY(added.out.contains("check its host key"));
        QVERIFY(!fs::exists(user.settings) && !QFile::exists(server.path("known_hosts")));
    }

    void talksToAStandInForAdb() {
        User user;
        // It greets as a login script might, and gives its last word to a shell. As on Windows, its pipes are for text.
        fs::create_directories(user.folder / "sdk/platform-tools");
        writeFile(user.folder / "sdk/platform-tools/adb", R"(#!/usr/bin/env python3
import os, subprocess, sys, threading
if sys.argv[1:] == ["start-server"]:
    sys.exit(open(sys.argv[0] + ".server", "w").close())
assert sys.argv[1:5] == ["-s", "R58", "shell", "-T"] and os.path.exists(sys.argv[0] + ".server")
shell = subprocess.Popen(["sh", "-c", "printf Welcome; " + sys.argv[-1]], stdin=-1, stdout=-1)
def feed():
    while (text := os.read(0, 65536)) and b"\x1a" not in text:
        shell.stdin.write(text.replace(b"\r\n", b"\n"))
        shell.stdin.flush()
    shell.stdin.close()
threading.Thread(target=feed, daemon=True).start()
while text := shell.stdout.read1():
    sys.stdout.buffer.write(text.replace(b"\n", b"\r\n"))
    sys.stdout.flush()
)");
        fs::permissions(user.folder / "sdk/platform-tools/adb", fs::perms::owner_all);
        user.environment.insert("ANDROID_HOME", qtText(user.folder / "sdk"));
        if (!QStandardPaths::findExecutable("adb").isEmpty()) {
            QSKIP("The real adb would be taken.");
        }
        if (runnersFor(hostTarget().isa == Isa::Neon ? "android-aarch64" : "android-x86_64").empty()) {
            QSKIP("This build has no static runner.");
        }
        VERIFY_STATUS(user(QString(R"(devices add phone --serial R58 --folder "%1")").arg(qtText(user.folder / "tmp"))),
                      0);
        VERIFY_STATUS(user(tune + "--device phone --trials 3"), 0);
        QCOMPARE(user.trialsThatAreOk(), 3);
    }

    void refusesBadUsage() {
        const User user;
        for (const char* words :
             {"frob", "add", "add k", "add local --kind adb", "add k --host=-v", "remove k", "test k",
              "add k --kind command", "add k --host a --partition b", "list --settings absent"}) {
            const Result result = user(QString("devices --json ") + words);
            QVERIFY2(result.status == 2 && !result.errorCode().isEmpty(), words);
        }
        VERIFY_STATUS(user("devices add box --no-test -- docker run -i --rm image"), 0);
        QCOMPARE(join(readDevices(user.settings).at(0).command, " "), "docker run -i --rm image");
    }
};

QTEST_GUILESS_MAIN(RemoteDevicesTest)
#include "test_remote_devices.moc"
