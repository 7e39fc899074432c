#include "ui/dialogs/export_dialog.h"

#include "engine/actions/export/exporting.h"
#include "engine/actions/export/library_export.h"
#include "ui/common/job.h"
#include "ui/dialogs/fields.h"
#include "ui/precision/mix_box.h"
#include "ui/session/background.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QDesktopServices>
#include <QFormLayout>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QUrl>

#include <algorithm>

namespace tw::ui {
namespace {

/// The usual ones, after those that have the tuned instruction set.
std::vector<Target> targetsBesides(const Target& timed) {
    std::vector<Target> targets;
    for (const Isa& isa : {timed.isa, Isa::Avx2, Isa::Neon}) {
        for (const Os os : {Os::Windows, Os::MacOs, Os::Linux}) {
            const Target target{isa, os};
            if (target != timed && (!target.isArm() || os != Os::Windows) && std::ranges::count(targets, target) == 0) {
                targets.push_back(target);
            }
        }
    }
    return targets;
}

QString titleOfSystem(Os os) {
    return os == Os::Windows ? "Windows" : os == Os::MacOs ? "macOS" : "Linux";
}

QString titleOfTarget(const Target& target) {
    const char* arm = target.os == Os::MacOs ? "Apple silicon" : "ARM64";
    return titleOfSystem(target.os) + ", " +
           (target.isArm() ? arm : "x86-64 with " + qtText(nameOf(target.isa)).toUpper());
}

/// Libraries that pick their code when they run. Products of bytes are offered only to integer kernels.
std::vector<TargetSets> setsForAnyCpu(bool hasIntegers) {
    std::vector<TargetSets> all;
    for (const Os os : {Os::Windows, Os::MacOs, Os::Linux}) {
        all.push_back(parseTargetSets(hasIntegers ? "sse2+avx2+avxvnni+avx512+avx512vnni" : "sse2+avx2+avx512", os));
    }
    if (hasIntegers) {
        all.push_back(parseTargetSets("neon+dotprod", Os::Linux));
    }
    return all;
}

QString titleOfSets(const TargetSets& sets) {
    const QString names = qtText(join(sets, ", ", [](const Target& set) { return nameOf(set.isa); })).toUpper();
    return titleOfSystem(sets.front().os) + (sets.front().isArm() ? ", any ARM64 CPU (" : ", any x86-64 CPU (") +
           names + ')';
}

class ExportDialog : public Dialog {
public:
    ExportDialog(StudyController* controller, QWidget* parent, ExportOf first, std::optional<std::int64_t> mix)
        : Dialog(parent, "Export", "exportDialog", "exportMessage", makeButton("Export", "write", "primary")),
          controller_(controller), formats_(new QButtonGroup(this)),
          name_(named(new QLineEdit, "name", "Library name")), config_(named(new QComboBox, "exportConfig", "Config")),
          mix_(new MixBox(controller->data(), "exportMix")), device_(named(new QComboBox, "exportDevice", "Device")),
          target_(named(new QComboBox, "target", "Target")),
          blas_(named(new QCheckBox("Allow &BLAS, which a program then needs too"), "exportBlas", "Allow BLAS")),
          scope_(named(new QComboBox, "scope", "What to include")),
          path_(named(new QLineEdit, "path", "Where to write")),
          preview_(named(makeCodeBox(5), "exportPreview", "What will be written")), form_(makeForm()) {
        offerConfigs(first);
        offerDevices();
        mix_->choose(mix);
        buildForm();
        layOut({buildFormats(), Gap{4}, form_, Filler()}, 12, "Close");
        static_cast<QBoxLayout*>(layout())->addStrut(fontMetrics().height() * 42);
        layout()->setSizeConstraint(QLayout::SetFixedSize);
        QWidget::setTabOrder(formats_->buttons().constLast(), name_);

        connect(formats_, &QButtonGroup::buttonToggled, this, &ExportDialog::showFormat);
        connect(name_, &QLineEdit::textChanged, this, &ExportDialog::suggestPath);
        connect(path_, &QLineEdit::textChanged, messages(), &QWidget::hide);
        connect(acceptButton(), &QPushButton::clicked, this, [this] { write(false); });
        connect(config_, &QComboBox::currentIndexChanged, this, &ExportDialog::offerTargets);
        connect(device_, &QComboBox::currentIndexChanged, this, &ExportDialog::offerTargets);
        for (const QComboBox* choice : {config_, static_cast<QComboBox*>(mix_), device_, target_, scope_}) {
            connect(choice, &QComboBox::activated, this, &ExportDialog::showPreview);
        }
        connect(blas_, &QCheckBox::toggled, this, &ExportDialog::showPreview);
        connect(controller->data(), &StudyData::changed, this, [this] {
            if (leads() != previewedLeads_) {
                showPreview();
            }
        });
        offerTargets();
        showFormat();
    }

