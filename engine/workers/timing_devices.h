#pragma once

#include "engine/workers/devices/device_spec.h"
#include "engine/workers/worker_log.h"
#include "engine/workers/worker_pool.h"

#include <memory>

namespace tw {

/// This machine's runner or the devices of a key, alike. WorkerPool's rules for threads and callbacks hold.
class TimingDevices {
public:
    using Answered = std::function<void(RunReply, int device)>;

    virtual ~TimingDevices() = default;

    virtual void hello(std::function<void(DeviceInfo)> done) = 0;
    virtual void prepare(const PrepareRequest& request, const JobLabel& label) = 0;
    /// A request to measure, to retime or for the peak.
    virtual void submit(RunRequest request, std::optional<int> device, const JobLabel& label, Answered done) = 0;
    virtual void cancelAll() = 0;
    /// As DevicePool::release().
    virtual void release() {}

    virtual int usableDevices() const { return 1; }
    virtual std::vector<DeviceStatus> statuses() const { return {}; }
};

/// Throws WorkError if the runner is missing.
std::unique_ptr<TimingDevices> thisMachine(WorkerLog& log, FailureHandler onFailure);

std::unique_ptr<TimingDevices> devicesOfAKey(const std::vector<DeviceSpec>& devices, const std::string& preferredCpu,
                                             WorkerLog& log, FailureHandler onFailure,
                                             std::function<void(const std::string&)> onNotice);

} // namespace tw
