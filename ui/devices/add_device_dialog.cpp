#include "ui/devices/add_device_dialog.h"

#include "engine/workers/devices/device_fields.h"
#include "engine/workers/devices/device_settings.h"
#include "ui/common/format.h"
#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/session/background.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>

#include <array>

namespace tw::ui {
namespace {

struct KindText {
    const char* title;
    const char* about;
};

constexpr std::array kindTexts{
    KindText{"SSH", "Uses your own ssh, its config and its known hosts. The login must need no password."},
    KindText{"Slurm", "Each runner is a job of its own, started with srun and released when the run ends."},
    KindText{"Android (adb)", "A phone or board that adb devices lists as authorised."},
    KindText{"Command", "Anything that starts tunewright-runner. No shell is used; double quotes keep a word whole."}};

bool isSeldomNeeded(const DeviceField& field) {
    return field.name == "ssh_config" || (field.kinds.size() > 1 && field.name != "count");
}

QString titleOf(const DeviceField& field) {
    QString title = qtText(field.name).replace('_', ' ').replace("ssh", "SSH").replace("cpus", "CPUs");
    title[0] = title[0].toUpper();
    return title;
}

} // namespace

AddDeviceDialog::AddDeviceDialog(std::filesystem::path settings, QWidget* parent)
    : QDialog(parent), settings_(std::move(settings)), fieldArea_(new QWidget), form_(new QGridLayout(fieldArea_)),
      key_(named(new QLineEdit, "key", "Key")), kind_(named(new QComboBox, "kind", "Kind")),
      about_(makeParagraph({}, "muted")), more_(named(new QCheckBox("Show &more settings"), "more", "More settings")),
      message_(named(new MessageBar(false), "deviceMessage", "Message")),
      add_(makeButton("Test and add", "add", "primary")) {
    setWindowTitle("Add Device");
    setObjectName("addDeviceDialog");
    setAttribute(Qt::WA_DeleteOnClose);

    for (const KindText& text : kindTexts) {
        kind_->addItem(text.title);
    }
    key_->setPlaceholderText("A short name; devices that share it share one queue");
    addRow("&Key", key_);
    addRow("K&ind", kind_);
    form_->addWidget(about_, form_->rowCount(), 1);
    for (const DeviceField& field : deviceFields()) {
        QLineEdit* edit = fields_.emplace_back(named(new QLineEdit, field.name.c_str(), titleOf(field)));
        const bool needed = field.name == "host" || field.name == "command";
        edit->setPlaceholderText(qtText((needed ? "Such as " : "Optional, such as ") + field.example));
        edit->setToolTip(plainToolTip(qtText(field.help) + '.'));
        titles_.push_back(addRow(titleOf(field), edit));
    }
    form_->addWidget(more_, form_->rowCount(), 1);
    form_->setContentsMargins({});
    form_->setSpacing(8);
    about_->setMinimumWidth(fontMetrics().height() * 27);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 16, 18, 14);
    layout->setSpacing(10);
    layout->addWidget(fieldArea_);
    layout->addWidget(message_);
    layout->addWidget(dialogButtons(this, add_));
    layout->setSizeConstraint(QLayout::SetFixedSize);

    connect(kind_, &QComboBox::currentIndexChanged, this, &AddDeviceDialog::showFields);
    connect(more_, &QCheckBox::toggled, this, &AddDeviceDialog::showFields);
    connect(add_, &QPushButton::clicked, this, [this] { add(true); });
    showFields();
}

/// A form layout would leave a gap for each hidden row.
QLabel* AddDeviceDialog::addRow(const QString& title, QWidget* field) {
    QLabel* label = makeLabel(title);
    label->setBuddy(field);
    const int row = form_->rowCount();
    form_->addWidget(label, row, 0);
    form_->addWidget(field, row, 1);
    return label;
}

DeviceKind AddDeviceDialog::kind() const {
    return allDeviceKinds().at(kind_->currentIndex());
}

DeviceSpec AddDeviceDialog::spec() const {
    DeviceSpec spec{key_->text().trimmed().toStdString(), kind()};
    for (std::size_t index = 0; index < fields_.size(); ++index) {
        const DeviceField& field = deviceFields()[index];
        const QString text = fields_[index]->text().trimmed();
        if (field.appliesTo(spec.kind) && !text.isEmpty()) {
            for (const QString& word : field.isList() ? QProcess::splitCommand(text) : QStringList{text}) {
                field.give(spec, word.toStdString());
            }
        }
    }
    validate(spec);
    return spec;
}

void AddDeviceDialog::showFields() {
    about_->setText(kindTexts.at(kind_->currentIndex()).about);
    for (std::size_t index = 0; index < fields_.size(); ++index) {
        const DeviceField& field = deviceFields()[index];
        // What counts is never hidden.
        const bool wanted = more_->isChecked() || !isSeldomNeeded(field) || !fields_[index]->text().isEmpty();
        fields_[index]->setVisible(field.appliesTo(kind()) && wanted);
        titles_[index]->setVisible(field.appliesTo(kind()) && wanted);
    }
    more_->setVisible(kind() != DeviceKind::Command);
    message_->hide();
}

void AddDeviceDialog::add(bool tested) {
    DeviceSpec device;
    try {
        device = spec();
    } catch (const InputError& error) {
        message_->showProblem(Problem(error));
        return;
    }
    setWorking(true);
    message_->showNotice("Connecting, and timing a small kernel there…");
    const auto work = [device, tested, settings = settings_, watcher = abandonment_.watcher()] {
        if (tested) {
            return std::vector{enrolDevice(settings, device, watcher)};
        }
        addDevice(settings, device);
        return std::vector<DeviceStatus>();
    };
    const auto done = [this](const std::vector<DeviceStatus>& statuses) {
        emit added(statuses);
        accept();
    };
    fetchInBackground(this, work, done, [this, tested](const QString& problem) {
        setWorking(false);
        message_->showProblem(problem);
        if (tested) {
            message_->offer("Add anyway", [this] { add(false); });
        }
    });
}

void AddDeviceDialog::setWorking(bool working) {
    fieldArea_->setEnabled(!working);
    add_->setEnabled(!working);
}

} // namespace tw::ui
