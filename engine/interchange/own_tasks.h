#pragma once

#include "engine/trial/task.h"

#include <filesystem>

namespace tw {

/// Whether the file is another tuner's log, or a study that holds imported trials.
bool hasImportedTasks(const std::filesystem::path& file);

/// Our tasks for the conv2d, dense and batch_matmul workloads of such a file; its other tasks are listed as skipped.
/// Throws InputError if it has none of these.
TaskList ownTasksOf(const std::filesystem::path& file);

} // namespace tw
