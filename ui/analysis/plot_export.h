#pragma once

#include <QString>

class QWidget;

// Any plot as a picture. A plot is a whole frame: its title, its canvas and its legend.
namespace tw::ui {

/// Gives the plot a context menu that saves or copies it. `name` is the file name to suggest, without a suffix.
void offerPlotExport(QWidget* plot, const QString& name);

bool isOfferedPlot(const QWidget* widget);

/// Of the visible plots that were offered, the one with the focus, or else the largest. Null if there is none.
QWidget* visiblePlotIn(QWidget* page);

/// Asks for a file and writes it, without waiting. An empty name stands for the one that the plot was offered with.
void askToSavePlot(QWidget* plot, const QString& name = {});

/// Keeps a control out of pictures. Buttons are always left out.
void leaveOutOfPictures(QWidget* widget);

/// A PNG file with at least twice the pixels of an ordinary screen, or a PDF file with lines and text as vectors.
QByteArray pngOf(QWidget* plot);
QByteArray pdfOf(QWidget* plot);

} // namespace tw::ui
