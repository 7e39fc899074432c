#include "engine/study/trial_reader.h"

#include "engine/base/text.h"
#include "engine/study/database.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

/// Visits the members of a stored config, such as `"unroll":4`. Parsing each config whole would take ten times as long.
void forEachMember(std::string_view config, const auto& visit) {
    bool inString = false;
    std::size_t start = 1;
    for (std::size_t at = 1; at < config.size(); ++at) {
        const char letter = config[at];
        if (letter == '"') {
            inString = !inString;
        } else if (inString) {
            at += letter == '\\' ? 1 : 0;
        } else if (letter == ',' || letter == '}') {
            visit(config.substr(start, at - start));
            start = at + 1;
        }
    }
}

} // namespace

TrialReader::TrialReader(std::vector<Task> tasks, std::optional<RunConditions> conditions)
    : tasks_(std::move(tasks)), conditions_(std::move(conditions)), trialsOfTasks_(tasks_.size()) {
    for (std::uint32_t position = 0; position < tasks_.size(); ++position) {
        taskIds_[tasks_[position].id] = position;
    }
}

std::int64_t TrialReader::readNews(const Study& study, std::int64_t most) {
    const Transaction snapshot(study.database(), Transaction::Kind::Read);
    const auto isWanted = conditions_ ? analysis::under(*conditions_, study.runs()) : nullptr;
    scanTrials(study, lastId_, [&](const TrialColumns& trial) {
        lastId_ = trial.id;
        failures_ += trial.status == Status::Ok ? 0 : 1;
        if (!isWanted || isWanted({.run = trial.run})) {
            add(trial);
        }
        return --most > 0;
    });
    return std::max<std::int64_t>(lastTrialId(study) - lastId_, 0);
}

analysis::TrialSet TrialReader::readSet(const Study& study, const analysis::TrialPredicate& wanted,
                                        const std::vector<RunConditions>& leadsUnder) {
    const std::scoped_lock lock(mutex_);
    readNews(study);
    analysis::TrialSet set = analysis::trialSetOf(tasks_.front(), packed_, wanted);
    for (const RunConditions& conditions : leadsUnder) {
        const std::vector<Lead> leads = study.standing(set.task, conditions).history();
        set.leads.insert(set.leads.end(), leads.begin(), leads.end());
    }
    return set;
}

bool TrialReader::isOutdated(const Study& study) const {
    return failures_ != study.database().value<std::int64_t>(
                            "SELECT count(*) FROM trials WHERE id <= ? AND status != 'ok'", lastId_);
}

void TrialReader::add(const Trial& trial) {
    const std::string config = columnOf(trial.config);
    add(TrialColumns{trial.id, trial.run, trial.task, trial.outcome.status, trial.baseline, trial.seconds,
                     trial.finishedAt, config, trial.outcome.message});
}

void TrialReader::add(const TrialColumns& trial) {
    const auto task = taskIds_.find(trial.task);
    if (task == taskIds_.end()) {
        return;
    }
    // A clock that was set back, or a log without times, adds nothing.
    constexpr double longestGap = 24 * 3600;
    const double gap = trial.finishedAt - previous_.finishedAt;
    elapsed_ += trial.run == previous_.run && gap > 0 && gap < longestGap ? gap : 0;

    const bool timed = trial.status == Status::Ok && trial.seconds > 0 && std::isfinite(*trial.seconds);
    const std::optional<double> seconds = timed ? trial.seconds : std::nullopt;
    TrialEntry entry{.id = trial.id,
                     .run = trial.run,
                     .seconds = seconds,
                     .finishedAt = trial.finishedAt,
                     .elapsed = static_cast<float>(elapsed_),
                     .task = static_cast<int>(task->second),
                     .number = ++trialsOfTasks_[task->second],
                     .status = trial.status,
                     .message = messageId(trial.message),
                     .firstSetting = previous_.firstSetting + previous_.settingCount,
                     .baseline = trial.baseline};
    forEachMember(trial.config, [&](std::string_view member) { addSetting(member, entry); });
    previous_ = packed_.entries.emplace_back(entry);
}

void TrialReader::addSetting(std::string_view member, TrialEntry& entry) {
    auto known = settingIds_.find(member);
    if (known == settingIds_.end()) {
        const auto config = member.empty() ? Config() : fromColumn<Config>(concat('{', member, '}'));
        if (config.size() != 1) {
            return;
        }
        packed_.settings.push_back({config.front().first, config.front().second, textOf(config)});
        shortcuts_.push_back(usesShortcut(config));
        known = settingIds_.emplace(member, static_cast<std::uint32_t>(settingIds_.size())).first;
    }
    if (entry.settingCount < std::numeric_limits<std::uint16_t>::max()) {
        packed_.settingIds.push_back(known->second);
        entry.shortcut = entry.shortcut || shortcuts_[known->second];
        ++entry.settingCount;
    }
}

std::uint32_t TrialReader::messageId(std::string_view message) {
    if (const auto known = messageIds_.find(message); known != messageIds_.end()) {
        return known->second;
    }
    packed_.messages.emplace_back(message);
    return messageIds_.emplace(message, static_cast<std::uint32_t>(messageIds_.size())).first->second;
}

} // namespace tw
