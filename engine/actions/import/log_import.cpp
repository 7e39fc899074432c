#include "engine/actions/import/log_import.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/columns.h"

#include <algorithm>
#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostDamageListed = 1000;

class FirstRecord : public LogListener {
public:
    void onRecord(const LogTask& /*task*/, LogRecord& /*record*/, std::string_view /*text*/) override { found = true; }
    bool found = false;
};

bool concernsTheLog(const InputError& error) {
    return error.code() == "damaged_log" || error.code() == "unknown_format" || error.code() == "unreadable_file";
}

} // namespace

void requireLog(const fs::path& file, bool mayGrow) {
    FirstRecord first;
    LogReader reader(file, first);
    while (!first.found && reader.readSome()) {
    }
    if (!first.found) {
        mayGrow ? reader.requireLogSoFar() : reader.finish();
    }
}

LogImport::LogImport(TrialAppender& trials, FileReport& report, std::string device)
    : trials_(trials), report_(report), fileName_(pathText(report.file.filename())), device_(std::move(device)) {
    startOver();
}

void LogImport::startOver() {
    LogListener& listener = *this;
    reader_ = std::make_unique<LogReader>(report_.file, listener);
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
    reader_->finish();
}

bool LogImport::readNews() {
    std::error_code missing;
    const fs::file_time_type version = fs::last_write_time(report_.file, missing);
    if (missing || (!reader_ && version == refusedVersion_)) {
        return false;
    }
    try {
        if (!reader_ || reader_->wasRewritten()) {
            startOver();
        }
        return readSome();
    } catch (const InputError& error) {
        if (!concernsTheLog(error)) {
            throw;
        }
        onNotice(concat(error.what(), " It is read again when it changes."));
        reader_.reset();
        refusedVersion_ = version;
        return false;
    }
}

void LogImport::onRecord(const LogTask& task, LogRecord& record, std::string_view text) {
    Trial& trial = record.trial;
    const std::string config = columnOf(trial.config);
    const std::string samples = columnOf(trial.samples);
    const std::string origin = trial.outcome.ok() ? "" : concat("Line ", record.line, " of ", fileName_);
    StoredTrial stored{.config = config,
                       .status = nameOf(trial.outcome.status),
                       .seconds = trial.seconds,
                       .finishedAt = trial.finishedAt > 0 ? trial.finishedAt : 0,
                       .samples = samples,
                       .phase = nameOf(trial.outcome.phase),
                       .message = trial.outcome.message,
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
        onNotice("The file was started afresh. The trials that it held before are kept.");
    }
    if (!place.stored) {
        storeTask(place, task);
    }
    const std::int64_t id = trials_.add(key, run.id, stored, std::move(trial.outcome.facts));
    ++report_.added;
    run.changed = true;
    if (task.format == LogFormat::AutoTvm && trial.seconds) {
        keepLineIfLeading(place, id, *trial.seconds, text);
    }
}

void LogImport::onDamage(const DamagedLine& damage) {
    ++report_.damagedCount;
    if (report_.damaged.size() < mostDamageListed) {
        report_.damaged.push_back(damage);
    }
}

void LogImport::onNotice(const std::string& notice) {
    if (std::find(report_.notices.begin(), report_.notices.end(), notice) == report_.notices.end()) {
        report_.notices.push_back(notice);
    }
}

RunConditions LogImport::conditionsOf(const LogTask& task) {
    const std::string tool = concat("import:", nameOf(task.format));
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
        onNotice(concat("'", device_, "' names another target already, so this one is '", conditions.device, "'."));
    }
    return renamed_[{tool, task.target}] = conditions;
}

LogImport::DeviceTask& LogImport::placeOf(const LogTask& task, const StoredTrial& trial) {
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
    report_.format = report_.format.empty() ? nameOf(task.format) : report_.format;
    const RunConditions conditions = conditionsOf(task);
    const std::uint64_t key = TrialKeys::keyOf(conditions);
    place.task = studyTaskOf(task);
    place.run = &runs_.try_emplace(key, DeviceRun{conditions, key}).first->second;
    return place;
}

void LogImport::storeRun(DeviceRun& run) {
    StudyWriter& study = trials_.writer();
    const std::string source = pathText(report_.file);
    const auto workload = study.database().value<std::int64_t>(
        "SELECT max(id) FROM workloads WHERE kind = 'import' AND source = ?", source);
    run.workload = workload ? *workload : study.addWorkload({"import", source});
    // A log that has grown carries on its run.
    const auto earlier =
        study.database().value<std::int64_t>("SELECT max(r.id) FROM runs r JOIN conditions c ON c.id = conditions_id "
                                             "WHERE workload_id = ? AND device = ? AND generator = ?",
                                             run.workload, run.conditions.device, run.conditions.generator);
    Run added{.workload = run.workload, .conditions = run.conditions};
    if (!earlier) {
        study.addRun(added);
    }
    run.id = earlier.value_or(added.id);
}

void LogImport::storeTask(DeviceTask& place, const LogTask& task) {
    if (place.run->id == 0) {
        storeRun(*place.run);
    }
    const Database& database = trials_.writer().database();
    database.execute("INSERT OR IGNORE INTO tasks (id, spec, count, flop) VALUES (?, ?, 1, ?)", place.task.id,
                     place.task.spec, place.task.flop);
    database.execute("INSERT OR IGNORE INTO workload_tasks (workload_id, task_id, count) VALUES (?, ?, 1)",
                     place.run->workload, place.task.id);
    if (task.counterpart) {
        database.execute("INSERT OR IGNORE INTO imported_tasks (task_id, counterpart) VALUES (?, ?)", place.task.id,
                         specOf(*task.counterpart));
    }
    place.stored = true;
}

void LogImport::keepLineIfLeading(DeviceTask& place, std::int64_t trial, double seconds, std::string_view line) {
    if (place.leader != 0 && seconds >= place.leaderSeconds) {
        return;
    }
    const Database& database = trials_.writer().database();
    database.execute("DELETE FROM imported_lines WHERE trial_id = ?", place.leader);
    database.execute("INSERT INTO imported_lines (trial_id, line) VALUES (?, ?)", trial, line);
    place.leader = trial;
    place.leaderSeconds = seconds;
}

void LogImport::updateRuns(RunState state) {
    for (auto& entry : runs_) {
        DeviceRun& run = entry.second;
        if (run.id != 0 && (std::exchange(run.changed, false) || state != RunState::Running)) {
            trials_.writer().database().execute("UPDATE runs SET state = ?, elapsed_seconds = ?, "
                                                "started_at = coalesce(nullif(?, 0), started_at) WHERE id = ?",
                                                nameOf(state), run.last - run.first, run.first, run.id);
        }
    }
}

} // namespace tw
