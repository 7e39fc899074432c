#include "ui/dialogs/export_dialog.h"

#include "engine/actions/export/library_export.h"
#include "engine/base/text.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/evaluation/moved_model.h"
#include "ui/session/background.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QDesktopServices>
#include <QFormLayout>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QSettings>
#include <QStandardPaths>
#include <QUrl>

#include <algorithm>
#include <array>

namespace tw::ui {
namespace {

constexpr auto folderKey = "exportFolder";

constexpr std::array otherTargets{
    std::pair("avx2-windows", "Windows, x86-64 with AVX2"), std::pair("neon-macos", "macOS, Apple silicon"),
    std::pair("avx2-macos", "macOS, Intel with AVX2"), std::pair("avx2-linux", "Linux, x86-64 with AVX2"),
    std::pair("neon-linux", "Linux, ARM64")};

} // namespace

ExportDialog::ExportDialog(StudyController* controller, QWidget* parent)
    : QDialog(parent), controller_(controller), formats_(new QButtonGroup(this)),
      name_(named(new QLineEdit, "name", "Library name")), target_(named(new QComboBox, "target", "Target")),
      scope_(named(new QComboBox, "scope", "What to include")), path_(named(new QLineEdit, "path", "Where to write")),
      form_(makeForm()), message_(new MessageBar(false)), write_(makeButton("Export", "write", "primary")) {
    setWindowTitle("Export");
    setObjectName("exportDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    message_->setObjectName("exportMessage");
    buildForm();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 16, 18, 14);
    layout->setSpacing(2);
    layout->addLayout(buildFormats());
    layout->addSpacing(14);
    layout->addLayout(form_);
    layout->addSpacing(10);
    layout->addWidget(message_);
    layout->addStretch();
    layout->addSpacing(10);
    layout->addWidget(dialogButtons(this, write_, "Close"));
    layout->addStrut(fontMetrics().height() * 36);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    QWidget::setTabOrder(formats_->buttons().constLast(), name_);

    connect(formats_, &QButtonGroup::buttonToggled, this, &ExportDialog::showFormat);
    connect(name_, &QLineEdit::textChanged, this, &ExportDialog::suggestPath);
    connect(path_, &QLineEdit::textChanged, message_, &QWidget::hide);
    connect(write_, &QPushButton::clicked, this, [this] { write(false); });
    showFormat();
}

QLayout* ExportDialog::buildFormats() {
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(7);
    grid->setColumnStretch(1, 1);
    const StudyData& data = *controller_->data();
    for (int row = 0; row < std::ssize(exportFormats()); ++row) {
        const ExportFormat& format = exportFormats()[row];
        const QString obstacle = format.obstacle ? qtText(format.obstacle(data.runs(), data.workload())) : QString();
        const QString meaning = obstacle.isEmpty() ? qtText(format.meaning) : obstacle;
        auto* choice = named(new QRadioButton(qtText(format.title)), format.name.c_str(), qtText(format.title));
        choice->setAccessibleDescription(meaning);
        choice->setEnabled(obstacle.isEmpty());
        if (obstacle.isEmpty()) {
            emphasise(choice, 1);
            choice->setChecked(formats_->checkedButton() == nullptr);
        }
        formats_->addButton(choice, row);
        grid->addWidget(choice, row, 0);
        grid->addWidget(makeLabel(meaning, "muted"), row, 1);
    }
    return grid;
}

void ExportDialog::buildForm() {
    const StudyData& data = *controller_->data();
    name_->setText(qtText(libraryNameFrom(workloadName(qtText(data.workload().source)).toStdString())));
    name_->setToolTip("It names the files and starts each function's name.");
    const QString timed = qtText(nameOf(data.conditions().target));
    target_->addItem("The code that was timed (" + timed + ')');
    for (const auto& [name, title] : otherTargets) {
        if (timed != name) {
            target_->addItem(QString(title) + " (built anew, not timed)", name);
        }
    }
    scope_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    addField(form_, "&Name", name_);
    addField(form_, "&Target", target_);
    addField(form_, "&Include", scope_);
    addField(form_, "&Write to", path_, withBrowseButton(path_, [this] { browse(); }));
}

const ExportFormat& ExportDialog::format() const {
    return exportFormats().at(formats_->checkedId());
}

void ExportDialog::showFormat() {
    offerScopes();
    form_->setRowVisible(name_, format().isCode());
    form_->setRowVisible(target_, format().isCode());
    form_->setRowVisible(scope_, scope_->count() > 1);
    suggestedPath_ = path_->text();
    suggestPath();
}

/// The first is the default: what the window shows, unless that would leave kernels out of a library.
void ExportDialog::offerScopes() {
    const Selection& selection = *controller_->selection();
    const StudyData& data = *controller_->data();
    const auto offer = [this](Scope scope, const QString& text) { scope_->addItem(text, static_cast<int>(scope)); };
    scope_->clear();
    if (!format().isCode() && !selection.filterText().isEmpty()) {
        offer(Scope::Filtered,
              QString("What the filter shows: %1 (%2)")
                  .arg(countText(std::ssize(selection.filteredTrials()), "trial"), selection.filterText()));
    }
    offer(Scope::All, format().isCode() ? "Every task" : "Every trial of the study");
    if (format().isCode() && format().takes("task") && selection.filter().task != Selection::none &&
        data.tasks().size() > 1) {
        offer(Scope::SelectedTask, "Only " + data.tasks()[selection.filter().task].name.title);
    }
    if (format().takes("best") && format().takes("status")) {
        offer(Scope::Bests, "The best config of each task");
    }
}

void ExportDialog::suggestPath() {
    if (path_->text() == suggestedPath_) {
        const QString documents = QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation);
        const QDir folder(pathIn(path_).isEmpty() ? QSettings().value(folderKey, documents).toString()
                                                  : QFileInfo(pathIn(path_)).path());
        const QString name = qtText(libraryNameFrom(name_->text().toStdString()));
        suggestedPath_ =
            QDir::toNativeSeparators(folder.filePath(format().isCode() ? name : name + '.' + qtText(format().suffix)));
        path_->setText(suggestedPath_);
    }
}

