#pragma once

#include "engine/study/study.h"

#include <functional>
#include <set>

// Reading many trials without holding them: a million take under a second.
namespace tw {

/// A trial without its details. The texts last only as long as the call that is given the row.
struct ScannedTrial {
    std::int64_t id = 0;
    std::int64_t run = 0;
    std::string_view task;
    Status status = Status::Ok;
    bool baseline = false;
    std::optional<double> seconds;
    /// Unix time; 0 if an imported log has none.
    double finishedAt = 0;
    /// As it is stored. configOf() reads it.
    std::string_view config;
    std::string_view message;
};

/// Visits the trials after `afterId` in the order tried, until `visit` returns false.
void scanTrials(const Study& study, std::int64_t afterId, const std::function<bool(const ScannedTrial&)>& visit);

Config configOf(std::string_view stored);

/// Finds the members of a stored config, such as `"unroll":4`. Parsing each config whole would take ten times as long.
void splitConfig(std::string_view config, std::vector<std::string_view>& members);

/// The id of the latest trial, which is also how many there are.
std::int64_t lastTrialId(const Study& study);

/// The latest rows that a reader has seen of those that decide who leads.
struct LastSeen {
    std::int64_t trial = 0;
    std::int64_t pairing = 0;
    std::int64_t verdict = 0;
};

/// The tasks whose Standing may have changed since. Moves `seen` on.
std::set<std::string> tasksWithNews(const Study& study, LastSeen& seen);

/// Of the trials up to this one. It grows when one of them fails on being repeated.
std::int64_t failureCount(const Study& study, std::int64_t lastTrial);

} // namespace tw
