#pragma once

#include "engine/results/charts/chart.h"

#include <QFrame>

class QHBoxLayout;
class QLabel;
class QPushButton;
class QVBoxLayout;

namespace tw::ui {

class ChartPlot;

/// A title with controls beside it, a body, and a note on how to read it. In place of a body that has nothing to show,
/// it says why.
class PlotFrame : public QFrame {
public:
    /// `object` names it for tests, and for the file that it is saved to.
    explicit PlotFrame(const char* object);

    /// Null unless addChart was called.
    ChartPlot* plot() const { return plot_; }

    void setBody(QWidget* body);
    /// Makes a ChartPlot the body.
    void addChart();
    void addControl(QWidget* control);
    /// A button that stays pressed.
    QPushButton* addToggle(const QString& text, const char* object);

    void setSubtitle(const QString& text);
    void showBody(const QString& title, const QString& note);
    void showEmpty(const QString& text);
    void showChart(analysis::Chart chart);

protected:
    void setTitle(const QString& text);

private:
    QVBoxLayout* layout_;
    QHBoxLayout* header_;
    QLabel* title_;
    QLabel* subtitle_;
    QLabel* empty_;
    QLabel* note_;
    QWidget* body_ = nullptr;
    ChartPlot* plot_ = nullptr;
};

} // namespace tw::ui
