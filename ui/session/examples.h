#pragma once

#include "engine/tuning/options/options.h"

#include <QString>

namespace tw::ui {

/// A bundled workload that one click tunes.
struct Example {
    /// Of its button.
    const char* id = "";
    QString title;
    QString description;
    /// Within the examples' folder.
    QString file;
    Budget budget;
    /// For builds and for runs, where the usual limits would only make the user wait.
    std::optional<double> timeoutSeconds = {};
};

/// The demo comes first.
const std::vector<Example>& examples();

/// In a new study unless one is named.
TuningRequest requestFor(const Example& example, const QString& study = {});

/// The first example, or a built-in operator where there is no compiler. It starts the compiler to find out, so call it
/// on another thread.
TuningRequest demoRequest(const QString& study);

} // namespace tw::ui
