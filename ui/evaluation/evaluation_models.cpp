#include "ui/evaluation/evaluation_models.h"

#include "engine/actions/evaluate/latency_charts.h"
#include "ui/common/format.h"
#include "ui/common/theme.h"

#include <QLocale>

#include <cmath>

namespace tw::ui {
namespace {

bool isTie(const LayerTiming& layer) {
    return std::abs(layer.baseline.seconds - layer.tuned.seconds) <=
           std::hypot(layer.baseline.error, layer.tuned.error);
}

QString helpFor(const LayerTiming& layer) {
    const QString config = layer.trial          ? QString("It has the config of trial %1.").arg(*layer.trial)
                           : layer.task.empty() ? "It is no task, so there is nothing to tune."
                                                : "Its task is not tuned yet.";
    return QString("%1 (%2)\nBaseline: %3\nTuned: %4\n%5")
        .arg(qtText(layer.name), qtText(layer.op), qtText(analysis::latencyText(layer.baseline)),
             qtText(analysis::latencyText(layer.tuned)), config);
}

} // namespace

QString errorText(double error) {
    return error == 0 ? "0" : QLocale().toString(error, 'e', 1);
}

LayerModel::LayerModel(QObject* parent)
    : TableModel({{"#", true, "The order in which the layers run"},
                  {"Layer"},
                  {"Operators"},
                  {"Baseline", true},
                  {"Tuned", true},
                  {"Speedup", true, "A tie is a difference within the error bars"},
                  {"Share", true, "Of the tuned model's time"}},
                 parent) {}

void LayerModel::setLayers(std::vector<LayerTiming> layers) {
    beginResetModel();
    layers_ = std::move(layers);
    total_ = 0;
    for (const LayerTiming& layer : layers_) {
        total_ += layer.tuned.seconds;
    }
    endResetModel();
}

QVariant LayerModel::valueOf(int row, int column) const {
    const LayerTiming& layer = layers_[row];
    switch (column) {
    case Number:
        return row + 1;
    case Name:
        return qtText(layer.name);
    case Operator:
        return qtText(layer.op);
    case Baseline:
        return layer.baseline.seconds;
    case Tuned:
        return layer.tuned.seconds;
    case Speedup:
        return layer.task.empty() || layer.tuned.seconds <= 0 ? 0 : layer.baseline.seconds / layer.tuned.seconds;
    default:
        return total_ > 0 ? layer.tuned.seconds / total_ : 0;
    }
}

QVariant LayerModel::cell(int row, int column, int role) const {
    if (role == Qt::ToolTipRole) {
        return plainToolTip(helpFor(layers_[row]));
    }
    if (role != Qt::DisplayRole) {
        return role == sortRole ? valueOf(row, column) : QVariant();
    }
    const QVariant value = valueOf(row, column);
    switch (column) {
    case Baseline:
    case Tuned:
        return timeText(value.toDouble());
    case Speedup:
        return value.toDouble() <= 0 ? noValue() : isTie(layers_[row]) ? "tie" : gainText(value.toDouble());
    case Share:
        return percentText(value.toDouble());
    default:
        return value.toString();
    }
}

OutputModel::OutputModel(QObject* parent)
    : TableModel({{"Output"},
                  {"Shape"},
                  {"From expected", true, "The tuned model against the file that was given"},
                  {"From baselines", true, "The tuned model against the one with the baselines"},
                  {"Verdict", false, "Only an output with expected values can agree"}},
                 parent) {}

void OutputModel::setOutputs(std::vector<OutputCheck> outputs) {
    beginResetModel();
    outputs_ = std::move(outputs);
    endResetModel();
}

QVariant OutputModel::cell(int row, int column, int role) const {
    const OutputCheck& output = outputs_[row];
    if (role == Qt::ForegroundRole && output.differs()) {
        return colors().failure;
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    QStringList sizes;
    for (const std::int64_t size : output.shape) {
        sizes << QString::number(size);
    }
    const QStringList cells{qtText(output.name), sizes.join("×"), output.error ? errorText(*output.error) : noValue(),
                            errorText(output.errorToBaseline),
                            output.differs() ? "Differs"
                            : output.agrees  ? "Agrees"
                                             : "Not checked"};
    return cells[column];
}

} // namespace tw::ui
