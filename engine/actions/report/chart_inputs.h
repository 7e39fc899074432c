#pragma once

#include "engine/results/charts/overlay.h"

#include <filesystem>

// What charts need from files.
namespace tw::analysis {

/// A filter: the ascending ids of those of a task's trials that it shows. An empty one shows all.
using Sieve = std::function<std::vector<std::int64_t>(const Task&, const PackedTrials&)>;

/// Another study's curves for the same task: the one with its id or, failing that, the only one with as many
/// operations. Throws InputError if the study cannot be read or has no such task.
std::vector<Curve> curvesOfStudy(const std::filesystem::path& file, const Task& task, const RunConditions& shown,
                                 const Sieve& sieve = {});

/// Operations for each byte, if every tensor crosses the memory bus once. Nothing if the sizes are not known.
/// For an own kernel it reads the kernel file.
std::optional<double> intensityOf(const Task& task);

} // namespace tw::analysis
