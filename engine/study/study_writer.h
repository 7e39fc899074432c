#pragma once

#include "engine/study/study.h"

#include <set>

namespace tw {

class TunerLock;

/// How much of the module folder is kept. The modules of the slowest trials go first.
struct ModuleLimits {
    std::size_t files = 4000;
    std::uintmax_t bytes = std::uintmax_t{256} << 20;
    /// Modules that are waiting to be timed, or may be again.
    std::set<std::filesystem::path> inUse;
    /// Of a program's folders, only those of baselines, winners and the latest failures are kept.
    std::size_t failedFolders = 20;
    std::uintmax_t folderBytes = std::uintmax_t{2} << 30;
};

/// A study, open for the one tuner that it may have at a time. Each call commits before it returns, or throws
/// WorkError and changes nothing.
class StudyWriter : public Study {
public:
    /// Opens the study or creates it. Throws InputError if it cannot be written or another tuner has it.
    explicit StudyWriter(const std::filesystem::path& file);

    /// Removes the study again if this writer created it and added no run.
    ~StudyWriter();

    /// Adds the tasks that are new. An equal workload is stored once.
    std::int64_t addWorkload(const WorkloadRecord& workload);

    /// Sets the run's id and start, and its first run if that is 0. It may take the row of a run that has no trials.
    void addRun(Run& run, std::int64_t inPlaceOf = 0);

    /// Stores the run's state, start, budget, machine, elapsed time, profile and warnings.
    void updateRun(const Run& run);

    /// For a trial that passed, and failed when it was repeated. It loses its time, as do all with its code on that
    /// device.
    void markFailed(std::int64_t trial, const Outcome& outcome);

    /// Returns the trial's id. Its conditions are those of its run. The kernel is kept while the trial leads.
    std::int64_t addTrial(const TrialRecord& record, const KernelObject* kernel = nullptr);

    /// Corrects trials' drift, by id, once a later control has shown it.
    void setDrift(const std::map<std::int64_t, double>& drifts);

    void keepKernel(std::int64_t trial, const KernelObject& kernel);

    /// Stores a paired timing of the task, or a verdict. Its conditions are those of its run.
    void addPairing(const std::string& task, const Pairing& pairing);

    /// Names a module that was built again.
    void setModule(std::int64_t trial, const std::filesystem::path& module);

    /// A path in the module folder that no trial of this study has had. Creates the folder.
    std::filesystem::path newModulePath(const Run& run);

    /// Deletes modules that no trial names and those beyond the limits, and kernels that can no longer win.
    void prune(const ModuleLimits& limits = {});

private:
    std::unique_ptr<TunerLock> lock_;
    bool removeOnClose_ = false;
    std::int64_t modulesNamed_ = 0;
};

} // namespace tw
