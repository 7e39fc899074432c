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
    /// For telling series apart, after Okabe and Ito's palette.
    QColor orange, teal, violet;
};

const Colors& colors();

/// Restyles the application. A widget that keeps colours renews them on QEvent::PaletteChange.
void applyAppearance(Appearance appearance);

QIcon applicationIcon();

} // namespace tw::ui
