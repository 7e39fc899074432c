#include "ui/models/workload_models.h"

#include "engine/base/text.h"
#include "ui/models/all_tasks.h"

#include <QCollator>
#include <QRegularExpression>

namespace tw::ui {

QString steeringText(const TaskProgress& steering) {
    QStringList parts;
    if (steering.skipped || steering.favoured) {
        parts << (steering.skipped ? "skipped" : "favoured");
    }
    if (!steering.pins.empty()) {
        parts << "pinned " + qtText(textOf(steering.pins));
    }
    if (!steering.edits.excluded.empty()) {
        parts << "without " + qtText(textOf(steering.edits.excluded));
    }
    return capitalised(parts.join(", "));
}

namespace {

template <typename Number>
std::optional<double> asReal(const std::optional<Number>& number) {
    return number ? std::optional(static_cast<double>(*number)) : std::nullopt;
}

std::optional<double> taskNumberOf(const TaskEntry& task, const StudyData::Total& total, int column) {
    const std::optional<double> seconds = task.best ? task.best->trial.seconds : std::nullopt;
    const auto count = static_cast<double>(task.task.count);
    switch (column) {
    case TaskModel::Count:
        return count;
    case TaskModel::Work:
        return asReal(task.task.flop);
    case TaskModel::WorkShare:
        return task.task.flop ? std::optional(task.share) : std::nullopt;
    case TaskModel::TimeShare:
        return seconds && total.seconds ? std::optional(*seconds * count / (*total.seconds - total.otherLayersSeconds))
                                        : std::nullopt;
    case TaskModel::Gflops:
        return gflopsOf(task.task.flop, seconds);
    case TaskModel::Time:
        return seconds ? std::optional(unitOf(task.task).measured().valueOf(*seconds)) : std::nullopt;
    case TaskModel::Gain:
        return task.best ? task.best->lead().speedup() : std::nullopt;
    default:
        return static_cast<double>(task.trials.size());
    }
}

std::optional<double> taskNumberOfAll(const StudyData& data, int column) {
    const StudyData::Total& total = data.total();
    switch (column) {
    case TaskModel::Work:
        return data.countsFlop() ? std::optional(total.flop) : std::nullopt;
    case TaskModel::Gflops:
        return total.seconds && data.countsFlop()
                   ? std::optional(total.flop / (*total.seconds - total.otherLayersSeconds) / 1e9)
                   : std::nullopt;
    case TaskModel::Time:
        return total.seconds ? std::optional(data.measuredUnit().valueOf(*total.seconds)) : std::nullopt;
    case TaskModel::Gain:
        return gainOfAllTasks(data);
    case TaskModel::Trials:
        return static_cast<double>(data.trials().size());
    default:
        return std::nullopt;
    }
}

QString taskCellText(double number, int column, const StudyData& data) {
    switch (column) {
    case TaskModel::Work:
        return flopText(number);
    case TaskModel::WorkShare:
    case TaskModel::TimeShare:
        return percentText(number);
    case TaskModel::Gflops:
        return roundedText(number);
    case TaskModel::Time:
        return scoreText({number, data.measuredUnit()});
    case TaskModel::Gain:
        return gainText(number);
    default:
        return countText(static_cast<std::int64_t>(number));
    }
}

QString taskToolTip(const TaskEntry& task) {
    QStringList lines{qtText(task.task.spec), capitalised(useOf(task)), steeringText(task.steering)};
    if (task.best) {
        lines << verdictOf(task);
    }
    if (task.failures > 0) {
        lines << countText(task.failures, "failed trial");
    }
    if (task.best && usesShortcut(task.best->trial.config)) {
        lines << shortcutNote();
    }
    lines.removeAll(QString());
    return plainToolTip(lines.join('\n'));
}

Cells skippedCells(const SkippedNode& node) {
    const QString title = qtText(node.op) + " · " + qtText(node.node);
    return {Cell{.text = title, .help = title + '\n' + qtText(node.reason), .detail = qtText(node.reason)}};
}

} // namespace

QString verdictOf(const TaskEntry& task) {
    if (!task.best) {
        return task.trials.empty() ? "No result yet" : "No trial has succeeded";
    }
    if (task.best->conditions.imported()) {
        return "Best: " + costText(task.task, task.best->lead().seconds);
    }
    static const QRegularExpression times("(?<=\\d)x\\b");
    return capitalised(qtText(verdictText(*task.best)).replace(times, "×"));
}

QString gainOf(const TaskEntry& task) {
    if (!task.best || !task.best->lead().baseline) {
        return noValue();
    }
    const Lead& lead = task.best->lead();
    return lead.verified && !lead.gained() ? "none" : gainText(*lead.speedup());
}

QString useOf(const TaskEntry& task) {
    const QString use = "used " + timesText(task.task.count);
    return task.task.flop ? use + " · " + percentText(task.share) + " of the work" : use;
}

TaskModel::TaskModel(const StudyData* data, QObject* parent)
    : TableModel({{"Task"},
                  {"Count", true, "How often the workload uses the task"},
                  {"Work a call", true},
                  {"Share", true, "Of the FLOP of all tasks"},
                  {"Share", true, "Of the time of all tasks, each with its best kernel"},
                  {"GFLOPS", true, "Of the best trial"},
                  {"Time", true, "For one call of the best trial"},
                  {"Gain", true, "The baseline's time divided by the best time"},
                  {"Trials", true}},
                 parent),
      data_(data) {
    setTitle(Time, data->measuredUnit().quantity());
    connect(data, &StudyData::aboutToReset, this, &TaskModel::beginResetModel);
    connect(data, &StudyData::wasReset, this, [this] {
        endResetModel();
        setTitle(Time, data_->measuredUnit().quantity());
    });
    connect(data, &StudyData::changed, this, [this] {
        if (rowCount() > 0) {
            emit dataChanged(index(0, Name), index(rowCount() - 1, Trials));
        }
    });
}

int TaskModel::rows() const {
    return static_cast<int>(data_->tasks().size()) + totalRows();
}

std::optional<double> TaskModel::numberAt(int row, int column) const {
    return taskAt(row) < 0 ? taskNumberOfAll(*data_, column)
                           : taskNumberOf(data_->tasks()[taskAt(row)], data_->total(), column);
}

QString TaskModel::text(int row, int column) const {
    const TaskEntry& task = data_->tasks()[taskAt(row)];
    if (column == Name || column == Gain) {
        return column == Name ? task.name.title : gainOf(task);
    }
    const std::optional<double> number = numberAt(row, column);
    if (!number) {
        return (column == Gflops || column == Time) && task.failures > 0 && !task.best ? "failed" : noValue();
    }
    const bool shortcut = column == Gflops && task.best && usesShortcut(task.best->trial.config);
    return (shortcut ? "◆ " : "") + taskCellText(*number, column, *data_);
}

QVariant TaskModel::cell(int row, int column, int role) const {
    if (taskAt(row) < 0) {
        return totalCell(column, role);
    }
    const TaskEntry& task = data_->tasks()[taskAt(row)];
    switch (role) {
    case Qt::DisplayRole:
        return text(row, column);
    case detailRole:
        return task.name.detail;
    case badgeRole:
        return steeringText(task.steering);
    case Qt::AccessibleDescriptionRole:
        return (steeringText(task.steering) + ' ' + task.name.detail).trimmed();
    case Qt::ForegroundRole:
        return task.steering.skipped ? colors().muted : QVariant();
    case Qt::ToolTipRole:
        return taskToolTip(task);
    default:
        return {};
    }
}

QVariant TaskModel::totalCell(int column, int role) const {
    const StudyData::Total& total = data_->total();
    if (role == detailRole) {
        return total.seconds            ? "estimated from their sum"
               : gainOfAllTasks(*data_) ? "geometric mean of their gains"
                                        : countText(std::ssize(data_->tasks()), "distinct kernel");
    }
    if (role != Qt::DisplayRole) {
        return role == Qt::ToolTipRole && total.seconds ? plainToolTip(estimateNote()) : QVariant();
    }
    if (column == Name || column == Count || column == WorkShare || column == TimeShare) {
        return column == Name ? "All tasks" : "";
    }
    const std::optional<double> number = taskNumberOfAll(*data_, column);
    return number ? taskCellText(*number, column, *data_) : noValue();
}

SkippedModel::SkippedModel(const StudyData* data, QObject* parent)
    : CellModel({{"Node, and why it is no task"}}, parent) {
    const auto fill = [this, data] { setRows(transformed(data->skipped(), skippedCells)); };
    fill();
    connect(data, &StudyData::wasReset, this, fill);
}

WorkloadProxy::WorkloadProxy(TableModel* source)
    : QSortFilterProxyModel(source), tasks_(dynamic_cast<const TaskModel*>(source)) {
    QSortFilterProxyModel::setSourceModel(source);
    setFilterCaseSensitivity(Qt::CaseInsensitive);
}

bool WorkloadProxy::lessThan(const QModelIndex& left, const QModelIndex& right) const {
    // Qt swaps the two for a descending order. What stays on top, or at the bottom, must undo that.
    const bool ascending = sortOrder() == Qt::AscendingOrder;
    if (tasks_ != nullptr && std::min(tasks_->taskAt(left.row()), tasks_->taskAt(right.row())) < 0) {
        return (left.row() < right.row()) == ascending;
    }
    if (tasks_ == nullptr || left.column() == TaskModel::Name) {
        QCollator collator;
        collator.setNumericMode(true);
        return collator.compare(left.data().toString(), right.data().toString()) < 0;
    }
    const auto one = tasks_->numberAt(left.row(), left.column());
    const auto other = tasks_->numberAt(right.row(), right.column());
    return one.has_value() == other.has_value() ? one < other : one.has_value() == ascending;
}

bool WorkloadProxy::filterAcceptsRow(int row, const QModelIndex& /*parent*/) const {
    const QModelIndex first = sourceModel()->index(row, 0);
    // Nobody has a "×" on the keyboard.
    const QString text = first.data().toString() + ' ' + first.data(detailRole).toString();
    return (tasks_ != nullptr && tasks_->taskAt(row) < 0) || text.contains(filterRegularExpression()) ||
           QString(text).replace("×", "x").contains(filterRegularExpression());
}

} // namespace tw::ui
