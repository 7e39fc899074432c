#include "engine/workers/timing_devices.h"

#include "engine/workers/device.h"
#include "engine/workers/devices/device_pool.h"

namespace tw {
namespace {

class ThisMachine final : public TimingDevices {
public:
    ThisMachine(WorkerLog& log, FailureHandler onFailure)
        : device_(std::move(onFailure)), log_(log), lanes_(log.addPool({std::string(localDeviceKey)}, true, true)) {}

    void hello(std::function<void(DeviceInfo)> done) override { device_.hello(std::move(done)); }

    void prepare(const PrepareRequest& request, const JobLabel& label) override {
        // If it fails, so will the trial, which has a place for the reason.
        device_.prepare(request, logged({"prepare", label.task}, [](const RunReply&, int) {}));
    }

    void submit(RunRequest request, std::optional<int> /*device*/, const JobLabel& label, Answered done) override {
        const auto answered = logged(label, std::move(done));
        if (const auto* measure = std::get_if<MeasureRequest>(&request)) {
            device_.measure(*measure, answered);
        } else if (const auto* retime = std::get_if<RetimeRequest>(&request)) {
            device_.retime(*retime, answered);
        } else {
            device_.peak(std::get<PeakRequest>(request), answered);
        }
    }

    void cancelAll() override { device_.cancelAll(); }

private:
    std::function<void(RunReply)> logged(const JobLabel& label, Answered done) {
        log_.submitted(lanes_, ++jobs_, label);
        return [this, job = jobs_, done = std::move(done)](RunReply reply) {
            log_.ended(lanes_, job, !outcomeIn(reply)->ok());
            done(std::move(reply), 0);
        };
    }

    Device device_;
    WorkerLog& log_;
    int lanes_;
    JobId jobs_ = 0;
};

class DevicesOfAKey final : public TimingDevices {
public:
    DevicesOfAKey(const std::vector<DeviceSpec>& devices, const std::string& preferredCpu, WorkerLog& log,
                  FailureHandler onFailure, std::function<void(const std::string&)> onNotice)
        : pool_(devices, std::move(onFailure), {.preferredCpu = preferredCpu}), log_(log) {
        std::vector<std::string> names;
        for (const DeviceStatus& status : pool_.statuses()) {
            names.push_back(status.name);
        }
        lanes_ = log.addPool(names, true, false);
        pool_.onNotice(std::move(onNotice));
        pool_.onStart([this](JobId job, int device) { log_.began(lanes_, job, device); });
    }

    void hello(std::function<void(DeviceInfo)> done) override { pool_.hello(std::move(done)); }
    void prepare(const PrepareRequest& request, const JobLabel& /*label*/) override { pool_.prepare(request); }

    void submit(RunRequest request, std::optional<int> device, const JobLabel& label, Answered done) override {
        const auto job = std::make_shared<JobId>();
        *job = pool_.submit(std::move(request), device, [this, job, done = std::move(done)](RunReply reply, int by) {
            log_.ended(lanes_, *job, !outcomeIn(reply)->ok());
            done(std::move(reply), by);
        });
        log_.submitted(lanes_, *job, label);
    }

    void cancelAll() override { pool_.cancelAll(); }
    void release() override { pool_.release(); }
    int usableDevices() const override { return pool_.usableDevices(); }
    std::vector<DeviceStatus> statuses() const override { return pool_.statuses(); }

private:
    DevicePool pool_;
    WorkerLog& log_;
    int lanes_ = 0;
};

} // namespace

std::unique_ptr<TimingDevices> thisMachine(WorkerLog& log, FailureHandler onFailure) {
    return std::make_unique<ThisMachine>(log, std::move(onFailure));
}

std::unique_ptr<TimingDevices> devicesOfAKey(const std::vector<DeviceSpec>& devices, const std::string& preferredCpu,
                                             WorkerLog& log, FailureHandler onFailure,
                                             std::function<void(const std::string&)> onNotice) {
    return std::make_unique<DevicesOfAKey>(devices, preferredCpu, log, std::move(onFailure), std::move(onNotice));
}

} // namespace tw
