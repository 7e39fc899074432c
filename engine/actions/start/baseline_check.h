#pragma once

#include "engine/toolchains/diagnostics.h"
#include "engine/tuning/options/options.h"

#include <functional>

namespace tw {

struct BaselineCheck {
    /// Of the first task whose baseline fails, or else of the first task.
    Trial trial;
    /// What the compiler said of a build that failed.
    std::vector<Diagnostic> diagnostics;
    Unit unit = Unit::seconds();
};

/// Builds, checks and times the baseline at each size of a kernel file, as a run would, and stores nothing. The watcher
/// is called while it waits, and may throw. `onOutput` hears what a program has printed so far. Throws Error.
BaselineCheck checkBaseline(
    const std::filesystem::path& kernelFile, const TuningOptions& options, const std::function<void()>& watcher,
    const std::function<void(const std::string&)>& onOutput = [](const std::string&) {});

struct SpaceSize {
    double combinations = 0;
    /// Those that meet the constraints.
    double valid = 0;
    /// False if `valid` comes from a sample.
    bool isExact = true;
};

SpaceSize sizeOfSpace(const Space& space);
/// Such as "96 valid of 120 configs".
std::string textOf(const SpaceSize& size);

} // namespace tw
