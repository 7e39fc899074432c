#pragma once

#include "engine/actions/evaluate/evaluation.h"
#include "ui/analysis/view_stack.h"

namespace tw::ui {

class LayerModel;
class OutputModel;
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
    LayerModel* layers_;
    OutputModel* outputs_;
};

} // namespace tw::ui
