#pragma once

#include <QFrame>

class QCPGraph;
class QLabel;

namespace tw::ui {

class Canvas;
class Selection;
class StudyData;

/// A workload's estimated time as it falls, and where that time goes.
class EstimatePlot : public QFrame {
public:
    EstimatePlot(const StudyData* data, Selection* selection);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void fillLines();

    const StudyData* data_;
    Canvas* canvas_;
    QCPGraph* baseline_;
    QCPGraph* estimate_;
    QLabel* title_;
    QLabel* subtitle_;
    QWidget* bars_;
};

} // namespace tw::ui
