#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/inspection.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/text.h"
#include "engine/results/standing.h"
#include "engine/trial/facts.h"
#include "engine/workloads/staleness.h"
#include "ui/common/job.h"
#include "ui/common/widgets.h"
#include "ui/failures/trial_actions.h"
#include "ui/features.h"
#include "ui/inspector/code_pane.h"
#include "ui/inspector/trial_summary.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QScrollArea>
#include <QTabBar>
#include <QTabWidget>

#include <algorithm>
#include <map>

namespace tw::ui {
namespace {

TrialDetails readDetails(const Study& study, std::int64_t id, std::int64_t firstOfTask) {
    const StoredTrial stored(study, id);
    const Trial first = StoredTrial(study, firstOfTask).trial;
    return {stored.trial,
            first.baseline ? first.config : Config(),
            parseDiagnostics(stored.trial.outcome.log),
            stored.isOwnKernel() ? Staleness(study).reasonFor(stored.trial) : "",
            stored.isOwnKernel(),
            stored.run.conditions.imported()};
}

Language languageOf(CodeView view) {
    constexpr std::array languages = {Language::C, Language::Loops, Language::Ir, Language::Assembly};
    return languages.at(static_cast<std::size_t>(view));
}

/// Where the text that was compiled is shown: a build function is given a built-in operator as IR.
CodeView viewOfSource(const TrialDetails& details) {
    return details.ownKernel ? CodeView::Source : CodeView::Ir;
}

std::optional<Diagnostic> firstErrorInSource(const TrialDetails& details) {
    const std::string source = factOf(details.trial.outcome, fact::source);
    const auto found = std::ranges::find_if(details.diagnostics, [&](const Diagnostic& diagnostic) {
        return diagnostic.severity == Diagnostic::Severity::Error && pointsInto(diagnostic, source);
    });
    return found == details.diagnostics.end() ? std::nullopt : std::optional(*found);
}

/// All that is known of one trial: the selected one, or else the best of the task in view.
class Inspector : public QFrame {
public:
    explicit Inspector(StudyController* controller)
        : controller_(controller),
          hint_(makePlaceholder("Click a point or a row to see that trial's config, samples, code and log.", 14)),
          body_(new QWidget), heading_(named(makeHeading(), "trialHeading")), task_(new ElidedLabel("muted")),
          tabs_(new QTabWidget), summary_(named(new QScrollArea, "trialSummary", "Trial")),
          log_(new CodePane("wholeLog", "Log")), actions_(new TrialActions(controller)) {
        named(this, "inspector", "Inspector");
        setRole(this, "sheet");
        setMinimumWidth(220);
        summary_->setFrameShape(NoFrame);
        summary_->setWidgetResizable(true);
        summary_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

        tabs_->setObjectName("inspectorTabs");
        styleTabs(tabs_, "Views of the trial");
        tabs_->tabBar()->setStyleSheet("QTabBar::tab { padding: 6px 9px; }");
        tabs_->addTab(summary_, "Trial");
        const auto addPane = [this](CodeView view, const char* object, const QString& title) {
            tabs_->addTab(panes_[view] = new CodePane(object, title), title);
        };
        addPane(CodeView::Source, "sourceCode", "Source");
        addPane(CodeView::Loops, "loopNest", "Loops");
        addPane(CodeView::Ir, "irCode", "IR");
        addPane(CodeView::Assembly, "assemblyCode", "Assembly");
        tabs_->addTab(log_, "Log");

        body_->setLayout(vbox({vbox({heading_, task_}, 2, {14, 10, 14, 2}), {tabs_, 1}, actions_}, 0));
        setLayout(vbox({hint_, body_}));

        whenShown(this, [this] { fillCurrentTab(); });
        connect(tabs_, &QTabWidget::currentChanged, this, &Inspector::fillCurrentTab);
        connect(controller->data(), &StudyData::wasReset, this, [this] {
            mayCompile_ = false;
            present(std::nullopt);
        });
        connect(controller->data(), &StudyData::changed, this, &Inspector::refresh);
        connect(controller->selection(), &Selection::filterChanged, this, &Inspector::refresh);
        connect(controller->selection(), &Selection::trialChanged, this, &Inspector::refresh);
        present(std::nullopt);
        refresh();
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
        if (!details || details->trial.id != shownTrial()) {
            filled_.reset();
            fetching_.abandon();
        }
        details_ = std::move(details);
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
        summary_->setWidget(
            makeTrialSummary(*details_, data, [this](const Diagnostic& diagnostic) { openDiagnostic(diagnostic); }));
        actions_->setTrial(trial, !details_->imported);
        log_->setAccessibleDescription(name);
        for (const auto& [view, pane] : panes_) {
            const bool foreign = view == (details_->ownKernel ? CodeView::Loops : CodeView::Source);
            tabs_->setTabVisible(tabs_->indexOf(pane), !foreign && !details_->imported);
            pane->setAccessibleDescription(name);
        }
        fillCurrentTab();
    }

