#pragma once

#include <QColor>
#include <QIcon>

namespace tw::ui {

enum class Appearance { System, Light, Dark };

/// Good is blue and bad is orange, which colour-blind readers tell apart too.
struct Colors {
    QColor window, surface, line, text, muted;
    QColor accent, onAccent, accentWash;
    QColor failure, failureWash;
    QColor shortcut;
};

const Colors& colors();

/// For telling series apart: the accent first. They repeat after six, so vary the marks or the dashes too.
QColor seriesColor(int index);

/// Restyles the application. A widget that keeps colours renews them on QEvent::PaletteChange.
void applyAppearance(Appearance appearance);

QIcon applicationIcon();

} // namespace tw::ui
