#include "ui/plots/legend.h"

#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QPainter>

namespace tw::ui {

Legend::Key Legend::line(const QString& text, const std::function<QPen()>& pen, const QString& help) {
    return {text,
            [pen](QPainter& painter) {
                painter.setPen(pen());
                painter.drawLine(-7, 0, 7, 0);
            },
            help};
}

Legend::Key Legend::patch(const QString& text, const std::function<QColor()>& color, const QString& help) {
    return {text, [color](QPainter& painter) { painter.fillRect(-4, -5, 10, 10, color()); }, help};
}

Legend::Legend() {
    named(this, "legend", "Legend");
    setFixedHeight(fontMetrics().height() + 4);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void Legend::setKeys(QList<Key> keys) {
    keys_ = std::move(keys);
    QStringList lines;
    for (const Key& key : keys_) {
        lines << (key.help.isEmpty() ? key.text : key.text + ": " + key.help);
    }
    if (const QString all = lines.join('\n'); all != text()) {
        setAccessibleDescription(all);
        setToolTip(plainToolTip(all));
        update();
    }
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    constexpr int sampleWidth = 19;
    constexpr int gap = 10;
    QPainter painter(this);
    int left = 0;
    for (const Key& key : keys_) {
        const int textWidth = fontMetrics().horizontalAdvance(key.text);
        if (left + sampleWidth + textWidth > width()) {
            break;
        }
        painter.save();
        painter.translate(QPoint(left + 7, height() / 2));
        key.draw(painter);
        painter.restore();
        painter.setPen(colors().muted);
        painter.drawText(left + sampleWidth, 0, textWidth + gap, height(), Qt::AlignVCenter, key.text);
        left += sampleWidth + textWidth + gap;
    }
}

} // namespace tw::ui
