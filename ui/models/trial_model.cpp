#include "ui/models/trial_model.h"

#include "engine/base/text.h"
#include "ui/session/background.h"

#include <algorithm>

namespace tw::ui {

TrialModel::TrialModel(const StudyData* data, const Selection* selection, QObject* parent)
    : TableModel({{"Trial", true},
                  {"Task"},
                  {"Status"},
                  {"GFLOPS", true},
                  {"Time", true, "The median for one call, or one run of a program"},
                  {"Message", false, "Why a trial failed, or was not timed"}},
                 parent),
      data_(data), selection_(selection) {
    connect(data, &StudyData::aboutToReset, this, [this] {
        sorting_.abandon();
        dropColumns();
        beginResetModel();
    });
    connect(data, &StudyData::wasReset, this, [this] {
        rows_.clear();
        endResetModel();
        startOver();
    });
    connect(data, &StudyData::trialsAdded, this, [this] {
        addColumns();
        addNewTrials();
    });
    // The marks on the best trial and on the compared one may have moved, and the baseline.
    const auto renewMarks = [this] {
        if (!rows_.empty()) {
            emit dataChanged(index(0, Result), index(rowCount() - 1, messageColumn()));
        }
    };
    connect(data, &StudyData::changed, this, renewMarks);
    connect(selection, &Selection::comparedTrialChanged, this, renewMarks);
    connect(selection, &Selection::filterChanged, this, [this] {
        refiltered_ = true;
        arrange(selection_->accepted().size());
    });
    startOver();
}

void TrialModel::startOver() {
    scale_ = {transformed(data_->tasks(), [](const TaskEntry& task) { return task.task.flop; }), data_->measuredUnit()};
    setTitle(Time, scale_.unit.quantity());
    shown_ = wanted_ = wanted_.by == TrialOrder::By::Field ? TrialOrder() : wanted_;
    refiltered_ = false;
    setBusy(false);
    addColumns();
    addNewTrials();
}

void TrialModel::setBusy(bool busy) {
    if (std::exchange(busy_, busy) != busy) {
        emit busyChanged();
    }
}

int TrialModel::placeOf(int trial) const {
    const auto place = std::ranges::partition_point(
        rows_, [&](int other) { return shown_.comesBefore(data_->packed(), scale_, other, trial); });
    return static_cast<int>(place - rows_.begin());
}

int TrialModel::rowOf(int trial) const {
    const int row = trial < 0 ? rowCount() : placeOf(trial);
    return row < rowCount() && rows_[row] == trial ? row : -1;
}

void TrialModel::rearrange(const std::function<void()>& change) {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const QModelIndexList held = persistentIndexList();
    std::vector<int> heldTrials(held.size());
    std::ranges::transform(held, heldTrials.begin(), [this](const QModelIndex& old) { return rows_[old.row()]; });
    change();
    for (qsizetype at = 0; at < held.size(); ++at) {
        changePersistentIndex(held[at], index(rowOf(heldTrials[at]), held[at].column()));
    }
    emit layoutChanged({}, VerticalSortHint);
}

int TrialModel::sortColumn() const {
    return wanted_.by == TrialOrder::By::Message ? messageColumn()
           : wanted_.by == TrialOrder::By::Field ? columnOf(wanted_.field)
                                                 : static_cast<int>(wanted_.by);
}

void TrialModel::sort(int column, Qt::SortOrder order) {
    if (column < 0 || column > messageColumn()) {
        return;
    }
    TrialOrder next{TrialOrder::By::Message, 0, order == Qt::DescendingOrder};
    if (column < messageColumn()) {
        static_assert(static_cast<int>(TrialOrder::By::Field) == FirstField, "They are in the order of the columns.");
        next.by = static_cast<TrialOrder::By>(std::min<int>(column, FirstField));
        next.field = column < FirstField ? 0 : fields_[column - FirstField];
    }
    if (std::exchange(wanted_, next) != next) {
        // New trials are added afterwards, since a view that holds its place among them would follow a row far away.
        arrange(refiltered_ ? selection_->accepted().size() : rows_.size());
    }
}

void TrialModel::arrange(std::size_t count) {
    QObject* context = sorting_.restart();
    const auto sorted = [order = wanted_, trials = data_->packed(), scale = scale_, accepted = selection_->accepted(),
                         count, abandoned = sorting_.isAbandoned()] {
        std::vector<int> positions(accepted.begin(), accepted.begin() + count);
        if (!abandoned()) {
            order.sort(trials, scale, positions);
        }
        return positions;
    };
    if (count <= Selection::mostAtOnce) {
        adopt(sorted());
        return;
    }
    setBusy(true);
    fetchInBackground(
        context, sorted, [this](std::vector<int> positions) { adopt(std::move(positions)); },
        // Only memory can run out, and the rows must not stay at odds with the filter.
        [this](const Problem& /*problem*/) {
            beginResetModel();
            rows_.clear();
            endResetModel();
            setBusy(false);
        });
}

void TrialModel::adopt(std::vector<int> sorted) {
    const auto take = [&] {
        rows_ = std::move(sorted);
        shown_ = wanted_;
    };
    if (std::exchange(refiltered_, false)) {
        beginResetModel();
        take();
        endResetModel();
    } else {
        if (sorted.size() > rows_.size()) {
            const int* accepted = selection_->accepted().data();
            beginInsertRows({}, rowCount(), static_cast<int>(sorted.size()) - 1);
            rows_.insert(rows_.end(), accepted + rows_.size(), accepted + sorted.size());
            endInsertRows();
        }
        rearrange(take);
    }
    const bool wasBusy = std::exchange(busy_, false);
    addNewTrials();
    if (wasBusy) {
        emit busyChanged();
    }
}

void TrialModel::addNewTrials() {
    const GrowingList<int>& accepted = selection_->accepted();
    if (busy_ || accepted.size() == rows_.size()) {
        return;
    }
    // Finding each one's place among many rows costs far more than sorting it does.
    constexpr std::size_t mostPlaced = 2000;
    const std::size_t count = accepted.size() - rows_.size();
    if (shown_ != wanted_ || count > (shown_.by == TrialOrder::By::Id ? Selection::mostAtOnce : mostPlaced)) {
        arrange(accepted.size());
        return;
    }
    std::vector<int> added(accepted.begin() + rows_.size(), accepted.end());
    shown_.sort(data_->packed(), scale_, added);
    std::vector<int> places(added.size());
    const bool together = placeOf(added.front()) == placeOf(added.back());
    if (!together) {
        std::ranges::transform(added, places.begin(), [this](int trial) { return placeOf(trial); });
    }
    const int row = together ? placeOf(added.front()) : rowCount();
    beginInsertRows({}, row, row + static_cast<int>(added.size()) - 1);
    rows_.insert(rows_.begin() + row, added.begin(), added.end());
    endInsertRows();
    if (together) {
        return;
    }
    // One insertion and one merge from the back: each insertion costs a view as much as all of its rows.
    rearrange([&] {
        auto oldEnd = rows_.begin() + row;
        auto newEnd = rows_.end();
        for (std::size_t at = added.size(); at-- > 0;) {
            newEnd = std::move_backward(rows_.begin() + places[at], oldEnd, newEnd);
            oldEnd = rows_.begin() + places[at];
            *--newEnd = added[at];
        }
    });
}

} // namespace tw::ui
