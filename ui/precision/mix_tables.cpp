#include "ui/precision/mix_tables.h"

#include "ui/common/cell_model.h"
#include "ui/common/widgets.h"
#include "ui/precision/mix_selection.h"

#include <QHeaderView>
#include <QScopedValueRollback>

namespace tw::ui {
namespace {

Cells mixCells(const MixResults& results, std::size_t position) {
    const Mix& mix = results.search.mixes[position];
    const auto number = static_cast<qlonglong>(position) + 1;
    Cells cells{
        {QString::number(number), number},     {qtText(errorPercentText(mix.error)), mix.error},
        {timeText(mix.seconds), mix.seconds},  {qtText(fileSizeText(mix.weightBytes)), qlonglong{mix.weightBytes}},
        {qtText(results.verdictOf(position))}, {qtText(summaryOf(mix.precisions))}};
    const QString help =
        qtText(results.errorSentence(position) + " Other inputs may reach " + errorPercentText(mix.reach) + ".\n") +
        gainText(results.search.speedupOf(mix)) + " the speed of float32.";
    for (Cell& cell : cells) {
        cell.help = help;
        cell.stress = position == results.chosen ? "Chosen" : "";
        cell.color = results.admits(mix) ? nullptr : &Colors::muted;
    }
    return cells;
}

Cells mixLayerCells(const MixLayer& layer, Precision precision, qlonglong position) {
    const Variant& variant = *layer.find(precision);
    const QString sensitivity = qtText(sensitivityText(layer, precision));
    Cells cells{{qtText(layer.name), position},
                {qtText(nameOf(precision))},
                {sensitivity.isEmpty() ? noValue() : sensitivity, variant.sensitivity.value_or(-1),
                 variant.sensitivity ? nullptr : &Colors::muted}};
    const auto line = [](const Variant& one) {
        return concat(nameOf(one.precision), ": ", durationText(one.seconds),
                      one.sensitivity ? ", sensitivity " + errorPercentText(*one.sensitivity) : "");
    };
    for (Cell& cell : cells) {
        cell.help = qtText(concat(layer.name, "\n", join(layer.variants, "\n", line)));
    }
    return cells;
}

Table* compactTable(QAbstractItemModel* model, const char* object, const QString& title, const QStringList& samples) {
    auto* table = named(new Table(model), object, title);
    table->fitColumns(samples);
    table->sortFirstBy(0, Qt::AscendingOrder);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 6);
    return table;
}

class MixTable : public QFrame {
public:
    MixTable(MixSelection* selection, QAction* exportMix)
        : selection_(selection), mixes_(new CellModel({{"Mix", true},
                                                       {"Error", true, "The largest on the measuring samples"},
                                                       {"Time", true, "Of one pass, before tuning"},
                                                       {"Size", true, "Of the weights file"},
                                                       {"Verdict"},
                                                       {"Layers", false, "How many have each precision"}},
                                                      this)),
          sorted_(mixes_->sorted()),
          table_(compactTable(sorted_, "mixTable", "Mixes",
                              {"Mix", "0.0888%", "888.8 ms", "888.8 MB", "within budget", ""})) {
        table_->setEmptyText("No mix has been measured yet.");
        table_->offerActions({exportMix});
        setLayout(vbox({table_}, 0));
        setFocusProxy(table_);
        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this](const QModelIndex& row) {
                    if (row.isValid() && !isFollowing_) {
                        selection_->pick(sorted_->mapToSource(row).row() + 1);
                    }
                });
        connect(selection, &MixSelection::changed, this, &MixTable::follow);
    }

private:
    void follow() {
        const QScopedValueRollback following(isFollowing_, true);
        const std::optional<std::size_t> position = selection_->position();
        std::vector<Cells> mixes(position ? selection_->results()->search.mixes.size() : 0);
        for (std::size_t mix = 0; mix < mixes.size(); ++mix) {
            mixes[mix] = mixCells(*selection_->results(), mix);
        }
        mixes_->setRows(std::move(mixes));
        const QModelIndex row = sorted_->mapFromSource(mixes_->index(static_cast<int>(position.value_or(0)), 0));
        if (table_->currentIndex().row() != row.row()) {
            table_->setCurrentIndex(row);
        }
    }

    MixSelection* selection_;
    CellModel* mixes_;
    QSortFilterProxyModel* sorted_;
    Table* table_;
    /// A row that becomes current meanwhile is not the user's pick.
    bool isFollowing_ = false;
};

} // namespace

QWidget* makeMixTable(MixSelection* selection, QAction* exportMix) {
    return new MixTable(selection, exportMix);
}

QWidget* makeMixLayerTable(MixSelection* selection) {
    auto* layers = new CellModel(
        {{"Layer"},
         {"Precision", false, "In the selected mix. w8 and w4 are integer weights; i8 has integer inputs too"},
         {"Sensitivity", true, "The model's error with only this layer lowered. It is measured where that saves time"}},
        nullptr);
    Table* table = compactTable(layers->sorted(), "mixLayerTable", "Layers of the selected mix",
                                {"", "Precision", "0.888% as w8"});
    layers->setParent(table);
    table->setEmptyText("No mix has been measured yet.");
    table->setTextElideMode(Qt::ElideLeft); // Names are paths, whose ends tell them apart.
    QObject::connect(selection, &MixSelection::changed, table, [selection, layers] {
        const std::optional<std::size_t> position = selection->position();
        std::vector<Cells> rows(position ? selection->results()->search.layers.size() : 0);
        for (std::size_t layer = 0; layer < rows.size(); ++layer) {
            const PrecisionSearch& search = selection->results()->search;
            rows[layer] = mixLayerCells(search.layers[layer], search.mixes[*position].precisions[layer],
                                        static_cast<qlonglong>(layer));
        }
        layers->setRows(std::move(rows));
    });
    return table;
}

} // namespace tw::ui