    /// While an export is being written this cancels it, and the dialog stays to tell how it ended.
    void reject() override {
        if (acceptButton()->isEnabled()) {
            QDialog::reject();
        } else {
            writing_.abandon();
            messages()->showNotice("Cancelling…");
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
            if (format.isText) {
                continue;
            }
            const QString obstacle =
                format.obstacle ? qtText(format.obstacle(data.runs(), data.workload())) : QString();
            const bool isOfProgram = format.name == "library" && data.isOfProgram();
            const QString title = isOfProgram ? "The winner" : qtText(format.title);
            const QString meaning =
                !obstacle.isEmpty() ? obstacle
                : isOfProgram ? "Its commands for sh and PowerShell, JSON, a header, a CMake cache and its templates."
                              : qtText(format.meaning);
            auto* choice = named(new QRadioButton(title), format.name.c_str(), title);
            choice->setAccessibleDescription(meaning);
            choice->setEnabled(obstacle.isEmpty());
            if (obstacle.isEmpty()) {
                emphasise(choice, 1);
            }
            formats_->addButton(choice, row);
            if (obstacle.isEmpty() && (formats_->checkedButton() == nullptr || format.takes("model"))) {
                choice->setChecked(true);
            }
            grid->addWidget(choice, row, 0);
            grid->addWidget(makeLabel(meaning, "muted"), row, 1);
        }
        return grid;
    }

    void offerConfigs(ExportOf first) {
        const Selection& selection = *controller_->selection();
        const StudyData& data = *controller_->data();
        config_->addItem(data.tasks().size() > 1 ? "Each task's winner" : "The winner");
        int task = selection.filter().task;
        if (selection.trial() != Selection::none) {
            const TrialEntry& trial = data.trials()[selection.trial()];
            task = trial.task;
            if (trial.status == Status::Ok) {
                const QString others = data.tasks().size() > 1 ? ", in place of its task's winner" : "";
                config_->addItem(QString("The selected trial, %1").arg(trial.id) + others, qlonglong{trial.id});
                config_->setCurrentIndex(first == ExportOf::SelectedTrial ? 1 : 0);
            }
        }
        if (task != Selection::none) {
            task_ = data.tasks()[task].task;
        }
    }

    void offerDevices() {
        device_->addItem("Any: the latest that was tuned for the target");
        for (const Run& run : latestFirst(controller_->data()->runs())) {
            const QString name = qtText(run.conditions.device);
            if (!run.conditions.imported() && device_->findData(name) < 0) {
                device_->addItem("Only " + name, name);
            }
        }
    }

    /// Those of the chosen device, or of all, the latest first.
    std::vector<RunConditions> offeredConditions() const {
        const std::string device = device_->currentData().toString().toStdString();
        std::vector<RunConditions> all = conditionsOf(latestFirst(controller_->data()->runs()));
        std::erase_if(
            all, [&](const RunConditions& one) { return one.imported() || (!device.empty() && one.device != device); });
        return all;
    }

    /// What the window shows, unless a device is chosen. That keeps the thread count if it has it.
    RunConditions conditions() const {
        RunConditions shown = controller_->data()->conditions();
        const std::vector<RunConditions> offered = offeredConditions();
        if (device_->currentIndex() == 0 || offered.empty()) {
            return shown;
        }
        const auto alike = std::ranges::find(offered, shown.threads, &RunConditions::threads);
        return alike == offered.end() ? offered.front() : *alike;
    }

    std::int64_t chosenTrial() const { return config_->currentData().toLongLong(); }

