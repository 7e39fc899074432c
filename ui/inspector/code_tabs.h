#pragma once

#include "engine/actions/inspect/inspection.h"
#include "ui/common/job.h"
#include "ui/inspector/place_links.h"
#include "ui/inspector/trial_summary.h"

#include <QTabWidget>

#include <map>

namespace tw::ui {

class AssemblyView;
class CodePane;
class StudyController;

/// The inspector's tabs. Each view of a trial's code is fetched when it is looked at.
class CodeTabs : public QTabWidget {
public:
    /// `summary` is the first tab.
    CodeTabs(StudyController* controller, QWidget* summary);

    void setTrial(const std::optional<TrialDetails>& details);

    void showDiagnostic(const Diagnostic& diagnostic);
    /// In the file as it is now.
    void showPlace(const SourcePlace& place, const QString& remark);
    /// The current line, if the current tab shows a source file.
    std::optional<SourcePlace> currentPlace() const;

    /// An own kernel's compiler runs only once the user has asked for it, or has tuned the study in this window, since
    /// opening a study must run nothing.
    bool mayCompile() const;
    void allowCompiling() { allowed_ = true; }

private:
    struct Mark {
        int line = 0;
        int column = 0;
        QString remark;
    };

    std::int64_t shownTrial() const { return details_ ? details_->trial.id : 0; }
    void fillCurrentTab();
    void fill(CodeView view);
    void fetch(CodeView view, std::function<CodeListing(const Study&)> work, const std::optional<Mark>& mark);
    void fetchAssembly();

    StudyController* controller_;
    std::map<CodeView, CodePane*> panes_;
    AssemblyView* assembly_;
    CodePane* log_;

    std::optional<TrialDetails> details_;
    /// The pane that holds this trial's code, or will.
    std::optional<CodeView> filled_;
    /// The file in the pane of the source, once it has come.
    QString sourceFile_;
    Job fetching_;
    bool allowed_ = false;
    std::filesystem::path tunedHere_;
};

} // namespace tw::ui
