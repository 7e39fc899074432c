#pragma once

#include "engine/trial/fault_facts.h"

#include <QString>

class QWidget;

namespace tw::ui {

/// Where in a buffer the wrong values lie: a strip, or a map if it has rows. `words` say the same to a screen reader.
QWidget* makeErrorPicture(ErrorMap map, const QString& buffer, const QString& words);

} // namespace tw::ui
