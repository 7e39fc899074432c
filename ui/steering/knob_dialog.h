#pragma once

#include "engine/tuning/steering/control.h"

#include <QDialog>

class QComboBox;
class QGridLayout;
class QLineEdit;
class QPlainTextEdit;

namespace tw::ui {

class BudgetField;
class MessageBar;
class StudyController;

/// A task's knobs, to try a config of one's own or to pin some and search the rest. It stays open until the run has
/// agreed, so that a refusal costs no typing.
class KnobDialog : public QDialog {
    Q_OBJECT

public:
    enum class Purpose { Try, Pin };

    /// A config to try starts from `trial`, which may be Selection::none.
    KnobDialog(StudyController* controller, Purpose purpose, int task, int trial, QWidget* parent);

signals:
    /// Just before the run is asked to try it.
    void trying(const tw::Config& config);

private:
    void buildLayout(const QString& title, const QString& explanation);
    void showKnobs(const Space& space);
    void writeText();
    void readText();
    void check();
    void submit();
    void startRun();
    void showProblem(const QString& message);
    Control control() const;

    StudyController* controller_;
    Purpose purpose_;
    std::string task_;
    /// The trial's config, beside which the choices are shown.
    Config origin_;
    /// The whole config that the text stands for, once it has been found valid.
    Config checked_;
    std::vector<std::pair<QString, QComboBox*>> knobs_;
    /// Raised by each edit, so that the answers to earlier ones are dropped.
    int edition_ = 0;

    QGridLayout* grid_;
    QLineEdit* text_;
    BudgetField* budget_;
    QPlainTextEdit* command_;
    MessageBar* problem_;
    QPushButton* submit_;
};

} // namespace tw::ui
