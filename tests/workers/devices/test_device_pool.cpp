#include "engine/base/platform/host.h"
#include "engine/trial/facts.h"
#include "engine/workers/devices/sent_files.h"
#include "tests/study/scratch_folder.h"
#include "tests/workers/devices/pool_fixture.h"

#include <QCoreApplication>

#include <set>

using namespace tw;
using namespace tw::testing;
namespace fs = std::filesystem;

class DevicePoolTest : public QObject {
    Q_OBJECT

    test::ScratchFolder folder_;

    static std::vector<std::int64_t> children() { return descendantsOf(QCoreApplication::applicationPid()); }

private slots:
    void initTestCase() { qputenv("TUNEWRIGHT_MACHINE_LOCK", pathText(folder_ / "lock").c_str()); }
    void cleanup() { QVERIFY(children().empty()); }

    void timesModulesThatTravelAsBytes() {
        WatchedPool devices({realDevice()});
        const DeviceInfo info = devices.hello().value();
        QCOMPARE(info.cpu, cpuName());
        QVERIFY(info.target == hostTarget() && info.features == cpuFeatures() && !info.system.empty());
        QVERIFY(devices.status(0).onThisMachine);

        MeasureRequest request = requestFor("right");
        fs::copy_file(request.module.file, folder_ / "module");
        request.module.file = folder_ / "module";
        std::optional<Answer> answer;
        devices.start(request, {}, answer);
        fs::remove(request.module.file);
        QVERIFY(eventually([&] { return answer.has_value(); }));
        QCOMPARE(answer->reply.outcome.message, "");
        QVERIFY(answer->reply.seconds > 0.0);
        QVERIFY(devices.status(0).trials == 1 && devices.status(0).trialsPerSecond > 0);

        VERIFY_CONTAINS(devices.measure(request)->reply.outcome.message, "cannot be read");
        test::writeFile(request.module.file, "another file under the same name");
        VERIFY_CONTAINS(devices.measure(request)->reply.outcome.message, "cannot be loaded");
        QCOMPARE(devices.status(0).losses, 0);
    }

    void crashesAndTimeoutsCostNoConnection() {
        WatchedPool devices({realDevice()});
        const Outcome crash = devices.measure(requestFor("crashes"))->reply.outcome;
        QCOMPARE(crash.status, Status::Crash);
        QVERIFY(!factOf(crash, fact::signal).empty());
        MeasureRequest endless = requestFor("spins");
        endless.timeoutSeconds = 0.2;
        QCOMPARE(devices.measure(endless)->reply.outcome.status, Status::RunTimeout);
        QVERIFY(devices.measure(requestFor("floods"))->reply.outcome.ok());
        QCOMPARE(devices.status(0).losses, 0);
    }

    void releasedDevicesAreFreeUntilTheNextRequest() {
        WatchedPool devices({realDevice()});
        std::optional<Answer> answer;
        devices.start(requestFor("right"), {}, answer);
        devices.pool.release(); // Not while a request is unfinished.
        QVERIFY(eventually([&] { return answer.has_value(); }));

        devices.pool.release();
        QVERIFY(eventually([] { return children().empty(); }));
        QVERIFY(WatchedPool({realDevice()}).measure(requestFor("right"))->reply.outcome.ok());
        QCOMPARE(devices.status(0).state, DeviceState::Released);

        QVERIFY(devices.measure(requestFor("right"))->reply.outcome.ok());
        QCOMPARE(devices.status(0).losses, 0);
    }

    void sendsEachFileOnceAndKeepsFew() {
        SentFiles files;
        const MeasureRequest request = requestFor("right");
        const std::string first = files.framesFor(request);
        QVERIFY(first.size() > fs::file_size(request.module.file));
        QVERIFY(files.framesFor(request).size() < 300);
        QVERIFY(files.framesFor(request).find(pathText(request.module.file.filename())) == std::string::npos);

        WatchedPool devices({realDevice()});
        for (std::size_t index = 0; index < 2 * SentFiles::keptFiles; ++index) {
            MeasureRequest copy = request;
            copy.module.file = folder_ / concat("copy", index);
            fs::copy_file(request.module.file, copy.module.file);
            QCOMPARE(devices.measure(copy)->reply.outcome.message, "");
        }
        for (const std::int64_t process : children()) {
            QVERIFY(descriptorCountOf(process) < int(SentFiles::keptFiles) + 20);
        }
    }

