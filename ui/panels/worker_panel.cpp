#include "ui/panels/worker_panel.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/worker_model.h"
#include "ui/plots/legend.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace tw::ui {
namespace {

QColor colorOf(const std::string& work) {
    return work == "build"    ? seriesColor(2)
           : work == "time"   ? colors().accent
           : work == "verify" ? seriesColor(3)
                              : colors().muted;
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
            painter->fillRect(job.failed ? bar.adjusted(0, -3, 0, 3) : bar,
                              job.failed ? colors().failure : colorOf(job.work));
        }
    }

private:
    const WorkerModel* model_;
};

Legend* makeLegend() {
    QList<Legend::Key> keys;
    for (const char* work : {"build", "time", "control", "verify"}) {
        keys << Legend::patch(workText(work), [work] { return colorOf(work); });
    }
    keys << Legend::patch("Failed", [] { return colors().failure; });
    auto* legend = new Legend;
    legend->setKeys(keys);
    return legend;
}

} // namespace

WorkerPanel::WorkerPanel(const StudyData* data)
    : data_(data), model_(new WorkerModel(data, this)), table_(named(new Table(model_), "workers", "Workers")),
      stretch_(named(new QComboBox, "stretch", "Time in view")) {
    setRole(this, "sheet");
    setFocusProxy(table_);
    for (const int seconds : {2, 10, 30}) {
        stretch_->addItem("Last " + durationText(seconds), seconds);
    }
    stretch_->setCurrentIndex(1);
    table_->setSelectionMode(QAbstractItemView::NoSelection);
    table_->setItemDelegateForColumn(WorkerModel::Timeline, new TimelineDelegate(model_));
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->fitColumn(WorkerModel::Name, "This machine");
    table_->fitColumn(WorkerModel::Doing, "Building Conv 3×3, 00→00");
    table_->fitColumn(WorkerModel::Busy, "100.0%");

    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(12, 6, 12, 0);
    controls->setSpacing(14);
    controls->addWidget(stretch_);
    controls->addWidget(makeLegend(), 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls);
    layout->addWidget(table_);
    connect(data, &StudyData::liveChanged, this, &WorkerPanel::refresh);
    connect(stretch_, &QComboBox::currentIndexChanged, this, &WorkerPanel::refresh);
}

void WorkerPanel::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    refresh();
}

void WorkerPanel::refresh() {
    if (isVisible()) {
        model_->refresh(stretch_->currentData().toDouble());
        table_->setEmptyText(data_->live().canBeSteered() ? "The workers are starting…"
                                                          : "While a run goes on, each worker's jobs appear here.");
    }
}

} // namespace tw::ui
