#pragma once

#include "engine/actions/start/kernel_draft.h"

#include <QWidget>

#include <functional>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QScrollArea;

namespace tw::ui {

class ProgramFields;

/// A control for each field of a draft. It knows nothing of files.
class KernelFields : public QWidget {
    Q_OBJECT

public:
    KernelFields();

    const KernelDraft& draft() const { return draft_; }
    /// The control that has the focus keeps it.
    void present(const KernelDraft& draft);
    ProgramFields* program() const { return program_; }
    void offerEntries(const QStringList& names);
    /// Each compiler's name, and its version.
    void offerCompilers(const QList<std::pair<QString, QString>>& compilers);

signals:
    void edited();
    /// The arguments should be proposed anew, for the draft's entry.
    void proposalWanted();

private:
    QLineEdit* fieldFor(const QString& object, const QString& spoken, const std::function<std::string&()>& text);
    QComboBox* choiceFor(const QString& object, const QString& spoken, const QStringList& choices,
                         const std::function<std::string&()>& text);
    QLayout* topFields();
    void showKnobs();
    void showArguments();
    void showCompiler();
    void compareCompilers(bool compares);
    void chainTabs();

    KernelDraft draft_;
    QComboBox* entry_;
    QComboBox* compiler_;
    QCheckBox* compare_;
    QPlainTextEdit* constraints_;
    QPushButton* addKnob_;
    QPushButton* propose_;
    QScrollArea* knobs_;
    QScrollArea* arguments_;
    ProgramFields* program_;
    /// All that only a source has.
    QWidgetList forSource_;
    std::vector<std::pair<QLineEdit*, std::string KernelDraft::*>> texts_;
    QStringList compilers_;
    /// The labels and fields that only one kind of source has.
    QWidgetList forC_;
    QWidgetList forGpu_;
};

} // namespace tw::ui
