#pragma once

#include "engine/trial/kernel_call.h"
#include "engine/tuning/options.h"
#include "engine/workers/bench.h"

#include <functional>
#include <memory>

namespace tw {

/// What a run needs of a task, be it a built-in operator or the user's own kernel.
class Tunable {
public:
    virtual ~Tunable() = default;

    virtual Space space() const = 0;

    /// The bench adds the build function.
    virtual BuildModule buildRequest(const Config& config, const std::filesystem::path& module) const = 0;

    /// Builds what checking needs, which is an own kernel's reference; a second call does nothing. Call it in a turn
    /// for building, before the task's first module is measured. Throws WorkError if no candidate could be checked.
    virtual void prepare(Bench& /*bench*/, const std::function<std::filesystem::path()>& /*newModulePath*/) {}

    /// False if preparing met a baseline that does not build. That trial is worth recording, but no other.
    virtual bool canCheck() const { return true; }

    /// For the `call` of a MeasureRequest or a RetimeRequest. Nothing for an operator.
    /// This and buildRequest throw WorkError once an own kernel's sources have been edited.
    virtual std::optional<KernelCall> call() const { return std::nullopt; }
};

/// Runs nothing. For an own kernel it reads the kernel file, and throws InputError for a mistake there.
std::unique_ptr<Tunable> makeTunable(const Task& task, const RunConditions& conditions, const TuningOptions& options);

/// The same for a task of a stored run, whose kernel file may have moved with the study.
std::unique_ptr<Tunable> makeTunable(const Study& study, const Run& run, const Task& task,
                                     const TuningOptions& options);

/// For RunConditions::generator: all that turns the workload's configs into code. `tool` is the build function's
/// identity. Throws InputError.
std::string generatorFor(const Study& study, const WorkloadRecord& workload, const std::string& tool);

} // namespace tw
