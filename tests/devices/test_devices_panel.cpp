#include "engine/devices/device_settings.h"
#include "engine/platform/host.h"
#include "tests/devices/pool_fixture.h"
#include "tests/store/scratch_folder.h"
#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/devices/add_device_dialog.h"
#include "ui/devices/devices_model.h"
#include "ui/devices/devices_panel.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QThreadPool>

#include <memory>

using namespace tw;
using namespace tw::testing;
using namespace tw::ui;

class DevicesPanelTest : public QObject {
    Q_OBJECT

    test::ScratchFolder folder_;
    std::filesystem::path settings_ = folder_ / "settings.toml";
    std::unique_ptr<DevicesPanel> panel_;

    QTableView* table() const { return panel_->findChild<QTableView*>("devices"); }
    QString cell(int row, int column) const { return table()->model()->index(row, column).data().toString(); }
    QPushButton* button(const char* name) const { return panel_->findChild<QPushButton*>(name); }
    MessageBar* bar(const char* name) const { return dynamic_cast<MessageBar*>(panel_->findChild<QFrame*>(name)); }

    bool reads(int row, const QString& state) const {
        return eventually([&] { return cell(row, DevicesModel::State) == state; });
    }

    void takeOffer(const char* name, const QString& text) const {
        QPushButton* offer = nullptr;
        QVERIFY(eventually([&] {
            for (QPushButton* candidate : bar(name)->findChildren<QPushButton*>()) {
                offer = candidate->isVisible() && candidate->text() == text ? candidate : offer;
            }
            return offer != nullptr;
        }));
        offer->click();
    }

    void open(const std::vector<DeviceSpec>& specs) {
        std::filesystem::remove(settings_);
        for (const DeviceSpec& spec : specs) {
            addDevice(settings_, spec);
        }
        panel_ = std::make_unique<DevicesPanel>(settings_);
        new QAbstractItemModelTester(table()->model(), panel_.get());
        panel_->show();
        QVERIFY(eventually([&] { return table()->model()->rowCount() == std::ssize(membersOf(specs)); }));
    }

    void addCommand(const QString& key, const QString& command) const {
        button("addDevice")->click();
        panel_->findChild<QComboBox*>("kind")->setCurrentText("Command");
        panel_->findChild<QLineEdit*>("key")->setText(key);
        panel_->findChild<QLineEdit*>("command")->setText(command);
        button("add")->click();
    }

private slots:
    void initTestCase() {
        qputenv("TUNEWRIGHT_MACHINE_LOCK", pathText(folder_ / "lock").c_str());
        applyAppearance(Appearance::Light);
    }

    void cleanup() {
        panel_.reset();
        QVERIFY(QThreadPool::globalInstance()->waitForDone(20000));
    }

    void addsADeviceThatWorks() {
        open({});
        addCommand("box", '"' + qtText(realDevice().command.front()) + '"');
        QVERIFY(reads(0, "Ready"));
        QVERIFY(cell(0, DevicesModel::Cpu).contains(qtText(cpuName())));
        QVERIFY(readDevices(settings_) == std::vector{realDevice()});
    }

    void addsABrokenOneOnlyWhenToldTo() {
        open({});
        addCommand("", "no-such-client");
        QVERIFY(bar("deviceMessage")->text().contains("Give the device a key"));
        panel_->findChild<QLineEdit*>("key")->setText("box");
        button("add")->click();
        QVERIFY(eventually([&] { return bar("deviceMessage")->text().contains("is unreachable"); }));
        QVERIFY(readDevices(settings_).empty());
        takeOffer("deviceMessage", "Add anyway");
        QVERIFY(reads(0, "Not tested"));
    }

    void testsRemovesAndUndoes() {
        open({realDevice(), fixtureDevice("old")});
        button("testDevices")->click();
        QCOMPARE(cell(0, DevicesModel::State), "Testing…");
        QVERIFY(reads(0, "Ready") && reads(1, "Wrong version"));
        QVERIFY(bar("devicesMessage")->text().contains("another version"));
        table()->selectRow(1);
        button("removeDevice")->click();
        QVERIFY(eventually([&] { return table()->model()->rowCount() == 1; }));
        QCOMPARE(readDevices(settings_).size(), 1U);
        takeOffer("devicesMessage", "Undo");
        QVERIFY(reads(1, "Not tested"));
    }

    void closingEndsATestThatHangs() {
        open({fixtureDevice("mute")});
        button("testDevices")->click();
        QVERIFY(!button("testDevices")->isEnabled());
    }

    void followsARun() {
        open({realDevice()});
        WatchedPool devices({realDevice()});
        QVERIFY(devices.measure(requestFor("right")));
        std::optional<Answer> answer;
        for (int count = 0; count < 5; ++count) {
            devices.start(requestFor("right"), {}, answer);
        }
        panel_->showStatuses(devices.pool.statuses());
        QCOMPARE(cell(0, DevicesModel::State), "Timing");
        QCOMPARE(cell(0, DevicesModel::Queue), "2 + 3");
        QVERIFY(cell(0, DevicesModel::Rate) != noValue() && !button("testDevices")->isEnabled());
        panel_->showStatuses({});
        QCOMPARE(cell(0, DevicesModel::State), "Ready");
        QCOMPARE(cell(0, DevicesModel::Queue), noValue());
    }
};

QTEST_MAIN(DevicesPanelTest)
#include "test_devices_panel.moc"
