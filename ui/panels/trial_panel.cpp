#include "ui/panels/trial_panel.h"

#include "ui/common/widgets.h"
#include "ui/models/trial_model.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPushButton>
#include <QRegularExpression>

#include <algorithm>

namespace tw::ui {
namespace {

/// The entries of the status box, in its order.
std::vector<std::pair<QString, std::vector<Status>>> statusChoices() {
    std::vector<Status> failures = allStatuses();
    std::erase(failures, Status::Ok);
    std::vector<std::pair<QString, std::vector<Status>>> choices{
        {"Any status", {}}, {"Succeeded", {Status::Ok}}, {"Any failure", failures}};
    for (const Status status : failures) {
        choices.push_back({status == Status::Failed ? "Other failure" : statusText(status), {status}});
    }
    return choices;
}

QStringList wordsOf(const QString& text) {
    static const QRegularExpression separators("[\\s,]+");
    return text.split(separators, Qt::SkipEmptyParts);
}

} // namespace

TrialPanel::TrialPanel(const StudyData* data, Selection* selection)
    : data_(data), selection_(selection), model_(new TrialModel(data, selection, this)),
      table_(named(new Table(model_), "trials", "Trials")), status_(named(new QComboBox, "status", "Status filter")),
      words_(named(new QLineEdit, "words", "Text filter")), subset_(makeButton({}, "dropSubset", "quiet")),
      count_(makeLabel({}, "muted")) {
    setRole(this, "sheet");
    setFocusProxy(table_);
    table_->viewport()->installEventFilter(this);
    subset_->setToolTip("Only these trials are shown. Click to show the others again.");
    subset_->hide();
    for (const auto& choice : statusChoices()) {
        status_->addItem(choice.first);
    }
    status_->setMaxVisibleItems(status_->count());
    words_->setPlaceholderText("Filter, such as unroll=4 or a word of a message");
    words_->setClearButtonEnabled(true);

    table_->sortFirstBy(TrialModel::Id, Qt::DescendingOrder);
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->fitColumns({"0000000", "Conv 3×3, 000→000", "Out of memory", "GFLOPS 00", "0.000 ms"});
    setLayout(vbox({hbox({status_, {words_, 1}, subset_, count_}, 8, {12, 5, 12, 3}), table_}, 0));

    connect(status_, &QComboBox::currentIndexChanged, this, &TrialPanel::applyFilter);
    connect(words_, &QLineEdit::textChanged, this, &TrialPanel::applyFilter);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows, const QItemSelection& dropped) {
                // Both are empty when the selected row is only about to move.
                if (!rows.isEmpty() || !dropped.isEmpty()) {
                    selection_->selectTrial(rows.isEmpty() ? Selection::none : model_->trialAt(rows.first().top()));
                }
            });
    connect(selection, &Selection::trialChanged, this, &TrialPanel::followSelection);
    connect(model_, &TrialModel::modelReset, this, &TrialPanel::followSelection);
    connect(model_, &TrialModel::rowsAboutToBeInserted, this, &TrialPanel::holdScrollPosition);
    connect(subset_, &QPushButton::clicked, selection, [selection] { selection->setSubset({}); });
    connect(selection, &Selection::filterChanged, this, &TrialPanel::showFilter);
    connect(data, &StudyData::changed, this, &TrialPanel::refresh);
    connect(data, &StudyData::wasReset, this, &TrialPanel::showFilter);
    connect(data, &StudyData::wasReset, table_, &QTableView::scrollToTop);
}

bool TrialPanel::eventFilter(QObject* watched, QEvent* event) {
    const auto* click = dynamic_cast<QMouseEvent*>(event);
    if (click == nullptr || !click->modifiers().testFlag(Qt::ControlModifier)) {
        return QFrame::eventFilter(watched, event);
    }
    if (const int row = table_->rowAt(click->pos().y()); row >= 0 && event->type() == QEvent::MouseButtonPress) {
        selection_->compareWith(model_->trialAt(row));
    }
    return true;
}

void TrialPanel::showFilter() {
    const Selection::Filter& filter = selection_->filter();
    const QSignalBlocker quietStatus(status_);
    const QSignalBlocker quietWords(words_);
    const auto choices = statusChoices();
    const auto chosen = std::ranges::find(choices, filter.statuses, &decltype(choices)::value_type::second);
    status_->setCurrentIndex(chosen == choices.end() ? 0 : static_cast<int>(chosen - choices.begin()));
    if (wordsOf(words_->text()) != filter.words) {
        words_->setText(filter.words.join(' '));
    }
    subset_->setVisible(filter.subset.has_value());
    if (filter.subset) {
        subset_->setText(fontMetrics().elidedText(filter.subset->title, Qt::ElideRight, 150).replace('&', "&&") +
                         "  ×");
        subset_->setAccessibleName("Drop the filter " + filter.subset->title);
    }
    refresh();
}

void TrialPanel::focusFilter() {
    words_->setFocus();
    words_->selectAll();
}

void TrialPanel::applyFilter() {
    selection_->setFilter({selection_->filter().task, statusChoices().at(status_->currentIndex()).second,
                           wordsOf(words_->text()), selection_->filter().subset});
}

void TrialPanel::followSelection() {
    const int row = model_->rowOf(selection_->trial());
    if (row >= 0) {
        table_->selectRow(row);
        table_->scrollTo(model_->index(row, std::max(table_->columnAt(0), 0)));
    } else if (selection_->trial() == Selection::none) {
        table_->clearSelection();
    }
}

void TrialPanel::holdScrollPosition() {
    // At the very top the table shows what arrives, unless that would push a selected trial out of sight.
    const int top = table_->rowAt(0);
    if (!anchor_.isValid() && (top > 0 || selection_->trial() != Selection::none)) {
        anchor_ = model_->index(top, std::max(table_->columnAt(0), 0));
    }
}

void TrialPanel::refresh() {
    if (anchor_.isValid()) {
        table_->doItemsLayout();
        table_->scrollTo(std::exchange(anchor_, {}), QAbstractItemView::PositionAtTop);
    }
    const int task = selection_->task();
    const auto all = task == Selection::none ? std::ssize(data_->trials()) : std::ssize(data_->tasks()[task].trials);
    const int shown = model_->rowCount();
    count_->setText((shown == all ? "" : countText(shown) + " of ") + countText(all, "trial"));
    table_->setColumnHidden(TrialModel::TaskTitle, task != Selection::none);
    table_->setColumnHidden(TrialModel::Gflops, data_->total().flop <= 0);
    table_->setEmptyText(all == 0 ? "No trials yet." : "No trial matches the filter.");
}

} // namespace tw::ui
