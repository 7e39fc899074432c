#include "ui/dialogs/export_dialog.h"

#include "engine/deploy/library_export.h"
#include "engine/task/text.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/models/study_data.h"
#include "ui/session/background.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QDesktopServices>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QSettings>
#include <QStandardPaths>
#include <QUrl>

#include <array>

namespace tw::ui {
namespace {

constexpr auto folderKey = "exportFolder";

struct Format {
    const char* name;
    const char* title;
    const char* meaning;
};

constexpr std::array formats{Format{"library", "C library",
                                    "The best kernel of each task: a header, shared and static libraries, a CMake "
                                    "package and an example program. It needs nothing of Tunewright to run."},
                             Format{"json", "JSON", "Every trial with its config, status and time, for scripts."},
                             Format{"csv", "CSV", "The same as a table, for spreadsheets."}};

constexpr std::array otherTargets{
    std::pair("avx2-windows", "Windows, x86-64 with AVX2"), std::pair("neon-macos", "macOS, Apple silicon"),
    std::pair("avx2-macos", "macOS, Intel with AVX2"), std::pair("avx2-linux", "Linux, x86-64 with AVX2"),
    std::pair("neon-linux", "Linux, ARM64")};

} // namespace

ExportDialog::ExportDialog(StudyController* controller, QWidget* parent)
    : ExportDialog(controller->file(), *controller->data(), parent) {}

ExportDialog::ExportDialog(const std::filesystem::path& study, const StudyData& data, QWidget* parent)
    : QDialog(parent), study_(study), threads_(data.conditions().threads), formats_(new QButtonGroup(this)),
      name_(named(new QLineEdit, "name", "Library name")), target_(named(new QComboBox, "target", "Target")),
      bestOnly_(new QCheckBox("Only the best trial of each task")),
      path_(named(new QLineEdit, "path", "Where to write")), form_(makeForm()), message_(new MessageBar(false)),
      write_(makeButton("Export", "write", "primary")) {
    setWindowTitle("Export");
    setObjectName("exportDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    message_->setObjectName("exportMessage");

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 16, 18, 14);
    layout->setSpacing(2);
    for (const Format& format : formats) {
        auto* choice = named(new QRadioButton(format.title), format.name, format.title);
        choice->setAccessibleDescription(format.meaning);
        emphasise(choice, 1);
        formats_->addButton(choice);
        QLabel* meaning = makeParagraph(format.meaning, "muted");
        meaning->setContentsMargins(22, 0, 0, 8);
        layout->addWidget(choice);
        layout->addWidget(meaning);
    }
    formats_->buttons().constFirst()->setChecked(true);

    name_->setText(qtText(libraryNameFrom(workloadName(qtText(data.workload().source)).toStdString())));
    name_->setToolTip("It names the files and starts each function's name.");
    const QString timed = qtText(nameOf(data.conditions().target));
    target_->addItem("The code that was timed (" + timed + ')');
    for (const auto& [name, title] : otherTargets) {
        if (timed != name) {
            target_->addItem(QString(title) + " (built anew, not timed)", name);
        }
    }
    addField(form_, "&Name", name_);
    addField(form_, "&Target", target_);
    form_->addRow(QString(), bestOnly_);
    addField(form_, "&Write to", path_, withBrowseButton(path_, [this] { browse(); }));
    layout->addSpacing(6);
    layout->addLayout(form_);
    layout->addSpacing(10);
    layout->addWidget(message_);
    layout->addStretch();
    layout->addSpacing(10);
    layout->addWidget(dialogButtons(this, write_, "Close"));
    layout->addStrut(fontMetrics().height() * 36);
    layout->setSizeConstraint(QLayout::SetFixedSize);

    connect(formats_, &QButtonGroup::buttonToggled, this, [this] {
        suggestedPath_ = path_->text();
        suggestPath();
    });
    connect(name_, &QLineEdit::textChanged, this, &ExportDialog::suggestPath);
    connect(path_, &QLineEdit::textChanged, message_, &QWidget::hide);
    connect(write_, &QPushButton::clicked, this, [this] { write(false); });
    suggestPath();
}

QString ExportDialog::format() const {
    return formats_->checkedButton()->objectName();
}

void ExportDialog::suggestPath() {
    form_->setRowVisible(name_, isLibrary());
    form_->setRowVisible(target_, isLibrary());
    form_->setRowVisible(bestOnly_, !isLibrary());
    if (path_->text() == suggestedPath_) {
        const QString documents = QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation);
        const QDir folder(pathIn(path_).isEmpty() ? QSettings().value(folderKey, documents).toString()
                                                  : QFileInfo(pathIn(path_)).path());
        const QString name = qtText(libraryNameFrom(name_->text().toStdString()));
        suggestedPath_ = QDir::toNativeSeparators(folder.filePath(isLibrary() ? name : name + '.' + format()));
        path_->setText(suggestedPath_);
    }
}

