#pragma once

#include "engine/study/records.h"

#include <QFileDialog>

class QComboBox;
class QFormLayout;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

// Parts that several dialogs share.
namespace tw::ui {

/// Asks for a file without a nested event loop. AnyFile asks for one to write.
void chooseFile(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
                const QString& start, const std::function<void(const QString&)>& chosen);

/// Puts "Browse…" beside the field.
QLayout* withBrowseButton(QLineEdit* field, const std::function<void()>& browse);

/// The field's path, made absolute, or empty.
QString pathIn(const QLineEdit* field);

/// Cancel and the given button, in the system's order.
QWidget* dialogButtons(QDialog* dialog, QPushButton* accept, const QString& rejectText = "Cancel");

/// The box under a heading, with a button that copies it.
QWidget* commandLineBox(QPlainTextEdit* command);

QFormLayout* makeForm();
/// `row` holds the field and what stands beside it, if anything does.
void addField(QFormLayout* form, const QString& title, QWidget* field, QLayout* row = nullptr);

/// An amount, and what it counts.
class BudgetField : public QWidget {
    Q_OBJECT

public:
    BudgetField();

    Budget budget() const;
    /// Shows the first of its limits.
    void setBudget(const Budget& budget);

signals:
    void changed();

private:
    QSpinBox* amount_;
    QComboBox* unit_;
};

/// Asks how much longer to tune.
class BudgetDialog : public QDialog {
public:
    BudgetDialog(const Budget& suggestion, QWidget* parent);
    Budget budget() const { return field_->budget(); }

private:
    BudgetField* field_;
};

} // namespace tw::ui
