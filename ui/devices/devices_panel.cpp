#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_check.h"
#include "engine/workers/devices/device_settings.h"
#include "engine/workers/devices/device_status.h"
#include "ui/common/format.h"
#include "ui/common/job.h"
#include "ui/common/widgets.h"
#include "ui/devices/add_device_dialog.h"
#include "ui/devices/devices_model.h"
#include "ui/features.h"
#include "ui/session/background.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QDialog>
#include <QPushButton>
#include <QTimer>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>
#include <vector>

namespace tw::ui {
namespace {

/// The devices of a settings file: adds, tests and removes them, and shows what they do in a run.
class DevicesPanel : public QWidget {
public:
    explicit DevicesPanel(const StudyController* controller)
        : model_(new DevicesModel(this)), table_(named(new Table(model_), "devices", "Devices")),
          message_(new MessageBar("devicesMessage")), test_(makeButton("Test all", "testDevices")),
          remove_(makeButton("Remove", "removeDevice")) {
        table_->setEmptyText(
            "Kernels are timed on this machine.\nAdd a board, a server, a cluster or a phone to time them there.");
        table_->fitColumns({"cluster", "", "Wrong version", "", "2 + 64", "Trials/s"});

        QPushButton* add = makeButton("Add…", "addDevice");
        auto* place = new ElidedLabel("muted", Qt::ElideMiddle);
        place->setText(qtPath(settings_));
        place->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        setLayout(vbox({hbox({add, test_, remove_, Gap{12}, {place, 1}}), {table_, 1}, message_}, usualSpacing,
                       {8, 8, 8, 8}));

        whenShown(this, [this] { reload(); });
        connect(add, &QPushButton::clicked, this, &DevicesPanel::add);
        connect(test_, &QPushButton::clicked, this, &DevicesPanel::test);
        connect(remove_, &QPushButton::clicked, this, &DevicesPanel::remove);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &DevicesPanel::refresh);
        connect(model_, &DevicesModel::dataChanged, this, &DevicesPanel::refresh);
        connect(model_, &DevicesModel::rowsRemoved, this, &DevicesPanel::refresh);
        auto* timer = new QTimer(this);
        timer->callOnTimeout(this, [this, controller] {
            if (isVisible()) {
                model_->setLive(controller->status().busy() ? controller->progress().devices
                                                            : std::vector<DeviceStatus>());
            }
        });
        timer->start(250);
        refresh();
    }

private:
    void reload(const std::function<void()>& then = [] {}) {
        const auto done = [this, then](std::vector<DeviceSpec> specs) {
            if (specs != specs_) {
                specs_ = std::move(specs);
                table_->clearSelection();
                model_->setDevices(specs_);
            }
            then();
        };
        fetchInBackground(
            this, [settings = settings_] { return readDevices(settings); }, done,
            [this](const QString& problem) { message_->showProblem(problem); });
    }

    void add() {
        askForDevice(settings_, this, [this](const std::vector<DeviceStatus>& statuses) {
            reload([this, statuses] {
                // One runner was tried, under a name that did not yet have to tell it from others.
                for (DeviceStatus status : statuses) {
                    if (const auto& rows = model_->devices(); !rows.empty() && rows.back().status.key == status.key &&
                                                              rows.back().status.name.starts_with(status.name)) {
                        status.name = rows.back().status.name;
                    }
                    model_->setTested(status.key, {status});
                }
            });
        });
    }

    void test() {
        const std::vector<std::string> keys = testableKeys();
        std::vector<DeviceSpec> specs = specs_;
        std::erase_if(specs, [&](const DeviceSpec& spec) { return std::ranges::count(keys, spec.key) == 0; });
        for (const std::string& key : keys) {
            model_->setTesting(key);
        }
        const auto done = [this, keys](const std::vector<DeviceStatus>& statuses) {
            for (const std::string& key : keys) {
                model_->setTested(key, statuses);
            }
        };
        fetchInBackground(
            this, [specs, watcher = testing_.watcher()] { return checkDevices(specs, watcher); }, done,
            [this, done](const QString& problem) {
                done({});
                message_->showProblem(problem);
            });
    }