void ExportDialog::browse() {
    chooseFile(this, "Export To", isLibrary() ? QFileDialog::Directory : QFileDialog::AnyFile,
               isLibrary() ? QString() : QString("%1 files (*.%2)").arg(format().toUpper(), format()), path_->text(),
               [this](const QString& path) { path_->setText(path); });
}

void ExportDialog::write(bool mayReplace) {
    const QString path = pathIn(path_);
    if (path.isEmpty()) {
        message_->showProblem("Say where to write the export.");
        return;
    }
    ExportRequest request{.study = study_, .format = format().toStdString(), .out = enginePath(path)};
    if (isLibrary()) {
        request.name = name_->text().trimmed().toStdString();
        request.target = target_->currentData().toString().toStdString();
        request.threads = threads_;
    } else {
        request.bestOnly = bestOnly_->isChecked();
    }
    const QString replaced = isLibrary() ? path + "/include/" + name_->text().trimmed() + ".h" : path;
    const auto work = [request, replaced, mayReplace] {
        return !mayReplace && QFileInfo(replaced).isFile() ? std::nullopt : std::optional(exportStudy(request));
    };
    const auto done = [this, path, folder = isLibrary() ? path : QFileInfo(path).path()](
                          const std::optional<ExportSummary>& summary) {
        setBusy(false);
        if (summary) {
            QSettings().setValue(folderKey, QFileInfo(path).path());
            showSummary(*summary, folder);
        } else {
            message_->showProblem(QString("“%1” exists already.").arg(QFileInfo(path).fileName()));
            message_->offer("Replace it", [this] { write(true); });
        }
    };
    setBusy(true);
    message_->showNotice("Writing…");
    fetchInBackground(this, work, done, [this](const QString& problem) {
        setBusy(false);
        message_->showProblem(problem);
    });
}

void ExportDialog::showSummary(const ExportSummary& summary, const QString& folder) {
    QStringList lines{"Exported " + countText(std::ssize(summary.files), "file") + '.'};
    constexpr std::size_t mostNotices = 5;
    for (std::size_t index = 0; index < std::min(summary.notices.size(), mostNotices); ++index) {
        lines << qtText(summary.notices[index]);
    }
    if (summary.notices.size() > mostNotices) {
        lines << "And " + countText(static_cast<std::int64_t>(summary.notices.size() - mostNotices), "more notice") +
                     "; point here to read all.";
    }
    message_->showNotice(lines.join('\n'));
    message_->setToolTip(summary.notices.empty() ? QString() : plainToolTip(qtText(join(summary.notices, "\n"))));
    message_->offer("Show folder", [folder] { QDesktopServices::openUrl(QUrl::fromLocalFile(folder)); });
}

void ExportDialog::setBusy(bool busy) {
    busy_ = busy;
    write_->setEnabled(!busy);
    message_->setToolTip({});
}

void ExportDialog::reject() {
    if (!busy_) {
        QDialog::reject();
    }
}

} // namespace tw::ui
