#pragma once

#include <QFrame>
#include <QPersistentModelIndex>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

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
    Table* table() const { return table_; }

protected:
    /// A click with Ctrl picks the trial to compare with.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void applyFilter();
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
    /// The top row from before new trials were inserted.
    QPersistentModelIndex anchor_;
};

} // namespace tw::ui
