#pragma once

#include "engine/actions/export/exporting.h"
#include "engine/workloads/library.h"

namespace tw {

/// A trial of the request's study, built and checked again. Throws Error unless it passes.
RebuiltKernel rebuildTrial(const ExportRequest& request, std::int64_t trial);

/// The workers of a run, with the request's settings file.
std::shared_ptr<Bench> benchForExport(const ExportRequest& request, const Run& run);

} // namespace tw
