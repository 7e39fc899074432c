#pragma once

#include "engine/workloads/source/fingerprint.h"

namespace tw {

/// Notices saves of a kernel's files, so that no result is filed under sources that it was not built from.
class EditWatch {
public:
    explicit EditWatch(const KernelFile& kernel);

    /// As Tunable::harmlessSaves().
    int harmlessSaves();

    const Fingerprint& fingerprint() const { return fingerprint_; }

private:
    using Stamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;

    std::vector<Stamp> stamps() const;
    bool meansTheSame() const;

    Task task_;
    std::vector<ProblemSize> sizes_;
    std::vector<std::filesystem::path> files_;
    Fingerprint fingerprint_;
    /// Empty until the files are known to be those that were read.
    std::vector<Stamp> stamps_;
    int saves_ = 0;
};

} // namespace tw
