#include "ui/inspector/inspector.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/text.h"
#include "engine/results/standing.h"
#include "engine/trial/facts.h"
#include "engine/workloads/staleness.h"
#include "ui/common/job.h"
#include "ui/common/widgets.h"
#include "ui/failures/trial_actions.h"
#include "ui/features.h"
#include "ui/inspector/code_tabs.h"
#include "ui/inspector/fault_view.h"
#include "ui/session/editor.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QPointer>
#include <QScrollArea>

#include <algorithm>
#include <utility>

namespace tw::ui {
namespace {

TrialDetails readDetails(const Study& study, std::int64_t id, std::int64_t firstOfTask) {
    const StoredTrial stored(study, id);
    const Trial first = StoredTrial(study, firstOfTask).trial;
    return {stored.trial,
            first.baseline ? first.config : Config(),
            parseDiagnostics(stored.trial.outcome.log),
            stored.task.isOperator() ? "" : Staleness(study).reasonFor(stored.trial),
            !stored.task.isOperator(),
            stored.run.conditions.imported(),
            stored.isOnGpu(),
            stored.task.isProgram() ? std::vector{stored.script(Shell::Sh), stored.script(Shell::PowerShell)}
                                    : std::vector<std::string>()};
}

SourcePlace placeOfDiagnostic(const Diagnostic& diagnostic, const Outcome& outcome) {
    return {qtPath(fileOf(diagnostic, outcome)), diagnostic.line};
}

/// An error in the generated wrapper is about the source, but has no line there.
std::optional<SourcePlace> placeOfFirstError(const TrialDetails& details) {
    const auto found = std::ranges::find_if(details.diagnostics, [](const Diagnostic& one) {
        return one.severity == Diagnostic::Severity::Error && one.line > 0 && !placeOf(one).starts_with("wrapper-");
    });
    return found == details.diagnostics.end() ? std::nullopt
                                              : std::optional(placeOfDiagnostic(*found, details.trial.outcome));
}

/// All that is known of one trial: the selected one, or else the best of the task in view.
class Inspector : public QFrame {
public:
    explicit Inspector(StudyController* controller)
        : controller_(controller),
          hint_(makePlaceholder("Click a point or a row to see that trial's config, samples, code and log.", 14)),
          body_(new QWidget), heading_(named(makeHeading(), "trialHeading")), task_(new ElidedLabel("muted")),
          summary_(named(new QScrollArea, "trialSummary", "Trial")), tabs_(new CodeTabs(controller, summary_)),
          actions_(new TrialActions(controller, [this] { edit(Aim::CurrentLine); })) {
        named(this, "inspector", "Inspector");
        setRole(this, "sheet");
        setMinimumWidth(220);
        summary_->setFrameShape(NoFrame);
        summary_->setWidgetResizable(true);
        summary_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

        body_->setLayout(vbox({vbox({heading_, task_}, 2, {14, 10, 14, 2}), {tabs_, 1}, actions_}, 0));
        setLayout(vbox({hint_, body_}));

        connect(controller->data(), &StudyData::wasReset, this, [this] { present(std::nullopt); });
        connect(controller->data(), &StudyData::changed, this, &Inspector::refresh);
        connect(controller->selection(), &Selection::filterChanged, this, &Inspector::refresh);
        connect(controller->selection(), &Selection::trialChanged, this, &Inspector::refresh);
        present(std::nullopt);
        refresh();
    }

    enum class Aim { CurrentLine, Failure };

    /// Opens the user's editor. Where no source is in view, the current line is that of the failure.
    void edit(Aim aim) {
        if (subject_ && subject_->trial != shownTrial()) {
            editWhenRead_ = aim;
            return;
        }
        if (!details_ || !details_->ownKernel) {
            return;
        }
        std::optional<SourcePlace> place = aim == Aim::CurrentLine ? tabs_->currentPlace() : std::nullopt;
        place = place ? place : placeOfFirstError(*details_);
        if (place || fault_ == nullptr) {
            editOrStart(place);
        } else {
            fault_->findPlace([this](const std::optional<SourcePlace>& found) { editOrStart(found); });
        }
    }

private:
    /// What the page depends on. It is rebuilt only when this changes, so that it can be read during a run.
    struct Subject {
        std::int64_t trial = 0;
        /// Nothing unless it leads.
        std::optional<Lead> lead;
        bool operator==(const Subject&) const = default;
    };

    /// The id of the trial on show, or 0.
    std::int64_t shownTrial() const { return details_ ? details_->trial.id : 0; }

    int trialToShow() const {
        const StudyData& data = *controller_->data();
        const Selection& selection = *controller_->selection();
        if (selection.trial() != Selection::none || data.tasks().empty()) {
            return selection.trial();
        }
        const TaskEntry& task = selection.task() != Selection::none
                                    ? data.tasks()[selection.task()]
                                    : *std::ranges::max_element(data.tasks(), {}, &TaskEntry::share);
        if (task.best) {
            return data.indexOfTrial(task.best->trial.id);
        }
        return task.trials.empty() ? Selection::none : task.trials.front();
    }

