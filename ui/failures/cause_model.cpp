#include "ui/failures/cause_model.h"

#include "ui/common/format.h"
#include "ui/common/remedies.h"
#include "ui/common/theme.h"

#include <algorithm>
#include <compare>

namespace tw::ui {
namespace {

QString sharedSentence(const Cause& cause) {
    if (cause.shared.empty()) {
        return "No knob value sets " + QString(cause.trials.size() == 1 ? "it" : "them") + " apart";
    }
    QString text = qtText(sharedText(cause) + "; " + contrastText(cause.shared.front()));
    return text.replace(0, 1, text.front().toUpper());
}

} // namespace

CauseModel::CauseModel(QObject* parent)
    : TableModel(
          {{"Trials", true},
           {"Status"},
           {"Cause", false,
            "The first trial's message, and the knob values that set these trials apart from those that passed"}},
          parent) {}

void CauseModel::setCauses(std::vector<Cause> causes) {
    std::ranges::sort(causes, [this](const Cause& one, const Cause& other) {
        const std::weak_ordering order = sortColumn_ == Count  ? one.trials.size() <=> other.trials.size()
                                         : sortColumn_ == Kind ? nameOf(one.status) <=> nameOf(other.status)
                                                               : one.message <=> other.message;
        return std::is_eq(order) ? one.trials.front() < other.trials.front()
                                 : std::is_lt(order) == (sortOrder_ == Qt::AscendingOrder);
    });
    const int before = rows();
    const int after = static_cast<int>(causes.size());
    if (after > before) {
        beginInsertRows({}, before, after - 1);
        causes_.insert(causes_.end(), causes.begin() + before, causes.end());
        endInsertRows();
    } else if (after < before) {
        beginRemoveRows({}, after, before - 1);
        causes_.resize(causes.size());
        endRemoveRows();
    }
    causes_ = std::move(causes);
    if (after > 0) {
        emit dataChanged(index(0, 0), index(after - 1, Reason));
    }
}

void CauseModel::sort(int column, Qt::SortOrder order) {
    sortColumn_ = column;
    sortOrder_ = order;
    setCauses(causes_);
}

QVariant CauseModel::cell(int row, int column, int role) const {
    const Cause& cause = causes_.at(row);
    const QString message = cause.message.empty() ? "No reason was recorded" : windowText(storedMessage(cause.message));
    if (role == Qt::DisplayRole) {
        return column == Count  ? countText(std::ssize(cause.trials))
               : column == Kind ? statusText(cause.status)
                                : message;
    }
    if (role == Qt::ForegroundRole && column == Kind) {
        return colors().failure;
    }
    if (role == detailRole && column == Reason) {
        return sharedSentence(cause);
    }
    return role == Qt::ToolTipRole ? plainToolTip(message + '\n' + sharedSentence(cause)) : QVariant();
}

} // namespace tw::ui
