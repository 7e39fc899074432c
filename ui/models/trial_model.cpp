#include "ui/models/trial_model.h"

#include "ui/common/remedies.h"
#include "ui/common/theme.h"

#include <algorithm>
#include <limits>

namespace tw::ui {
namespace {

/// By the message, and then knob by knob. Negative if `one` comes first.
int compareDetails(const PackedTrials& trials, const TrialEntry& one, const TrialEntry& other) {
    if (one.message != other.message) {
        return trials.messages[one.message].compare(trials.messages[other.message]);
    }
    const auto left = trials.settingsOf(one);
    const auto right = trials.settingsOf(other);
    const auto [inLeft, inRight] = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
    if (inLeft == left.end() || inRight == right.end()) {
        return one.settingCount - other.settingCount;
    }
    const Setting& first = trials.settings[*inLeft];
    const Setting& second = trials.settings[*inRight];
    if (first.knob != second.knob) {
        return first.knob.compare(second.knob);
    }
    return first.value < second.value || (first.value == second.value && *inLeft < *inRight) ? -1 : 1;
}

} // namespace

TrialModel::TrialModel(const StudyData* data, const Selection* selection, QObject* parent)
    : TableModel({{"Trial", true},
                  {"Task"},
                  {"Status"},
                  {"GFLOPS", true},
                  {"Time", true, "The median for one call"},
                  {"Details", false, "The knobs that differ from the baseline's. The filter reads all of them."}},
                 parent),
      data_(data), selection_(selection) {
    const auto takeUnit = [this] {
        unit_ = data_->measuredUnit();
        setTitle(Time, unit_.quantity());
    };
    takeUnit();
    connect(data, &StudyData::aboutToReset, this, &TrialModel::beginResetModel);
    connect(data, &StudyData::wasReset, this, [this] {
        order_.clear();
        endResetModel();
    });
    connect(data, &StudyData::wasReset, this, takeUnit);
    connect(data, &StudyData::trialsAdded, this, &TrialModel::add);
    // The marks on the best trial and on the compared one may have moved.
    const auto renewMarks = [this] {
        if (!order_.empty()) {
            emit dataChanged(index(0, Result), index(rowCount() - 1, Result));
        }
    };
    connect(data, &StudyData::changed, this, renewMarks);
    connect(selection, &Selection::comparedTrialChanged, this, renewMarks);
    connect(selection, &Selection::filterChanged, this, &TrialModel::refill);
    refill();
}

std::optional<double> TrialModel::numberOf(const TrialEntry& trial, int column) const {
    return column == Gflops ? gflopsOf(data_->tasks()[trial.task].task.flop, trial.seconds)
           : trial.seconds  ? std::optional(unit_.valueOf(*trial.seconds))
                            : std::nullopt;
}

double TrialModel::sortKey(int trial) const {
    const TrialEntry& entry = data_->trials()[trial];
    const double sign = sortOrder_ == Qt::AscendingOrder ? 1 : -1;
    constexpr double last = std::numeric_limits<double>::infinity();
    switch (sortColumn_) {
    case TaskTitle:
        return sign * entry.task;
    case Result:
        return sign * static_cast<int>(entry.status);
    case Gflops:
    case Time:
        return sign * numberOf(entry, sortColumn_).value_or(sign * last);
    default:
        return sign * trial;
    }
}

bool TrialModel::comesBefore(int left, int right) const {
    if (sortColumn_ != Details) {
        return std::pair(sortKey(left), left) < std::pair(sortKey(right), right);
    }
    const int order = compareDetails(data_->packed(), data_->trials()[left], data_->trials()[right]);
    return order == 0 ? left < right : (order < 0) == (sortOrder_ == Qt::AscendingOrder);
}

int TrialModel::placeOf(int trial) const {
    const auto place = std::ranges::partition_point(order_, [&](int other) { return comesBefore(other, trial); });
    return static_cast<int>(place - order_.begin());
}

int TrialModel::rowOf(int trial) const {
    const int row = trial < 0 ? rowCount() : placeOf(trial);
    return row < rowCount() && order_[row] == trial ? row : -1;
}

void TrialModel::sortTrials(std::vector<int>& trials) const {
    if (sortColumn_ == Details) {
        std::ranges::sort(trials, [this](int left, int right) { return comesBefore(left, right); });
    } else if (sortColumn_ == Id && std::ranges::is_sorted(trials)) {
        if (sortOrder_ == Qt::DescendingOrder) {
            std::ranges::reverse(trials);
        }
    } else {
        // The keys lie side by side, where the trials would each be a cache miss.
        std::vector<std::pair<double, int>> keyed(trials.size());
        std::ranges::transform(trials, keyed.begin(), [this](int trial) { return std::pair(sortKey(trial), trial); });
        std::ranges::sort(keyed);
        std::ranges::transform(keyed, trials.begin(), &std::pair<double, int>::second);
    }
}

void TrialModel::rearrange(const std::function<void()>& change) {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const QModelIndexList held = persistentIndexList();
    std::vector<int> heldTrials(held.size());
    std::ranges::transform(held, heldTrials.begin(), [this](const QModelIndex& old) { return order_[old.row()]; });
    change();
    for (qsizetype at = 0; at < held.size(); ++at) {
        changePersistentIndex(held[at], index(rowOf(heldTrials[at]), held[at].column()));
    }
    emit layoutChanged({}, VerticalSortHint);
}

void TrialModel::sort(int column, Qt::SortOrder order) {
    rearrange([&] {
        sortColumn_ = column;
        sortOrder_ = order;
        sortTrials(order_);
    });
}

void TrialModel::refill() {
    beginResetModel();
    order_ = selection_->filteredTrials();
    sortTrials(order_);
    endResetModel();
}

void TrialModel::add(int first) {
    std::vector<int> added = selection_->filteredTrials(first);
    if (added.empty()) {
        return;
    }
    sortTrials(added);
    std::vector<int> places(added.size());
    const bool together = placeOf(added.front()) == placeOf(added.back());
    if (!together) {
        std::ranges::transform(added, places.begin(), [this](int trial) { return placeOf(trial); });
    }
    const int row = together ? placeOf(added.front()) : rowCount();
    beginInsertRows({}, row, row + static_cast<int>(added.size()) - 1);
    order_.insert(order_.begin() + row, added.begin(), added.end());
    endInsertRows();
    if (together) {
        return;
    }
    // One insertion and one merge from the back: each insertion costs a view as much as all of its rows.
    rearrange([&] {
        auto oldEnd = order_.begin() + row;
        auto newEnd = order_.end();
        for (std::size_t at = added.size(); at-- > 0;) {
            newEnd = std::move_backward(order_.begin() + places[at], oldEnd, newEnd);
            oldEnd = order_.begin() + places[at];
            *--newEnd = added[at];
        }
    });
}

QString TrialModel::resultText(const TrialEntry& trial) const {
    if (trial.status != Status::Ok) {
        return statusText(trial.status);
    }
    if (!data_->staleReason(trial).isEmpty()) {
        return "Stale";
    }
    if (data_->isBest(trial)) {
        return trial.baseline ? "Baseline, best" : "Best";
    }
    const int compared = selection_->comparedTrial();
    if (compared != Selection::none && data_->trials()[compared].id == trial.id) {
        return "Compared";
    }
    return trial.baseline ? "Baseline" : statusText(trial.status);
}

QString TrialModel::text(const TrialEntry& trial, int column) const {
    const std::optional<double> number = numberOf(trial, column);
    switch (column) {
    case Id:
        return QString::number(trial.id);
    case TaskTitle:
        return data_->tasks()[trial.task].name.title;
    case Result:
        return resultText(trial);
    case Gflops:
        return number ? (trial.shortcut ? "◆ " : "") + roundedText(*number) : noValue();
    case Time:
        return number ? scoreText({*number, unit_}) : noValue();
    default:
        return data_->messageOf(trial).isEmpty() ? knobsText(trial, true)
                                                 : windowText(storedMessage(data_->messageOf(trial).toStdString()));
    }
}

QString TrialModel::knobsText(const TrialEntry& trial, bool changedOnly) const {
    const TrialEntry& first = data_->trials()[data_->tasks()[trial.task].trials.front()];
    const auto usual = data_->packed().settingsOf(first);
    changedOnly = changedOnly && first.baseline && !trial.baseline;
    QStringList knobs;
    for (const std::uint32_t id : data_->packed().settingsOf(trial)) {
        if (!changedOnly || std::ranges::find(usual, id) == usual.end()) {
            knobs << qtText(data_->packed().settings[id].text);
        }
    }
    return knobs.join(", ");
}

QVariant TrialModel::toolTip(const TrialEntry& trial, int column) const {
    QString tip;
    if (column == Gflops && trial.shortcut) {
        tip = shortcutNote();
    } else if (column == TaskTitle) {
        tip = qtText(data_->tasks()[trial.task].task.spec);
    } else if (column == Result) {
        tip = data_->staleReason(trial);
    } else if (column == Details) {
        tip = (windowText(storedMessage(data_->messageOf(trial).toStdString())) + '\n' + knobsText(trial, false))
                  .trimmed();
    }
    return tip.isEmpty() ? QVariant() : plainToolTip(tip);
}

QVariant TrialModel::cell(int row, int column, int role) const {
    const TrialEntry& trial = data_->trials()[order_[row]];
    switch (role) {
    case Qt::DisplayRole:
        return text(trial, column);
    case Qt::ToolTipRole:
        return toolTip(trial, column);
    case Qt::ForegroundRole:
        if (column == Result && trial.status != Status::Ok) {
            return colors().failure;
        }
        if (column == Details || !data_->staleReason(trial).isEmpty()) {
            return colors().muted;
        }
        return column == Result && data_->isBest(trial) ? colors().accent : QVariant();
    default:
        return {};
    }
}

} // namespace tw::ui
