#pragma once

#include "ui/models/selection.h"

#include <QFrame>
#include <QPersistentModelIndex>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tw::ui {

class Table;
class TrialModel;

/// The table of trials, and the controls of the shared filter.
class TrialPanel : public QFrame {
public:
    TrialPanel(const StudyData* data, Selection* selection);

    void focusFilter();
    Table* table() const { return table_; }

protected:
    /// A click with Ctrl picks the trial to compare with. The filter's problem follows the table's size.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void applyStatus();
    void applyText();
    void showProblem(const QString& problem);
    void placeProblem();
    void fitColumn(int column, const QString& sample);
    void showFilter();
    void followSelection();
    void holdScrollPosition();
    void refresh();

    const StudyData* data_;
    Selection* selection_;
    TrialModel* model_;
    Table* table_;
    QComboBox* status_;
    QLineEdit* words_;
    QPushButton* subset_;
    QLabel* count_;
    /// It lies over the table, so that nothing moves when it appears.
    QLabel* problem_;
    /// The words and the condition that the text box stands for. A text that was refused stands for the last good ones.
    std::pair<QStringList, QString> typed_;
    /// The top row from before new trials were inserted.
    QPersistentModelIndex anchor_;
};

} // namespace tw::ui
