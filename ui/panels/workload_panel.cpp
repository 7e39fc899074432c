#include "ui/panels/workload_panel.h"

#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/models/workload_models.h"

namespace tw::ui {

WorkloadPanel::WorkloadPanel(const StudyData* data, Selection* selection) {
    auto* model = new TaskModel(data, this);
    tasks_ = named(new Table(model), selection != nullptr ? "tasks" : "taskPreview", "Tasks");
    tasks_->showDetails(TaskModel::Name);
    auto* skipped = named(new Table(new SkippedModel(data, this)), "skipped", "Nodes that are not tuned");
    skipped->showDetails(0);
    skipped->setEmptyText("Nothing is left out.");
    addTab(tasks_, "Tasks");
    addTab(skipped, "Not tuned");
    setAccessibleName("Workload");
    tabBar()->setAccessibleName("Workload");

    const auto arrange = [this, data, selection] {
        setTabText(0, data->tasks().empty() ? "Tasks" : QString("Tasks (%1)").arg(data->tasks().size()));
        setTabText(1, data->skipped().empty() ? "Not tuned" : QString("Not tuned (%1)").arg(data->skipped().size()));
        for (int column = TaskModel::Count; column <= TaskModel::Trials; ++column) {
            tasks_->setColumnHidden(column, (column >= TaskModel::Gflops) != (selection != nullptr));
            const QString title = tasks_->model()->headerData(column, Qt::Horizontal).toString();
            tasks_->fitColumn(column, column == TaskModel::Work    ? "0.00 MFLOP "
                                      : column == TaskModel::Share ? "100.0%"
                                      : column == TaskModel::Gain  ? "0.00×"
                                                                   : title + ' ');
        }
        if (selection != nullptr) {
            tasks_->selectRow(0);
        }
    };
    arrange();
    // Queued, so that no view hears of a selection before it has heard of the reset.
    connect(data, &StudyData::wasReset, this, arrange, Qt::QueuedConnection);

    if (selection == nullptr) {
        tasks_->setSelectionMode(QAbstractItemView::NoSelection);
        return;
    }
    setDocumentMode(true);
    tabBar()->setDrawBase(false);
    setRole(tabBar(), "sheet");
    tabBar()->setExpanding(false);
    connect(tasks_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [model, selection](const QModelIndex& current) {
                if (current.isValid()) {
                    selection->selectTask(model->taskAt(current.row()));
                }
            });
    connect(selection, &Selection::filterChanged, this,
            [this, model, selection] { tasks_->selectRow(model->rowOf(selection->filter().task)); });
}

void WorkloadPanel::setEmptyText(const QString& text) {
    tasks_->setEmptyText(text);
}

} // namespace tw::ui
