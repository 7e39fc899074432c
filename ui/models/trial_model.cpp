#include "ui/models/trial_model.h"

#include "ui/common/theme.h"

#include <algorithm>

namespace tw::ui {
namespace {

/// With more new trials than this, one reset is cheaper than an insertion for each.
constexpr int mostInsertions = 500;

std::optional<double> sortKey(const TrialEntry& trial, int column) {
    switch (column) {
    case TrialModel::TaskTitle:
        return trial.task;
    case TrialModel::Result:
        return static_cast<int>(trial.status);
    case TrialModel::Gflops:
        return trial.gflops;
    case TrialModel::Time:
        return trial.seconds;
    default:
        return static_cast<double>(trial.id);
    }
}

} // namespace

TrialModel::TrialModel(const StudyData* data, const Selection* selection, QObject* parent)
    : TableModel(
          {{"Trial", true},
           {"Task"},
           {"Status"},
           {"GFLOPS", true},
           {"Time", true, "The median for one call"},
           {"Config or cause", false, "The knobs that differ from the baseline's. The filter reads all of them."}},
          parent),
      data_(data), selection_(selection) {
    connect(data, &StudyData::aboutToReset, this, &TrialModel::beginResetModel);
    connect(data, &StudyData::wasReset, this, [this] {
        order_.clear();
        endResetModel();
    });
    connect(data, &StudyData::trialsAdded, this, &TrialModel::add);
    connect(data, &StudyData::changed, this, [this] {
        // The mark on the best trial may have moved.
        if (!order_.empty()) {
            emit dataChanged(index(0, Result), index(rowCount() - 1, Result));
        }
    });
    connect(selection, &Selection::filterChanged, this, &TrialModel::refill);
    refill();
}

bool TrialModel::comesBefore(int left, int right) const {
    const TrialEntry& one = data_->trials()[left];
    const TrialEntry& other = data_->trials()[right];
    const bool ascending = sortOrder_ == Qt::AscendingOrder;
    if (sortColumn_ == Details) {
        const int order = text(one, Details).compare(text(other, Details));
        return order == 0 ? left < right : (order < 0) == ascending;
    }
    const auto first = sortKey(one, sortColumn_);
    const auto second = sortKey(other, sortColumn_);
    if (first == second) {
        return left < right;
    }
    return first && second ? (*first < *second) == ascending : first.has_value();
}

int TrialModel::placeOf(int trial) const {
    const auto place =
        std::partition_point(order_.begin(), order_.end(), [&](int other) { return comesBefore(other, trial); });
    return static_cast<int>(place - order_.begin());
}

int TrialModel::rowOf(int trial) const {
    const int row = trial < 0 ? rowCount() : placeOf(trial);
    return row < rowCount() && order_[row] == trial ? row : -1;
}

void TrialModel::sortRows() {
    std::sort(order_.begin(), order_.end(), [this](int left, int right) { return comesBefore(left, right); });
}

void TrialModel::sort(int column, Qt::SortOrder order) {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const QModelIndexList held = persistentIndexList();
    const std::vector<int> before = order_;
    sortColumn_ = column;
    sortOrder_ = order;
    sortRows();
    for (const QModelIndex& old : held) {
        changePersistentIndex(old, index(rowOf(before[old.row()]), old.column()));
    }
    emit layoutChanged({}, VerticalSortHint);
}

void TrialModel::refill() {
    beginResetModel();
    order_.clear();
    for (int trial = 0; trial < std::ssize(data_->trials()); ++trial) {
        if (selection_->accepts(data_->trials()[trial])) {
            order_.push_back(trial);
        }
    }
    sortRows();
    endResetModel();
}

void TrialModel::add(int first) {
    const int end = static_cast<int>(data_->trials().size());
    if (end - first > mostInsertions) {
        refill();
        return;
    }
    for (int trial = first; trial < end; ++trial) {
        if (selection_->accepts(data_->trials()[trial])) {
            const int row = placeOf(trial);
            beginInsertRows({}, row, row);
            order_.insert(order_.begin() + row, trial);
            endInsertRows();
        }
    }
}

QString TrialModel::text(const TrialEntry& trial, int column) const {
    switch (column) {
    case Id:
        return QString::number(trial.id);
    case TaskTitle:
        return data_->tasks()[trial.task].name.title;
    case Result:
        if (data_->isBest(trial)) {
            return trial.baseline ? "Baseline, best" : "Best";
        }
        return trial.baseline && trial.status == Status::Ok ? "Baseline" : statusText(trial.status);
    case Gflops:
        return trial.gflops ? (trial.shortcut ? "◆ " : "") + roundedText(*trial.gflops) : noValue();
    case Time:
        return trial.seconds ? timeText(*trial.seconds) : noValue();
    default:
        return trial.status == Status::Ok ? changedKnobs(trial) : data_->messageOf(trial);
    }
}

QString TrialModel::changedKnobs(const TrialEntry& trial) const {
    QStringList knobs;
    for (const std::uint32_t id : data_->settingsOf(trial)) {
        knobs << data_->settings()[id].text;
    }
    return knobs.join(", ");
}

QVariant TrialModel::cell(int row, int column, int role) const {
    const TrialEntry& trial = data_->trials()[order_[row]];
    if (role == Qt::DisplayRole) {
        return text(trial, column);
    }
    if (role == Qt::ForegroundRole) {
        if (column == Result && trial.status != Status::Ok) {
            return colors().failure;
        }
        if (column == Result && data_->isBest(trial)) {
            return colors().accent;
        }
        return column == Details ? colors().muted : QVariant();
    }
    if (role == Qt::ToolTipRole) {
        if (column == Gflops && trial.shortcut) {
            return plainToolTip(shortcutNote());
        }
        if (column == TaskTitle || column == Details) {
            return plainToolTip(column == Details ? text(trial, Details)
                                                  : qtText(data_->tasks()[trial.task].task.spec));
        }
    }
    return {};
}

} // namespace tw::ui
