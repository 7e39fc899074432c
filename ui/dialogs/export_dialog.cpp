#include "ui/dialogs/export_dialog.h"

#include "engine/actions/export/exporting.h"
#include "engine/actions/export/library_export.h"
#include "ui/dialogs/fields.h"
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
#include <QUrl>

#include <algorithm>
#include <array>

namespace tw::ui {
namespace {

constexpr std::array otherTargets{
    std::pair("avx2-windows", "Windows, x86-64 with AVX2"), std::pair("neon-macos", "macOS, Apple silicon"),
    std::pair("avx2-macos", "macOS, Intel with AVX2"), std::pair("avx2-linux", "Linux, x86-64 with AVX2"),
    std::pair("neon-linux", "Linux, ARM64")};

class ExportDialog : public Dialog {
public:
    ExportDialog(StudyController* controller, QWidget* parent)
        : Dialog(parent, "Export", "exportDialog", "exportMessage", makeButton("Export", "write", "primary")),
          controller_(controller), formats_(new QButtonGroup(this)),
          name_(named(new QLineEdit, "name", "Library name")), target_(named(new QComboBox, "target", "Target")),
          scope_(named(new QComboBox, "scope", "What to include")),
          path_(named(new QLineEdit, "path", "Where to write")), form_(makeForm()) {
        buildForm();
        layOut({buildFormats(), Gap{4}, form_, Filler()}, 12, "Close");
        static_cast<QBoxLayout*>(layout())->addStrut(fontMetrics().height() * 36);
        layout()->setSizeConstraint(QLayout::SetFixedSize);
        QWidget::setTabOrder(formats_->buttons().constLast(), name_);

        connect(formats_, &QButtonGroup::buttonToggled, this, &ExportDialog::showFormat);
        connect(name_, &QLineEdit::textChanged, this, &ExportDialog::suggestPath);
        connect(path_, &QLineEdit::textChanged, messages(), &QWidget::hide);
        connect(acceptButton(), &QPushButton::clicked, this, [this] { write(false); });
        showFormat();
    }

    /// Does nothing while an export is being written, whose outcome would otherwise go untold.
    void reject() override {
        if (acceptButton()->isEnabled()) {
            QDialog::reject();
        }
    }

private:
    enum class Scope { Filtered, SelectedTask, All, Bests };

    QLayout* buildFormats() {
        auto* grid = new QGridLayout;
        grid->setHorizontalSpacing(14);
        grid->setVerticalSpacing(7);
        grid->setColumnStretch(1, 1);
        const StudyData& data = *controller_->data();
        for (int row = 0; row < std::ssize(exportFormats()); ++row) {
            const ExportFormat& format = exportFormats()[row];
            const QString obstacle =
                format.obstacle ? qtText(format.obstacle(data.runs(), data.workload())) : QString();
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

    void buildForm() {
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

    const ExportFormat& format() const { return exportFormats().at(formats_->checkedId()); }

    void showFormat() {
        offerScopes();
        form_->setRowVisible(name_, format().isCode());
        form_->setRowVisible(target_, format().isCode());
        form_->setRowVisible(scope_, scope_->count() > 1);
        suggestedPath_ = path_->text();
        suggestPath();
    }

    /// The first is the default: what the window shows, unless that would leave kernels out of a library.
    void offerScopes() {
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

    void suggestPath() {
        if (path_->text() == suggestedPath_) {
            const QDir folder(pathIn(path_).isEmpty() ? exportFolder() : QFileInfo(pathIn(path_)).path());
            const QString name = qtText(libraryNameFrom(name_->text().toStdString()));
            suggestedPath_ = QDir::toNativeSeparators(
                folder.filePath(format().isCode() ? name : name + '.' + qtText(format().suffix)));
            path_->setText(suggestedPath_);
        }
    }

    void browse() {
        chooseFile(this, "Export To", format().isCode() ? QFileDialog::Directory : QFileDialog::AnyFile,
                   format().isCode() ? QString() : qtText(concat(format().title, " (*.", format().suffix, ")")),
                   path_->text(), [this](const QString& path) { path_->setText(path); });
    }

    ExportRequest requestFor(const QString& path) const {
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

    void write(bool mayReplace) {
        const QString path = pathIn(path_);
        if (path.isEmpty()) {
            messages()->showProblem("Say where to write the export.");
            return;
        }
        const ExportRequest request = requestFor(path);
        const QString replaced = format().isCode() ? path + "/include/" + name_->text().trimmed() + ".h" : path;
        const auto work = [request, replaced, mayReplace] {
            return !mayReplace && QFileInfo(replaced).isFile() ? std::nullopt : std::optional(exportStudy(request));
        };
        const auto done = [this, path, folder = format().isCode() ? path : QFileInfo(path).path()](
                              const std::optional<ExportSummary>& summary) {
            acceptButton()->setEnabled(true);
            if (summary) {
                rememberExport(path);
                showSummary(*summary, folder);
            } else {
                messages()->showProblem(QString("“%1” exists already.").arg(QFileInfo(path).fileName()));
                messages()->offer("Replace it", [this] { write(true); });
            }
        };
        acceptButton()->setEnabled(false);
        messages()->showNotice("Writing…");
        fetchInBackground(this, work, done, [this](const Problem& problem) { showProblem(problem); });
    }

    void showProblem(const Problem& problem) {
        acceptButton()->setEnabled(true);
        messages()->showProblem(problem);
        offerToLocateModel(messages(), problem, [this](const QString& model) {
            model_ = enginePath(model);
            write(false);
        });
    }

    void showSummary(const ExportSummary& summary, const QString& folder) {
        const QString outcome = "Exported " + countText(std::ssize(summary.files), "file") + ".\n";
        messages()->showFirst(7, (outcome + windowText(summary.notices)).trimmed(), false);
        messages()->offer("Show folder", [folder] { QDesktopServices::openUrl(QUrl::fromLocalFile(folder)); });
    }

    StudyController* controller_;
    QButtonGroup* formats_;
    QLineEdit* name_;
    QComboBox* target_;
    QComboBox* scope_;
    QLineEdit* path_;
    QFormLayout* form_;
    QString suggestedPath_;
    /// Where the user says that a moved model is.
    std::filesystem::path model_;
};

} // namespace

void askToExport(StudyController* controller, QWidget* parent) {
    (new ExportDialog(controller, parent))->open();
}

} // namespace tw::ui
