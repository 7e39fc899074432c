#pragma once

#include "engine/workloads/workload.h"

namespace tw {

/// Built-in operators: one that a spec names, or those that another tuner's log has counterparts of.
class OperatorWorkload : public Workload {
public:
    std::string name() const override { return "operator"; }
    bool accepts(const std::string& source) const override;
    WorkloadRecord read(const WorkloadRequest& request) const override;
    std::unique_ptr<Tunable> open(const WorkloadRecord& workload, const Task& task,
                                  const RunConditions& conditions) const override;
    std::string fingerprint(const Study& study, const WorkloadRecord& workload,
                            const ToolIdentities& tools) const override;
    BuildInput buildInput() const override { return BuildInput::Operator; }
    WorkloadRecord resumed(const WorkloadRecord& stored, const std::filesystem::path& movedTo) const override;
    std::string caveatAbout(const Study& study, const Run& run, const Trial& trial) const override;
    std::optional<double> intensityOf(const Task& task) const override;
    Library library(const Study& study, const Task& task, const LibraryRequest& request) const override;
};

const Workload& operatorWorkload();

Reproduction operatorReproduction(const Operator& op, const ReproductionRequest& request, const std::string& blas);

} // namespace tw