    void refresh() {
        const StudyData& data = *controller_->data();
        const int index = trialToShow();
        if (index == Selection::none) {
            present(std::nullopt);
            return;
        }
        const TrialEntry& entry = data.trials()[index];
        const TaskEntry& task = data.tasks()[entry.task];
        const Subject subject{entry.id, data.isBest(entry) ? std::optional(task.best->lead()) : std::nullopt};
        if (std::exchange(subject_, subject) == subject) {
            return;
        }
        editWhenRead_.reset();
        const std::int64_t first = data.trials()[task.trials.front()].id;
        controller_->query(
            reading_.restart(),
            [subject, first](const Study& study) { return readDetails(study, subject.trial, first); },
            [this](TrialDetails details) { present(std::move(details)); },
            [this](const QString& message) { emit controller_->problem(message); });
    }

    void present(std::optional<TrialDetails> details) {
        if (!details) {
            subject_.reset();
            reading_.abandon();
        }
        const std::optional<Aim> aim = std::exchange(editWhenRead_, std::nullopt);
        details_ = std::move(details);
        tabs_->setTrial(details_);
        hint_->setVisible(!details_);
        body_->setVisible(details_.has_value());
        if (!details_) {
            return;
        }
        const StudyData& data = *controller_->data();
        const Trial& trial = details_->trial;
        const TaskEntry& task = data.tasks().at(data.indexOfTask(trial.task));
        const QString name = QString("Trial %1").arg(trial.id);
        heading_->setText(name + (trial.baseline ? " · baseline" : "") + (subject_->lead ? " · best" : ""));
        task_->setText(task.name.whole());
        task_->setToolTip(plainToolTip(qtText(task.task.spec)));
        fault_ = details_->ownKernel && !details_->onGpu && !details_->isProgram() && deservesSanitizer(trial.outcome)
                     ? makeFaultView()
                     : nullptr;
        summary_->setWidget(makeTrialSummary(*details_, data, summaryLinks(), fault_));
        actions_->setTrial(trial, !details_->imported, details_->ownKernel,
                           details_->isProgram() ? details_->scripts.at(static_cast<std::size_t>(usualShell()))
                                                 : factOf(trial.outcome, fact::command));
        if (fault_ != nullptr && tabs_->mayCompile() && isVisible()) {
            fault_->findPlace();
        }
        if (aim) {
            edit(*aim);
        }
    }

    FaultView* makeFaultView() {
        return new FaultView(
            controller_, details_->trial,
            {[this](const SourcePlace& place, const QString& remark) { tabs_->showPlace(place, remark); },
             [this](const SourcePlace& place) { editAt(place); }, [this] { tabs_->allowCompiling(); }});
    }

    SummaryLinks summaryLinks() {
        SummaryLinks links{[this](const Diagnostic& diagnostic) { tabs_->showDiagnostic(diagnostic); },
                           {},
                           [this](std::int64_t trial) { controller_->selection()->revealTrialWithId(trial); }};
        if (details_->ownKernel) {
            links.edit = [this](const Diagnostic& one) { editAt(placeOfDiagnostic(one, details_->trial.outcome)); };
        }
        return links;
    }

    void editAt(const SourcePlace& place) {
        if (const QString problem = openInEditor(place.file, place.line); !problem.isEmpty()) {
            emit controller_->problem(problem);
        }
    }

    /// Without a place, at the start of the source.
    void editOrStart(const std::optional<SourcePlace>& place) {
        if (place) {
            editAt(*place);
            return;
        }
        controller_->query(
            this, [id = shownTrial()](const Study& study) { return codeOfTrial(study, id, CodeView::Source).file; },
            [this](const std::string& file) { editAt({qtText(file)}); },
            [this](const QString& message) { emit controller_->problem(message); });
    }

    StudyController* controller_;
    QLabel* hint_;
    QWidget* body_;
    QLabel* heading_;
    QLabel* task_;
    QScrollArea* summary_;
    CodeTabs* tabs_;
    QPointer<FaultView> fault_;
    TrialActions* actions_;

    std::optional<Subject> subject_;
    std::optional<TrialDetails> details_;
    Job reading_;
    /// The editor was asked for before the selected trial had been read.
    std::optional<Aim> editWhenRead_;
};

Inspector* inspectorOf(StudyPage* page) {
    return static_cast<Inspector*>(page->showPanel("inspector"));
}

} // namespace

void openFailureInEditor(StudyPage* page) {
    inspectorOf(page)->edit(Inspector::Aim::Failure);
}

void installInspector(Workbench& bench) {
    bench.page()->addPanel({Panel::Place::RightDock, "inspector", "Inspector",
                            [controller = bench.controller()] { return new Inspector(controller); }});
    const auto hasSource = [data = bench.controller()->data()] {
        return !data->trials().empty() && !data->conditions().imported() &&
               std::ranges::any_of(data->tasks(), [](const TaskEntry& entry) { return !entry.task.isOperator(); });
    };
    bench
        .addCommand({Command::Group::Edit, "openInEditor", "Open in &Editor", Qt::CTRL | Qt::Key_J,
                     [&bench] { inspectorOf(bench.page())->edit(Inspector::Aim::CurrentLine); }, hasSource})
        ->setToolTip("Open the source at the current line, or where the trial failed");
}

} // namespace tw::ui
