#include "ui/evaluation/evaluation_results.h"

#include "engine/actions/evaluate/latency_charts.h"
#include "ui/analysis/chart_plot.h"
#include "ui/analysis/plot_frame.h"
#include "ui/common/widgets.h"
#include "ui/evaluation/evaluation_models.h"
#include "ui/session/study_controller.h"

#include <QHeaderView>
#include <QSortFilterProxyModel>

#include <algorithm>

namespace tw::ui {

EvaluationResults::EvaluationResults(StudyController* controller)
    : controller_(controller), latency_(new PlotFrame("latency")), slowestChart_(new PlotFrame("slowest-layers")),
      layers_(new LayerModel(this)), outputs_(new OutputModel(this)) {
    latency_->addChart();
    slowestChart_->addChart();
    connect(slowestChart_->plot(), &ChartPlot::rowClicked, this, [this](int row) { selectLayer(slowest_.at(row)); });
    addView(latency_, "Latency", "showLatency", "The whole model, with the baselines and tuned");
    addView(slowestChart_, "Slowest layers", "showSlowestLayers", "Where the tuned model spends its time");
    addView(buildLayerTable(), "All layers", "showLayers", "Each layer, timed in its place among the others");
    addView(buildOutputTable(), "Outputs", "showOutputs", "Whether the tuned model computes the right values");
}

QWidget* EvaluationResults::buildLayerTable() {
    auto* sorted = new QSortFilterProxyModel(this);
    sorted->setSourceModel(layers_);
    sorted->setSortRole(LayerModel::sortRole);
    auto* table = named(new Table(sorted), "layerTable", "Layers");
    table->sortByColumn(LayerModel::Number, Qt::AscendingOrder);
    table->setSortingEnabled(true);
    table->horizontalHeader()->setSectionResizeMode(LayerModel::Name, QHeaderView::Stretch);
    table->fitColumn(LayerModel::Number, "888");
    table->horizontalHeader()->setSectionResizeMode(LayerModel::Operator, QHeaderView::Stretch);
    for (const int column : {LayerModel::Baseline, LayerModel::Tuned, LayerModel::Speedup, LayerModel::Share}) {
        table->fitColumn(column, "Speedup");
    }
    connect(table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this, sorted](const QModelIndex& row) {
                if (row.isValid()) {
                    selectLayer(sorted->mapToSource(row).row());
                }
            });
    return table;
}

QWidget* EvaluationResults::buildOutputTable() {
    auto* table = named(new Table(outputs_), "outputTable", "Outputs");
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    auto* frame = new PlotFrame("outputs");
    frame->setBody(table);
    frame->showBody("Errors of the tuned model",
                    "An error is the largest difference, as a fraction of the values' scale. The tolerance is " +
                        errorText(EvaluationRequest().tolerance) + '.');
    return frame;
}

void EvaluationResults::setEvaluation(const Evaluation& evaluation) {
    evaluation_ = evaluation;
    layers_->setLayers(evaluation.layers);
    outputs_->setOutputs(evaluation.outputs);
    const QString subtitle = qtPath(evaluation.model.filename()) + " · " + qtText(evaluation.cpu);
    latency_->setSubtitle(subtitle);
    slowestChart_->setSubtitle(subtitle);
    latency_->showChart(analysis::latencyChart(evaluation));
    showSlowestLayers();
}

void EvaluationResults::showSlowestLayers() {
    constexpr int linesAround = 8;
    const int rows = std::max((height() / fontMetrics().height() - linesAround) / 2, 2);
    slowest_ = analysis::slowestLayers(evaluation_, rows);
    slowestChart_->showChart(analysis::layerChart(evaluation_, slowest_));
}

void EvaluationResults::resizeEvent(QResizeEvent* event) {
    ViewStack::resizeEvent(event);
    showSlowestLayers();
}

void EvaluationResults::selectLayer(std::size_t layer) {
    const std::int64_t trial = evaluation_.layers.at(layer).trial.value_or(0);
    controller_->selection()->revealTrial(controller_->data()->indexOfTrial(trial));
}

} // namespace tw::ui