    /// An own kernel is exported as it was timed. An operator's config means nothing to another instruction set, which
    /// gets the baselines unless it was tuned too.
    void offerTargets() {
        const StudyData& data = *controller_->data();
        const Target timed = conditions().target;
        const QVariant before = target_->currentData();
        target_->clear();
        target_->addItem("The code that was timed (" + qtText(nameOf(timed)) + ')');
        if (data.tasks().empty() || !data.tasks().front().task.isOperator()) {
            return;
        }
        const bool hasIntegers = hasIntegerKernels(transformed(data.tasks(), &TaskEntry::task));
        for (const TargetSets& sets : setsForAnyCpu(hasIntegers)) {
            if (chosenTrial() == 0 || std::ranges::count(sets, timed.isa, &Target::isa) > 0) {
                target_->addItem(titleOfSets(sets), qtText(nameOf(sets)));
            }
        }
        for (const Target& target : targetsBesides(timed)) {
            const bool isTuned = std::ranges::any_of(
                offeredConditions(), [&](const RunConditions& one) { return one.target.isa == target.isa; });
            if (target.isa == timed.isa || chosenTrial() == 0) {
                target_->addItem(titleOfTarget(target) +
                                     (isTuned ? " (built anew, not timed)" : " (untuned baselines)"),
                                 qtText(nameOf(target)));
            }
        }
        target_->setCurrentIndex(std::max(0, target_->findData(before)));
    }

    std::vector<std::optional<Lead>> leads() const {
        return transformed(controller_->data()->tasks(), [](const TaskEntry& task) {
            return task.best ? std::optional(task.best->lead()) : std::nullopt;
        });
    }

    void showPreview() {
        previewedLeads_ = leads();
        if (format().isCode()) {
            preview_->clear();
            fetchInBackground(
                previewing_.restart(), [request = requestFor({})] { return previewExport(request); },
                [this](const std::vector<ExportedKernel>& kernels) { showKernels(kernels); },
                [this](const Problem& problem) { preview_->setPlainText(problem.text); });
        }
    }

    /// The selected trial comes first.
    void showKernels(std::vector<ExportedKernel> kernels) {
        if (const auto chosen = std::ranges::find(kernels, std::optional(chosenTrial()), &ExportedKernel::trial);
            chosen != kernels.end()) {
            std::rotate(kernels.begin(), chosen, chosen + 1);
        }
        preview_->setPlainText(qtText(join(kernels, "\n", descriptionOf)));
    }

    void buildForm() {
        const StudyData& data = *controller_->data();
        name_->setText(qtText(libraryNameFrom(workloadName(qtText(data.workload().source)).toStdString())));
        name_->setToolTip("It names the files and starts each function's name.");
        preview_->setPlaceholderText("Reading the study…");
        scope_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        addField(form_, "&Name", name_);
        addField(form_, "&Config", config_);
        addField(form_, "&Precisions", mix_);
        addField(form_, "&Device", device_);
        addField(form_, "&Target", target_);
        blas_->setChecked(true);
        blas_->setToolTip("Without it, a winner that calls BLAS gives way to the fastest trial that does not.");
        form_->addRow(QString(), blas_);
        addField(form_, "&Include", scope_);
        QLabel* holds = makeLabel("&Holds");
        holds->setBuddy(preview_);
        form_->addRow(holds, preview_);
        addField(form_, "&Write to", path_, withBrowseButton(path_, [this] { browse(); }));
    }

    const ExportFormat& format() const { return exportFormats().at(formats_->checkedId()); }

