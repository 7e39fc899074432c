#pragma once

#include <qcustomplot.h>

// Ticks that a person would choose, with their units.
namespace tw::ui {

enum class Quantity {
    /// Whole numbers, however far one zooms in.
    Count,
    /// A wait, in round seconds, minutes or hours.
    Duration,
    /// A kernel's time.
    Time,
    Number,
};

/// Sets the axis's scale and its ticks. Only Time and Number can be logarithmic.
void setQuantity(QCPAxis* axis, Quantity quantity, bool logarithmic = false);

} // namespace tw::ui
