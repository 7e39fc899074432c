#include "engine/formats/tuning_log.h"

#include "engine/formats/log_reading.h"
#include "engine/formats/text_file.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

#include <algorithm>

namespace tw {
namespace {

/// Python writes NaN and Infinity, which JSON lacks.
std::string withNullForNonFinite(std::string text) {
    if (text.find("NaN") == std::string::npos && text.find("Infinity") == std::string::npos) {
        return text;
    }
    std::string result;
    bool quoted = false;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view piece = rest.substr(0, quoted && rest.front() == '\\' ? 2 : 1);
        std::size_t length = piece.size();
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
            if (!quoted && rest.starts_with(word)) {
                piece = "null";
                length = word.size();
            }
        }
        quoted = piece.back() != '\n' && quoted != (piece == "\"");
        result += piece;
        rest.remove_prefix(length);
    }
    return result;
}

std::optional<TuningLog> readEitherFormat(std::string_view text, const std::filesystem::path& path) {
    try {
        std::optional<TuningLog> cache = readKernelTunerCache(text);
        return cache ? std::move(cache) : readAutoTvmLog(text);
    } catch (const DamagedRecord& damage) {
        throw InputError("damaged_log", concat("The header of the Kernel Tuner cache '", path, "' is damaged at ",
                                               damage.what(), ". Repair that line, or copy the file again."));
    }
}

std::string taskListOf(const TuningLog& log) {
    constexpr std::size_t mostShown = 30;
    std::string list;
    for (std::size_t index = 0; index < std::min(log.tasks.size(), mostShown); ++index) {
        list += concat("\n  ", log.tasks[index].id, "  ", log.tasks[index].arguments);
    }
    return log.tasks.size() > mostShown ? concat(list, "\n  and ", log.tasks.size() - mostShown, " more") : list;
}

} // namespace

TuningLog readTuningLog(const std::filesystem::path& path) {
    TextFile file = readTextFile(path);
    const std::string text = withNullForNonFinite(std::move(file.text));
    std::optional<TuningLog> log = readEitherFormat(text, path);
    if (!log && file.incomplete) {
        throw InputError("damaged_log",
                         concat("The gzip data of '", path, "' is cut short or corrupt; copy it again."));
    }
    if (!log && trimmed(text).empty()) {
        throw InputError("empty_log", concat("'", path, "' is empty; give a log with at least one result."));
    }
    if (!log) {
        throw InputError("unknown_format",
                         concat("'", path,
                                "' is neither a Kernel Tuner cache nor an AutoTVM log with one JSON record on each "
                                "line; give the file that the tuner wrote, gzipped or not."));
    }
    if (file.incomplete) {
        log->damaged.push_back({LineCounter(text).lineAt(text.size()), "the gzip data is cut short or corrupt"});
    }
    if (log->records.empty()) {
        const std::string cause =
            log->damaged.empty() ? "" : concat(" (line ", log->damaged[0].line, ": ", log->damaged[0].reason, ")");
        throw InputError("empty_log",
                         concat("'", path, "' holds no readable result", cause, "; give a log with at least one."));
    }
    return std::move(*log);
}

std::vector<Trial> trialsOf(const TuningLog& log, std::string_view task) {
    std::vector<std::string> matches;
    for (const LogTask& candidate : log.tasks) {
        if (task.empty() || candidate.id == task || candidate.name == task) {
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
