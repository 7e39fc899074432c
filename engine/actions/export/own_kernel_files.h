#pragma once

#include "engine/actions/export/library_export.h"
#include "engine/actions/export/library_files.h"
#include "engine/study/study.h"

namespace tw {

/// The own kernel that the options ask for, or that the study tuned last. Nothing if operators are to be exported.
/// A library holds one own kernel and nothing else: this throws InputError if the options ask for more.
std::optional<Task> ownKernelToExport(const Study& study, const LibraryExportOptions& options);

/// The files of its export, the header first, with the very module that was timed as the library, or else with
/// one that was built and checked again. Fills in the
/// description. Throws InputError if the task has no result that is current.
std::vector<TextFile> ownKernelFiles(const Study& study, const Task& task, const LibraryExportOptions& options,
                                     ExportedLibrary& description);

} // namespace tw
