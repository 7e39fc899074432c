#pragma once

#include "engine/actions/export/exporting.h"
#include "engine/workloads/program/program_text.h"

// One trial's config as text, to paste into the user's own build. These throw InputError.
namespace tw {

/// The macros and the flags, quoted for this system's shell.
ExportSummary configAsFlags(const ExportRequest& request, const Study& study);
/// Commands for the target that the request names, or else for one named as the entry is. For a program, an
/// initial cache.
ExportSummary configAsCMake(const ExportRequest& request, const Study& study);
/// A program's commands, with their folder and environment.
ExportSummary configAsScript(Shell shell, const ExportRequest& request, const Study& study);
/// An object with a member for each knob.
ExportSummary configAsJson(const ExportRequest& request, const Study& study);

} // namespace tw
