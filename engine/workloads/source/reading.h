#pragma once

#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/source/section.h"

// Private to this folder: the steps of reading a kernel file, in their order. Each throws InputError.
namespace tw {

/// One for each position of [sizes].
std::vector<ProblemSize> readSizes(const Section& top);

bool isScalar(const Section& argument, const ProblemSize& size);
Scalars readScalars(const Section& top, const std::vector<Section>& arguments, const ProblemSize& size);

/// The scalars and the arguments, at the kernel's size.
void readArguments(const Section& top, KernelFile& kernel);

/// Knobs, constraints and the baseline, from the file itself and from its T1 file.
void readSpace(const Section& top, KernelFile& kernel);

/// Finds the headers, and holds the file's names against what the sources say.
void examineSources(const Section& top, KernelFile& kernel);

} // namespace tw
