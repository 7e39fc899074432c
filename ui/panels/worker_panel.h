#pragma once

#include <QFrame>

class QComboBox;

namespace tw::ui {

class StudyData;
class Table;
class WorkerModel;

/// A timeline of what each builder and device is doing.
class WorkerPanel : public QFrame {
public:
    explicit WorkerPanel(const StudyData* data);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    const StudyData* data_;
    WorkerModel* model_;
    Table* table_;
    QComboBox* stretch_;
};

} // namespace tw::ui
