#pragma once

#include "engine/study/records.h"
#include "engine/workers/gpus.h"
#include "engine/workloads/source/kernel_file.h"

namespace tw {

inline constexpr const char* headerChange = "a header changed";

/// Hashes of all that an own kernel's results depend on, by part. A study holds it as its conditions' generator, so
/// that results of different sources are never ranked together. No absolute path is in it: folders may move.
class Fingerprint {
public:
    /// Reads the source, its headers, libraries and data. Throws InputError.
    explicit Fingerprint(const std::vector<KernelFile>& sizes);
    explicit Fingerprint(std::string_view generator);

    std::string text() const;

    void setTools(const std::string& compiler, const std::string& workerSetup);

    /// Sets results apart from those of an earlier space, whose winner the present one may rule out.
    void setSpace(const KernelFile& kernel);

    /// All that a module is called with and beside, apart from its code and the right results.
    static std::string ofCall(const KernelFile& kernel);

    /// Takes the parts that the other has, and keeps the rest.
    void update(const Fingerprint& other);

    /// Such as "the source changed", for each part that both have.
    std::vector<std::string> changesSince(const Fingerprint& earlier) const;

private:
    std::map<std::string, std::string> parts_;
};

/// Every file that a fingerprint is made from.
std::vector<std::filesystem::path> filesOf(const KernelFile& kernel);

/// What a study keeps of a kernel file, so that it can be exported without that file.
struct KernelSummary {
    std::string prototype;
    std::string entry;
    std::vector<std::string> flags;
    KnobKinds knobKinds;
    /// Hashes, by path from the kernel file's folder.
    std::map<std::string, std::string> headers;
    /// The kernel file, the source and as many headers as fit, by that path too. A released study may have none.
    std::map<std::string, std::string> texts;
    /// KernelFile::id(), and the size of each task in their order if the file has [sizes].
    std::string id;
    std::vector<ProblemSize> sizes;
    /// Each knob's values, unless they are very many. A trial with another was steered to it.
    std::map<std::string, std::vector<std::string>> values;
    /// Nothing for C and C++.
    std::optional<GpuNeed> gpu;
    /// Without its unit, which the task has.
    std::optional<Program> program;
};

WorkloadRecord workloadOf(const std::vector<KernelFile>& sizes);

/// Throws InputError if the record is damaged.
KernelSummary summaryOf(const WorkloadRecord& workload);

} // namespace tw