    void showFormat() {
        offerScopes();
        form_->setRowVisible(name_, format().isCode());
        form_->setRowVisible(target_, format().isCode() && !controller_->data()->conditions().onGpu() &&
                                          !controller_->data()->isOfProgram());
        form_->setRowVisible(device_, format().isCode() && device_->count() > 2);
        const auto hadBlas = [](const Run& run) { return !run.conditions.blas().empty(); };
        form_->setRowVisible(blas_, format().isCode() && std::ranges::any_of(controller_->data()->runs(), hadBlas));
        form_->setRowVisible(config_, format().isCode() && config_->count() > 1);
        form_->setRowVisible(mix_, format().takes("mix") && controller_->data()->mixes());
        form_->setRowVisible(preview_, format().isCode());
        form_->setRowVisible(scope_, scope_->count() > 1);
        showPreview();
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
        if (format().isCode() && format().takes("task") && task_ && data.tasks().size() > 1) {
            offer(Scope::SelectedTask, "Only " + taskName(*task_).whole());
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
            request.threads = conditions().imported() ? std::nullopt : std::optional(conditions().threads);
            request.allowsBlas = blas_->isChecked();
            if (device_->currentIndex() > 0) {
                request.devices = {conditions().device};
            }
            if (chosenTrial() != 0) {
                request.chosen = {chosenTrial()};
            }
        }
        if (format().takes("model")) {
            request.model = model_;
            request.mix = mix_->mix();
        }
        if (scope == Scope::Filtered) {
            request.trials = selection.filteredIds();
            request.filterText = selection.filterText().toStdString();
        }
        if (scope == Scope::Filtered && selection.filter().task != Selection::none) {
            request.tasks = {data.tasks()[selection.filter().task].task.id};
        } else if (scope == Scope::SelectedTask && task_) {
            request.tasks = {task_->id};
        }
        return request;
    }

    void write(bool mayReplace) {
        const QString path = pathIn(path_);
        if (path.isEmpty()) {
            messages()->showProblem("Say where to write the export.");
            return;
        }
        ExportRequest request = requestFor(path);
        request.watcher = writing_.watcher();
        request.onStage =
            writing_.relay([this](const std::string& stage) { messages()->showNotice(qtText(stage) + "…"); });
        const QString replaced = format().isCode() ? path + "/include/" + name_->text().trimmed() + ".h" : path;
        const auto work = [request, replaced, mayReplace] {
            return !mayReplace && QFileInfo(replaced).isFile() ? std::nullopt : std::optional(exportStudy(request));
        };
        const auto done = [this, path, folder = format().isCode() ? path : QFileInfo(path).path()](
                              const std::optional<ExportSummary>& summary) {
            setWriting(false);
            if (summary) {
                rememberExport(path);
                showSummary(*summary, folder);
            } else {
                messages()->showProblem(QString("“%1” exists already.").arg(QFileInfo(path).fileName()));
                messages()->offer("Replace it", [this] { write(true); });
            }
        };
        setWriting(true);
        messages()->showNotice("Writing…");
        fetchInBackground(this, work, done, [this](const Problem& problem) { showProblem(problem); });
    }

    void setWriting(bool isWriting) {
        acceptButton()->setEnabled(!isWriting);
        findChild<QPushButton*>("cancel")->setText(isWriting ? "Cancel" : "Close");
    }

    void showProblem(const Problem& problem) {
        setWriting(false);
        if (problem.code == "cancelled") {
            messages()->showNotice("Cancelled. Nothing was written.");
            return;
        }
        messages()->showProblem(problem);
        offerToLocateModel(messages(), problem, [this](const QString& model) {
            model_ = enginePath(model);
            write(false);
        });
    }

    void showSummary(const ExportSummary& summary, const QString& folder) {
        const QString outcome = "Exported " + countText(std::ssize(summary.files), "file") + ".\n";
        messages()->showFirst(4, (outcome + windowText(summary.notices)).trimmed(), false);
        if (!summary.kernels.empty()) {
            previewing_.abandon();
            showKernels(summary.kernels);
        }
        messages()->offer("Show folder", [folder] { QDesktopServices::openUrl(QUrl::fromLocalFile(folder)); });
    }

    StudyController* controller_;
    QButtonGroup* formats_;
    QLineEdit* name_;
    QComboBox* config_;
    MixBox* mix_;
    QComboBox* device_;
    QComboBox* target_;
    QCheckBox* blas_;
    QComboBox* scope_;
    QLineEdit* path_;
    QPlainTextEdit* preview_;
    QFormLayout* form_;
    /// That of the selected trial, or else the filter's.
    std::optional<Task> task_;
    std::vector<std::optional<Lead>> previewedLeads_;
    Job previewing_;
    Job writing_;
    QString suggestedPath_;
    /// Where the user says that a moved model is.
    std::filesystem::path model_;
};

} // namespace

void askToExport(StudyController* controller, QWidget* parent, ExportOf first, std::optional<std::int64_t> mix) {
    (new ExportDialog(controller, parent, first, mix))->open();
}

} // namespace tw::ui
