#pragma once

#include "ui/common/remedies.h"

#include <functional>

namespace tw::ui {

class MessageBar;

/// If the problem that the bar shows is that the model is gone or has changed, adds a button that asks where the model
/// is.
void offerToLocateModel(MessageBar* bar, const Problem& problem, const std::function<void(const QString&)>& located);

} // namespace tw::ui
