#pragma once

#include "engine/tuning/options.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace tw::ui {

class BudgetField;
class MessageBar;
class WorkloadField;

/// What to tune, and how. It stays open until the run has begun, so that a refusal costs no typing.
class NewRunDialog : public QDialog {
    Q_OBJECT

public:
    /// Without a study it proposes a new one in local storage.
    NewRunDialog(const QString& source, const QString& study, QWidget* parent);

    void showProblem(const QString& message);

signals:
    void submitted(const tw::TuningRequest& request);

private:
    QLayout* buildOptions();
    void suggestDefaults();
    void refresh();
    TuningRequest request() const;

    WorkloadField* workload_;
    BudgetField* budget_;
    QSpinBox* earlyStopping_;
    QComboBox* tuner_;
    QSpinBox* threads_;
    QDoubleSpinBox* buildTimeout_;
    QDoubleSpinBox* runTimeout_;
    QCheckBox* winograd_;
    QLineEdit* study_;
    QPlainTextEdit* command_;
    MessageBar* problem_;
    QPushButton* start_;
    /// What we proposed. It follows the workload until the user changes it.
    Budget suggestedBudget_;
    QString suggestedStudy_;
};

} // namespace tw::ui
