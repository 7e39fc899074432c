#pragma once

#include "engine/actions/export/exporting.h"
#include "ui/common/remedies.h"

#include <QDialog>

class QButtonGroup;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace tw::ui {

class MessageBar;
class StudyController;

/// Writes a library, a table or a report, and says what it wrote.
class ExportDialog : public QDialog {
public:
    ExportDialog(StudyController* controller, QWidget* parent);

    /// Does nothing while an export is being written, whose outcome would otherwise go untold.
    void reject() override;

private:
    enum class Scope { Filtered, SelectedTask, All, Bests };

    QLayout* buildFormats();
    void buildForm();
    const ExportFormat& format() const;
    void showFormat();
    void offerScopes();
    void suggestPath();
    void browse();
    ExportRequest requestFor(const QString& path) const;
    void write(bool mayReplace);
    void setBusy(bool busy);
    void showProblem(const Problem& problem);
    void showSummary(const ExportSummary& summary, const QString& folder);

    StudyController* controller_;
    QButtonGroup* formats_;
    QLineEdit* name_;
    QComboBox* target_;
    QComboBox* scope_;
    QLineEdit* path_;
    QFormLayout* form_;
    MessageBar* message_;
    QPushButton* write_;
    QString suggestedPath_;
    /// Where the user says that a moved model is.
    std::filesystem::path model_;
    bool busy_ = false;
};

} // namespace tw::ui
