#pragma once

#include "engine/actions/inspect/inspection.h"
#include "engine/results/standing.h"
#include "ui/failures/cancel_token.h"
#include "ui/inspector/trial_summary.h"

#include <QFrame>

#include <map>

class QLabel;
class QScrollArea;
class QTabWidget;

namespace tw::ui {

class CodePane;
class StudyController;
class TrialActions;
class Workbench;

/// All that is known of one trial: the selected one, or else the best of the task in view.
class Inspector : public QFrame {
public:
    explicit Inspector(StudyController* controller);

    /// The id of the trial on show, or 0.
    std::int64_t shownTrial() const { return details_ ? details_->trial.id : 0; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// What the page depends on. It is rebuilt only when this changes, so that it can be read during a run.
    struct Subject {
        std::int64_t trial = 0;
        /// Nothing unless it leads.
        std::optional<Lead> lead;
        bool operator==(const Subject&) const = default;
    };

    int trialToShow() const;
    void refresh();
    void present(std::optional<TrialDetails> details);
    void fillCurrentTab();
    void fill(CodeView view);
    /// Shows what `work` finds, in the view's pane, with the diagnostic's line marked. It replaces any earlier work.
    void fetch(CodeView view, std::function<CodeListing(const Study&)> work, const std::optional<Diagnostic>& marked);
    void openDiagnostic(const Diagnostic& diagnostic);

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
    CancelToken fetching_;
    /// An own kernel's compiler runs only once the user has asked for it, since opening a study must run nothing.
    bool mayCompile_ = false;
};

void installInspector(Workbench& bench);

} // namespace tw::ui
