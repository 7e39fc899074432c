#pragma once

#include "engine/actions/start/kernel_draft.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;

namespace tw::ui {

/// A program's commands, its score and its check, above what its baseline printed.
class ProgramFields : public QWidget {
    Q_OBJECT

public:
    ProgramFields();

    const ProgramDraft& draft() const { return draft_; }
    void present(const ProgramDraft& draft);
    /// In the order in which Tab should visit them.
    QWidgetList controls() const { return controls_; }
    /// With the last match of the score's pattern selected.
    void showOutput(const QString& output);

signals:
    void edited();

private:
    QLineEdit* fieldFor(const char* object, const QString& spoken, const QString& hint,
                        std::string ProgramDraft::* member);
    QComboBox* choiceFor(const char* object, const QString& spoken, const QList<std::pair<QString, QString>>& choices,
                         std::string ProgramDraft::* member);

    ProgramDraft draft_;
    std::vector<std::pair<QLineEdit*, std::string ProgramDraft::*>> texts_;
    std::vector<std::pair<QComboBox*, std::string ProgramDraft::*>> choices_;
    QWidgetList controls_;
    QPlainTextEdit* output_;
};

} // namespace tw::ui
