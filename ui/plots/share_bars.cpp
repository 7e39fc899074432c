#include "ui/plots/share_bars.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/models/workload_models.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <array>
#include <vector>

namespace tw::ui {
namespace {

constexpr int gap = 4;
constexpr std::array titles{"Baselines", "Best"};

/// What the task adds to one pass: with its baseline, and with its best kernel.
std::array<double, 2> secondsOf(const TaskEntry& task) {
    if (!task.best) {
        return {};
    }
    const auto count = static_cast<double>(task.task.count);
    const double best = task.best->trial.seconds.value_or(0);
    return {task.best->baselineSeconds().value_or(best) * count, best * count};
}

class ShareBars : public QWidget {
public:
    ShareBars(const StudyData* data, Selection* selection) : data_(data), selection_(selection) {
        named(this, "shares", "Each task's share of the time, and its gain");
        setAccessibleDescription("The table of tasks has the same numbers.");
        setFixedHeight(2 * barHeight() + gap);
        connect(data, &StudyData::changed, this, qOverload<>(&QWidget::update));
        connect(selection, &Selection::filterChanged, this, qOverload<>(&QWidget::update));
    }

protected:
    bool event(QEvent* event) override {
        if (event->type() != QEvent::ToolTip) {
            return QWidget::event(event);
        }
        QString text;
        if (const int index = taskAt(static_cast<QHelpEvent*>(event)->pos()); index != Selection::none) {
            const TaskEntry& task = data_->tasks()[index];
            text = QString("%1\n%2 → %3 in each pass\n%4")
                       .arg(task.name.whole(), timeText(secondsOf(task)[0]), timeText(secondsOf(task)[1]),
                            verdictOf(task));
        }
        showToolTip(event, text, this);
        return true;
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        const std::vector<Segment> all = segments();
        QPainter painter(this);
        painter.setPen(colors().muted);
        for (int bar = 0; bar < 2 && !all.empty(); ++bar) {
            painter.drawText(0, bar * (barHeight() + gap), width(), barHeight(), Qt::AlignVCenter, titles[bar]);
        }
        for (const Segment& segment : all) {
            const bool selected = segment.task == selection_->task();
            const QColor usual = segment.area.top() > 0 ? colors().accentWash : colors().line;
            painter.fillRect(segment.area.adjusted(0, 0, segment.area.width() > 3 ? -2 : 0, 0),
                             selected ? colors().accent : usual);
            if (fontMetrics().horizontalAdvance(segment.label) + 6 < segment.area.width()) {
                painter.setPen(selected ? colors().onAccent : colors().text);
                painter.drawText(segment.area, Qt::AlignCenter, segment.label);
            }
        }
    }

    void mouseReleaseEvent(QMouseEvent* event) override {
        if (event->button() == Qt::LeftButton) {
            selection_->selectTask(taskAt(event->position()));
        }
    }

private:
    struct Segment {
        QRectF area;
        int task = 0;
        QString label;
    };

    int barHeight() const { return fontMetrics().height() + 8; }

    std::vector<Segment> segments() const {
        std::array<double, 2> sums{};
        for (const TaskEntry& task : data_->tasks()) {
            sums = {sums[0] + secondsOf(task)[0], sums[1] + secondsOf(task)[1]};
        }
        std::vector<Segment> all;
        const int start = fontMetrics().horizontalAdvance(titles[0]) + 10;
        for (int bar = 0; bar < 2 && sums[1] > 0; ++bar) {
            double left = start;
            for (int index = 0; index < std::ssize(data_->tasks()); ++index) {
                const TaskEntry& task = data_->tasks()[index];
                const double seconds = secondsOf(task)[bar];
                const double length = (width() - start - 14) * seconds / std::max(sums[0], sums[1]);
                all.push_back({QRectF(left, bar * (barHeight() + gap), length, barHeight()), index,
                               bar == 0 ? percentText(seconds / sums[0]) : gainOf(task)});
                left += length;
            }
        }
        return all;
    }

    int taskAt(QPointF pixel) const {
        for (const Segment& segment : segments()) {
            if (segment.area.contains(pixel)) {
                return segment.task;
            }
        }
        return Selection::none;
    }

    const StudyData* data_;
    Selection* selection_;
};

} // namespace

QWidget* makeShareBars(const StudyData* data, Selection* selection) {
    return new ShareBars(data, selection);
}

} // namespace tw::ui
