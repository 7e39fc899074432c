// The bench of real workers. It turns their callbacks into calls that wait, on an event loop of its own.
#include "engine/base/platform/clock.h"
#include "engine/base/platform/cores.h"
#include "engine/base/text.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/bench.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/devices/device_settings.h"
#include "engine/workers/machine_turn.h"
#include "engine/workers/timing_devices.h"

#include <QEventLoop>
#include <QTimer>

#include <algorithm>

namespace tw {
namespace {

struct BenchPlan {
    std::optional<int> jobs;
    std::string buildFunction;
    ToolSettings tools;
    /// None for this machine.
    std::vector<DeviceSpec> devices;
    std::string preferredCpu;
};

class WorkerBench final : public Bench {
public:
    explicit WorkerBench(BenchPlan plan)
        : plan_(std::move(plan)), jobs_(plan_.jobs.value_or(static_cast<int>(usableCores().size()))) {
        QObject::connect(&tick_, &QTimer::timeout, &loop_, &QEventLoop::quit);
        tick_.start(50);
    }

    double now() override { return awakeSeconds(); }

    DeviceInfo hello() override {
        return await<DeviceInfo>([&](const auto& done) { devices().hello(done); });
    }

    BuildFunction buildFunction(BuildInput input, const Target& target) override {
        const std::pair key(input, nameOf(target));
        if (!functions_.contains(key)) {
            functions_.emplace(key, resolveBuildFunction(plan_.buildFunction, plan_.tools, input, target));
        }
        return functions_.at(key);
    }

    void takeTurn(MachineUse use, const std::function<void()>& onWait) override {
        if (!turn_) {
            turn_.emplace(study).noticed = [this](const std::string& news) { noticed(news); };
        }
        await<bool>([&](const auto& done) {
            if (!turn_->request(use, [done] { done(true); })) {
                onWait();
            }
        });
    }

    void releaseTurn() override {
        if (turn_) {
            turn_->release();
        }
    }

    void prepare(const std::string& spec) override { devices().prepare({spec, plan_.tools.worker}, label); }

    std::vector<BuildReply> build(const std::vector<BuildModule>& requests, double timeoutSeconds) override {
        std::vector<BuildReply> replies(requests.size());
        std::size_t missing = requests.size();
        abandoningOnError([&] {
            for (std::size_t index = 0; index < requests.size(); ++index) {
                startBuild(requests[index], timeoutSeconds, [&, index](BuildReply reply) {
                    replies[index] = std::move(reply);
                    --missing;
                });
            }
        });
        waitUntil([&] { return missing == 0; });
        return replies;
    }

    MeasureReply measure(const MeasureRequest& request) override { return askAtHome<MeasureReply>(withSetup(request)); }
    RetimeReply retime(const RetimeRequest& request) override { return askAtHome<RetimeReply>(withSetup(request)); }
    PeakReply peak(const PeakRequest& request) override { return askAtHome<PeakReply>(request); }
    int homeDevice() const override { return home_.value_or(0); }

    void idle() override {
        if (devices_) {
            devices_->release();
        }
        bool waited = false;
        waitUntil([&] { return std::exchange(waited, true); });
    }

    void startBuild(const BuildModule& request, double timeoutSeconds, const Built& done) override {
        BuildModule whole = request;
        whole.function = buildFunction(request.kernel ? BuildInput::Source : BuildInput::Operator, request.target);
        builders().build(whole, timeoutSeconds, [this, job = ++builds_, done](BuildReply reply) {
            log.ended(builderLanes_, job, !reply.outcome.ok());
            done(std::move(reply));
            wake();
        });
        log.submitted(builderLanes_, builds_, {"build", label.task});
    }

    void startMeasure(const MeasureRequest& request, std::optional<int> device, const Measured& done) override {
        timeAlone(withSetup(request), device, label, [this, done](RunReply reply, int by) {
            done(std::get<MeasureReply>(std::move(reply)), by);
            wake();
        });
    }

    /// Exceptions start here, outside Qt's event handling, which they must not pass through.
    void waitUntil(const std::function<bool()>& done) override {
        abandoningOnError([&] {
            while (!done()) {
                if (failure_) {
                    std::rethrow_exception(std::exchange(failure_, nullptr));
                }
                // The watcher may wait too, and so be the one to hear what this call is waiting for.
                const std::uint64_t heard = events_;
                watcher();
                if (heard == events_) {
                    loop_.exec();
                }
            }
        });
    }

