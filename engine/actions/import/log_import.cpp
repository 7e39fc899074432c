#include "engine/actions/import/log_import.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/columns.h"
#include "engine/study/imported.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

bool concernsTheLog(const InputError& error) {
    return error.code() == "damaged_log" || error.code() == "unknown_format" || error.code() == "unreadable_file";
}

} // namespace

LogImport::LogImport(TrialAppender& trials, FileReport& report, std::string device)
    : trials_(trials), report_(report), fileName_(pathText(report.file.filename())), device_(std::move(device)) {
    startOver();
}

void LogImport::startOver() {
    reader_.emplace(report_.file, report_, std::bind_front(&LogImport::takeRecord, this));
    rewritten_ = rewritten_ || report_.records > 0;
    keys_ = {};
    tasks_.clear();
    unnamedDevice_.clear();
    report_.records = report_.failures = report_.damagedCount = 0;
    report_.damaged.clear();
}

bool LogImport::readSome() {
    const bool more = reader_->readSome();
    report_.unfinishedLine = more ? std::nullopt : reader_->unfinishedLine();
    return more;
}

void LogImport::finish() {
    report_.unfinishedLine.reset();
    reader_->readAll();
}

bool LogImport::readNews() {
    std::error_code missing;
    const fs::file_time_type version = fs::last_write_time(report_.file, missing);
    if (missing || (!reader_ && version == refusedVersion_)) {
        return false;
    }
    try {
        if (!reader_ || reader_->stream().wasRewritten()) {
            startOver();
        }
        return readSome();
    } catch (const InputError& error) {
        if (!concernsTheLog(error)) {
            throw;
        }
        report_.addNotice(concat(error.what(), " It is read again when it changes."));
        reader_.reset();
        refusedVersion_ = version;
        return false;
    }
}

void LogImport::takeRecord(const LogTask& task, LogRecord& record, std::string_view text) {
    Trial& trial = record.trial;
    const std::string config = columnOf(trial.config);
    const std::string samples = columnOf(trial.samples);
    const std::string origin = trial.outcome.ok() ? "" : concat("Line ", record.line, " of ", fileName_);
    TrialColumns stored{.status = trial.outcome.status,
                        .seconds = trial.seconds,
                        .finishedAt = trial.finishedAt > 0 ? trial.finishedAt : 0,
                        .config = config,
                        .message = trial.outcome.message,
                        .samples = samples,
                        .phase = nameOf(trial.outcome.phase),
                        .log = origin};
    DeviceTask& place = placeOf(task, stored);
    DeviceRun& run = *place.run;
    stored.task = place.task.id;

    ++report_.records;
    report_.failures += trial.outcome.ok() ? 0 : 1;
    if (stored.finishedAt > 0) {
        run.first = run.first > 0 ? std::min(run.first, stored.finishedAt) : stored.finishedAt;
        run.last = std::max(run.last, stored.finishedAt);
    }
    const std::uint64_t key = keys_.next(run.key, stored);
    const bool firstSinceRewriting = std::exchange(rewritten_, false);
    if (trials_.find(key)) {
        return;
    }
    if (firstSinceRewriting) {
        report_.addNotice("The file was started afresh. The trials that it held before are kept.");
    }
    if (run.stored.id == 0) {
        run.stored = runOfLog(trials_.writer(), report_.file, run.stored.conditions);
    }
    if (!std::exchange(place.stored, true)) {
        addImportedTask(trials_.writer(), run.stored, {place.task, task.counterpart});
    }
    stored.run = run.stored.id;
    const std::int64_t id = trials_.add(key, stored, std::move(trial.outcome.facts));
    ++report_.added;
    run.changed = true;
    if (task.keepsBestRecord && trial.seconds && (place.leader == 0 || *trial.seconds < place.leaderSeconds)) {
        keepImportedLine(trials_.writer(), id, text, std::exchange(place.leader, id));
        place.leaderSeconds = *trial.seconds;
    }
}

RunConditions LogImport::conditionsOf(const LogTask& task) {
    const std::string tool = concat("import:", task.format);
    if (device_.empty()) {
        return {.device = task.target.empty() ? unnamedDevice_ : task.target, .generator = tool};
    }
    if (const auto known = renamed_.find({tool, task.target}); known != renamed_.end()) {
        return known->second;
    }
    // One machine may have several targets, such as its CPU and its GPU. The first has the name to itself.
    RunConditions conditions{.device = device_, .cpu = task.target, .generator = tool};
    const auto hasTheName = [&](const RunConditions& other) {
        return other.device == device_ && other.generator == tool && other.cpu != task.target;
    };
    if (std::ranges::any_of(trials_.writer().runs(), hasTheName, &Run::conditions) ||
        std::ranges::any_of(renamed_, [&](const auto& entry) { return hasTheName(entry.second); })) {
        conditions.device = concat(device_, " (", task.target.empty() ? "no target" : task.target, ")");
        report_.addNotice(
            concat("'", device_, "' names another target already, so this one is '", conditions.device, "'."));
    }
    return renamed_[{tool, task.target}] = conditions;
}

LogImport::DeviceTask& LogImport::placeOf(const LogTask& task, const TrialColumns& trial) {
    DeviceTask& place = tasks_[&task];
    if (place.run != nullptr) {
        return place;
    }
    if (unnamedDevice_.empty()) {
        // Two such files may be of two machines, and must not be ranked together. A copy of one is of the same.
        constexpr std::size_t hashDigits = 6;
        unnamedDevice_ =
            "unnamed-" +
            shortHash(concat(trial.config, trial.seconds.value_or(0), trial.finishedAt)).substr(0, hashDigits);
    }
    report_.format = report_.format.empty() ? std::string(task.format) : report_.format;
    const RunConditions conditions = conditionsOf(task);
    const std::uint64_t key = TrialKeys::keyOf(conditions);
    place.task = studyTaskOf(task);
    place.run = &runs_.try_emplace(key, DeviceRun{{.conditions = conditions}, key}).first->second;
    return place;
}

void LogImport::updateRuns(RunState state) {
    for (auto& entry : runs_) {
        DeviceRun& run = entry.second;
        if (run.stored.id != 0 && (std::exchange(run.changed, false) || state != RunState::Running)) {
            run.stored.state = state;
            run.stored.startedAt = run.first;
            run.stored.elapsedSeconds = run.last - run.first;
            trials_.writer().updateRun(run.stored);
        }
    }
}

} // namespace tw
