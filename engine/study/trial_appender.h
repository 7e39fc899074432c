#pragma once

#include "engine/interchange/key_table.h"
#include "engine/study/study_writer.h"
#include "engine/study/trial_facts.h"

#include <QThreadPool>

#include <future>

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
    KeyTable seen_;
};

/// Adds trials in bulk, and knows which the study has. Nothing is stored before commit(). Inserting takes as long as
/// parsing, so full batches are inserted on a second thread: reach the study only through this object.
class TrialAppender {
public:
    explicit TrialAppender(StudyWriter& study);

    /// The study with all trials that were added, for other changes that belong to the next commit.
    StudyWriter& writer();

    /// The id of the trial with this key.
    std::optional<std::int64_t> find(std::uint64_t key) const;

    std::int64_t add(std::uint64_t key, std::int64_t run, const StoredTrial& trial,
                     std::vector<std::pair<std::string, std::string>> facts);

    void commit();

private:
    struct Row {
        std::int64_t run = 0;
        StoredTrial trial;
        std::vector<std::pair<std::string, std::string>> facts;
    };

    struct Batch {
        /// What the rows' texts point into. It never grows beyond its capacity.
        std::vector<char> texts;
        std::vector<Row> rows;
    };

    void readKeys();
    void awaitInserts();
    void insert(Batch& batch);

    StudyWriter& study_;
    std::optional<Transaction> transaction_;
    Statement insert_;
    FactWriter facts_;
    KeyTable ids_;
    std::map<std::int64_t, std::int64_t> conditionsOfRuns_;
    /// Nobody else adds trials meanwhile, so a trial's id is known before it is inserted.
    std::int64_t lastId_ = 0;
    Batch filling_;
    Batch handedOver_;
    std::future<void> inserts_;
    /// One lasting thread, since a scheduler may leave short-lived ones on their parent's core. It is the last member,
    /// so that the others outlive its work.
    QThreadPool inserter_;
};

} // namespace tw
