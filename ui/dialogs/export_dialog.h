#pragma once

#include "engine/tuning/exporting.h"

#include <QDialog>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace tw::ui {

class MessageBar;
class StudyController;
class StudyData;

/// Writes a library or a table, and says what it wrote.
class ExportDialog : public QDialog {
public:
    ExportDialog(StudyController* controller, QWidget* parent);
    ExportDialog(const std::filesystem::path& study, const StudyData& data, QWidget* parent);

    /// Does nothing while an export is being written, whose outcome would otherwise go untold.
    void reject() override;

private:
    QString format() const;
    bool isLibrary() const { return format() == "library"; }
    void suggestPath();
    void browse();
    void write(bool mayReplace);
    void setBusy(bool busy);
    void showSummary(const ExportSummary& summary, const QString& folder);

    std::filesystem::path study_;
    int threads_;
    QButtonGroup* formats_;
    QLineEdit* name_;
    QComboBox* target_;
    QCheckBox* bestOnly_;
    QLineEdit* path_;
    QFormLayout* form_;
    MessageBar* message_;
    QPushButton* write_;
    QString suggestedPath_;
    bool busy_ = false;
};

} // namespace tw::ui
