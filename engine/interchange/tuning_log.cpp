#include "engine/interchange/tuning_log.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/log_reader.h"

#include <algorithm>
#include <array>
#include <set>

namespace tw {
namespace {

class Collector : public LogListener {
public:
    void onRecord(const LogTask& task, LogRecord& record, std::string_view /*text*/) override {
        if (taskIds_.insert(task.id).second) {
            log.tasks.push_back(task);
            log.format = log.tasks.front().format;
        }
        record.trial.task = task.id;
        log.records.push_back(std::move(record));
    }
    void onDamage(const DamagedLine& damage) override { log.damaged.push_back(damage); }
    void onNotice(const std::string& notice) override { log.notices.push_back(notice); }

    TuningLog log;

private:
    std::set<std::string> taskIds_;
};

std::string taskListOf(const TuningLog& log) {
    constexpr std::size_t mostShown = 30;
    std::string list;
    for (std::size_t index = 0; index < std::min(log.tasks.size(), mostShown); ++index) {
        list += concat("\n  ", log.tasks[index].id, "  ", log.tasks[index].arguments);
    }
    return log.tasks.size() > mostShown ? concat(list, "\n  and ", log.tasks.size() - mostShown, " more") : list;
}

} // namespace

std::string_view nameOf(LogFormat format) {
    constexpr std::array names = {"autotvm", "auto_scheduler", "metaschedule", "kernel_tuner", "t4", "ktt"};
    return names.at(static_cast<std::size_t>(format));
}

TuningLog readTuningLog(const std::filesystem::path& path) {
    Collector collector;
    LogReader reader(path, collector);
    while (reader.readSome()) {
    }
    reader.finish();
    return std::move(collector.log);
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
        Collector collector;
        LogReader reader(file, collector);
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
