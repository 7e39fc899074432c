#pragma once

#include <QString>

#include <functional>

namespace tw::ui {

class MessageBar;

/// If the problem that the bar shows is one that --model would mend, adds a button that asks where the model is.
void offerToLocateModel(MessageBar* bar, const QString& problem, const std::function<void(const QString&)>& located);

} // namespace tw::ui
