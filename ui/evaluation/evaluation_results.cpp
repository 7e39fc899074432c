#include "ui/evaluation/evaluation_results.h"

#include "engine/actions/evaluate/latency_charts.h"
#include "engine/base/text.h"
#include "engine/trial/messages/model_messages.h"
#include "ui/common/cell_model.h"
#include "ui/common/widgets.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/plot_frame.h"
#include "ui/session/study_controller.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tw::ui {
namespace {

Cells layerCells(const LayerTiming& layer, int number, double totalSeconds) {
    const double before = layer.baseline.seconds, after = layer.tuned.seconds;
    const double speedup = layer.task.empty() || after <= 0 ? 0 : before / after;
    const bool tie = std::abs(before - after) <= std::hypot(layer.baseline.error, layer.tuned.error);
    const double share = totalSeconds > 0 ? after / totalSeconds : 0;
    Cells cells{{QString::number(number), number},
                {qtText(layer.name)},
                {qtText(layer.op)},
                {timeText(before), before},
                {timeText(after), after},
                {speedup <= 0 ? noValue()
                 : tie        ? "tie"
                              : gainText(speedup),
                 speedup},
                {percentText(share), share}};
    const QString config = layer.trial          ? QString("It has the config of trial %1.").arg(*layer.trial)
                           : layer.task.empty() ? "It is no task, so there is nothing to tune."
                                                : "Its task is not tuned yet.";
    const QString help = QString("%1 (%2)\nBaseline: %3\nTuned: %4\n%5")
                             .arg(qtText(layer.name), qtText(layer.op), qtText(analysis::latencyText(layer.baseline)),
                                  qtText(analysis::latencyText(layer.tuned)), config);
    for (Cell& cell : cells) {
        cell.help = help;
    }
    return cells;
}

Cells outputCells(const OutputCheck& output) {
    Cells cells{{qtText(output.name)},
                {qtText(join(output.shape, "×", std::identity()))},
                {output.error ? errorText(*output.error) : noValue()},
                {errorText(output.errorToBaseline)},
                {output.differs() ? "Differs"
                 : output.agrees  ? "Agrees"
                                  : "Not checked"},
                {!output.error ? noValue() : QString(output.isAgainstPeer ? peerName : "A file")}};
    for (Cell& cell : cells) {
        cell.color = output.differs() ? &Colors::failure : nullptr;
    }
    return cells;
}

} // namespace

QString errorText(double error) {
    return error == 0 ? "0" : QLocale().toString(error, 'e', 1);
}

EvaluationResults::EvaluationResults(StudyController* controller)
    : controller_(controller), latency_(new PlotFrame("latency")), slowestChart_(new PlotFrame("slowest-layers")) {
    latency_->addChart();
    slowestChart_->addChart();
    connect(slowestChart_->plot(), &ChartCanvas::rowClicked, this, [this](int row) { selectLayer(slowest_.at(row)); });
    addView(latency_, "Latency", "showLatency", "The whole model, with the baselines and tuned");
    addView(slowestChart_, "Slowest layers", "showSlowestLayers", "Where the tuned model spends its time");
    addView(buildLayerTable(), "All layers", "showLayers", "Each layer, timed in its place among the others");
    addView(buildOutputTable(), "Outputs", "showOutputs", "Whether the tuned model computes the right values");
}

QWidget* EvaluationResults::buildLayerTable() {
    layers_ = new CellModel({{"#", true, "The order in which the layers run"},
                             {"Layer"},
                             {"Operators"},
                             {"Baseline", true},
                             {"Tuned", true},
                             {"Speedup", true, "A tie is a difference within the error bars"},
                             {"Share", true, "Of the tuned model's time"}},
                            this);
    QSortFilterProxyModel* sorted = layers_->sorted();
    auto* table = named(new Table(sorted), "layerTable", "Layers");
    table->sortFirstBy(0, Qt::AscendingOrder);
    table->fitColumns({"888", "", "", "Speedup", "Speedup", "Speedup", "Speedup"});
    connect(table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this, sorted](const QModelIndex& row) {
                if (row.isValid()) {
                    selectLayer(sorted->mapToSource(row).row());
                }
            });
    return table;
}

QWidget* EvaluationResults::buildOutputTable() {
    outputs_ =
        new CellModel({{"Output"},
                       {"Shape"},
                       {"From expected", true, "The tuned model against the file that was given, or else ONNX Runtime"},
                       {"From baselines", true, "The tuned model against the one with the baselines"},
                       {"Verdict", false, "Only an output with expected values can agree"},
                       {"Reference", false, "Where the expected values come from"}},
                      this);
    auto* table = named(new Table(outputs_), "outputTable", "Outputs");
    table->fitColumns(QStringList(outputs_->columnCount()));
    outputFrame_ = new PlotFrame("outputs");
    outputFrame_->setBody(table);
    return outputFrame_;
}

void EvaluationResults::setEvaluation(const Evaluation& evaluation) {
    // Otherwise the current row would move to a neighbour as rows go, and select a layer that is gone.
    layers_->setRows({});
    evaluation_ = evaluation;
    double total = 0;
    for (const LayerTiming& layer : evaluation.layers) {
        total += layer.tuned.seconds;
    }
    std::vector<Cells> layers(evaluation.layers.size());
    for (int row = 0; row < std::ssize(layers); ++row) {
        layers[row] = layerCells(evaluation.layers[row], row + 1, total);
    }
    layers_->setRows(std::move(layers));
    outputs_->setRows(transformed(evaluation.outputs, outputCells));
    outputFrame_->showBody("Errors of the tuned model",
                           "An error is the largest difference, as a fraction of the values' scale. The tolerance is " +
                               errorText(evaluation.tolerance) + '.');
    const QString subtitle = qtPath(evaluation.model.filename()) + " · " + qtText(evaluation.cpu) +
                             (evaluation.device == RunConditions().device ? "" : " · " + qtText(evaluation.device));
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
    controller_->selection()->revealTrialWithId(evaluation_.layers.at(layer).trial.value_or(0));
}

} // namespace tw::ui
