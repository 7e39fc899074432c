#include "engine/study/trial_reader.h"

#include "engine/base/text.h"
#include "engine/study/database.h"
#include "engine/trial/facts.h"
#include "engine/trial/gpu.h"

#include <QByteArrayView>

#include <algorithm>
#include <cmath>
#include <set>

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

/// The JSON string that the text starts with, with its quotes.
std::string_view leadingJsonString(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
    }
    return text.substr(0, at + 1);
}

/// Visits the name, in its quotes, and the text of each stored fact but the long ones, again without parsing.
void forEachShortFact(std::string_view facts, const auto& visit) {
    for (std::size_t at = facts.find('"'); at != std::string_view::npos; at = facts.find('"', at)) {
        const std::string_view name = leadingJsonString(facts.substr(at));
        at += name.size();
        if (facts.substr(at).starts_with(",\"")) {
            const std::string_view text = leadingJsonString(facts.substr(at + 1));
            at += 1 + text.size();
            visit(name, text.substr(1, text.size() - 2));
        }
    }
}

} // namespace

std::optional<double> metricFrom(std::string_view name, std::string_view text) {
    bool isNumber = false;
    const double number = QByteArrayView(text).toDouble(&isNumber);
    return isNumber && std::isfinite(number) && name != fact::objective ? std::optional(number) : std::nullopt;
}

TrialReader::TrialReader(std::vector<Task> tasks, std::optional<RunConditions> conditions)
    : tasks_(std::move(tasks)), conditions_(std::move(conditions)), fieldsSeen_(tasks_.size()),
      trialsOfTasks_(tasks_.size()) {
    for (std::uint32_t position = 0; position < tasks_.size(); ++position) {
        taskIds_[tasks_[position].id] = position;
    }
}

std::int64_t TrialReader::readNews(const Study& study, std::int64_t most) {
    const Transaction snapshot(study.database(), Transaction::Kind::Read);
    const std::vector<Run> runs = study.runs();
    const auto isWanted = conditions_ ? analysis::under(*conditions_, runs) : nullptr;
    std::set<std::int64_t> imported;
    for (const Run& run : runs) {
        if (run.conditions.imported()) {
            imported.insert(run.id);
        }
    }
    const auto visit = [&](const TrialColumns& trial) {
        lastId_ = trial.id;
        failures_ += trial.status == Status::Ok ? 0 : 1;
        if (!isWanted || isWanted({.run = trial.run})) {
            add(trial, imported.contains(trial.run));
        }
        return --most > 0;
    };
    scanTrials(study, lastId_, visit, TrialColumns::Part::Facts);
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

void TrialReader::add(const TrialColumns& trial, bool imported) {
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
                     .firstMetric = previous_.firstMetric + previous_.metricCount,
                     .baseline = trial.baseline};
    forEachMember(trial.config, [&](std::string_view member) { addSetting(member, entry); });
    if (imported || trial.facts.find(fact::sameAs) != std::string_view::npos ||
        trial.facts.find(fact::bandwidth) != std::string_view::npos) {
        forEachShortFact(trial.facts, [&](std::string_view name, std::string_view text) {
            const std::string_view bare = name.substr(1, name.size() - 2);
            if (imported || bare == fact::sameAs || !fact::titleOfGpuMetric(bare).empty()) {
                addMetric(name, text, entry);
            }
        });
    }
    packed_.entries.add(entry);
    previous_ = entry;
}

void TrialReader::addSetting(std::string_view member, TrialEntry& entry) {
    auto known = settingIds_.find(member);
    if (known == settingIds_.end()) {
        const auto config = member.empty() ? Config() : fromColumn<Config>(concat('{', member, '}'));
        if (config.size() != 1) {
            return;
        }
        const auto& [knob, value] = config.front();
        auto field = knobIds_.find(knob);
        if (field == knobIds_.end()) {
            field = knobIds_.emplace(knob, addField({knob, false})).first;
        }
        packed_.settings.add({knob, value, textOf(config), field->second});
        fieldsOfSettings_.push_back(field->second);
        shortcuts_.push_back(usesShortcut(config));
        known = settingIds_.emplace(member, static_cast<std::uint32_t>(settingIds_.size())).first;
    }
    if (entry.settingCount < std::numeric_limits<std::uint16_t>::max()) {
        packed_.settingIds.add(known->second);
        noteField(entry.task, fieldsOfSettings_[known->second]);
        entry.shortcut = entry.shortcut || shortcuts_[known->second];
        ++entry.settingCount;
    }
}

void TrialReader::addMetric(std::string_view quotedName, std::string_view text, TrialEntry& entry) {
    const std::optional<double> value = metricFrom(quotedName.substr(1, quotedName.size() - 2), text);
    if (!value || entry.metricCount == std::numeric_limits<std::uint16_t>::max()) {
        return;
    }
    auto field = metricIds_.find(quotedName);
    if (field == metricIds_.end()) {
        field = metricIds_.emplace(quotedName, addField({fromColumn<std::string>(quotedName), true})).first;
    }
    packed_.metrics.add({field->second, *value});
    noteField(entry.task, field->second);
    ++entry.metricCount;
}

std::uint32_t TrialReader::addField(TrialField field) {
    packed_.fields.add(std::move(field));
    return fieldCount_++;
}

void TrialReader::noteField(int task, std::uint32_t field) {
    std::vector<bool>& seen = fieldsSeen_[task];
    if (field >= seen.size()) {
        seen.resize(field + 1);
    }
    if (!seen[field]) {
        seen[field] = true;
        packed_.fieldsOfTasks.add({task, field});
    }
}

std::uint32_t TrialReader::messageId(std::string_view message) {
    if (const auto known = messageIds_.find(message); known != messageIds_.end()) {
        return known->second;
    }
    packed_.messages.add(std::string(message));
    return messageIds_.emplace(message, static_cast<std::uint32_t>(messageIds_.size())).first->second;
}

} // namespace tw
