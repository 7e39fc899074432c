#pragma once

#include "engine/actions/export/library_export.h"
#include "engine/study/study.h"

namespace tw {

/// The winners that make up a library, one for each task.
struct Winners {
    std::vector<Best> bests;
    Target target;
    int threads = 1;
    bool winograd = true;
    /// Counts the tasks that were left out too, so that a kernel's name does not change as tuning goes on.
    bool severalTasks = false;
};

/// Throws InputError if there is nothing to export. Adds a notice for each task that is left out.
Winners chooseWinners(const Study& study, const LibraryExportOptions& options, std::vector<std::string>& notices);

} // namespace tw
