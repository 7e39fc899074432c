#include "ui/devices/add_device_dialog.h"

#include "engine/workers/devices/device_check.h"
#include "engine/workers/devices/device_fields.h"
#include "engine/workers/devices/device_settings.h"
#include "ui/common/format.h"
#include "ui/common/job.h"
#include "ui/dialogs/fields.h"
#include "ui/session/background.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>

#include <array>
#include <vector>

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
    return capitalised(qtText(field.name).replace('_', ' ').replace("ssh", "SSH").replace("cpus", "CPUs"));
}

class AddDeviceDialog : public Dialog {
public:
    AddDeviceDialog(std::filesystem::path settings, QWidget* parent, DeviceAdded added)
        : Dialog(parent, "Add Device", "addDeviceDialog", "deviceMessage",
                 makeButton("Test and add", "add", "primary")),
          settings_(std::move(settings)), added_(std::move(added)), fieldArea_(new QWidget),
          form_(new QGridLayout(fieldArea_)), key_(named(new QLineEdit, "key", "Key")),
          kind_(named(new QComboBox, "kind", "Kind")), about_(makeParagraph({}, "muted")),
          more_(named(new QCheckBox("Show &more settings"), "more", "More settings")) {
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
        layOut({fieldArea_}, 10);
        layout()->setSizeConstraint(QLayout::SetFixedSize);

        connect(kind_, &QComboBox::currentIndexChanged, this, &AddDeviceDialog::showFields);
        connect(more_, &QCheckBox::toggled, this, &AddDeviceDialog::showFields);
        connect(acceptButton(), &QPushButton::clicked, this, [this] { add(true); });
        showFields();
    }

private:
    /// A form layout would leave a gap for each hidden row.
    QLabel* addRow(const QString& title, QWidget* field) {
        QLabel* label = makeLabel(title);
        label->setBuddy(field);
        const int row = form_->rowCount();
        form_->addWidget(label, row, 0);
        form_->addWidget(field, row, 1);
        return label;
    }

    DeviceKind kind() const { return allDeviceKinds().at(kind_->currentIndex()); }

    /// Throws InputError.
    DeviceSpec spec() const {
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

    void showFields() {
        about_->setText(kindTexts.at(kind_->currentIndex()).about);
        for (std::size_t index = 0; index < fields_.size(); ++index) {
            const DeviceField& field = deviceFields()[index];
            // What counts is never hidden.
            const bool wanted = more_->isChecked() || !isSeldomNeeded(field) || !fields_[index]->text().isEmpty();
            fields_[index]->setVisible(field.appliesTo(kind()) && wanted);
            titles_[index]->setVisible(field.appliesTo(kind()) && wanted);
        }
        more_->setVisible(kind() != DeviceKind::Command);
        messages()->hide();
    }

    void add(bool tested) {
        DeviceSpec device;
        try {
            device = spec();
        } catch (const InputError& error) {
            messages()->showProblem(Problem(error));
            return;
        }
        setWorking(true);
        messages()->showNotice("Connecting, and timing a small kernel there…");
        const auto work = [device, tested, settings = settings_, watcher = testing_.watcher()] {
            if (tested) {
                return std::vector{enrolDevice(settings, device, watcher)};
            }
            addDevice(settings, device);
            return std::vector<DeviceStatus>();
        };
        const auto done = [this](const std::vector<DeviceStatus>& statuses) {
            added_(statuses);
            accept();
        };
        fetchInBackground(this, work, done, [this, tested](const QString& problem) {
            setWorking(false);
            messages()->showProblem(problem);
            if (tested) {
                messages()->offer("Add anyway", [this] { add(false); });
            }
        });
    }

    void setWorking(bool working) {
        fieldArea_->setEnabled(!working);
        acceptButton()->setEnabled(!working);
    }

    std::filesystem::path settings_;
    DeviceAdded added_;
    QWidget* fieldArea_;
    QGridLayout* form_;
    QLineEdit* key_;
    QComboBox* kind_;
    QLabel* about_;
    /// In the order of deviceFields().
    std::vector<QLineEdit*> fields_;
    std::vector<QLabel*> titles_;
    QCheckBox* more_;
    Job testing_;
};

} // namespace

void askForDevice(std::filesystem::path settings, QWidget* parent, DeviceAdded added) {
    (new AddDeviceDialog(std::move(settings), parent, std::move(added)))->open();
}

} // namespace tw::ui
