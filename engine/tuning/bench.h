#pragma once

#include "engine/platform/machine_lock.h"
#include "engine/protocol/build_messages.h"
#include "engine/protocol/run_messages.h"

#include <functional>
#include <memory>

namespace tw {

struct TuningOptions;

/// Thrown by a watcher when the user has asked to stop.
struct Interrupted {};

/// The builders, the device and the clock, behind calls that wait. A run reads as straight-line code against it.
/// A call throws WorkError if a worker cannot be started; whatever a candidate does is a reply.
class Bench {
public:
    virtual ~Bench() = default;

    /// Seconds from any fixed point.
    virtual double now() = 0;
    virtual DeviceInfo hello() = 0;

    /// Waits until other tuners on this machine allow it. `onWait` is called if one is in the way.
    virtual void takeTurn(MachineUse use, const std::function<void()>& onWait) = 0;
    virtual void releaseTurn() = 0;

    /// Has the device compute a task's reference, without waiting for it.
    virtual void prepare(const std::string& spec) = 0;

    /// On all builders. The replies are in the order of the requests.
    virtual std::vector<BuildReply> build(const std::vector<BuildModule>& requests, double timeoutSeconds) = 0;
    virtual MeasureReply measure(const MeasureRequest& request) = 0;
    virtual RetimeReply retime(const RetimeRequest& request) = 0;

    /// Lets a moment pass.
    virtual void idle() = 0;

    /// Called several times a second while a call waits. By throwing, it abandons that call's work.
    std::function<void()> watcher = [] {};
};

/// This machine's builders and runner, for use on the calling thread, which needs no running event loop.
/// Workers start when they are first needed. Without `jobs` there is one builder for each core.
std::unique_ptr<Bench> makeLocalBench(std::optional<int> jobs);

/// The same, with the device, the build function and the hooks that the options and their settings file name.
/// Where the device's CPUs differ, it uses `preferredCpu` if it can. Throws InputError.
std::unique_ptr<Bench> makeBench(const TuningOptions& options, const std::string& preferredCpu = {});

} // namespace tw