    void sharesOneQueue() {
        DeviceSpec three = fixtureDevice("honest");
        three.count = 3;
        WatchedPool devices({three});
        QVERIFY(devices.hello() && eventually([&] { return devices.pool.usableDevices() == 3; }));
        std::vector<std::optional<Answer>> answers(30);
        for (auto& answer : answers) {
            devices.start(requestFor("any"), {}, answer);
        }
        QCOMPARE(devices.status(0).inFlight, 2);
        QCOMPARE(devices.status(0).waiting, 24);
        QVERIFY(eventually([&] { return devices.pool.unfinishedJobs() == 0; }));
        std::set<int> members;
        for (const auto& answer : answers) {
            members.insert(answer.value().member);
        }
        QCOMPARE(members.size(), 3U);
        QCOMPARE(devices.measure(requestFor("any"), 2)->member, 2);
        QVERIFY(devices.status(2).name.ends_with(" #3"));
    }

    void cancellingKeepsTheConnection() {
        WatchedPool devices({fixtureDevice("honest")});
        QVERIFY(devices.hello());
        std::optional<Answer> cancelled;
        for (int count = 0; count < 4; ++count) {
            devices.start(requestFor("any"), {}, cancelled);
        }
        devices.pool.cancelAll();
        QCOMPARE(devices.pool.unfinishedJobs(), 0);
        QVERIFY(devices.measure(requestFor("any")) && !cancelled);
        QCOMPARE(devices.status(0).losses, 0);
    }

    void givesWorkToOneKindOfCpu() {
        for (const std::string preferred : {"Fixture CPU", "<b>Other</b> CPU"}) {
            const int chosen = preferred == "Fixture CPU" ? 0 : 1;
            WatchedPool devices({fixtureDevice("honest"), fixtureDevice("other_cpu")}, {.preferredCpu = preferred});
            QCOMPARE(devices.hello()->cpu, preferred);
            QVERIFY(devices.reaches(1 - chosen, DeviceState::OtherCpu));
            QCOMPARE(devices.measure(requestFor("any"), 1 - chosen)->member, chosen);
            VERIFY_CONTAINS(devices.notices, "cannot be ranked together");
        }
    }

    void saysWhyItCannotStart_data() {
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("words");
        QTest::newRow("old") << "device_wrong_version" << "another version of Tunewright";
        QTest::newRow("babbles") << "device_unusable" << "something other than Tunewright's messages";
        QTest::newRow("mute") << "device_unreachable" << "nothing was heard";
        QTest::newRow("absent") << "device_unreachable" << "cannot be run here";
    }

    void saysWhyItCannotStart() {
        QFETCH(QString, code);
        QFETCH(QString, words);
        const std::string mode = QTest::currentDataTag();
        DeviceSpec spec = fixtureDevice(mode);
        spec.command.front() += mode == "absent" ? "-absent" : "";
        WatchedPool devices({spec}, {.silenceSeconds = mode == "mute" ? 0.3 : 60});
        QVERIFY(!devices.hello());
        QCOMPARE(devices.failureCode, code.toStdString());
        VERIFY_CONTAINS(devices.failure, words.toStdString());
    }

    void waitsWhileAnotherTunerHasTheDevice() {
        std::optional<WatchedPool> first(std::in_place, std::vector{realDevice(), realDevice()});
        QVERIFY(first->hello() && eventually([&] { return first->pool.usableDevices() == 2; }));
        WatchedPool second({realDevice()});
        std::optional<Answer> answer;
        second.start(requestFor("right"), {}, answer);
        QVERIFY(eventually([&] { return !second.notices.empty(); }));
        VERIFY_CONTAINS(second.notices, "is busy: another tuner");
        QVERIFY(second.status(0).state == DeviceState::Busy && second.failure.empty() && !answer);
        first.reset();
        QVERIFY(eventually([&] { return answer.has_value(); }));
        QVERIFY(answer->reply.outcome.ok());
    }

