#pragma once

#include "engine/store/study_writer.h"
#include "engine/store/trial_facts.h"

#include <QHash>

namespace tw {

/// A trial as the study's columns hold it.
struct StoredTrial {
    std::string_view task;
    std::string_view config;
    std::string_view status;
    std::optional<double> seconds;
    double finishedAt = 0;
    std::string_view samples;
    // The rest is no part of what identifies it.
    std::string_view phase;
    std::string_view message;
    std::string_view log;
    bool baseline = false;
    double drift = 1;
    std::optional<double> timeoutSeconds;
    std::optional<std::int64_t> retryOf;
    std::optional<std::string_view> command;
};

/// Identifies one source's trials by their content, so it does not matter how a file is named or encoded. A source's
/// second trial of equal content gets another key than its first: it is in the study only if the study has two.
class TrialKeys {
public:
    std::uint64_t next(std::uint64_t conditions, const StoredTrial& trial);
    static std::uint64_t keyOf(const RunConditions& conditions);

private:
    QHash<std::uint64_t, std::uint32_t> seen_;
};

/// Adds trials in bulk, and knows which the study has. Nothing is stored before commit().
class TrialAppender {
public:
    explicit TrialAppender(StudyWriter& study);

    /// For other changes that belong to the next commit.
    StudyWriter& writer();
    const Study& study() const { return study_; }

    /// The id of the trial with this key.
    std::optional<std::int64_t> find(std::uint64_t key) const;

    std::int64_t add(std::uint64_t key, std::int64_t run, const StoredTrial& trial,
                     const std::vector<std::pair<std::string, std::string>>& facts);

    void commit();

private:
    void readKeys();

    StudyWriter& study_;
    std::optional<Transaction> transaction_;
    Statement insert_;
    FactWriter facts_;
    QHash<std::uint64_t, std::int64_t> ids_;
    std::map<std::int64_t, std::int64_t> conditionsOfRuns_;
};

} // namespace tw
