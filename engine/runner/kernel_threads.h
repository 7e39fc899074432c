#pragma once

#include "engine/base/platform/cores.h"
#include "engine/trial/messages/timing.h"
#include "resources/export/tw_thread_pool.h"

#include <vector>

namespace tw {

/// The conditions that timing on these cores would have now.
Conditions conditionsOn(const std::vector<Core>& cores, bool pinned);

/// Pins the calling thread and, for more than one, starts the pool that ships with exports. It lives for one request,
/// so that nothing spins while candidates are being built.
class KernelThreads {
public:
    /// Throws WorkError if the system refuses the threads.
    KernelThreads(int count, int rotation);
    ~KernelThreads();
    KernelThreads(const KernelThreads&) = delete;
    KernelThreads& operator=(const KernelThreads&) = delete;

    /// Null for one thread, as a user would pass.
    const tw_threads* pool() const { return pool_; }
    const std::vector<Core>& cores() const { return cores_; }
    int count() const { return static_cast<int>(cores_.size()); }

    /// Calls `job(index)` once for each thread, on the pool.
    template <typename Job>
    void runOnEach(Job job) const {
        if (pool_ == nullptr) {
            job(0);
        } else {
            pool_->run(pool_->pool, count(), [](void* arg, int index) { (*static_cast<Job*>(arg))(index); }, &job);
        }
    }

    Conditions conditions() const { return conditionsOn(cores_, pinned_); }

private:
    std::vector<Core> cores_;
    bool pinned_;
    tw_threads* pool_ = nullptr;
};

} // namespace tw
