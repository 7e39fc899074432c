#include "engine/workers/devices/device_pool.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"

#include <QCoreApplication>
#include <QRandomGenerator>

#include <algorithm>

namespace tw {
namespace {

/// How long the first device to answer waits for those that the settings list before it.
constexpr double choosingSeconds = 3;
/// A kernel that takes a whole board down must not do so for ever.
constexpr int mostLossesPerJob = 3;
constexpr int mostBlamesInARow = 3;
constexpr double partingSeconds = 1.4;

std::string cpuOf(const DeviceInfo& info) {
    return concat(info.cpu, ", ", nameOf(info.target));
}

} // namespace

DevicePool::DevicePool(const std::vector<DeviceSpec>& devices, FailureHandler onFailure, DevicePoolOptions options)
    : options_(std::move(options)), onFailure_(std::move(onFailure)) {
    std::ranges::for_each(devices, [](const DeviceSpec& spec) { validate(spec); });
    options_.tuner = options_.tuner.value_or(QRandomGenerator::system()->generate());
    const std::vector<DeviceSpec> specs = membersOf(devices);
    const std::vector<DeviceStatus> unchecked = uncheckedStatuses(devices);
    for (int index = 0; index < std::ssize(specs); ++index) {
        PoolMember::Events events{[this, index] { greeted(index); }, std::bind_front(&DevicePool::replied, this, index),
                                  std::bind_front(&DevicePool::troubled, this, index)};
        members_.emplace_back(specs[index], unchecked[index], options_, std::move(events));
    }
    timer_.callOnTimeout([this] { tick(); });
    timer_.start(static_cast<int>(Deadline::pollSeconds * 1000));
}

DevicePool::~DevicePool() {
    const double end = awakeSeconds() + partingSeconds;
    while (std::ranges::count_if(members_, &PoolMember::part) < std::ssize(members_) && awakeSeconds() < end) {
    }
}

void DevicePool::hello(std::function<void(DeviceInfo)> done) {
    std::ranges::for_each(members_, &PoolMember::reclaim);
    greeters_.push_back(std::move(done));
    advance();
}

void DevicePool::submit(RunRequest request, std::optional<int> member, std::function<void(RunReply, int)> done,
                        std::function<void(int)> started) {
    std::ranges::for_each(members_, &PoolMember::reclaim);
    waiting_.push_back({std::move(request), member, std::move(done), std::move(started)});
    advance();
}

void DevicePool::prepare(const PrepareRequest& request) {
    for (int index = 0; index < std::ssize(members_); ++index) {
        if (isUsable(index) && members_[index].sent().empty()) {
            send({request}, index);
        }
    }
}

void DevicePool::cancelAll() {
    greeters_.clear();
    waiting_.clear();
    for (PoolMember& member : members_) {
        for (DeviceJob& job : member.sent()) {
            job.done = nullptr;
        }
    }
    QCoreApplication::removePostedEvents(&answers_);
    answersDue_ = 0;
}

int DevicePool::unfinishedJobs() const {
    auto count = std::ssize(waiting_) + answersDue_;
    for (const PoolMember& member : members_) {
        count += std::ranges::count_if(member.sent(), [](const DeviceJob& job) { return job.done != nullptr; });
    }
    return static_cast<int>(count);
}

void DevicePool::release() {
    if (greeters_.empty() && unfinishedJobs() == 0) {
        std::ranges::for_each(members_, &PoolMember::release);
    }
}

int DevicePool::usableDevices() const {
    return chosen_ ? countIn(DeviceState::Ready) : 0;
}

std::vector<DeviceStatus> DevicePool::statuses() const {
    std::vector<DeviceStatus> all;
    for (const PoolMember& member : members_) {
        all.push_back(member.status());
        all.back().waiting = static_cast<int>(waiting_.size());
    }
    return all;
}

int DevicePool::countIn(DeviceState state) const {
    return static_cast<int>(std::ranges::count(members_, state, &PoolMember::state));
}

bool DevicePool::isUsable(int index) const {
    return chosen_ && index >= 0 && index < std::ssize(members_) && members_[index].isConnected();
}

void DevicePool::answer(std::function<void()> call) {
    ++answersDue_;
    const auto deliver = [this, call = std::move(call)] {
        --answersDue_;
        call();
    };
    QMetaObject::invokeMethod(&answers_, deliver, Qt::QueuedConnection);
}

void DevicePool::notify(const std::string& message) {
    QMetaObject::invokeMethod(&news_, [listener = onNotice_, message] { listener(message); }, Qt::QueuedConnection);
}

void DevicePool::tick() {
    std::ranges::for_each(members_, &PoolMember::tick);
    advance();
    giveUpIfHopeless();
}

void DevicePool::greeted(int index) {
    firstGreetedAt_ = std::min(firstGreetedAt_, awakeSeconds());
    if (chosen_ && admit(index) && missed_.erase(index) > 0) {
        const DeviceStatus status = members_[index].status();
        notify(concat("Device '", status.key, "' (", status.name, ") has joined."));
    }
    advance();
}

void DevicePool::replied(int index, DeviceJob job, RunReply reply) {
    if (!std::holds_alternative<PrepareReply>(reply)) {
        blamesLeft_ = mostBlamesInARow;
    }
    finish(std::move(job), std::move(reply), index);
    announceStart(index);
    advance();
}

void DevicePool::troubled(int index, std::deque<DeviceJob> jobs, bool news) {
    const std::string message = members_[index].status().message;
    missed_.insert(index);
    if (news && (chosen_ || members_[index].state() == DeviceState::Busy)) {
        notify(concat(message, jobs.empty() ? "" : " Its trials go back to the queue, and it will be tried again."));
    }
    std::optional<DeviceJob> fatal;
    if (!jobs.empty() && jobs.front().done && ++jobs.front().losses == mostLossesPerJob) {
        fatal = std::move(jobs.front());
        jobs.pop_front();
    }
    std::erase_if(jobs, [](const DeviceJob& job) { return !job.done; });
    waiting_.insert(waiting_.begin(), std::move_iterator(jobs.begin()), std::move_iterator(jobs.end()));
    if (fatal) {
        abandon(std::move(*fatal), index, message);
    }
}

/// Only devices that have lately done other work can lay their losses at this job's door.
void DevicePool::abandon(DeviceJob job, int index, const std::string& message) {
    if (blamesLeft_ == 0) {
        fail({"device_lost", concat("The connection breaks at every request. ", message)});
        return;
    }
    --blamesLeft_;
    Outcome outcome{Status::Crash, Phase::Load,
                    concat("A device was lost each of the ", mostLossesPerJob, " times that it ran this kernel."),
                    message};
    setFact(outcome, fact::endedBy, "outside");
    RunReply reply = failureReply(job.request, std::move(outcome));
    finish(std::move(job), std::move(reply), index);
}

void DevicePool::finish(DeviceJob job, RunReply reply, int index) {
    if (job.done) {
        answer([done = std::move(job.done), reply = std::move(reply), index] { done(reply, index); });
    }
}

void DevicePool::advance() {
    if ((!chosen_ && !chooseCpu()) || usableDevices() == 0) {
        return;
    }
    for (auto& done : std::exchange(greeters_, {})) {
        answer([done = std::move(done), info = *chosen_] { done(info); });
    }
    // A second request hides the round trip, but must not sit behind another while a device might fall idle.
    for (std::size_t depth = 0; depth < 2; ++depth) {
        for (int index = 0; index < std::ssize(members_); ++index) {
            while (isUsable(index) && members_[index].sent().size() == depth &&
                   sendNext(index, depth == 0 || std::ssize(waiting_) >= usableDevices() - sentAhead())) {
            }
        }
    }
}

int DevicePool::sentAhead() const {
    return static_cast<int>(
        std::ranges::count_if(members_, [](const PoolMember& member) { return member.sent().size() > 1; }));
}

bool DevicePool::sendNext(int index, bool mayTakeShared) {
    auto next = std::ranges::find(waiting_, std::optional(index), &DeviceJob::member);
    if (next == waiting_.end() && mayTakeShared) {
        next =
            std::ranges::find_if(waiting_, [this](const DeviceJob& job) { return !isUsable(job.member.value_or(-1)); });
    }
    if (next == waiting_.end()) {
        return false;
    }
    DeviceJob job = std::move(*next);
    waiting_.erase(next);
    send(std::move(job), index);
    return true;
}

void DevicePool::send(DeviceJob job, int index) {
    try {
        members_[index].send(job);
    } catch (const WorkError& error) {
        RunReply reply = failureReply(job.request, {Status::LoadError, Phase::Load, error.what()});
        finish(std::move(job), std::move(reply), index);
        return;
    }
    if (members_[index].sent().size() == 1) {
        announceStart(index);
    }
}

void DevicePool::announceStart(int index) const {
    const std::deque<DeviceJob>& sent = members_[index].sent();
    if (!sent.empty() && sent.front().done && sent.front().started) {
        sent.front().started(index);
    }
}

bool DevicePool::chooseCpu() {
    auto model = std::ranges::find_if(members_, [this](const PoolMember& member) {
        return member.isConnected() && member.status().info->cpu == options_.preferredCpu;
    });
    const bool mayWaitForPreferred = model == members_.end() && !options_.preferredCpu.empty();
    if (model == members_.end()) {
        model = std::ranges::find_if(members_, &PoolMember::isConnected);
    }
    const bool waitedEnough = !mayWaitForPreferred && awakeSeconds() > firstGreetedAt_ + choosingSeconds;
    if (model == members_.end() || (countIn(DeviceState::Connecting) > 0 && !waitedEnough)) {
        return false;
    }
    chosen_ = model->status().info;
    for (int index = 0; index < std::ssize(members_); ++index) {
        if (members_[index].isConnected()) {
            missed_.erase(index);
            admit(index);
        } else if (missed_.contains(index) && members_[index].state() != DeviceState::Busy) {
            notify(members_[index].status().message);
        }
    }
    return true;
}

bool DevicePool::admit(int index) {
    const std::string cpu = cpuOf(members_[index].status().info.value());
    if (cpu == cpuOf(*chosen_)) {
        return true;
    }
    members_[index].withdraw(
        {DeviceState::OtherCpu, concat("is left out: its CPU (", cpu, ") differs from the others' (", cpuOf(*chosen_),
                                       "), so their times cannot be ranked together; give it a key of its own")});
    return false;
}

void DevicePool::giveUpIfHopeless() {
    const bool wanted = !waiting_.empty() || !greeters_.empty();
    if (!wanted || countIn(DeviceState::Ready) + countIn(DeviceState::Busy) + countIn(DeviceState::Connecting) > 0) {
        hope_ = Deadline(options_.giveUpSeconds);
        return;
    }
    if (chosen_ && !hope_.expired()) {
        return;
    }
    constexpr int mostNamed = 3;
    std::vector<std::string> sentences;
    if (chosen_) {
        sentences.push_back(concat("No device came back within ", options_.giveUpSeconds, " s."));
    }
    for (int index = 0; index < std::min<int>(mostNamed, static_cast<int>(members_.size())); ++index) {
        sentences.push_back(members_[index].status().message);
    }
    const DeviceState state = members_.empty() ? DeviceState::Unreachable : members_.front().state();
    fail({concat("device_", nameOf(state)), join(sentences, " ")});
}

void DevicePool::fail(const WorkError& error) {
    cancelAll();
    if (onFailure_) {
        QMetaObject::invokeMethod(&news_, [onFailure = onFailure_, error] { onFailure(error); }, Qt::QueuedConnection);
    }
}

} // namespace tw
