#pragma once

#include "engine/results/trial_record.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tw {

/// A knob's value that every trial of a group has, and that chance does not explain.
struct SharedValue {
    std::string knob;
    KnobValue value;
    /// Of the same tasks' trials that passed: how many have this value, and how many have the knob.
    std::int64_t passedWithIt = 0;
    std::int64_t passed = 0;
};

struct Cause {
    Status status = Status::Failed;
    /// Of the first trial.
    Phase phase = Phase::Time;
    std::string message;
    /// Ascending.
    std::vector<std::int64_t> trials;
    /// The most telling first.
    std::vector<SharedValue> shared;
    /// The longest limit that these trials ran into, if they timed out.
    std::optional<double> limitSeconds;
    /// The one that would have avoided a GPU's limit; otherwise empty.
    std::string constraint;
};

/// Whether two failures have the same status and messages that differ in their numbers at most.
bool failedAlike(const Outcome& one, const Outcome& other);

/// Such as "all 41 have UNROLL=16"; empty if they share nothing that tells.
std::string sharedText(const Cause& cause);

/// Such as "none of the 80 that passed has UNROLL=16".
std::string contrastText(const SharedValue& value);

/// Sorts trials by their cause of failure as they arrive, and counts the knob values of those that passed.
class FailureCensus {
public:
    void add(const TrialRecord& record);

    /// The id of the trial that was added last.
    std::int64_t lastTrial() const { return lastTrial_; }

    /// The largest first. A trial that was retried since is left out.
    std::vector<Cause> causes() const;

private:
    using Setting = Config::value_type;

    struct Failure {
        std::int64_t id = 0;
        int task = 0;
        std::vector<int> settings;
        std::optional<double> limitSeconds;
        /// Only of a retry, whose longer limit outdates the group's first message.
        std::string message;
    };

    struct Group {
        Outcome first;
        std::vector<Failure> failures;
    };

    std::vector<SharedValue> sharedBy(const std::vector<const Failure*>& failures) const;
    SharedValue tally(const Setting& setting, const std::set<int>& tasks) const;

    std::int64_t lastTrial_ = 0;
    std::map<std::string, int> tasks_;
    std::map<Setting, int> positions_;
    std::vector<Setting> settings_;
    /// By task, then by position in settings_.
    std::map<int, std::map<int, std::int64_t>> passed_;
    std::map<std::string, Group> groups_;
    std::set<std::int64_t> retried_;
};

} // namespace tw
