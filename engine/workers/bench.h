#pragma once

#include "engine/base/platform/machine_lock.h"
#include "engine/toolchains/build_functions.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/workers/worker_log.h"

#include <functional>
#include <memory>

namespace tw {

struct TuningOptions;

/// Thrown by a watcher when the user has asked to stop.
struct Interrupted {};

/// How much a bench can do at once.
struct BenchCapacity {
    int builders = 1;
    /// Those that take work now.
    int devices = 1;
    /// No device shares this machine's processors, so building need not wait for timing.
    bool remote = false;
};

/// The builders, the devices and the clock, behind calls that wait. A run reads as straight-line code against it.
/// A call throws WorkError if a worker cannot be started; whatever a candidate does is a reply.
/// The bench adds the build function and the workers' set-up to each request.
class Bench {
public:
    using Built = std::function<void(BuildReply)>;
    using Measured = std::function<void(MeasureReply, int device)>;

    virtual ~Bench() = default;

    /// Seconds from any fixed point.
    virtual double now() = 0;
    virtual DeviceInfo hello() = 0;

    /// Finds the tools. Throws InputError for an unknown function, WorkError for a missing tool.
    virtual BuildFunction buildFunction(BuildInput input, const Target& target);

    /// Waits until other tuners on this machine allow it. `onWait` is called if one is in the way.
    virtual void takeTurn(MachineUse use, const std::function<void()>& onWait) = 0;
    virtual void releaseTurn() = 0;

    /// Has the devices compute an operator's reference, without waiting for it.
    virtual void prepare(const std::string& spec) = 0;

    /// On all builders. The replies are in the order of the requests.
    virtual std::vector<BuildReply> build(const std::vector<BuildModule>& requests, double timeoutSeconds) = 0;

    /// These three stay on one device, the home device, for as long as it lasts.
    virtual MeasureReply measure(const MeasureRequest& request) = 0;
    virtual RetimeReply retime(const RetimeRequest& request) = 0;
    virtual PeakReply peak(const PeakRequest& request);
    virtual int homeDevice() const { return 0; }

    /// Lets a moment pass with no work in hand. Other machines are given back until there is some again.
    virtual void idle() = 0;

    /// These two need not wait. `done` is called from within this or a later call, and must leave the bench alone.
    /// Without a device, the request goes to the first that is free.
    virtual void startBuild(const BuildModule& request, double timeoutSeconds, const Built& done);
    virtual void startMeasure(const MeasureRequest& request, std::optional<int> device, const Measured& done);
    virtual void waitUntil(const std::function<bool()>& done);

    /// Gives up all that was started. No callback follows.
    virtual void abandon() {}

    virtual BenchCapacity capacity() const { return {}; }
    /// Empty for this machine.
    virtual std::vector<DeviceStatus> deviceStatuses() const { return {}; }

    /// Called several times a second while a call waits, and may itself call the bench. By throwing, it abandons all.
    std::function<void()> watcher = [] {};
    /// Hears that a device was lost, left out or has come back, or that another tuner is suspended.
    std::function<void(const std::string&)> noticed = [](const std::string&) {};

    /// What other tuners on this machine know this one by.
    std::filesystem::path study;

    /// What the next jobs are for, and who has done what.
    JobLabel label;
    WorkerLog log;
};

/// This machine's builders and runner, for use on the calling thread, which needs no running event loop.
/// Workers start when they are first needed. Without `jobs` there is one builder for each core.
std::unique_ptr<Bench> makeLocalBench(std::optional<int> jobs);

/// The same, with the device, the build function and the hooks that the options and their settings file name.
/// Where the device's CPUs differ, it uses `preferredCpu` if it can. Throws InputError.
std::unique_ptr<Bench> makeBench(const TuningOptions& options, const std::string& preferredCpu = {});

} // namespace tw
