#include "ui/plots/legend.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/plots/chart_marks.h"

#include <algorithm>
#include <utility>

namespace tw::ui {
namespace {

constexpr int sampleWidth = 20;

} // namespace

Legend::Legend() {
    named(this, "legend", "Legend");
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Minimum);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void Legend::setSeries(const std::vector<analysis::Series>& all) {
    std::vector<analysis::Series> keys;
    QStringList lines;
    for (const analysis::Series& series : all) {
        if (!series.name.empty()) {
            keys.push_back({series.name, series.style, series.ink, series.dash});
            lines << qtText(series.help.empty() ? series.name : series.name + ": " + series.help);
        }
    }
    if (std::exchange(keys_, keys) != keys) {
        setAccessibleDescription(lines.join('\n'));
        setToolTip(plainToolTip(lines.join('\n')));
        updateGeometry();
        update();
    }
}

std::vector<QRect> Legend::boxesWithin(int width) const {
    const int height = fontMetrics().height() + 2;
    std::vector<QRect> boxes;
    QPoint at;
    for (const analysis::Series& key : keys_) {
        const int needed = std::min(sampleWidth + fontMetrics().horizontalAdvance(qtText(key.name)) + 2, width);
        if (at.x() + needed > width) {
            at = {0, at.y() + height};
        }
        boxes.emplace_back(at, QSize(needed, height));
        at.rx() += needed + 8;
    }
    return boxes;
}

int Legend::heightForWidth(int width) const {
    return keys_.empty() ? 0 : boxesWithin(width).back().bottom() + 1;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.translate(0, (height() - heightForWidth(width())) / 2.0);
    auto key = keys_.begin();
    for (const QRect& box : boxesWithin(width())) {
        paintSample(painter, *key, QPointF(box.left() + 8, box.center().y() + 1));
        painter.setPen(colors().muted);
        painter.drawText(box.adjusted(sampleWidth, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                         fontMetrics().elidedText(qtText(key->name), Qt::ElideMiddle, box.width() - sampleWidth));
        ++key;
    }
}

} // namespace tw::ui
