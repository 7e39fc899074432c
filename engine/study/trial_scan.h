#pragma once

#include "engine/study/study.h"

#include <functional>
#include <set>

// Reading many trials without holding them: a million take under a second.
namespace tw {

/// A trial as the study's columns hold it.
struct TrialColumns {
    /// How much of it is read: up to its message, that and its facts, up to its samples, or all but its module.
    enum class Part { Brief, Facts, Identity, Whole };

    std::int64_t id = 0;
    std::int64_t run = 0;
    std::string_view task;
    Status status = Status::Ok;
    bool baseline = false;
    std::optional<double> seconds;
    /// Unix time; 0 if an imported log has none.
    double finishedAt = 0;
    std::string_view config;
    std::string_view message;
    std::string_view samples;
    std::string_view phase;
    std::string_view log;
    double drift = 1;
    std::optional<double> timeoutSeconds;
    std::optional<std::int64_t> retryOf;
    std::string_view command;
    std::string_view facts;
    std::string_view module;
};

using OutcomeFacts = decltype(Outcome::facts);

/// Visits the trials after `afterId` in the order tried, until `visit` returns false. A trial's texts last as long as
/// its visit.
void scanTrials(const Study& study, std::int64_t afterId, const std::function<bool(const TrialColumns&)>& visit,
                TrialColumns::Part part = TrialColumns::Part::Brief);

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

} // namespace tw