    void abandon() override {
        if (builders_) {
            builders_->cancelAll();
        }
        if (devices_) {
            devices_->cancelAll();
        }
        log.abandonAll();
        releaseTurn();
    }

    BenchCapacity capacity() const override {
        const std::vector<DeviceStatus> statuses = deviceStatuses();
        return {jobs_, devices_ ? std::max(devices_->usableDevices(), 1) : 1,
                !statuses.empty() && std::ranges::none_of(statuses, &DeviceStatus::onThisMachine)};
    }

    std::vector<DeviceStatus> deviceStatuses() const override {
        return devices_ ? devices_->statuses() : std::vector<DeviceStatus>();
    }

private:
    void wake() {
        ++events_;
        loop_.quit();
    }

    FailureHandler failureHandler() {
        return [this](const WorkError& error) {
            failure_ = std::make_exception_ptr(error);
            wake();
        };
    }

    BuildPool& builders() {
        if (!builders_) {
            builders_.emplace(jobs_, failureHandler());
            builders_->warmUp();
            std::vector<std::string> names;
            for (int number = 1; number <= jobs_; ++number) {
                names.push_back(concat("builder ", number));
            }
            builderLanes_ = log.addPool(names, false, true);
        }
        return *builders_;
    }

    TimingDevices& devices() {
        if (!devices_) {
            devices_ = plan_.devices.empty() ? thisMachine(log, failureHandler())
                                             : devicesOfAKey(plan_.devices, plan_.preferredCpu, log, failureHandler(),
                                                             [this](const std::string& news) { noticed(news); });
        }
        return *devices_;
    }

    template <typename Request>
    Request withSetup(Request request) const {
        request.setup = plan_.tools.worker;
        return request;
    }

    /// What was timed beside another tuner is timed again in a new turn, but not without end.
    void timeAlone(const RunRequest& request, std::optional<int> device, const JobLabel& job,
                   const TimingDevices::Answered& done, int repeatsLeft = 3) {
        if (turn_ && turn_->isDisturbed()) {
            turn_->renew([=, this] { timeAlone(request, device, job, done, repeatsLeft); });
            return;
        }
        const int renewals = turn_ ? turn_->renewals() : 0;
        devices().submit(request, device, job, [=, this](RunReply reply, int by) {
            if (repeatsLeft > 0 && turn_ && (turn_->isDisturbed() || turn_->renewals() != renewals)) {
                timeAlone(request, device, job, done, repeatsLeft - 1);
            } else {
                done(std::move(reply), by);
            }
        });
    }

    template <typename Reply>
    Reply askAtHome(const RunRequest& request) {
        return await<Reply>([&](const auto& done) {
            timeAlone(request, home_, label, [this, done](RunReply reply, int by) {
                home_ = by;
                done(std::get<Reply>(std::move(reply)));
            });
        });
    }

    template <typename Reply, typename Sender>
    Reply await(const Sender& send) {
        std::optional<Reply> reply;
        send([&](Reply arrived) {
            reply = std::move(arrived);
            wake();
        });
        waitUntil([&] { return reply.has_value(); });
        return std::move(*reply);
    }

    void abandoningOnError(const std::function<void()>& work) {
        try {
            work();
        } catch (...) {
            abandon(); // The jobs' callbacks refer to the caller's variables.
            throw;
        }
    }

    BenchPlan plan_;
    int jobs_;
    QEventLoop loop_;
    QTimer tick_;
    std::uint64_t events_ = 0;
    std::exception_ptr failure_;
    std::map<std::pair<BuildInput, std::string>, BuildFunction> functions_;
    std::optional<MachineTurn> turn_;
    std::optional<BuildPool> builders_;
    int builderLanes_ = 0;
    JobId builds_ = 0;
    std::unique_ptr<TimingDevices> devices_;
    std::optional<int> home_;
};

} // namespace

std::unique_ptr<Bench> makeLocalBench(std::optional<int> jobs) {
    return std::make_unique<WorkerBench>(BenchPlan{jobs});
}

std::unique_ptr<Bench> makeBench(const TuningOptions& options, const std::string& preferredCpu) {
    const std::filesystem::path file = settingsFileOf(options);
    BenchPlan plan{options.jobs, options.build, readToolSettings(file), {}, preferredCpu};
    if (options.device != localDeviceKey) {
        plan.devices = devicesWithKey(readDevices(file), options.device);
    }
    return std::make_unique<WorkerBench>(std::move(plan));
}

} // namespace tw
