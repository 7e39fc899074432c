#include "ui/panels/trial_panel.h"

#include "ui/common/widgets.h"
#include "ui/models/trial_model.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>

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

} // namespace

TrialPanel::TrialPanel(const StudyData* data, Selection* selection)
    : data_(data), selection_(selection), model_(new TrialModel(data, selection, this)),
      table_(named(new Table(model_), "trials", "Trials")), status_(named(new QComboBox, "status", "Status filter")),
      words_(named(new QLineEdit, "words", "Text filter")), count_(makeLabel({}, "muted")) {
    setRole(this, "sheet");
    for (const auto& choice : statusChoices()) {
        status_->addItem(choice.first);
    }
    status_->setMaxVisibleItems(status_->count());
    words_->setPlaceholderText("Filter by config or message");
    words_->setClearButtonEnabled(true);

    table_->horizontalHeader()->setSortIndicator(TrialModel::Id, Qt::DescendingOrder);
    table_->setSortingEnabled(true);
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->fitColumn(TrialModel::Id, "0000000");
    table_->fitColumn(TrialModel::TaskTitle, "Conv 3×3, 000→000");
    table_->fitColumn(TrialModel::Result, "Out of memory");
    table_->fitColumn(TrialModel::Gflops, "GFLOPS 00");
    table_->fitColumn(TrialModel::Time, "0.000 ms");

    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(12, 8, 12, 2);
    controls->setSpacing(8);
    controls->addWidget(status_);
    controls->addWidget(words_, 1);
    controls->addWidget(count_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls);
    layout->addWidget(table_);

    connect(status_, &QComboBox::currentIndexChanged, this, &TrialPanel::applyFilter);
    connect(words_, &QLineEdit::textChanged, this, &TrialPanel::applyFilter);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
        selection_->selectTrial(rows.isEmpty() ? Selection::none : model_->trialAt(rows.first().top()));
    });
    connect(selection, &Selection::trialChanged, this, &TrialPanel::followSelection);
    connect(model_, &TrialModel::modelReset, this, &TrialPanel::followSelection);
    connect(model_, &TrialModel::rowsAboutToBeInserted, this, &TrialPanel::holdScrollPosition);
    connect(selection, &Selection::filterChanged, this, &TrialPanel::refresh);
    connect(data, &StudyData::changed, this, &TrialPanel::refresh);
    connect(data, &StudyData::wasReset, this, [this] {
        const QSignalBlocker quietStatus(status_);
        const QSignalBlocker quietWords(words_);
        status_->setCurrentIndex(0);
        words_->clear();
    });
}

void TrialPanel::focusFilter() {
    words_->setFocus();
    words_->selectAll();
}

void TrialPanel::applyFilter() {
    selection_->setFilter({selection_->filter().task, statusChoices().at(status_->currentIndex()).second,
                           words_->text().split(' ', Qt::SkipEmptyParts), selection_->filter().subset});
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
    table_->setEmptyText(all == 0 ? "No trials yet." : "No trial matches the filter.");
}

} // namespace tw::ui
