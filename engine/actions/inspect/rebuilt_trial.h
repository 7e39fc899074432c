#pragma once

#include "engine/actions/inspect/inspection.h"
#include "engine/actions/inspect/stored_trial.h"
#include "engine/trial/messages/examiner_messages.h"
#include "engine/tuning/options/options.h"
#include "engine/workers/known_good.h"
#include "engine/workloads/workload.h"

namespace tw {

/// A trial, ready to be built again in a temporary folder. Its calls wait.
class RebuiltTrial {
public:
    /// Throws InputError if there is no such trial, or it cannot be built.
    RebuiltTrial(const Study& study, std::int64_t id, const InspectionOptions& options);

    const StoredTrial& stored() const { return stored_; }
    const TuningOptions& options() const { return options_; }
    const std::filesystem::path& module() const { return scratch_.path(); }
    const Workload& kind() const { return workloadNamed(stored_.task.kind); }
    std::unique_ptr<Tunable> open() const { return openTask(study_, stored_.run, stored_.task); }
    ToolSettings toolSettings() const;

    /// Generated code is shown as the builder itself makes it. Throws Error if a tool is missing.
    BuildFunction buildFunction(const BuildModule& build) const;
    /// The trial's request, with its build function. Throws InputError for a GPU's, which has none.
    BuildModule build() const;
    /// The same, but the reference's if that is what failed.
    BuildModule buildThatFailed() const;

    /// Why the files of today may give other code than the trial had; empty if they give the same.
    std::string caveat() const { return kind().caveatAbout(study_, stored_.run, stored_.trial); }
    /// The same, for the tools too. It starts the compiler.
    std::string caveatWithTools() const;

    /// Builds it on its device. Throws Error, also if its compiler makes none.
    std::string ptx() const;

    /// These take a turn for building, so that they disturb no timing. They throw WorkError.
    BuildReply askBuilder(const BuildRequest& request) const;
    LocatedCode askExaminer(const LocateCode& request) const;
    /// Nothing if it takes longer.
    std::optional<ProgramEnd> askExaminer(const RunProgram& request, double limitSeconds) const;

    /// For a build, whatever limit the trial had.
    static constexpr double patienceSeconds = 60;

private:
    BuildFunction buildFunction(const std::string& compiler) const;
    std::optional<std::string> examine(const ExaminerRequest& request, double limitSeconds) const;

    const Study& study_;
    StoredTrial stored_;
    std::function<void()> watcher_;
    TuningOptions options_;
    ScratchModule scratch_;
};

} // namespace tw
