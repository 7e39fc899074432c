#pragma once

#include <qcustomplot.h>

namespace tw::ui {

/// A plot in the window's look: its font, its colours, quiet axes. It follows the appearance by itself.
class Canvas : public QCustomPlot {
    Q_OBJECT

public:
    /// `object` names it for tests and for the file that it is saved to, and `spoken` for screen readers.
    Canvas(const char* object, const QString& spoken);

    /// Gives the look to every axis. Call it after adding an axis rect.
    void styleAxes();
    /// Shown over the middle of the plot. Empty for none.
    void setEmptyText(const QString& text);
    /// Draws once, however often it is asked, and not before the plot can be seen.
    void redraw();

signals:
    /// The appearance has changed: pens and brushes need their colours anew.
    void colorsChanged();

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void applyColors();

    QCPItemText* emptyText_ = nullptr;
};

} // namespace tw::ui
