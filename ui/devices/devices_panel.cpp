#include "ui/devices/devices_panel.h"

#include "engine/workers/devices/device_check.h"
#include "engine/workers/devices/device_settings.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/devices/add_device_dialog.h"
#include "ui/devices/devices_model.h"
#include "ui/session/background.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>

#include <algorithm>
#include <utility>

namespace tw::ui {

DevicesPanel::DevicesPanel(std::filesystem::path settings)
    : settings_(std::move(settings)), model_(new DevicesModel(this)),
      table_(named(new Table(model_), "devices", "Devices")),
      message_(named(new MessageBar, "devicesMessage", "Message")), test_(makeButton("Test all", "testDevices")),
      remove_(makeButton("Remove", "removeDevice")) {
    table_->setEmptyText(
        "Kernels are timed on this machine.\nAdd a board, a server, a cluster or a phone to time them there.");
    table_->fitColumn(DevicesModel::Key, "cluster");
    table_->fitColumn(DevicesModel::State, "Wrong version");
    table_->fitColumn(DevicesModel::Queue, "2 + 64");
    table_->fitColumn(DevicesModel::Rate, "Trials/s");
    table_->horizontalHeader()->setStretchLastSection(false);
    for (const int column : {DevicesModel::Name, DevicesModel::Cpu}) {
        table_->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
    }

    QPushButton* add = makeButton("Add…", "addDevice");
    auto* place = new ElidedLabel("muted", Qt::ElideMiddle);
    place->setText(qtPath(settings_));
    place->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* buttons = new QHBoxLayout;
    for (QPushButton* button : {add, test_, remove_}) {
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    buttons->addSpacing(12);
    buttons->addWidget(place, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 8, 8, 8);
    layout->addLayout(buttons);
    layout->addWidget(table_, 1);
    layout->addWidget(message_);

    connect(add, &QPushButton::clicked, this, &DevicesPanel::add);
    connect(test_, &QPushButton::clicked, this, &DevicesPanel::test);
    connect(remove_, &QPushButton::clicked, this, &DevicesPanel::remove);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &DevicesPanel::refresh);
    connect(model_, &DevicesModel::dataChanged, this, &DevicesPanel::refresh);
    connect(model_, &DevicesModel::modelReset, this, &DevicesPanel::refresh);
    refresh();
}

void DevicesPanel::showStatuses(const std::vector<DeviceStatus>& statuses) {
    model_->setLive(statuses);
}

void DevicesPanel::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    reload();
}

void DevicesPanel::reload(const std::function<void()>& then) {
    const auto done = [this, then](std::vector<DeviceSpec> specs) {
        if (specs != specs_) {
            specs_ = std::move(specs);
            model_->setDevices(specs_);
        }
        then();
    };
    fetchInBackground(
        this, [settings = settings_] { return readDevices(settings); }, done,
        [this](const QString& problem) { showProblem(problem); });
}

void DevicesPanel::add() {
    auto* dialog = new AddDeviceDialog(settings_, this);
    connect(dialog, &AddDeviceDialog::added, this, [this](const std::vector<DeviceStatus>& statuses) {
        reload([this, statuses] {
            // One runner was tried, under a name that did not yet have to tell it from others.
            for (DeviceStatus status : statuses) {
                const int last = model_->rowCount() - 1;
                if (last >= 0 && model_->at(last).status.key == status.key &&
                    model_->at(last).status.name.starts_with(status.name)) {
                    status.name = model_->at(last).status.name;
                }
                model_->setTested(status.key, {status});
            }
        });
    });
    dialog->open();
}

void DevicesPanel::test() {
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
        this, [specs, watcher = abandonment_.watcher()] { return checkDevices(specs, watcher); }, done,
        [this, done](const QString& problem) {
            done({});
            showProblem(problem);
        });
}

void DevicesPanel::remove() {
    const DeviceSpec spec = model_->at(selectedRow()).spec.value();
    const auto change = [this](std::function<void()> work, const std::function<void()>& then) {
        runInBackground(
            this, std::move(work), [this, then] { reload(then); },
            [this](const QString& problem) { showProblem(problem); });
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

int DevicesPanel::selectedRow() const {
    const QModelIndexList rows = table_->selectionModel()->selectedRows();
    return rows.isEmpty() ? -1 : rows.first().row();
}

std::vector<std::string> DevicesPanel::testableKeys() const {
    std::vector<std::string> keys = keysOf(specs_);
    if (const int row = selectedRow(); row >= 0) {
        std::erase_if(keys, [&](const std::string& key) { return key != model_->at(row).status.key; });
    }
    for (int row = 0; row < model_->rowCount(); ++row) {
        if (model_->at(row).knowledge == DevicesModel::Knowledge::Testing ||
            model_->at(row).knowledge == DevicesModel::Knowledge::Live) {
            std::erase(keys, model_->at(row).status.key);
        }
    }
    return keys;
}

void DevicesPanel::refresh() {
    const int selected = selectedRow();
    test_->setText(selected >= 0 ? "Test" : "Test all");
    test_->setEnabled(!testableKeys().empty());
    remove_->setEnabled(selected >= 0 && model_->at(selected).spec &&
                        model_->at(selected).knowledge != DevicesModel::Knowledge::Live);

    QString trouble = selected >= 0 ? qtText(model_->at(selected).status.message) : QString();
    // A run tells of its own troubles, above the page.
    for (int row = 0; selected < 0 && trouble.isEmpty() && row < model_->rowCount(); ++row) {
        trouble = model_->at(row).knowledge == DevicesModel::Knowledge::Tested ? qtText(model_->at(row).status.message)
                                                                               : QString();
    }
    if (std::exchange(trouble_, trouble) != trouble) {
        trouble.isEmpty() ? message_->hide() : showProblem(trouble);
    }
}

void DevicesPanel::showProblem(const QString& problem) {
    message_->showProblem(problem);
}

} // namespace tw::ui
