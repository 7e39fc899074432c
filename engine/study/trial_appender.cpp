#include "engine/study/trial_appender.h"

#include "engine/base/text.h"
#include "engine/study/rows.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tw {
namespace {

constexpr std::hash<std::string_view> hashOf;
constexpr std::size_t batchBytes = std::size_t{1} << 20;

/// With 64 bits, two of a million different trials share a key once in 30 million studies.
std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return (hash ^ (hash >> 32U)) * 0xd6e8feb86659fd93U;
}

} // namespace

std::uint64_t TrialKeys::next(std::uint64_t conditions, const TrialColumns& trial) {
    std::uint64_t content = conditions;
    for (const std::string_view text : {trial.task, trial.config, nameOf(trial.status), trial.samples}) {
        content = mixed(content, hashOf(text));
    }
    for (const double number : {trial.seconds.value_or(0), trial.finishedAt}) {
        content = mixed(content, std::bit_cast<std::uint64_t>(number));
    }
    return mixed(content, static_cast<std::uint64_t>(++seen_[content]));
}

std::uint64_t TrialKeys::keyOf(const RunConditions& conditions) {
    return hashOf(join({conditions.device, conditions.cpu, targetColumnOf(conditions), concat(conditions.threads),
                        conditions.generator, conditions.timing, conditions.restrictions},
                       "\n"));
}

TrialAppender::TrialAppender(StudyWriter& study)
    : study_(study), rows_(std::make_unique<TrialInserter>(study.database())), lastId_(lastTrialId(study)) {
    // The cache holds the index of a million trials. The rows that a trial refers to are made just before it.
    study.database().script("PRAGMA cache_size = -65536; PRAGMA foreign_keys = OFF");
    inserter_.setMaxThreadCount(1);
    std::map<std::int64_t, std::uint64_t> conditions;
    for (const Run& run : study.runs()) {
        conditions[run.id] = TrialKeys::keyOf(run.conditions);
    }
    TrialKeys keys;
    const auto remember = [&](const TrialColumns& trial) {
        ids_[keys.next(conditions[trial.run], trial)] = trial.id;
        return true;
    };
    scanTrials(study, 0, remember, TrialColumns::Part::Identity);
}

TrialAppender::~TrialAppender() = default;

void TrialAppender::awaitInserts() {
    if (inserts_.valid()) {
        inserts_.get();
    }
    if (!transaction_) {
        transaction_ = std::make_unique<Transaction>(study_.database(), Transaction::Kind::Write);
    }
}

StudyWriter& TrialAppender::writer() {
    awaitInserts();
    insert(filling_);
    return study_;
}

std::optional<std::int64_t> TrialAppender::find(std::uint64_t key) const {
    const std::int64_t id = ids_.valueOf(key);
    return id == 0 ? std::nullopt : std::optional(id);
}

std::int64_t TrialAppender::add(std::uint64_t key, TrialColumns trial, OutcomeFacts facts) {
    const std::array texts = {&trial.task,    &trial.config, &trial.samples, &trial.phase,
                              &trial.message, &trial.log,    &trial.command};
    std::size_t bytes = 0;
    for (const std::string_view* text : texts) {
        bytes += text->size();
    }
    if (filling_.texts.size() + bytes > filling_.texts.capacity()) {
        awaitInserts();
        std::swap(filling_, handedOver_);
        const auto work = std::make_shared<std::packaged_task<void()>>([this] { insert(handedOver_); });
        inserts_ = work->get_future();
        inserter_.start([work] { (*work)(); });
        filling_.texts.reserve(std::max(batchBytes, bytes));
    }
    for (std::string_view* text : texts) {
        filling_.texts.insert(filling_.texts.end(), text->begin(), text->end());
        *text = {filling_.texts.data() + filling_.texts.size() - text->size(), text->size()};
    }
    filling_.rows.emplace_back(trial, std::move(facts));
    return ids_[key] = ++lastId_;
}

void TrialAppender::insert(Batch& batch) {
    for (const auto& [trial, facts] : batch.rows) {
        rows_->add(trial, facts);
    }
    batch.rows.clear();
    batch.texts.clear();
}

void TrialAppender::commit() {
    if (transaction_ || !filling_.rows.empty()) {
        writer();
        transaction_->commit();
        transaction_.reset();
    }
    study_.database().catchUpFile();
}

} // namespace tw