    void requeuesWhatABadDeviceHeld_data() {
        QTest::addColumn<QString>("words");
        QTest::newRow("dies") << "exited with status 3";
        QTest::newRow("damaged") << "damaged reply";
        QTest::newRow("other_question") << "another question";
        QTest::newRow("too_long") << "something other than";
        QTest::newRow("nan") << "times that cannot be";
        QTest::newRow("negative") << "times that cannot be";
        QTest::newRow("boastful") << "unlike its samples";
    }

    void requeuesWhatABadDeviceHeld() {
        QFETCH(QString, words);
        WatchedPool devices({fixtureDevice(QTest::currentDataTag()), fixtureDevice("honest")});
        QVERIFY(eventually([&] { return devices.pool.usableDevices() == 2; }));
        const Answer answer = devices.measure(requestFor("any"), 0).value();
        QVERIFY(answer.member == 1 && answer.reply.seconds == 1e-3);
        VERIFY_CONTAINS(devices.notices, words.toStdString());
    }

    void takesSilenceForALoss() {
        WatchedPool devices({fixtureDevice("freezes")}, {.silenceSeconds = 1.5});
        QVERIFY(devices.hello());
        std::optional<Answer> answer;
        devices.start(requestFor("any"), {}, answer);
        QVERIFY(eventually([&] { return !devices.notices.empty(); }));
        VERIFY_CONTAINS(devices.notices, "nothing was heard");
        QVERIFY(!answer && devices.pool.unfinishedJobs() == 1);
    }

    void refusesTimesForOtherModules() {
        WatchedPool devices({fixtureDevice("honest")});
        const MeasureRequest one = requestFor("any");
        devices.pool.submit(RetimeRequest{one.spec, 1, {one.module, one.module}}, {},
                            [](const RunReply&, int) { QFAIL("It was believed."); });
        QVERIFY(eventually([&] { return !devices.failure.empty(); }));
        VERIFY_CONTAINS(devices.failure, "other modules");
    }

    void tamesWhatARunnerSays() {
        WatchedPool devices({fixtureDevice("insolent")});
        const MeasureReply reply = devices.measure(requestFor("any"))->reply;
        QVERIFY(!reply.seconds && reply.samples.empty());
        QVERIFY(reply.outcome.message.starts_with("[2J\\xff") && reply.outcome.message.size() < 2000);
        QVERIFY(reply.outcome.log.size() < 50000);
        QCOMPARE(reply.outcome.facts.size(), 1U);
        QCOMPARE(factOf(reply.outcome, fact::signal), "SIGSEGV");
    }

    void blamesAKernelOnlyForLossAfterLossOfAWorkingDevice() {
        WatchedPool working({fixtureDevice("honest")});
        QVERIFY(working.measure(requestFor("any"))->reply.outcome.ok());
        QCOMPARE(working.measure(requestFor("fatal"))->reply.outcome.status, Status::Crash);
        QCOMPARE(working.status(0).losses, 3);
        QVERIFY(working.measure(requestFor("any"))->reply.outcome.ok());

        WatchedPool broken({fixtureDevice("dies")});
        QVERIFY(!broken.measure(requestFor("any")));
        QCOMPARE(broken.failureCode, "device_lost");
    }

    void givesUpOnDevicesThatStayAway() {
        DeviceSpec spec = fixtureDevice("dies");
        const fs::path program = folder_ / concat("vanishing", executableSuffix());
        fs::copy_file(pathFromText(spec.command.front()), program);
        spec.command.front() = pathText(program);
        WatchedPool devices({spec}, {.giveUpSeconds = 0.5});
        QVERIFY(devices.hello());
        fs::rename(program, folder_ / "vanished");
        QVERIFY(!devices.measure(requestFor("any")));
        VERIFY_CONTAINS(devices.failure, "No device came back");
    }
};

QTEST_GUILESS_MAIN(DevicePoolTest)
#include "test_device_pool.moc"
