#pragma once

#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/source/section.h"

// Private to this folder: the steps of reading a kernel file, in their order. Each throws InputError.
namespace tw {

/// Knobs, constraints and the baseline, from the file itself and from its T1 file.
void readSpace(const Section& top, KernelFile& kernel);

void readArguments(const Section& top, KernelFile& kernel);

/// Finds the headers, and holds the file's names against what the sources say.
void examineSources(const Section& top, KernelFile& kernel);

} // namespace tw
