#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/worker_model.h"
#include "ui/panels/panels.h"
#include "ui/plots/chart_marks.h"
#include "ui/plots/legend.h"

#include <QComboBox>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace tw::ui {
namespace {

/// A key for each kind of job, and one for failures.
const std::map<std::string, analysis::Series>& jobKeys() {
    using analysis::Ink;
    const auto key = [](const char* work, Ink ink) {
        return std::pair(work, analysis::Series{workText(work).toStdString(), analysis::Style::Bars, ink});
    };
    static const std::map<std::string, analysis::Series> keys{key("build", Ink::Teal), key("time", Ink::Accent),
                                                              key("control", Ink::Muted), key("verify", Ink::Violet),
                                                              key("failed", Ink::Failure)};
    return keys;
}

class TimelineDelegate : public QStyledItemDelegate {
public:
    explicit TimelineDelegate(WorkerModel* model) : QStyledItemDelegate(model), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QRectF lane = option.rect.adjusted(8, 6, -12, -6);
        painter->fillRect(lane, colors().window);
        for (const WorkerModel::Job& job : model_->jobsOf(index.row())) {
            // A gap parts each job from the next. A failure stands taller, so that it differs in more than colour.
            const double length = std::max((job.to - job.from) * lane.width() - 1, 1.0);
            const QRectF bar(lane.left() + job.from * lane.width(), lane.top(), length, lane.height());
            const auto& key = jobKeys().at(job.failed ? "failed" : jobKeys().contains(job.work) ? job.work : "control");
            painter->fillRect(job.failed ? bar.adjusted(0, -3, 0, 3) : bar, colorOf(key));
        }
    }

private:
    const WorkerModel* model_;
};

Legend* makeLegend() {
    std::vector<analysis::Series> keys;
    for (const char* work : {"build", "time", "control", "verify", "failed"}) {
        keys.push_back(jobKeys().at(work));
    }
    auto* legend = new Legend;
    legend->setSeries(keys);
    return legend;
}

} // namespace

QWidget* makeWorkerPanel(const StudyData* data) {
    auto* stretch = named(new QComboBox, "stretch", "Time in view");
    for (const int seconds : {2, 10, 30}) {
        stretch->addItem("Last " + waitText(seconds), seconds);
    }
    stretch->setCurrentIndex(1);
    auto* model = new WorkerModel(data);
    auto* table = named(new Table(model), "workers", "Workers");
    model->setParent(table);
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->setItemDelegateForColumn(WorkerModel::Timeline, new TimelineDelegate(model));
    table->horizontalHeader()->setStretchLastSection(true);
    table->fitColumns({"This machine", "Building Conv 3×3, 00→00", "100.0%"});
    QWidget* panel = frameOf(vbox({hbox({stretch, {makeLegend(), 1}}, 14, {12, 6, 12, 0}), table}, 0), "sheet");
    panel->setFocusProxy(table);

    const auto refresh = [=] {
        if (panel->isVisible()) {
            model->refresh(stretch->currentData().toDouble());
            table->setEmptyText(data->live().canBeSteered() ? "The workers are starting…"
                                                            : "While a run goes on, each worker's jobs appear here.");
        }
    };
    whenShown(panel, refresh);
    QObject::connect(data, &StudyData::liveChanged, panel, refresh);
    QObject::connect(stretch, &QComboBox::currentIndexChanged, panel, refresh);
    return panel;
}

} // namespace tw::ui