    void remove() {
        const DeviceSpec spec = selected()->spec.value();
        const auto change = [this](std::function<void()> work, const std::function<void()>& then) {
            runInBackground(
                this, std::move(work), [this, then] { reload(then); },
                [this](const QString& problem) { message_->showProblem(problem); });
        };
        const auto undo = [this, change, spec] {
            change([settings = settings_, spec] { addDevice(settings, spec); }, [this] { message_->hide(); });
        };
        change([settings = settings_, spec] { removeDevices(settings, {spec}); },
               [this, undo, spec] {
                   message_->showNotice(QString("Removed “%1” (%2).").arg(qtText(spec.key), qtText(addressOf(spec))));
                   message_->offer("Undo", undo);
               });
    }

    /// Null for none.
    const DevicesModel::Row* selected() const {
        const QModelIndexList rows = table_->selectionModel()->selectedRows();
        return rows.isEmpty() ? nullptr : &model_->devices().at(rows.first().row());
    }

    /// That of the selected row, or else all, unless a run or a test is using them.
    std::vector<std::string> testableKeys() const {
        std::vector<std::string> keys = keysOf(specs_);
        std::erase_if(
            keys, [this](const std::string& key) { return selected() != nullptr && key != selected()->status.key; });
        for (const DevicesModel::Row& row : model_->devices()) {
            if (row.knowledge == DevicesModel::Knowledge::Testing || row.knowledge == DevicesModel::Knowledge::Live) {
                std::erase(keys, row.status.key);
            }
        }
        return keys;
    }

    void refresh() {
        const DevicesModel::Row* chosen = selected();
        test_->setText(chosen != nullptr ? "Test" : "Test all");
        test_->setEnabled(!testableKeys().empty());
        remove_->setEnabled(chosen != nullptr && chosen->spec && chosen->knowledge != DevicesModel::Knowledge::Live);

        QString trouble;
        for (const DevicesModel::Row& row : model_->devices()) {
            // A run tells of its own troubles, above the page.
            if (trouble.isEmpty() &&
                (chosen != nullptr ? &row == chosen : row.knowledge == DevicesModel::Knowledge::Tested)) {
                trouble = qtText(row.status.message);
            }
        }
        if (std::exchange(trouble_, trouble) != trouble) {
            message_->showProblem(trouble);
        }
    }

    std::filesystem::path settings_ = defaultSettingsFile();
    std::vector<DeviceSpec> specs_;
    DevicesModel* model_;
    Table* table_;
    MessageBar* message_;
    QPushButton* test_;
    QPushButton* remove_;
    /// The device's trouble that the message bar was last given.
    QString trouble_;
    Job testing_;
};

} // namespace

void installDevices(Workbench& bench) {
    StudyController* controller = bench.controller();
    const auto show = [&bench, controller] {
        auto* dialog = bench.findChild<QDialog*>("devicesDialog");
        if (dialog == nullptr) {
            dialog = named(new QDialog(&bench), "devicesDialog");
            dialog->setWindowTitle("Devices");
            dialog->setLayout(vbox({new DevicesPanel(controller)}, 0, {6, 6, 6, 6}));
            dialog->resize(dialog->fontMetrics().height() * QSize(54, 22));
        }
        dialog->show();
        dialog->raise();
        dialog->activateWindow();
    };
    bench.addCommand({Command::Group::Tools, "devices", "&Devices…", {}, show});
    bench.page()->addPanel({Panel::Place::Table, "devices", "Devices",
                            [controller] { return new DevicesPanel(controller); },
                            [controller] { return !controller->progress().devices.empty(); }});
}

} // namespace tw::ui
