#include "ui/panels/workload_panel.h"

#include "ui/common/widgets.h"
#include "ui/models/all_tasks.h"
#include "ui/models/selection.h"
#include "ui/models/workload_models.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QTabWidget>

#include <algorithm>

namespace tw::ui {
namespace {

/// With no more rows than this, the eye is quicker than a filter.
constexpr std::size_t fewRows = 10;

QString titleWithCount(const QString& title, std::size_t count) {
    return count == 0 ? title : QString("%1 (%2)").arg(title).arg(count);
}

} // namespace

WorkloadPanel::WorkloadPanel(const StudyData* data, Selection* selection)
    : data_(data), selection_(selection), model_(new TaskModel(data, this)), proxy_(new WorkloadProxy(model_)),
      tabs_(new QTabWidget), filter_(named(new QLineEdit, "taskFilter", "Filter of the tasks and nodes")),
      tasks_(addTable(proxy_, selection != nullptr ? "tasks" : "taskPreview", "Tasks")) {
    addTable(new WorkloadProxy(new SkippedModel(data, this)), "skipped", "Nodes that are not tuned")
        ->setEmptyText("No node to show.");
    setRole(this, selection != nullptr ? "sheet" : "box");
    setFocusProxy(tasks_);
    styleTabs(tabs_, "Workload");
    filter_->setPlaceholderText("Filter by name or shape");
    filter_->setClearButtonEnabled(true);
    setLayout(vbox({tabs_, hbox({filter_}, 0, {8, 6, 8, 6})}, 0));

    arrange();
    connect(tabs_, &QTabWidget::currentChanged, this, &WorkloadPanel::offerFilter);
    // Queued, so that no view hears of a selection before it has heard of the reset.
    connect(data, &StudyData::wasReset, this, &WorkloadPanel::arrange, Qt::QueuedConnection);
    if (selection != nullptr) {
        shareSelection();
    } else {
        tasks_->setSelectionMode(QAbstractItemView::NoSelection);
    }
}

Table* WorkloadPanel::addTable(WorkloadProxy* proxy, const char* object, const QString& spoken) {
    auto* table = named(new Table(proxy), object, spoken);
    table->showDetails(0);
    table->horizontalHeader()->setSortIndicatorClearable(true);
    table->sortFirstBy(-1, Qt::AscendingOrder);
    tabs_->addTab(table, spoken);
    connect(filter_, &QLineEdit::textChanged, proxy, &QSortFilterProxyModel::setFilterFixedString);
    return table;
}

bool WorkloadPanel::showsColumn(int column) const {
    const bool hasFlop = data_->total().flop > 0 || data_->tasks().empty();
    if (selection_ != nullptr && width() < 22 * fontMetrics().height()) {
        return column == (!data_->conditions().imported() ? TaskModel::Gain
                          : data_->countsFlop()           ? TaskModel::Gflops
                                                          : TaskModel::Time);
    }
    switch (column) {
    case TaskModel::Count:
        return selection_ == nullptr;
    case TaskModel::Work:
    case TaskModel::WorkShare:
        return selection_ == nullptr && hasFlop;
    case TaskModel::TimeShare:
        return selection_ != nullptr && data_->tasks().size() > 1 && timesAddUp(*data_);
    case TaskModel::Gflops:
    case TaskModel::Time:
        return selection_ != nullptr && data_->countsFlop() == (column == TaskModel::Gflops);
    case TaskModel::Gain:
        return selection_ != nullptr && !data_->conditions().imported();
    default:
        return selection_ != nullptr;
    }
}

void WorkloadPanel::offerFilter() {
    filter_->clear();
    filter_->setVisible((tabs_->currentWidget() == tasks_ ? data_->tasks().size() : data_->skipped().size()) > fewRows);
}

void WorkloadPanel::arrange() {
    tabs_->setTabText(0, titleWithCount("Tasks", data_->tasks().size()));
    tabs_->setTabText(1, titleWithCount("Not tuned", data_->skipped().size()));
    tabs_->setTabVisible(1, !data_->skipped().empty());
    offerFilter();
    chooseColumns();
    if (selection_ != nullptr) {
        followSelection();
    }
}

void WorkloadPanel::resizeEvent(QResizeEvent* /*event*/) {
    chooseColumns();
}

void WorkloadPanel::chooseColumns() {
    const QString mostTrials = countText(std::max<std::int64_t>(std::ssize(data_->trials()) + data_->unread(), 1000));
    const QStringList samples{"", "Count", "0.00 MFLOP", "100.0%", "00.0%", "GFLOPS", "0.00 ms", "0.00×", mostTrials};
    for (int column = TaskModel::Count; column <= TaskModel::Trials; ++column) {
        tasks_->setColumnHidden(column, !showsColumn(column));
        tasks_->setColumnWidth(column, fontMetrics().horizontalAdvance(samples[column]) + 15);
    }
}

void WorkloadPanel::shareSelection() {
    connect(tasks_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                if (current.isValid() && data_->tasks().size() > 1) {
                    selection_->selectTask(model_->taskAt(proxy_->mapToSource(current).row()));
                }
            });
    connect(selection_, &Selection::filterChanged, this, &WorkloadPanel::followSelection);
}

void WorkloadPanel::followSelection() {
    tasks_->selectRow(proxy_->mapFromSource(model_->index(model_->rowOf(selection_->filter().task), 0)).row());
}

} // namespace tw::ui