void ExportDialog::browse() {
    chooseFile(this, "Export To", format().isCode() ? QFileDialog::Directory : QFileDialog::AnyFile,
               format().isCode() ? QString() : qtText(concat(format().title, " (*.", format().suffix, ")")),
               path_->text(), [this](const QString& path) { path_->setText(path); });
}

ExportRequest ExportDialog::requestFor(const QString& path) const {
    const Selection& selection = *controller_->selection();
    const StudyData& data = *controller_->data();
    const auto scope = static_cast<Scope>(scope_->currentData().toInt());
    ExportRequest request{.study = controller_->file(), .format = format().name, .out = enginePath(path)};
    request.bestOnly = scope == Scope::Bests;
    if (format().isCode()) {
        request.name = name_->text().trimmed().toStdString();
        request.target = target_->currentData().toString().toStdString();
        request.threads = data.conditions().imported() ? std::nullopt : std::optional(data.conditions().threads);
    }
    if (format().takes("model")) {
        request.model = model_;
    }
    if (scope == Scope::Filtered) {
        request.trials = selection.filteredIds();
        request.filterText = selection.filterText().toStdString();
    }
    if ((scope == Scope::Filtered || scope == Scope::SelectedTask) && selection.filter().task != Selection::none) {
        request.tasks = {data.tasks()[selection.filter().task].task.id};
    }
    return request;
}

void ExportDialog::write(bool mayReplace) {
    const QString path = pathIn(path_);
    if (path.isEmpty()) {
        message_->showProblem("Say where to write the export.");
        return;
    }
    const ExportRequest request = requestFor(path);
    const QString replaced = format().isCode() ? path + "/include/" + name_->text().trimmed() + ".h" : path;
    const auto work = [request, replaced, mayReplace] {
        return !mayReplace && QFileInfo(replaced).isFile() ? std::nullopt : std::optional(exportStudy(request));
    };
    const auto done = [this, path, folder = format().isCode() ? path : QFileInfo(path).path()](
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
    fetchInBackground(this, work, done, [this](const Problem& problem) { showProblem(problem); });
}

void ExportDialog::showProblem(const Problem& problem) {
    setBusy(false);
    message_->showProblem(problem);
    offerToLocateModel(message_, problem, [this](const QString& model) {
        model_ = enginePath(model);
        write(false);
    });
}

void ExportDialog::showSummary(const ExportSummary& summary, const QString& folder) {
    QStringList lines{"Exported " + countText(std::ssize(summary.files), "file") + '.'};
    constexpr std::size_t mostNotices = 5;
    for (std::size_t index = 0; index < std::min(summary.notices.size(), mostNotices); ++index) {
        lines << windowText(summary.notices[index]);
    }
    if (summary.notices.size() > mostNotices) {
        lines << "And " + countText(static_cast<std::int64_t>(summary.notices.size() - mostNotices), "more notice") +
                     "; point here to read all.";
    }
    message_->showNotice(lines.join('\n'));
    message_->setToolTip(summary.notices.empty() ? QString() : plainToolTip(windowText(summary.notices)));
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
