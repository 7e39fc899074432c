#pragma once

#include <QFrame>

class QLineEdit;
class QTabWidget;

namespace tw::ui {

class Selection;
class StudyData;
class Table;
class TaskModel;
class WorkloadProxy;

/// The tasks, and the nodes that are not tuned.
class WorkloadPanel : public QFrame {
public:
    /// With a selection it shows results and picks a task. Without one it previews the work.
    WorkloadPanel(const StudyData* data, Selection* selection);

    Table* table() const { return tasks_; }

protected:
    /// A narrow list shows one figure for each task.
    void resizeEvent(QResizeEvent* event) override;

private:
    Table* addTable(WorkloadProxy* proxy, const char* object, const QString& spoken);
    void offerFilter();
    void arrange();
    void chooseColumns();
    bool showsColumn(int column) const;
    void shareSelection();
    void followSelection();

    const StudyData* data_;
    Selection* selection_;
    TaskModel* model_;
    WorkloadProxy* proxy_;
    QTabWidget* tabs_;
    QLineEdit* filter_;
    Table* tasks_;
};

} // namespace tw::ui
