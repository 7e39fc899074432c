#pragma once

#include <QFrame>
#include <QPersistentModelIndex>

class QComboBox;
class QLabel;
class QLineEdit;

namespace tw::ui {

class Selection;
class StudyData;
class Table;
class TrialModel;

/// The table of trials, and the controls of the shared filter.
class TrialPanel : public QFrame {
public:
    TrialPanel(const StudyData* data, Selection* selection);

    void focusFilter();

private:
    void applyFilter();
    void followSelection();
    void holdScrollPosition();
    void refresh();

    const StudyData* data_;
    Selection* selection_;
    TrialModel* model_;
    Table* table_;
    QComboBox* status_;
    QLineEdit* words_;
    QLabel* count_;
    /// The top row from before new trials were inserted.
    QPersistentModelIndex anchor_;
};

} // namespace tw::ui
