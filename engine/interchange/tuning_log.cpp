#include "engine/interchange/tuning_log.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/log_reader.h"

#include <algorithm>
#include <limits>
#include <set>

namespace tw {
namespace {

std::string taskListOf(const TuningLog& log) {
    constexpr std::size_t mostShown = 30;
    std::string list;
    for (std::size_t index = 0; index < std::min(log.tasks.size(), mostShown); ++index) {
        list += concat("\n  ", log.tasks[index].id, "  ", log.tasks[index].arguments);
    }
    return log.tasks.size() > mostShown ? concat(list, "\n  and ", log.tasks.size() - mostShown, " more") : list;
}

} // namespace

void LogProblems::addDamage(std::int64_t line, std::string reason) {
    ++damagedCount;
    if (damaged.size() < mostListed) {
        damaged.push_back({line, std::move(reason)});
    }
}

void LogProblems::addNotice(const std::string& notice) {
    if (std::ranges::count(notices, notice) == 0) {
        notices.push_back(notice);
    }
}

TuningLog readTuningLog(const std::filesystem::path& path) {
    TuningLog log;
    log.mostListed = std::numeric_limits<std::size_t>::max();
    std::set<std::string> taskIds;
    LogReader(path, log, [&](const LogTask& task, LogRecord& record, std::string_view /*text*/) {
        if (taskIds.insert(task.id).second) {
            log.tasks.push_back(task);
        }
        record.trial.task = task.id;
        log.records.push_back(std::move(record));
    }).readAll();
    return log;
}

bool isTuningLog(const std::filesystem::path& path) {
    try {
        const std::filesystem::path file = recordsFileOf(path);
        if (!std::filesystem::is_regular_file(file)) {
            return false;
        }
        // Such a file may be empty still, or be best refused by what knows logs.
        if (file.extension() == ".log" || file.extension() == ".json") {
            return true;
        }
        LogProblems problems;
        LogReader reader(file, problems);
        return reader.readSome() && reader.isRecognised();
    } catch (const std::runtime_error&) {
        return false;
    }
}

std::vector<Trial> trialsOf(const TuningLog& log, std::string_view task) {
    std::vector<std::string> matches;
    for (const LogTask& candidate : log.tasks) {
        if (task.empty() || candidate.id == task || candidate.name == task || studyTaskOf(candidate).id == task) {
            matches.push_back(candidate.id);
        }
    }
    if (matches.empty()) {
        throw InputError("unknown_task", concat("The log has no task '", task, "'; use one of:", taskListOf(log)));
    }
    if (matches.size() > 1) {
        throw InputError("ambiguous_task",
                         concat("The log holds several tasks; choose one by its id with --task:", taskListOf(log)));
    }
    std::vector<Trial> trials;
    for (const LogRecord& record : log.records) {
        if (record.trial.task == matches.front()) {
            trials.push_back(record.trial);
        }
    }
    return trials;
}

} // namespace tw
