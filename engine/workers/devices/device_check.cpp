#include "engine/workers/devices/device_check.h"

#include "engine/base/platform/clock.h"
#include "engine/base/text.h"
#include "engine/workers/build_pool.h"
#include "engine/workers/devices/device_pool.h"
#include "engine/workers/devices/device_settings.h"
#include "engine/workers/known_good.h"

#include <QEventLoop>
#include <QRandomGenerator>
#include <QTimer>

#include <algorithm>
#include <map>

namespace tw {
namespace {

/// Slurm queues most jobs for a moment, even on an idle cluster.
constexpr double queueSeconds = 10;

/// Checks the devices of one key.
class KeyCheck {
public:
    KeyCheck(const std::vector<DeviceSpec>& specs, const DevicePoolOptions& options)
        : members_(membersOf(specs)), verdicts_(members_.size()), asked_(members_.size()), pool_(specs, {}, options) {}

    /// Says whether every member has its verdict.
    bool advance() {
        const std::vector<DeviceStatus> statuses = pool_.statuses();
        for (int index = 0; index < std::ssize(statuses); ++index) {
            if (!verdicts_[index]) {
                examine(index, statuses[index]);
            }
        }
        return std::ranges::all_of(verdicts_, [](const auto& verdict) { return verdict.has_value(); });
    }

    DeviceStatus takeNextVerdict() { return verdicts_[taken_++].value(); }

private:
    void examine(int index, const DeviceStatus& status) {
        const bool mayYetStart = status.state == DeviceState::Busy && members_[index].kind == DeviceKind::Slurm &&
                                 awakeSeconds() < started_ + queueSeconds;
        if (status.state == DeviceState::Ready) {
            if (!asked_[index] && pool_.usableDevices() > 0) {
                asked_[index] = true;
                tryKernel(index, status);
            }
        } else if (status.state != DeviceState::Connecting && status.state != DeviceState::Timing && !mayYetStart) {
            verdicts_[index] = status;
        }
    }

    void tryKernel(int index, const DeviceStatus& status) {
        if (!request_) {
            request_ = buildKernel(status.info.value().target);
        }
        pool_.submit(*request_, index, [this, index, status](const RunReply& reply, int member) {
            if (member != index) {
                asked_[index] = false;
                return;
            }
            DeviceStatus& verdict = verdicts_[index].emplace(status);
            if (const Outcome& outcome = std::get<MeasureReply>(reply).outcome; !outcome.ok()) {
                verdict.state = DeviceState::Unusable;
                verdict.message = concat("Device '", status.key, "' (", status.name,
                                         ") failed on a known-good kernel: ", outcome.message);
            }
        });
    }

    MeasureRequest buildKernel(const Target& target) {
        const BuildModule build = knownGoodBuild(target, 1, module_.emplace(target).path());
        const BuildReply built = buildNow(build);
        if (!built.outcome.ok()) {
            throw WorkError("build_error", {"No kernel can be built for ", nameOf(target), ": ", built.outcome.message,
                                            Remedy{Remedy::RunDoctor}});
        }
        return knownGoodRun(build, built);
    }

    std::vector<DeviceSpec> members_;
    std::vector<std::optional<DeviceStatus>> verdicts_;
    std::vector<bool> asked_;
    std::size_t taken_ = 0;
    double started_ = awakeSeconds();
    std::optional<ScratchModule> module_;
    std::optional<MeasureRequest> request_;
    DevicePool pool_;
};

} // namespace

std::vector<DeviceStatus> checkDevices(const std::vector<DeviceSpec>& specs, const Watcher& watcher, bool keepRunner) {
    // Two keys may lead to one machine, and must not find each other busy.
    const DevicePoolOptions options{.keepRunner = keepRunner, .tuner = QRandomGenerator::system()->generate()};
    QEventLoop loop;
    QTimer tick;
    tick.callOnTimeout(&loop, &QEventLoop::quit);
    tick.start(20);
    std::map<std::string, KeyCheck> checks;
    for (const std::string& key : keysOf(specs)) {
        checks.try_emplace(key, devicesWithKey(specs, key), options);
    }
    while (std::ranges::count_if(checks, [](auto& entry) { return !entry.second.advance(); }) > 0) {
        watcher();
        loop.exec();
    }
    return transformed(membersOf(specs),
                       [&](const DeviceSpec& member) { return checks.at(member.key).takeNextVerdict(); });
}

DeviceStatus enrolDevice(const std::filesystem::path& settings, const DeviceSpec& spec, const Watcher& watcher) {
    validate(spec);
    const bool known = std::ranges::count(readDevices(settings), spec) > 0;
    DeviceSpec one = spec;
    one.count.reset();
    DeviceStatus status = checkDevices({one}, watcher, true).front();
    if (status.state != DeviceState::Ready && status.state != DeviceState::Busy) {
        throw WorkError(concat("device_", nameOf(status.state)), status.message + (known ? "" : " It was not added."));
    }
    if (!known) {
        addDevice(settings, spec);
    }
    return status;
}

} // namespace tw
