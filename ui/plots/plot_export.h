#pragma once

class QWidget;

// Any plot as a picture. A plot is a whole frame: its title, its canvas and its legend.
namespace tw::ui {

/// Gives the plot a context menu that saves or copies it. Its object name is the file name to suggest.
void offerPlotExport(QWidget* plot);

bool isOfferedPlot(const QWidget* widget);

/// Of the visible plots that were offered, the one with the focus, or else the largest. Null if there is none.
QWidget* visiblePlotIn(QWidget* page);

/// Asks for a file and writes it, without waiting.
void askToSavePlot(QWidget* plot);

/// Keeps a control out of pictures. Buttons are always left out.
void leaveOutOfPictures(QWidget* widget);

} // namespace tw::ui
