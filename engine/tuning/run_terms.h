#pragma once

#include "engine/tuning/options/options.h"
#include "engine/workers/bench.h"
#include "engine/workloads/workload.h"

namespace tw {

/// What is fixed for the whole of a run.
struct RunTerms {
    TuningOptions options;
    WorkloadRecord workload;
    TimingOptions timing;
    RunConditions conditions;

    bool isOfProgram() const { return workload.kind == programKind; }
    bool timesLocally() const { return conditions.device == localDeviceKey; }
};

/// Throws InputError if the device cannot run the target, or for a mistake in the workload's files.
RunTerms termsFor(const Study& study, const WorkloadRecord& workload, const TuningOptions& options, Bench& bench,
                  const DeviceInfo& device);

/// Throws InputError for a program that is to run on another machine. It starts nothing.
void requireFitDevice(const WorkloadRecord& workload, const TuningOptions& options);

/// The device, the build function and the hooks that the options and their settings file name. Throws InputError.
BenchPlan benchPlanFor(const TuningOptions& options);

/// Nothing unless Tunewright itself runs under an emulator.
std::optional<std::string> emulationWarning();

} // namespace tw
