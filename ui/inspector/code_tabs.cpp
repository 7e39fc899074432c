#include "ui/inspector/code_tabs.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/inspector/assembly_view.h"
#include "ui/inspector/code_pane.h"
#include "ui/inspector/code_text.h"
#include "ui/session/study_controller.h"

#include <QTabBar>

#include <algorithm>
#include <array>

namespace tw::ui {
namespace {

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

} // namespace

CodeTabs::CodeTabs(StudyController* controller, QWidget* summary)
    : controller_(controller), assembly_(new AssemblyView("assemblyCode")), log_(new CodePane("wholeLog", "Log")) {
    setObjectName("inspectorTabs");
    styleTabs(this, "Views of the trial");
    tabBar()->setStyleSheet("QTabBar::tab { padding: 6px 9px; }");
    addTab(summary, "Trial");
    const auto addPane = [this](CodeView view, const char* object, const QString& title) {
        panes_[view] = new CodePane(object, title);
        addTab(panes_[view], title);
    };
    addPane(CodeView::Source, "sourceCode", "Source");
    addPane(CodeView::Loops, "loopNest", "Loops");
    addPane(CodeView::Ir, "irCode", "IR");
    addTab(assembly_, "Assembly");
    addTab(log_, "Log");

    const auto noteOwnRun = [this] { tunedHere_ = controller_->status().ours() ? controller_->file() : tunedHere_; };
    noteOwnRun();
    connect(controller, &StudyController::statusChanged, this, noteOwnRun);
    connect(controller->data(), &StudyData::wasReset, this, [this] { allowed_ = false; });
    connect(controller->selection(), &Selection::comparedTrialChanged, this, [this] {
        filled_ = filled_ == CodeView::Assembly ? std::nullopt : filled_;
        fillCurrentTab();
    });
    connect(this, &QTabWidget::currentChanged, this, &CodeTabs::fillCurrentTab);
    whenShown(this, [this] { fillCurrentTab(); });
}

bool CodeTabs::mayCompile() const {
    return allowed_ || (!tunedHere_.empty() && tunedHere_ == controller_->file());
}

void CodeTabs::setTrial(const std::optional<TrialDetails>& details) {
    if (!details || details->trial.id != shownTrial()) {
        filled_.reset();
        fetching_.abandon();
    }
    details_ = details;
    if (!details_) {
        return;
    }
    for (const auto& [view, pane] : panes_) {
        const bool foreign = view == (details_->ownKernel ? CodeView::Loops : CodeView::Source);
        setTabVisible(indexOf(pane),
                      !foreign && !details_->imported && (!details_->isProgram() || view == CodeView::Source));
    }
    setTabVisible(indexOf(assembly_), !details_->imported && !details_->onGpu && !details_->isProgram());
    setTabText(indexOf(panes_[CodeView::Ir]), details_->onGpu ? "PTX" : "IR");
    for (int tab = 1; tab < count(); ++tab) {
        widget(tab)->setAccessibleDescription(QString("Trial %1").arg(shownTrial()));
    }
    fillCurrentTab();
}

std::optional<SourcePlace> CodeTabs::currentPlace() const {
    if (const CodePane* source = panes_.at(CodeView::Source); currentWidget() == source && !sourceFile_.isEmpty()) {
        return SourcePlace{sourceFile_, source->text()->currentLine()};
    }
    return currentWidget() == assembly_ ? assembly_->place() : std::nullopt;
}

void CodeTabs::fillCurrentTab() {
    if (!details_ || !isVisible()) {
        return;
    }
    if (const std::string& log = details_->trial.outcome.log; currentWidget() == log_) {
        log.empty() ? log_->showMessage("Nothing was printed.") : log_->showCode(qtText(log), Language::Log);
    }
    if (currentWidget() == assembly_ && filled_ != CodeView::Assembly) {
        fill(CodeView::Assembly);
    }
    for (const auto& [view, pane] : panes_) {
        if (pane == currentWidget() && filled_ != view) {
            fill(view);
        }
    }
}

void CodeTabs::fill(CodeView view) {
    if (details_->ownKernel && view != CodeView::Source && !mayCompile()) {
        CodePane* pane = view == CodeView::Assembly ? assembly_->clear() : panes_[view];
        pane->showMessage("This runs your compiler on the kernel's files, as a trial does.");
        pane->offer("Compile", [this, view] {
            allowCompiling();
            fill(view);
        });
        return;
    }
    fetching_.abandon();
    if (view == CodeView::Assembly) {
        fetchAssembly();
        return;
    }
    const bool wasKept = view == viewOfSource(*details_) && !factOf(details_->trial.outcome, fact::sourceText).empty();
    const std::optional<Diagnostic> error = wasKept ? firstErrorInSource(*details_) : std::nullopt;
    const InspectionOptions options{{}, fetching_.watcher()};
    fetch(
        view,
        [id = shownTrial(), asked = wasKept ? CodeView::Source : view, options](const Study& study) {
            return codeOfTrial(study, id, asked, options);
        },
        error ? std::optional(Mark{error->line, error->column, qtText(textOf(*error))}) : std::nullopt);
}

void CodeTabs::fetch(CodeView view, std::function<CodeListing(const Study&)> work, const std::optional<Mark>& mark) {
    filled_ = view;
    sourceFile_.clear();
    CodePane* pane = panes_[view];
    pane->showMessage("Working…");
    controller_->query(
        fetching_.context(), std::move(work),
        [this, pane, view, mark](const CodeListing& code) {
            sourceFile_ = qtText(code.file);
            pane->showCode(qtText(code.text), languageOf(view), qtText(code.caveat));
            if (mark) {
                pane->mark(mark->line, mark->column, QString(mark->remark + '\n' + qtText(code.caveat)).trimmed());
            }
        },
        [pane](const QString& message) { pane->showMessage(message); });
}

void CodeTabs::fetchAssembly() {
    struct Listings {
        std::vector<TrialAssembly> each;
        QString remark;
    };
    filled_ = CodeView::Assembly;
    assembly_->clear()->showMessage("Working…");
    const StudyData& data = *controller_->data();
    const int marked = controller_->selection()->comparedTrial();
    // Marking an own kernel's trial is no request to run its compiler.
    const bool compares =
        marked != Selection::none && (mayCompile() || data.tasks()[data.trials()[marked].task].task.isOperator());
    controller_->query(
        fetching_.context(),
        [id = shownTrial(), other = compares ? data.trials()[marked].id : shownTrial(),
         options = InspectionOptions{{}, fetching_.watcher()}](const Study& study) {
            Listings listings{{assemblyOfTrial(study, id, options)}};
            try {
                if (other != id) {
                    listings.each.push_back(assemblyOfTrial(study, other, options));
                }
            } catch (const Error& error) {
                listings.remark = QString("Trial %1 cannot be compared: ").arg(other) + windowText(error.message());
            }
            return listings;
        },
        [this](Listings listings) { assembly_->showListings(std::move(listings.each), listings.remark); },
        [this](const QString& message) { assembly_->clear()->showMessage(message); });
}

void CodeTabs::showDiagnostic(const Diagnostic& diagnostic) {
    const CodeView view = viewOfSource(*details_);
    const std::string source = factOf(details_->trial.outcome, fact::source);
    fetching_.abandon();
    fetch(
        view,
        [id = shownTrial(), diagnostic, source,
         file = fileOf(diagnostic, details_->trial.outcome)](const Study& study) {
            return pointsInto(diagnostic, source) ? codeOfTrial(study, id, CodeView::Source) : codeOfFile(file);
        },
        Mark{diagnostic.line, diagnostic.column, qtText(textOf(diagnostic))});
    setCurrentWidget(panes_[view]);
}

void CodeTabs::showPlace(const SourcePlace& place, const QString& remark) {
    fetching_.abandon();
    fetch(
        CodeView::Source, [file = enginePath(place.file)](const Study& /*study*/) { return codeOfFile(file); },
        Mark{place.line, 0, remark});
    setCurrentWidget(panes_[CodeView::Source]);
}

} // namespace tw::ui
