#include "ui/precision/mix_tables.h"

#include "ui/common/cell_model.h"
#include "ui/common/widgets.h"
#include "ui/precision/mix_selection.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStyle>

namespace tw::ui {
namespace {

Cells mixCells(const MixResults& results, std::size_t position) {
    const Mix& mix = results.search.mixes[position];
    const auto number = static_cast<qlonglong>(position) + 1;
    Cells cells{{QString::number(number), number},
                {qtText(errorPercentText(mix.error)), mix.error},
                {timeText(mix.seconds), mix.seconds},
                {qtText(fileSizeText(mix.weightBytes)), qlonglong{mix.weightBytes}},
                {qtText(summaryOf(mix.precisions))}};
    const QString help =
        qtText(results.errorSentence(position) + " Other inputs may reach " + errorPercentText(mix.reach) + ".\n") +
        gainText(results.search.speedupOf(mix)) + " the speed of float32, " + qtText(results.verdictOf(position)) + '.';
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

class MixTables : public QSplitter {
public:
    MixTables(MixSelection* selection, QAction* exportMix)
        : selection_(selection), mixes_(new CellModel({{"Mix", true},
                                                       {"Error", true, "The largest on the measuring samples"},
                                                       {"Time", true, "Of one pass, before tuning"},
                                                       {"Size", true, "Of the weights file"},
                                                       {"Layers", false, "How many have each precision"}},
                                                      this)),
          layers_(
              new CellModel({{"Layer"},
                             {"Precision", false, "w8 and w4 are integer weights; i8 has integer inputs too"},
                             {"Sensitivity", true,
                              "The model's error with only this layer lowered. It is measured where that saves time"}},
                            this)),
          sorted_(mixes_->sorted()), table_(named(new Table(sorted_), "mixTable", "Mixes")) {
        auto* layers = named(new Table(layers_->sorted()), "mixLayerTable", "Layers of the selected mix");
        table_->setEmptyText("No mix has been measured yet.");
        table_->fitColumns({"Mix", "0.0888%", "888.8 ms", "888.8 MB", ""});
        table_->offerActions({exportMix});
        layers->setTextElideMode(Qt::ElideLeft); // Names are paths, whose ends tell them apart.
        layers->fitColumns({"", "Precision", "0.888% as w8"});
        for (Table* table : {table_, layers}) {
            table->sortFirstBy(0, Qt::AscendingOrder);
            table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
            addWidget(table);
        }
        setChildrenCollapsible(false);
        setRole(this, "sheet");

        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this](const QModelIndex& row) {
                    if (row.isValid() && !isFollowing_) {
                        selection_->pick(sorted_->mapToSource(row).row() + 1);
                    }
                });
        connect(selection, &MixSelection::changed, this, &MixTables::follow);
    }

protected:
    /// The layers' names need the room more than the counts, which the plot shows too.
    void resizeEvent(QResizeEvent* event) override {
        QSplitter::resizeEvent(event);
        const int counts = mixes_->columnCount() - 1;
        const bool isNarrow = width() < 52 * fontMetrics().height();
        table_->setColumnHidden(counts, isNarrow);
        const int first = isNarrow
                              ? table_->horizontalHeader()->length() + style()->pixelMetric(QStyle::PM_ScrollBarExtent)
                              : width() / 2;
        setSizes({first, width() - first});
    }

private:
    void follow() {
        const QScopedValueRollback following(isFollowing_, true);
        const std::optional<std::size_t> position = selection_->position();
        if (!position) {
            mixes_->setRows({});
            layers_->setRows({});
            return;
        }
        const MixResults& results = *selection_->results();
        std::vector<Cells> mixes(results.search.mixes.size()), layers(results.search.layers.size());
        for (std::size_t mix = 0; mix < mixes.size(); ++mix) {
            mixes[mix] = mixCells(results, mix);
        }
        for (std::size_t layer = 0; layer < layers.size(); ++layer) {
            layers[layer] =
                mixLayerCells(results.search.layers[layer], results.search.mixes[*position].precisions[layer],
                              static_cast<qlonglong>(layer));
        }
        mixes_->setRows(std::move(mixes));
        layers_->setRows(std::move(layers));
        const QModelIndex row = sorted_->mapFromSource(mixes_->index(static_cast<int>(*position), 0));
        if (table_->currentIndex().row() != row.row()) {
            table_->setCurrentIndex(row);
        }
    }

    MixSelection* selection_;
    CellModel* mixes_;
    CellModel* layers_;
    QSortFilterProxyModel* sorted_;
    Table* table_;
    /// A row that becomes current meanwhile is not the user's pick.
    bool isFollowing_ = false;
};

} // namespace

QWidget* makeMixTables(MixSelection* selection, QAction* exportMix) {
    return new MixTables(selection, exportMix);
}

} // namespace tw::ui
