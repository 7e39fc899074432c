#pragma once

#include "engine/actions/evaluate/evaluation.h"
#include "ui/plots/view_stack.h"

namespace tw::ui {

class CellModel;
class PlotFrame;
class StudyController;

/// An evaluation as charts and tables. A click on a layer selects the trial whose config it has.
class EvaluationResults : public ViewStack {
public:
    explicit EvaluationResults(StudyController* controller);

    void setEvaluation(const Evaluation& evaluation);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* buildLayerTable();
    QWidget* buildOutputTable();
    void showSlowestLayers();
    void selectLayer(std::size_t layer);

    StudyController* controller_;
    Evaluation evaluation_;
    std::vector<std::size_t> slowest_;
    PlotFrame* latency_;
    PlotFrame* slowestChart_;
    PlotFrame* outputFrame_ = nullptr;
    CellModel* layers_ = nullptr;
    CellModel* outputs_ = nullptr;
};

/// Such as "2.4e-07".
QString errorText(double error);

} // namespace tw::ui
