#pragma once

#include "engine/results/charts/chart.h"

#include <QWidget>

namespace tw::ui {

/// The names of some series, in as many lines as they need. Its tooltip has their help.
class Legend : public QWidget {
public:
    Legend();

    void setSeries(const std::vector<analysis::Series>& all);
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// One for each key.
    std::vector<QRect> boxesWithin(int width) const;

    /// Without their points.
    std::vector<analysis::Series> keys_;
};

} // namespace tw::ui
