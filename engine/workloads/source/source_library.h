#pragma once

#include "engine/base/qt/template_text.h"
#include "engine/study/study.h"
#include "engine/workloads/library.h"
#include "engine/workloads/source/fingerprint.h"

// What the exports of all kernel files have in common.
namespace tw {

/// Never a file in the study's folder, which may have been replaced since it was timed.
std::string moduleOfTrial(const Study& study, std::int64_t trial, const LibraryRequest& request, Library& library,
                          std::string* compileCommand = nullptr);

/// The current winners of the task's sizes, or the chosen trials. They are all for one target and one thread count.
std::vector<Pick> picksFor(const Study& study, const Task& task, LibraryRequest request, std::vector<Message>& notices);

Run runOfTrial(const Study& study, const Trial& trial);

/// Without the buffers' sizes, if the kernel has several: they are those of the first.
std::string exportedPrototype(const KernelSummary& summary);

/// `fields` are those of a C kernel's headers.
void addGpuKernel(Library& library, const Pick& pick, const WorkloadRecord& workload, Fields fields,
                  const std::string& name);

/// Gives a library, whose kernels are the picks, one entry for all sizes.
void addDispatcher(Library& library, const Study& study, const std::vector<Pick>& picks, const LibraryRequest& request);

} // namespace tw
