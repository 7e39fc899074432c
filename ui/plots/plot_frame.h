#pragma once

#include "engine/results/charts/chart.h"

#include <QFrame>

class QBoxLayout;
class QLabel;
class QPushButton;

namespace tw::ui {

class ChartCanvas;
class Legend;
class Selection;
class StudyData;

/// A title with controls beside it, a body, and a note on how to read it. In place of a body that has nothing to show,
/// it says why.
class PlotFrame : public QFrame {
public:
    enum class Subtitle { Beside, Below };

    /// `object` names it for tests, and for the file that it is saved to.
    explicit PlotFrame(const char* object, Subtitle subtitle = Subtitle::Beside);

    /// Null unless addChart was called.
    ChartCanvas* plot() const { return plot_; }

    void setBody(QWidget* body);
    /// Makes a canvas and its legend the body. `caption` stands beside the legend.
    void addChart(QWidget* caption = nullptr);

    void setSubtitle(const QString& text, const QString& help = {});
    void showBody(const QString& title, const QString& note);
    void showEmpty(const QString& text);
    void showChart(analysis::Chart chart);

protected:
    void addControl(QWidget* control);
    QPushButton* addToggle(const QString& text, const char* object);
    void setTitle(const QString& text);
    /// For a chart that is too large to copy, and outlives the frame's use of it.
    void showChartInPlace(const analysis::Chart& chart);
    /// The chart marks the selected trial and the compared one. A click selects, and with Ctrl compares.
    void shareSelection(const StudyData* data, Selection* selection);

private:
    QBoxLayout* header_;
    QLabel* title_;
    QLabel* subtitle_;
    QLabel* empty_;
    QLabel* note_;
    QWidget* body_ = nullptr;
    analysis::Chart chart_;
    ChartCanvas* plot_ = nullptr;
    Legend* legend_ = nullptr;
};

} // namespace tw::ui
