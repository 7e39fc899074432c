#pragma once

#include "engine/base/platform/machine_lock.h"
#include "engine/toolchains/build_functions.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/workers/devices/device_spec.h"
#include "engine/workers/devices/device_status.h"
#include "engine/workers/gpus.h"
#include "engine/workers/worker_log.h"

#include <functional>
#include <memory>

namespace tw {

/// How much a bench can do at once.
struct BenchCapacity {
    int builders = 1;
    /// Those that take work now.
    int devices = 1;
    /// No device shares this machine's processors, so building need not wait for timing.
    bool remote = false;
};

/// The builders, the devices and the clock. Jobs are started without waiting, and their callbacks come from wait()
/// alone. Whatever a candidate does is a reply. The bench adds the build function and the workers' set-up to requests.
class Bench {
public:
    using Built = std::function<void(BuildReply)>;
    using Answered = std::function<void(RunReply, int device)>;

    virtual ~Bench() = default;

    /// Seconds from any fixed point.
    virtual double now() = 0;
    /// Finds the tools. Throws InputError for an unknown function, WorkError for a missing tool.
    virtual BuildFunction buildFunction(BuildInput /*input*/, const Target& /*target*/,
                                        const std::string& /*compiler*/) {
        return {};
    }
    /// Finds the GPU that all later requests for one go to, and waits for that. Throws Error if there is none.
    virtual Gpu gpuFor(const GpuNeed& /*need*/) { return {}; }
    /// What the bench adds to requests for the runner.
    virtual WorkerSetup workerSetup() const { return {}; }

    /// Whether other tuners on this machine allow it. If they do not yet, the bench queues for it: ask again.
    virtual bool takeTurn(MachineUse use) = 0;
    virtual void releaseTurn() = 0;

    virtual void build(BuildModule request, double timeoutSeconds, const std::string& task, Built done) = 0;
    /// It has no time limit: the code is our own, and a large model may take any time.
    virtual void buildModel(const BuildModel& request, Built done) = 0;
    /// Without a device, the request goes to the first that is free.
    virtual void run(RunRequest request, std::optional<int> device, const JobLabel& label, Answered done) = 0;
    /// Has the devices compute an operator's reference ahead of its trials.
    virtual void prepare(const std::string& /*spec*/, const std::string& /*task*/) {}

    /// Times that are compared come from one device, the home device, for as long as it lasts.
    void runAtHome(RunRequest request, const JobLabel& label, std::function<void(RunReply)> done) {
        run(std::move(request), home_, label, [this, done = std::move(done)](RunReply reply, int device) {
            home_ = device;
            done(std::move(reply));
        });
    }
    int homeDevice() const { return home_.value_or(0); }

    /// Until a job has ended or a moment has passed. Throws WorkError if a worker cannot be started.
    virtual void wait() = 0;
    /// Gives up all jobs and the turn. No callback follows.
    virtual void abandon() = 0;
    /// Gives other machines back until there is work for them again.
    virtual void releaseDevices() {}

    virtual BenchCapacity capacity() const { return {}; }
    /// Empty for this machine.
    virtual std::vector<DeviceStatus> deviceStatuses() const { return {}; }
    /// Builders first.
    virtual std::vector<WorkerProgress> workers() const { return {}; }
    /// What the command of a program's trial that is under way has printed, or its end.
    virtual std::string printedSoFar() const { return {}; }
    /// The jobs that have ended since the last call, or the latest thousands of them.
    virtual std::vector<WorkerSpan> takeSpans() { return {}; }

private:
    std::optional<int> home_;
};

struct BenchPlan {
    /// Builders; by default one for each core.
    std::optional<int> jobs;
    /// By name; empty for the default.
    std::string buildFunction;
    ToolSettings tools;
    /// None for this machine.
    std::vector<DeviceSpec> devices;
    /// As the user gave it; it may name a GPU.
    std::string deviceName;
    /// Where their CPUs or GPUs differ, the one to use if it can be had.
    std::string preferredCpu;
    /// What other tuners on this machine know this one by.
    std::filesystem::path study;
    /// Hears that a device was lost, left out or has come back, or that another tuner is suspended.
    std::function<void(const std::string&)> noticed = [](const std::string&) {};
};

/// Real workers, which start when they are first needed. Use it on one thread, which needs no running event loop.
std::unique_ptr<Bench> makeBench(BenchPlan plan);

/// For a build that is to be run. It calls the BLAS of the bench's settings, since a study must not choose what is
/// loaded.
BuildModel withBlasOf(Bench& bench, BuildModel request);

} // namespace tw
