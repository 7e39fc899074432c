#include "engine/base/platform/host.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_check.h"
#include "engine/workers/devices/device_settings.h"
#include "tests/ui/window_driver.h"
#include "tests/workers/devices/pool_fixture.h"
#include "ui/common/format.h"
#include "ui/devices/devices_model.h"

#include <QPushButton>

using namespace tw;
using namespace tw::ui;
using tw::testing::fixtureDevice;
using tw::testing::realDevice;

class DevicesPanelTest : public WindowDriver {
    Q_OBJECT

    QString cell(int row, int column) const {
        const auto* table = shown<QTableView>("devices");
        return table != nullptr ? table->model()->index(row, column).data().toString() : QString();
    }

    QString stateIn(int row) const { return cell(row, DevicesModel::State); }

    void takeOffer(const QString& bar, const QString& text) const {
        const auto offer = [&]() -> QPushButton* {
            for (QPushButton* button : shown(bar) ? shown(bar)->findChildren<QPushButton*>() : QList<QPushButton*>()) {
                if (button->isVisible() && button->text() == text) {
                    return button;
                }
            }
            return nullptr;
        };
        AWAIT(offer());
        offer()->click();
    }

    static void describe(const std::vector<DeviceSpec>& specs) {
        std::filesystem::remove(defaultSettingsFile());
        for (const DeviceSpec& spec : specs) {
            addDevice(defaultSettingsFile(), spec);
        }
    }

    void openPanel(const std::vector<DeviceSpec>& specs) const {
        describe(specs);
        choose("devices");
        AWAIT(shown("devices") && rowsOf("devices") == std::ssize(specs));
    }

    void addCommand(const QString& key, const QString& command) const {
        click("addDevice");
        shown<QComboBox>("kind")->setCurrentText("Command");
        enter("key", key);
        enter("command", command);
        QCOMPARE(unnamedControls(), QStringList());
        click("add");
    }

private slots:
    void addsADeviceThatWorks() {
        openPanel({});
        addCommand("box", '"' + qtText(realDevice().command.front()) + '"');
        AWAIT(stateIn(0) == "Ready");
        QVERIFY(cell(0, DevicesModel::Cpu).contains(qtText(cpuName())));
        QVERIFY(readDevices(defaultSettingsFile()) == std::vector{realDevice()});
    }

    void addsABrokenOneOnlyWhenToldTo() {
        openPanel({});
        addCommand("local", "no-such-client");
        QVERIFY(textOf("deviceMessage").contains("stands for this machine"));
        enter("key", "box");
        click("add");
        AWAIT(textOf("deviceMessage").contains("is unreachable"));
        QVERIFY(readDevices(defaultSettingsFile()).empty());
        takeOffer("deviceMessage", "Add anyway");
        AWAIT(stateIn(0) == "Not tested");
    }

    void testsRemovesAndUndoes() {
        openPanel({realDevice(), fixtureDevice("old")});
        click("testDevices");
        QCOMPARE(stateIn(0), "Testing…");
        AWAIT(stateIn(0) == "Ready" && stateIn(1) == "Wrong version");
        QVERIFY(textOf("devicesMessage").contains("another version"));
        clickRow("devices", 1);
        click("removeDevice");
        AWAIT(rowsOf("devices") == 1);
        QCOMPARE(readDevices(defaultSettingsFile()).size(), 1U);
        takeOffer("devicesMessage", "Undo");
        AWAIT(stateIn(1) == "Not tested");
    }

    void closingEndsATestThatHangs() {
        openPanel({fixtureDevice("mute")});
        click("testDevices");
        QVERIFY(!canClick("testDevices"));
        window_.reset();
        QVERIFY(QThreadPool::globalInstance()->waitForDone(20'000));
    }

    void keepsWhatARunToldBeforeTheSettingsWereRead() {
        std::vector<DeviceStatus> live = uncheckedStatuses({realDevice()});
        live.front().state = DeviceState::Timing;
        DevicesModel model(nullptr);
        model.setLive(live);
        model.setDevices({realDevice()});
        QCOMPARE(model.index(0, DevicesModel::State).data().toString(), "Timing");
        QVERIFY(model.devices().at(0).spec == realDevice());
        model.setLive({});
        QCOMPARE(model.index(0, DevicesModel::State).data().toString(), "Ready");
    }

    void followsARun() {
        describe({realDevice(), fixtureDevice("other_cpu")});
        window_->controller()->start(
            {.study = enginePath(folder_.filePath("remote.tw")),
             .workload = WorkloadRequest{"dense:m=16,n=48,k=32"},
             .budget = {.trials = 1000},
             .options = TuningOptions{.tuner = "random", .device = "box", .cooldownSeconds = 0.1}});
        AWAIT(data().trials().size() >= 2 && !window_->controller()->progress().devices.empty());
        clickTab("tables", "Devices");
        AWAIT(stateIn(0) == "Timing" && stateIn(1) == "Other CPU" && cell(0, DevicesModel::Rate).toDouble() > 0);
        QVERIFY(cell(0, DevicesModel::Queue).contains(" + ") && !canClick("testDevices"));
        QVERIFY(cell(1, DevicesModel::Cpu).contains("<b>Other</b>"));
        window_->controller()->stop();
        AWAIT(stateIn(0) == "Ready" && cell(0, DevicesModel::Queue) == noValue() && canClick("testDevices"));
    }
};

QTEST_MAIN(DevicesPanelTest)
#include "test_devices_panel.moc"
