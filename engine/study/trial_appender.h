#pragma once

#include "engine/study/key_table.h"
#include "engine/study/study_writer.h"
#include "engine/study/trial_scan.h"

#include <QThreadPool>

#include <future>

namespace tw {

class Transaction;
class TrialInserter;

/// What one source of trials holds, as far as it has been read.
struct TrialCounts {
    std::int64_t records = 0;
    std::int64_t failures = 0;
    /// The records that the study did not have.
    std::int64_t added = 0;
};

/// Identifies one source's trials by their content, so it does not matter how a file is named or encoded. A source's
/// second trial of equal content gets another key than its first: it is in the study only if the study has two.
class TrialKeys {
public:
    std::uint64_t next(std::uint64_t conditions, const TrialColumns& trial);
    static std::uint64_t keyOf(const RunConditions& conditions);

private:
    KeyTable seen_;
};

/// Adds trials in bulk, and knows which the study has. Nothing is stored before commit(). Inserting takes as long as
/// parsing, so full batches are inserted on a second thread: reach the study only through this object.
class TrialAppender {
public:
    explicit TrialAppender(StudyWriter& study);
    ~TrialAppender();

    /// The study with all trials that were added, for other changes that belong to the next commit.
    StudyWriter& writer();

    /// The id of the trial with this key.
    std::optional<std::int64_t> find(std::uint64_t key) const;

    std::int64_t add(std::uint64_t key, TrialColumns trial, OutcomeFacts facts);

    void commit();

private:
    struct Batch {
        /// What the rows' texts point into. It never grows beyond its capacity.
        std::vector<char> texts;
        std::vector<std::pair<TrialColumns, OutcomeFacts>> rows;
    };

    void awaitInserts();
    void insert(Batch& batch);

    StudyWriter& study_;
    std::unique_ptr<Transaction> transaction_;
    std::unique_ptr<TrialInserter> rows_;
    KeyTable ids_;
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