    void fillCurrentTab() {
        if (!details_ || !isVisible()) {
            return;
        }
        if (const std::string& log = details_->trial.outcome.log; tabs_->currentWidget() == log_) {
            log.empty() ? log_->showMessage("Nothing was printed.") : log_->showCode(qtText(log), Language::Log);
        }
        for (const auto& [view, pane] : panes_) {
            if (pane == tabs_->currentWidget() && filled_ != view) {
                fill(view);
            }
        }
    }

    void fill(CodeView view) {
        const bool wasKept =
            view == viewOfSource(*details_) && !factOf(details_->trial.outcome, fact::sourceText).empty();
        if (details_->ownKernel && view != CodeView::Source && !mayCompile_) {
            panes_[view]->showMessage("This runs your compiler on the kernel's files, as a trial does.");
            panes_[view]->offer("Compile", [this, view] {
                mayCompile_ = true;
                fill(view);
            });
            return;
        }
        fetching_.abandon();
        const InspectionOptions options{{}, fetching_.watcher()};
        fetch(
            view,
            [id = shownTrial(), asked = wasKept ? CodeView::Source : view, options](const Study& study) {
                return codeOfTrial(study, id, asked, options);
            },
            wasKept ? firstErrorInSource(*details_) : std::nullopt);
    }

    /// Shows what `work` finds, in the view's pane, with the diagnostic's line marked. It replaces any earlier work.
    void fetch(CodeView view, std::function<CodeListing(const Study&)> work, const std::optional<Diagnostic>& marked) {
        filled_ = view;
        CodePane* pane = panes_[view];
        pane->showMessage("Working…");
        controller_->query(
            fetching_.context(), std::move(work),
            [=](const CodeListing& code) {
                pane->showCode(qtText(code.text), languageOf(view), qtText(code.caveat));
                if (marked) {
                    pane->mark(marked->line, marked->column,
                               qtText(concat(textOf(*marked), "\n", code.caveat)).trimmed());
                }
            },
            [=](const QString& message) { pane->showMessage(message); });
    }

    void openDiagnostic(const Diagnostic& diagnostic) {
        const CodeView view = viewOfSource(*details_);
        const std::string source = factOf(details_->trial.outcome, fact::source);
        fetching_.abandon();
        fetch(
            view,
            [id = shownTrial(), diagnostic, source](const Study& study) {
                return pointsInto(diagnostic, source)
                           ? codeOfTrial(study, id, CodeView::Source)
                           : codeOfFile(pathFromText(source).parent_path() / pathFromText(diagnostic.file));
            },
            diagnostic);
        tabs_->setCurrentWidget(panes_[view]);
    }

    StudyController* controller_;
    QLabel* hint_;
    QWidget* body_;
    QLabel* heading_;
    QLabel* task_;
    QTabWidget* tabs_;
    QScrollArea* summary_;
    std::map<CodeView, CodePane*> panes_;
    CodePane* log_;
    TrialActions* actions_;

    std::optional<Subject> subject_;
    std::optional<TrialDetails> details_;
    /// The pane that holds this trial's code, or will.
    std::optional<CodeView> filled_;
    Job reading_, fetching_;
    /// An own kernel's compiler runs only once the user has asked for it, since opening a study must run nothing.
    bool mayCompile_ = false;
};

} // namespace

void installInspector(Workbench& bench) {
    bench.page()->addPanel({Panel::Place::RightDock, "inspector", "Inspector",
                            [controller = bench.controller()] { return new Inspector(controller); }});
}

} // namespace tw::ui
