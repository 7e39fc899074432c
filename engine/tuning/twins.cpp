#include "engine/tuning/twins.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"

namespace tw {
namespace {

/// Whether the same code would end so again. Being cut short depends on the leader, and memory on the machine's state.
bool wouldRecur(const TrialRecord& record, double limitSeconds) {
    const Outcome& outcome = record.trial.outcome;
    if (outcome.status == Status::RunTimeout) {
        return record.timeoutSeconds >= limitSeconds;
    }
    return (outcome.ok() || outcome.status == Status::Crash || outcome.status == Status::WrongResult) &&
           factOf(outcome, fact::endedBy) != "outside" && factOf(outcome, noReferenceFact).empty();
}

} // namespace

MeasureReply Twins::Twin::reply() const {
    MeasureReply reply{record.trial.outcome, record.trial.seconds, record.trial.samples};
    std::erase_if(reply.outcome.facts, [](const auto& entry) {
        const std::string& name = entry.first;
        return name == fact::command || name == compileFact || name == fact::source || name == fact::sourceText ||
               name == fact::code;
    });
    setFact(reply.outcome, fact::sameAs, concat(record.trial.id));
    return reply;
}

void Twins::addVersion(const Study& study, const std::string& task, const RunConditions& conditions, bool isCurrent) {
    version_.clear();
    echoes_.clear();
    study.forEachRecord({.task = task, .conditions = conditions}, [&](const TrialRecord& record) {
        add(record.trial);
        if (const std::string known = factOf(record.trial.outcome, fact::rightResults); isCurrent && !known.empty()) {
            rightResults_ = known;
        }
    });
}

void Twins::learnRightResults(Outcome& outcome) {
    if (const std::string shown = factOf(outcome, fact::rightResults); !shown.empty()) {
        rightResults_ = shown;
    } else if (!rightResults_.empty()) {
        setFact(outcome, fact::rightResults, rightResults_);
    }
}

void Twins::add(const Trial& trial) {
    const std::string code = factOf(trial.outcome, fact::code);
    const std::string rightResults = factOf(trial.outcome, fact::rightResults);
    if (code.empty() || rightResults.empty()) {
        return;
    }
    if (version_.contains(integerFrom(factOf(trial.outcome, fact::sameAs)).value_or(0)) && !trial.baseline) {
        echoes_.insert(trial.id);
    } else {
        trials_[code + rightResults] = trial.id;
        version_.insert(trial.id);
    }
}

std::optional<Twins::Twin> Twins::find(const Study& study, const Outcome& built, double limitSeconds) const {
    const auto known = trials_.find(factOf(built, fact::code) + rightResults_);
    // Read anew, since it may have failed since on being repeated.
    const std::optional<TrialRecord> record = known == trials_.end() ? std::nullopt : study.record(known->second);
    if (!record || !wouldRecur(*record, limitSeconds)) {
        return std::nullopt;
    }
    return Twin{*record};
}

} // namespace tw
