#pragma once

#include <QTabWidget>

namespace tw::ui {

class Selection;
class StudyData;
class Table;

/// The tasks, and the nodes that are not tuned.
class WorkloadPanel : public QTabWidget {
public:
    /// With a selection it shows results and picks a task. Without one it previews the work.
    WorkloadPanel(const StudyData* data, Selection* selection);

    void setEmptyText(const QString& text);

private:
    Table* tasks_;
};

} // namespace tw::ui
