#include "ui/models/workload_models.h"

#include <QRegularExpression>

namespace tw::ui {
namespace {

QString taskText(const TaskEntry& task, int column) {
    const auto gflops = task.best ? gflopsOf(task.task.flop, task.best->trial.seconds) : std::nullopt;
    switch (column) {
    case TaskModel::Name:
        return task.name.title;
    case TaskModel::Count:
        return countText(task.task.count);
    case TaskModel::Work:
        return task.task.flop ? flopText(static_cast<double>(*task.task.flop)) : noValue();
    case TaskModel::Share:
        return task.task.flop ? percentText(task.share) : noValue();
    case TaskModel::Gflops:
        if (!gflops) {
            return task.failures > 0 && !task.best ? "failed" : noValue();
        }
        return (usesShortcut(task.best->trial.config) ? "◆ " : "") + roundedText(*gflops);
    case TaskModel::Gain:
        if (task.best && task.best->verdict && task.best->speedup && !task.best->verdict->gain()) {
            return "none";
        }
        return task.best && task.best->speedup ? gainText(*task.best->speedup) : noValue();
    default:
        return countText(static_cast<std::int64_t>(task.trials.size()));
    }
}

QString taskToolTip(const TaskEntry& task) {
    QStringList lines{qtText(task.task.spec),
                      QString("Used %1; %2 of the work").arg(timesText(task.task.count), percentText(task.share))};
    if (task.best) {
        lines << verdictOf(task);
    }
    if (task.failures > 0) {
        lines << countText(task.failures, "failed trial");
    }
    if (task.best && usesShortcut(task.best->trial.config)) {
        lines << shortcutNote();
    }
    return plainToolTip(lines.join('\n'));
}

} // namespace

QString verdictOf(const TaskEntry& task) {
    if (!task.best) {
        return task.trials.empty() ? "No result yet" : "No trial has succeeded";
    }
    static const QRegularExpression times("(?<=\\d)x\\b");
    const QString text = qtText(verdictText(*task.best)).replace(times, "×");
    return text.left(1).toUpper() + text.mid(1);
}

TaskModel::TaskModel(const StudyData* data, QObject* parent)
    : TableModel({{"Task"},
                  {"Count", true, "How often the workload uses the task"},
                  {"Work a call", true},
                  {"Share", true, "Of the FLOP of all tasks"},
                  {"GFLOPS", true, "Of the best trial"},
                  {"Gain", true, "The baseline's time divided by the best time"},
                  {"Trials", true}},
                 parent),
      data_(data) {
    connect(data, &StudyData::aboutToReset, this, &TaskModel::beginResetModel);
    connect(data, &StudyData::wasReset, this, &TaskModel::endResetModel);
    connect(data, &StudyData::changed, this, [this] {
        if (rowCount() > 0) {
            emit dataChanged(index(0, Gflops), index(rowCount() - 1, Trials));
        }
    });
}

int TaskModel::rows() const {
    return static_cast<int>(data_->tasks().size()) + totalRows();
}

QVariant TaskModel::cell(int row, int column, int role) const {
    if (taskAt(row) < 0) {
        return totalCell(column, role);
    }
    const TaskEntry& task = data_->tasks()[taskAt(row)];
    switch (role) {
    case Qt::DisplayRole:
        return taskText(task, column);
    case detailRole:
    case Qt::AccessibleDescriptionRole:
        return task.name.detail;
    case Qt::ToolTipRole:
        return taskToolTip(task);
    default:
        return {};
    }
}

QVariant TaskModel::totalCell(int column, int role) const {
    const StudyData::Total& total = data_->total();
    if (role == detailRole) {
        return total.seconds ? "estimated from their sum" : countText(std::ssize(data_->tasks()), "distinct kernel");
    }
    if (role != Qt::DisplayRole) {
        return role == Qt::ToolTipRole && total.seconds ? plainToolTip(estimateNote()) : QVariant();
    }
    switch (column) {
    case Name:
        return "All tasks";
    case Count:
        return QString();
    case Work:
        return flopText(total.flop);
    case Share:
        return percentText(1);
    case Gflops:
        return total.seconds && total.flop > 0 ? roundedText(total.flop / *total.seconds / 1e9) : noValue();
    case Gain:
        return total.seconds && total.baselineSeconds ? gainText(*total.baselineSeconds / *total.seconds) : noValue();
    default:
        return countText(std::ssize(data_->trials()));
    }
}

SkippedModel::SkippedModel(const StudyData* data, QObject* parent)
    : TableModel({{"Node, and why it is no task"}}, parent), data_(data) {
    connect(data, &StudyData::aboutToReset, this, &SkippedModel::beginResetModel);
    connect(data, &StudyData::wasReset, this, &SkippedModel::endResetModel);
}

int SkippedModel::rows() const {
    return static_cast<int>(data_->skipped().size());
}

QVariant SkippedModel::cell(int row, int /*column*/, int role) const {
    const SkippedNode& node = data_->skipped()[row];
    const QString title = qtText(node.op) + " · " + qtText(node.node);
    switch (role) {
    case Qt::DisplayRole:
        return title;
    case detailRole:
    case Qt::AccessibleDescriptionRole:
        return qtText(node.reason);
    case Qt::ToolTipRole:
        return plainToolTip(title + '\n' + qtText(node.reason));
    default:
        return {};
    }
}

} // namespace tw::ui
