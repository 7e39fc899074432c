#pragma once

#include "engine/results/charts/heat_map.h"

#include <QWidget>

namespace tw::ui {

/// Draws a heat map with its scale. A click or an arrow key picks a cell. A cell is its column and its row.
class HeatCanvas : public QWidget {
    Q_OBJECT

public:
    HeatCanvas();

    /// Under a filter, an empty cell may have been tried.
    void setMap(analysis::HeatMap map, bool filtered);
    const analysis::HeatMap& map() const { return map_; }
    /// Outlines the cell that this config lies in. An empty config has none.
    void markConfig(const Config& config);

    QRect areaOf(QPoint cell) const;
    QString describe(QPoint cell) const;

signals:
    void trialChosen(std::int64_t id, Qt::KeyboardModifiers modifiers);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int columns() const { return static_cast<int>(map_.columns.values.size()); }
    int rows() const { return static_cast<int>(map_.rows.values.size()); }
    QRect grid() const;
    std::optional<QPoint> cellAt(QPoint pixel) const;
    void choose(QPoint cell, Qt::KeyboardModifiers modifiers);
    void paintAxes(QPainter& painter) const;
    void paintScale(QPainter& painter) const;

    analysis::HeatMap map_;
    QString emptyCellText_;
    int widestRowLabel_ = 0;
    std::optional<QPoint> marked_;
    /// Where the keys are. Unlike the mark, it can rest on a cell that was never tried.
    QPoint cursor_;
};

} // namespace tw::ui
