#include "engine/workers/devices/pool_member.h"

#include "engine/base/platform/remote.h"
#include "engine/base/text.h"

#include <QRandomGenerator>

#include <algorithm>
#include <utility>

namespace tw {
namespace {

constexpr double rateSeconds = 10;
/// A busy device is known to be there, so asking it often costs little.
constexpr double longestBusyRetrySeconds = 4;

} // namespace

PoolMember::PoolMember(DeviceSpec spec, DeviceStatus status, const DevicePoolOptions& options, Events events)
    : spec_(std::move(spec)), options_(options), events_(std::move(events)), status_(std::move(status)),
      retrySeconds_(options.firstRetrySeconds) {
    connect();
}

void PoolMember::connect() {
    // Slurm itself decides who shares a node.
    const HelloRequest hello{true, spec_.kind == DeviceKind::Slurm ? std::nullopt : options_.tuner};
    RunnerConnection::Events events;
    events.queued = [this] { report({DeviceState::Busy, "is busy: its job waits in Slurm's queue"}); };
    events.replied = [this](RunReply reply) { hear(std::move(reply)); };
    events.lost = [this](const Trouble& trouble) {
        status_.losses += isConnected() ? 1 : 0;
        reported_ = isConnected() ? DeviceState::Ready : reported_;
        withdraw(trouble);
    };
    connection_ = std::make_unique<RunnerConnection>(
        spec_, RunnerConnection::Terms{hello, options_.keepRunner, options_.silenceSeconds}, std::move(events));
}

void PoolMember::tick() {
    std::erase_if(parting_, [](const auto& connection) {
        connection->checkDeadlines();
        return connection->hasEnded();
    });
    if (connection_) {
        connection_->checkDeadlines();
    } else if (status_.state != DeviceState::Released && awakeSeconds() >= retryAt_) {
        connect();
    }
}

void PoolMember::send(DeviceJob& job) {
    connection_->send(job.request);
    sent_.push_back(std::move(job));
}

void PoolMember::hear(RunReply reply) {
    if (auto* info = std::get_if<DeviceInfo>(&reply); info != nullptr && !isConnected()) {
        greet(std::move(*info));
        return;
    }
    // Not before: a device that greets and then fails at any work must be spared, too.
    retrySeconds_ = options_.firstRetrySeconds;
    if (std::holds_alternative<MeasureReply>(reply)) {
        ++status_.trials;
        recentTrials_.push_back(awakeSeconds());
        while (recentTrials_.front() < recentTrials_.back() - rateSeconds) {
            recentTrials_.pop_front();
        }
    }
    DeviceJob job = std::move(sent_.front());
    sent_.pop_front();
    events_.replied(std::move(job), std::move(reply));
}

void PoolMember::greet(DeviceInfo info) {
    status_.onThisMachine = info.machine == machineIdentity();
    status_.info = std::move(info);
    if (status_.info->busy) {
        retrySeconds_ = std::min(retrySeconds_, longestBusyRetrySeconds);
        withdraw({DeviceState::Busy, "is busy: another tuner is timing on it; wait for that one, or stop it"});
        return;
    }
    status_.state = DeviceState::Ready;
    status_.message.clear();
    workingSince_ = awakeSeconds();
    events_.greeted();
}

void PoolMember::withdraw(const Trouble& trouble) {
    hangUp();
    // Devices that were lost together, or tuners that found each other busy, should not come back together.
    retryAt_ = awakeSeconds() + retrySeconds_ * (1 + QRandomGenerator::global()->bounded(0.25));
    retrySeconds_ = std::min(2 * retrySeconds_, options_.longestRetrySeconds);
    recentTrials_.clear();
    report(trouble);
}

void PoolMember::release() {
    hangUp();
    sent_.clear();
    recentTrials_.clear();
    status_.state = DeviceState::Released;
    status_.message.clear();
}

void PoolMember::reclaim() {
    if (status_.state == DeviceState::Released) {
        status_.state = reported_ = DeviceState::Connecting;
        retrySeconds_ = options_.firstRetrySeconds;
        connect();
    }
}

void PoolMember::report(const Trouble& trouble) {
    status_.state = trouble.state;
    status_.message = concat("Device '", status_.key, "' (", status_.name, ") ", trouble.words, ".");
    events_.troubled(std::exchange(sent_, {}), std::exchange(reported_, trouble.state) != trouble.state);
}

void PoolMember::hangUp() {
    if (connection_) {
        connection_->hangUp();
        parting_.push_back(std::move(connection_));
    }
}

bool PoolMember::part() {
    hangUp();
    std::erase_if(parting_, [](const auto& connection) {
        connection->waitBriefly();
        return connection->hasEnded();
    });
    return parting_.empty();
}

DeviceStatus PoolMember::status() const {
    const double now = awakeSeconds();
    const auto recent = std::ranges::count_if(recentTrials_, [now](double time) { return time >= now - rateSeconds; });
    DeviceStatus status = status_;
    status.state = sent_.empty() ? status.state : DeviceState::Timing;
    status.inFlight = static_cast<int>(sent_.size());
    status.trialsPerSecond = static_cast<double>(recent) / std::clamp(now - workingSince_, 1.0, rateSeconds);
    return status;
}

} // namespace tw
