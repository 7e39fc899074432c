#pragma once

#include "engine/toolchains/diagnostics.h"
#include "ui/models/study_data.h"

#include <functional>

class QWidget;

namespace tw::ui {

/// What is read and worked out for the inspector, off the window's thread.
struct TrialDetails {
    Trial trial;
    /// Empty if the task has none.
    Config baseline;
    std::vector<Diagnostic> diagnostics;
    /// Why its result no longer counts; empty if it does.
    std::string stale;
    bool ownKernel = false;
    bool imported = false;
};

using DiagnosticHandler = std::function<void(const Diagnostic&)>;

/// The inspector's first page: the result or the failure, the config, the samples and the commands.
QWidget* makeTrialSummary(const TrialDetails& details, const StudyData& data, const DiagnosticHandler& open);

} // namespace tw::ui
