#pragma once

#include "engine/study/study.h"
#include "engine/workloads/library.h"

namespace tw {

/// The winners that make up a library, one for each task.
struct Winners {
    std::vector<Pick> bests;
    Target target;
    bool winograd = true;
    /// Counts the tasks that were left out too, so that a kernel's name does not change as tuning goes on.
    bool severalTasks = false;
};

/// Throws InputError if there is nothing to export. Adds a notice for each task that is left out.
Winners chooseWinners(const Study& study, const LibraryRequest& request, std::vector<Message>& notices);

} // namespace tw
