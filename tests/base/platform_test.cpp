#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/file_lock.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/machine_lock.h"
#include "engine/base/platform/sysfs.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"
#include "engine/trial/target.h"

#include <QTemporaryDir>
#include <QTest>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <thread>

using namespace tw;
namespace fs = std::filesystem;

namespace {

void writeLine(const fs::path& file, const std::string& line) {
    fs::create_directories(file.parent_path());
    std::ofstream(file) << line << '\n';
}

std::string idsOf(const std::vector<Core>& cores) {
    std::string ids;
    for (const Core& core : cores) {
        ids += concat(core.id);
    }
    return ids;
}

} // namespace

class PlatformTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;
    fs::path root_;

    void describeCore(int id, const char* file, const std::string& line) const {
        writeLine(root_ / "devices/system/cpu" / concat("cpu", id) / file, line);
    }

    std::vector<Core> eightCores() const { return coresFromSysfs(root_, {0, 1, 2, 3, 4, 5, 6, 7}); }

private slots:
    void init() {
        folder_ = std::make_unique<QTemporaryDir>();
        root_ = pathFromText(folder_->path().toStdString());
    }

    void sleepUsesUpNoDeadline() {
        double now = 0;
        Deadline deadline(1, [&] { return now; });
        now += 3600;
        QVERIFY(!deadline.expired());
        int polls = 0;
        for (; !deadline.expired(); ++polls) {
            now += Deadline::pollSeconds;
        }
        QVERIFY(polls >= 14 && polls <= 20);
    }

    void fastCoresComeFirst() {
        for (int id = 0; id < 8; ++id) {
            describeCore(id, "cpu_capacity", id < 4 ? "1024" : "400");
        }
        QCOMPARE(idsOf(chooseCores(eightCores(), 1)), "3");
        QCOMPARE(idsOf(chooseCores(eightCores(), 10)), "3210765432");
        for (int rotation = 0; rotation < 9; ++rotation) {
            QCOMPARE(chooseCores(eightCores(), 1, rotation).front().id, 3 - rotation % 4);
        }
    }

    void threadsGetWholeCoresBeforeHyperthreads() {
        writeLine(root_ / "devices/cpu_atom/cpus", "4-6,7");
        for (int id = 0; id < 4; ++id) {
            describeCore(id, "topology/thread_siblings_list", id < 2 ? "0-1" : "2-3");
        }
        QCOMPARE(idsOf(chooseCores(eightCores(), 8)), "20765431");
    }

    void aSlightlyLowerClockIsStillFast() {
        for (int id = 0; id < 8; ++id) {
            describeCore(id, "cpufreq/cpuinfo_max_freq", id == 0 ? "5000000" : id < 6 ? "4700000" : "3300000");
        }
        QCOMPARE(std::ranges::count(eightCores(), true, &Core::fast), 6);
    }

    void readsCacheAndPower() {
        QVERIFY(!secondLevelCacheFromSysfs(root_, 0));
        describeCore(0, "cache/index0/level", "1");
        describeCore(0, "cache/index0/size", "48K");
        describeCore(0, "cache/index2/level", "2");
        describeCore(0, "cache/index2/size", "1280K");
        QCOMPARE(secondLevelCacheFromSysfs(root_, 0).value(), 1280U * 1024);

        const auto addBattery = [&](const char* name, const char* scope) {
            writeLine(root_ / "class/power_supply" / name / "type", "Battery");
            writeLine(root_ / "class/power_supply" / name / "status", "Discharging");
            writeLine(root_ / "class/power_supply" / name / "scope", scope);
        };
        addBattery("mouse", "Device");
        QVERIFY(!powerFromSysfs(root_).onBattery);
        addBattery("BAT0", "System");
        describeCore(0, "cpufreq/scaling_governor", "powersave");
        QVERIFY(powerFromSysfs(root_).onBattery);
        QCOMPARE(powerFromSysfs(root_).mode, "powersave");
    }

    void knowsItsHost() {
        QVERIFY(!cpuName().empty());
        QCOMPARE(pathText(executablePath().filename()), concat("test_platform", executableSuffix()));
        std::ifstream info("/proc/cpuinfo");
        for (std::string line; std::getline(info, line);) {
            if (line.starts_with("flags")) {
                const auto has = [&](const char* flag) { return std::ranges::count(split(line, ' '), flag) > 0; };
                QCOMPARE(hostTarget().isa, has("avx512vl") ? Isa::Avx512 : has("avx2") ? Isa::Avx2 : Isa::Sse2);
            }
        }
    }

    void aFileLockExcludes() {
        const fs::path file = root_ / pathFromText("étude 核.lock");
        FileLock second(file);
        {
            FileLock first(file);
            QVERIFY(first.tryLock());
            QVERIFY(!second.tryLock());
        }
        QVERIFY(second.tryLock());
        QVERIFY_THROWS_EXCEPTION(InputError, FileLock(root_ / "absent" / "lock"));
    }

    void buildsShareTheMachineAndTimingDoesNot() {
        MachineLock first(root_ / "lock");
        MachineLock second(root_ / "lock");
        QVERIFY(first.tryAcquire(MachineUse::Building));
        QVERIFY(second.tryAcquire(MachineUse::Building));
        QVERIFY(!first.tryAcquire(MachineUse::Timing));
        // The one that waits goes first, even though the other only wants to go on building.
        QVERIFY(!second.tryAcquire(MachineUse::Building));
        QVERIFY(first.tryAcquire(MachineUse::Timing));
        QVERIFY(!second.tryAcquire(MachineUse::Building));
        QVERIFY(!second.tryAcquire(MachineUse::Timing));
        first.release();
        QVERIFY(second.tryAcquire(MachineUse::Timing));
    }

    void manyTunersNeverTimeAtOnce() {
        std::atomic<int> timing = 0;
        std::atomic<int> overlaps = 0;
        std::vector<std::thread> tuners(4);
        for (std::thread& tuner : tuners) {
            tuner = std::thread([&] {
                MachineLock lock(root_ / "lock");
                for (int turn = 0; turn < 100; ++turn) {
                    while (!lock.tryAcquire(MachineUse::Timing)) {
                        QTest::qSleep(1);
                    }
                    const bool shared = ++timing > 1;
                    std::this_thread::yield();
                    --timing;
                    overlaps += shared && !lock.wasDisturbed() ? 1 : 0;
                }
            });
        }
        std::ranges::for_each(tuners, &std::thread::join);
        QCOMPARE(overlaps.load(), 0);
        QVERIFY(fs::is_empty(root_ / "lock.tuners"));
    }

    void findsSyncedFolders() {
        QCOMPARE(storageOf(root_ / "new" / "study.db"), Storage::Local);
        QCOMPARE(storageOf(root_ / "Dropboxes" / "study.db"), Storage::Local);
        QCOMPARE(storageOf(root_ / "OneDrive - Acme" / "work" / "study.db"), Storage::Synced);
        fs::create_directories(root_ / "shared" / ".stfolder");
        QCOMPARE(storageOf(root_ / "shared" / "new" / "study.db"), Storage::Synced);
    }

    void aFileIsNoTerminal() {
        std::FILE* file = std::fopen(folder_->filePath("out").toLocal8Bit().constData(), "w");
        QVERIFY(file != nullptr);
        const bool terminal = isTerminal(file);
        std::fclose(file);
        QVERIFY(!terminal);
    }

    void anInterruptOnlySetsAFlag() {
        if (hostTarget().os == Os::Windows) {
            QSKIP("Ctrl-C is no signal here.");
        }
        catchInterrupts();
        QVERIFY(!interrupted());
        std::raise(SIGINT);
        QVERIFY(interrupted());
    }
};

QTEST_APPLESS_MAIN(PlatformTest)
#include "platform_test.moc"
