#pragma once

#include "engine/results/run.h"
#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/session/places.h"

#include <QFileDialog>

class QComboBox;
class QFormLayout;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

// Parts that several dialogs share.
namespace tw::ui {

/// Asks for a file without a nested event loop. AnyFile asks for one to write.
QFileDialog* chooseFile(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
                        const QString& start, const std::function<void(const QString&)>& chosen);

void chooseFiles(QWidget* parent, const QString& title, const QString& filter, const QString& start,
                 const std::function<void(const QStringList&)>& chosen);

/// If the problem is that the model is gone or has changed, adds a button to the bar that asks where the model is.
void offerToLocateModel(MessageBar* bar, const Problem& problem, const std::function<void(const QString&)>& located);

/// Puts "Browse…" beside the field.
QLayout* withBrowseButton(QLineEdit* field, const std::function<void()>& browse);

/// The field's path, made absolute, or empty.
QString pathIn(const QLineEdit* field);

/// The box under a heading, with a button that copies it.
QWidget* commandLineBox(QPlainTextEdit* command);

QFormLayout* makeForm();
/// `row` holds the field and what stands beside it, if anything does.
void addField(QFormLayout* form, const QString& title, QWidget* field, QLayout* row = nullptr);

/// Ends in room for messages, and in Cancel and one other button in the system's order. Closing deletes it.
class Dialog : public QDialog {
public:
    /// The objects name the dialog and its messages for tests. Without the latter it keeps no room for any.
    Dialog(QWidget* parent, const QString& title, const char* object, const char* messageObject, QPushButton* accept);
    void layOut(std::vector<Part> parts, int spacing, const QString& rejectText = "Cancel");

    MessageBar* messages() const { return messages_; }
    QPushButton* acceptButton() const { return accept_; }

protected:
    /// A wide dialog has its messages beside the buttons.
    void showEvent(QShowEvent* event) override;

private:
    QBoxLayout* footer_ = nullptr;
    MessageBar* messages_;
    QPushButton* accept_;
};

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

} // namespace tw::ui
