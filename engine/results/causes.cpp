#include "engine/results/causes.h"

#include "engine/base/text.h"
#include "engine/trial/gpu.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tw {
namespace {

constexpr std::size_t mostSharedValues = 3;

/// The status and the message, without the numbers that differ from one trial to the next.
std::string causeKeyOf(const Outcome& outcome) {
    std::string key = concat(nameOf(outcome.status), ":");
    bool inNumber = false;
    for (const char letter : outcome.message) {
        constexpr std::string_view numberLetters = "abcdefABCDEFx.+-";
        inNumber = (letter >= '0' && letter <= '9') || (inNumber && numberLetters.find(letter) != std::string::npos);
        if (!inNumber && letter != '-') {
            key += letter;
        }
    }
    return key;
}

/// Whether so many trials would hardly all have the value if they had it as often as those that passed.
bool tells(const SharedValue& value, std::size_t failures) {
    constexpr double unlikely = 0.01;
    if (value.passedWithIt == value.passed) {
        return false;
    }
    const double share = static_cast<double>(value.passedWithIt) / static_cast<double>(value.passed);
    return std::pow(share, static_cast<double>(failures)) < unlikely && (failures > 1 || value.passedWithIt == 0);
}

std::string settingText(const SharedValue& value) {
    return concat(value.knob, "=", textOf(value.value));
}

} // namespace

bool failedAlike(const Outcome& one, const Outcome& other) {
    return !one.ok() && causeKeyOf(one) == causeKeyOf(other);
}

std::string sharedText(const Cause& cause) {
    const std::size_t count = cause.trials.size();
    const std::string subject = count == 1 ? "it has " : count == 2 ? "both have " : concat("all ", count, " have ");
    return cause.shared.empty() ? "" : subject + join(cause.shared, " and ", settingText);
}

std::string contrastText(const SharedValue& value) {
    if (value.passedWithIt == 0) {
        return concat("no trial that passed has ", settingText(value));
    }
    return concat(value.passedWithIt, " of the ", value.passed, " that passed ",
                  value.passedWithIt == 1 ? "has " : "have ", settingText(value));
}

void FailureCensus::add(const TrialRecord& record) {
    const Trial& trial = record.trial;
    lastTrial_ = trial.id;
    if (record.retryOf) {
        retried_.insert(*record.retryOf);
    }
    Failure entry{trial.id, tasks_.try_emplace(trial.task, static_cast<int>(tasks_.size())).first->second};
    for (const Setting& setting : trial.config) {
        const auto [position, isNew] = positions_.try_emplace(setting, static_cast<int>(settings_.size()));
        if (isNew) {
            settings_.push_back(setting);
        }
        entry.settings.push_back(position->second);
    }
    if (trial.outcome.ok()) {
        for (const int setting : entry.settings) {
            ++passed_[entry.task][setting];
        }
        return;
    }
    entry.limitSeconds = record.timeoutSeconds;
    entry.message = record.retryOf ? trial.outcome.message : "";
    const Outcome brief{trial.outcome.status, trial.outcome.phase, trial.outcome.message};
    groups_.try_emplace(causeKeyOf(brief), Group{brief}).first->second.failures.push_back(std::move(entry));
}

SharedValue FailureCensus::tally(const Setting& setting, const std::set<int>& tasks) const {
    SharedValue value{setting.first, setting.second};
    for (const auto& [task, counts] : passed_) {
        for (const auto& [position, count] : counts) {
            if (tasks.contains(task) && settings_[position].first == setting.first) {
                value.passed += count;
                value.passedWithIt += settings_[position] == setting ? count : 0;
            }
        }
    }
    return value;
}

std::vector<SharedValue> FailureCensus::sharedBy(const std::vector<const Failure*>& failures) const {
    std::vector<int> common = failures.front()->settings;
    std::set<int> tasks;
    for (const Failure* failure : failures) {
        tasks.insert(failure->task);
        std::erase_if(common, [&](int setting) { return std::ranges::count(failure->settings, setting) == 0; });
    }
    std::vector<SharedValue> shared;
    for (const int setting : common) {
        if (SharedValue value = tally(settings_[setting], tasks); tells(value, failures.size())) {
            shared.push_back(std::move(value));
        }
    }
    std::ranges::sort(shared, {}, [](const SharedValue& value) { return std::tie(value.passedWithIt, value.knob); });
    // One trial shares every value with itself, so several suspects point at none.
    const bool inconclusive = failures.size() == 1 && shared.size() > 1;
    shared.resize(inconclusive ? 0 : std::min(shared.size(), mostSharedValues));
    return shared;
}

std::vector<Cause> FailureCensus::causes() const {
    std::vector<Cause> causes;
    for (const auto& [key, group] : groups_) {
        Cause cause{group.first.status, group.first.phase, group.first.message};
        std::vector<const Failure*> standing;
        for (const Failure& failure : group.failures) {
            if (retried_.contains(failure.id)) {
                continue;
            }
            if (standing.empty()) {
                cause.message = failure.message.empty() ? cause.message : failure.message;
            }
            standing.push_back(&failure);
            cause.trials.push_back(failure.id);
            cause.limitSeconds = std::max(cause.limitSeconds, failure.limitSeconds);
        }
        if (!standing.empty()) {
            cause.shared = sharedBy(standing);
            if (const std::size_t at = cause.message.find(constraintAdvice);
                at != std::string::npos && cause.status == Status::InvalidConfig) {
                const std::string rest = cause.message.substr(at + constraintAdvice.size());
                cause.constraint = rest.substr(0, rest.rfind('"'));
            }
            causes.push_back(std::move(cause));
        }
    }
    std::ranges::sort(causes, {},
                      [](const Cause& cause) { return std::pair(-std::ssize(cause.trials), cause.trials.front()); });
    return causes;
}

} // namespace tw
