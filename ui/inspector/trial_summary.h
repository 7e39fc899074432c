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
    bool onGpu = false;
    /// A program's commands, for sh and for PowerShell. Empty for a kernel.
    std::vector<std::string> scripts;

    bool isProgram() const { return !scripts.empty(); }
};

struct SummaryLinks {
    std::function<void(const Diagnostic&)> show;
    /// Empty where there is no file of the user's.
    std::function<void(const Diagnostic&)> edit;
    std::function<void(std::int64_t trial)> select;
};

/// The inspector's first page: the result or the failure, the config, the samples and the commands.
/// `fault` follows the failure, unless it is null.
QWidget* makeTrialSummary(const TrialDetails& details, const StudyData& data, const SummaryLinks& links,
                          QWidget* fault);

} // namespace tw::ui
