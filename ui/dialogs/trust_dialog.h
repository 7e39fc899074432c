#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace tw::ui {

/// Shows a program's commands, and asks whether they may run.
void askToTrust(QWidget* parent, const QString& commands, const std::function<void(bool trusted)>& answer);

} // namespace tw::ui
