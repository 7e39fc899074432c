#pragma once

#include "engine/tuning/options/options.h"
#include "ui/dialogs/fields.h"

namespace tw::ui {

class OptionFields;
class WorkloadField;

/// What to tune, and how. It stays open until the run has begun, so that a refusal costs no typing.
class NewRunDialog : public Dialog {
    Q_OBJECT

public:
    /// Without a study it proposes a new one in local storage.
    NewRunDialog(const QString& source, const QString& study, QWidget* parent);

    void showProblem(const QString& message);

signals:
    void submitted(const tw::TuningRequest& request);

private:
    void buildLayout();
    /// Throws InputError for a bad option.
    TuningRequest request() const;
    void suggestDefaults();
    void refresh();

    WorkloadField* workload_;
    OptionFields* options_;
    QLineEdit* study_;
    QPlainTextEdit* command_;
    /// What we proposed. It follows the workload until the user changes it.
    QString suggestedStudy_;
    bool optionsAreBad_ = false;
};

} // namespace tw::ui
