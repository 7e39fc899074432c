#include "engine/platform/clock.h"
#include "engine/tuning/bench.h"
#include "engine/tuning/options.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/device.h"
#include "engine/workers/machine_turn.h"

#include <QEventLoop>
#include <QTimer>

namespace tw {
namespace {

class LocalBench final : public Bench {
public:
    explicit LocalBench(std::optional<int> jobs) : jobs_(jobs.value_or(0)) {
        QObject::connect(&tick_, &QTimer::timeout, &loop_, &QEventLoop::quit);
        tick_.start(50);
    }

    double now() override { return awakeSeconds(); }

    DeviceInfo hello() override {
        return await<DeviceInfo>([&](const auto& done) { device().hello(done); });
    }

    void takeTurn(MachineUse use, const std::function<void()>& onWait) override {
        if (!turn_) {
            turn_.emplace();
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

    void prepare(const std::string& spec) override {
        // If it fails, so will the trial, which has a place for the reason.
        device().prepare(spec, [](const PrepareReply&) {});
    }

    std::vector<BuildReply> build(const std::vector<BuildModule>& requests, double timeoutSeconds) override {
        if (!builders_) {
            builders_.emplace(jobs_, failureHandler());
            builders_->warmUp();
        }
        std::vector<BuildReply> replies(requests.size());
        std::size_t missing = requests.size();
        for (std::size_t index = 0; index < requests.size(); ++index) {
            builders_->build(requests[index], timeoutSeconds, [&, index](BuildReply reply) {
                replies[index] = std::move(reply);
                if (--missing == 0) {
                    loop_.quit();
                }
            });
        }
        waitUntil([&] { return missing == 0; });
        return replies;
    }

    MeasureReply measure(const MeasureRequest& request) override {
        return await<MeasureReply>([&](const auto& done) { device().measure(request, done); });
    }

    RetimeReply retime(const RetimeRequest& request) override {
        return await<RetimeReply>([&](const auto& done) { device().retime(request, done); });
    }

    void idle() override {
        loop_.exec();
        watcher();
    }

private:
    FailureHandler failureHandler() {
        return [this](const WorkError& error) {
            failure_ = std::make_exception_ptr(error);
            loop_.quit();
        };
    }

    Device& device() {
        if (!device_) {
            device_.emplace(failureHandler());
        }
        return *device_;
    }

    template <typename Reply, typename Sender>
    Reply await(const Sender& send) {
        std::optional<Reply> reply;
        send([&](Reply arrived) {
            reply = std::move(arrived);
            loop_.quit();
        });
        waitUntil([&] { return reply.has_value(); });
        return std::move(*reply);
    }

    /// Exceptions start here, outside Qt's event handling, which they must not pass through.
    void waitUntil(const std::function<bool()>& done) {
        try {
            while (!done()) {
                if (failure_) {
                    std::rethrow_exception(std::exchange(failure_, nullptr));
                }
                watcher();
                loop_.exec();
            }
        } catch (...) {
            cancelAll(); // Their callbacks refer to the caller's variables.
            throw;
        }
    }

    void cancelAll() {
        if (builders_) {
            builders_->cancelAll();
        }
        if (device_) {
            device_->cancelAll();
        }
        releaseTurn();
    }

    int jobs_;
    QEventLoop loop_;
    QTimer tick_;
    std::exception_ptr failure_;
    std::optional<MachineTurn> turn_;
    std::optional<BuildPool> builders_;
    std::optional<Device> device_;
};

} // namespace

std::unique_ptr<Bench> makeLocalBench(std::optional<int> jobs) {
    return std::make_unique<LocalBench>(jobs);
}

std::unique_ptr<Bench> makeBench(const TuningOptions& options, const std::string& /*preferredCpu*/) {
    return makeLocalBench(options.jobs);
}

} // namespace tw
