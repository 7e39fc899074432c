#include "ui/failures/rerun_table.h"

#include "engine/base/text.h"
#include "ui/common/cell_model.h"
#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/failures/rerun_line.h"

namespace tw::ui {
namespace {

Cells rerunCells(const Rerun& rerun) {
    const Trial& trial = rerun.trial;
    const bool passes = trial.outcome.ok();
    const QString fate = capitalised(qtText(fateText(rerun)));
    const QString how =
        passes ? qtText(resultText(rerun, localNumber))
               : statusText(trial.outcome.status) + ": " + windowText(storedMessage(trial.outcome.message));
    const QString help = qtText(textOf(trial.config)) + '\n' + how;
    return {{.text = QString::number(trial.id), .order = static_cast<qlonglong>(trial.id), .help = help},
            {.text = fateOf(rerun) == Fate::FailsAsBefore ? fate : fate + (passes ? ": " : ". ") + how,
             .color = passes ? &Colors::accent : &Colors::failure,
             .help = help}};
}

} // namespace

QWidget* makeRerunTable(RerunLine* line, std::function<void(std::int64_t trial)> picked) {
    auto* model = new CellModel({{"Trial", true}, {"Rerun"}}, line);
    QSortFilterProxyModel* sorted = model->sorted();
    Table* table = named(new Table(sorted), "rerunResults", "What became of each trial");
    table->fitColumns({"100000"});
    table->sortFirstBy(0, Qt::AscendingOrder);
    table->hide();
    QObject::connect(line, &RerunLine::resultsChanged, table, [line, model, table] {
        model->setRows(transformed(line->results(), rerunCells));
        table->setVisible(!line->results().empty());
    });
    QObject::connect(table->selectionModel(), &QItemSelectionModel::selectionChanged, table,
                     [line, sorted, picked = std::move(picked)](const QItemSelection& rows) {
                         const int row = rows.empty() ? -1 : sorted->mapToSource(rows.front().topLeft()).row();
                         if (row >= 0 && row < std::ssize(line->results())) {
                             picked(line->results()[row].storedAs.value_or(line->results()[row].trial.id));
                         }
                     });
    return table;
}

} // namespace tw::ui
