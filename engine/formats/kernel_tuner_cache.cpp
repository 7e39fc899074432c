#include "engine/formats/log_reading.h"
#include "engine/task/text.h"

#include <algorithm>
#include <chrono>
#include <sstream>

// A cache is one JSON document, but one that is still being written lacks its end, and one damaged entry must not
// cost the rest. So the outer two objects are walked here, and the JSON library reads their members one by one.
namespace tw {
namespace {

using Json = nlohmann::json;

constexpr double millisecondsPerSecond = 1000;

/// From a text such as "2023-12-22 09:54:05.502007+00:00", or 0.
double unixTimeOf(const std::string& text) {
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    short year = 0;
    unsigned month = 0;
    unsigned day = 0;
    double hour = 0;
    double minute = 0;
    double second = 0;
    char mark = 0;
    stream >> year >> mark >> month >> mark >> day;
    stream.ignore() >> hour >> mark >> minute >> mark >> second;
    const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
    if (!stream || !date.ok()) {
        return 0;
    }
    char sign = 0;
    double zoneHours = 0;
    double zoneMinutes = 0;
    stream >> sign >> zoneHours >> mark >> zoneMinutes;
    minute -= (sign == '-' ? -1 : 1) * (zoneHours * 60 + zoneMinutes);
    const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
    return ((days * 24 + hour) * 60 + minute) * 60 + second;
}

std::optional<Outcome> failureNamed(const Json& field) {
    if (!field.is_string()) {
        return std::nullopt;
    }
    const auto& name = field.get_ref<const std::string&>();
    const auto failure = [&](Status status, Phase phase) {
        return Outcome{status, phase, concat("Kernel Tuner reported ", name, ".")};
    };
    if (name == "CompilationFailedConfig") {
        return failure(Status::BuildError, Phase::Compile);
    }
    if (name == "RuntimeFailedConfig") {
        return failure(Status::Crash, Phase::Time);
    }
    if (name == "InvalidConfig") {
        return failure(Status::InvalidConfig, Phase::Schedule);
    }
    return name == "ErrorConfig" ? std::optional(failure(Status::Failed, Phase::Time)) : std::nullopt;
}

Outcome outcomeOf(const Json& entry) {
    // Old versions wrote this time for a failure.
    constexpr double failureTime = 1e20;
    for (const Json& field : entry) {
        if (std::optional<Outcome> failure = failureNamed(field)) {
            return *failure;
        }
    }
    const Json time = entry.value("time", Json());
    const bool flagged = !entry.value("__error__", Json()).is_null();
    if (flagged || (entry.contains("time") && time.is_null()) || (time.is_number() && time >= failureTime)) {
        return {Status::Failed, Phase::Time, "Kernel Tuner reported a failure, but not its kind."};
    }
    if (!time.is_number() || time <= 0) {
        throw DamagedRecord("its time is not a number above 0");
    }
    return {};
}

Trial trialOf(const Json& entry, const std::vector<std::string>& knobs) {
    Trial trial;
    for (const std::string& knob : knobs) {
        if (!entry.contains(knob)) {
            throw DamagedRecord(concat("it has no value for '", knob, "'"));
        }
        trial.config.emplace_back(knob, knobValueOf(entry[knob]));
    }
    // An entry that lost its end parses as holding the entries after it.
    const auto isEntry = [&](const Json& field) { return !knobs.empty() && field.contains(knobs.front()); };
    if (std::any_of(entry.begin(), entry.end(), isEntry)) {
        throw DamagedRecord("the record is cut short");
    }
    trial.outcome = outcomeOf(entry);
    if (trial.outcome.ok()) {
        trial.seconds = entry["time"].get<double>() / millisecondsPerSecond;
        for (const Json& sample : entry.value("times", Json::array())) {
            if (sample.is_number()) {
                trial.samples.push_back(sample.get<double>() / millisecondsPerSecond);
            }
        }
    }
    if (const Json stamp = entry.value("timestamp", Json()); stamp.is_string()) {
        trial.finishedAt = unixTimeOf(stamp.get<std::string>());
    }
    return trial;
}

class Reader {
public:
    explicit Reader(std::string_view text) : text_(text), lines_(text) {}

    std::optional<TuningLog> read() {
        if (!readHeader()) {
            return std::nullopt;
        }
        const auto knobs = header_["tune_params_keys"].get<std::vector<std::string>>();
        position_ = entriesStart_;
        // Entries after a stray closing brace are entries still.
        do {
            while (!atObjectEnd()) {
                readEntry(knobs);
            }
        } while (take('}') && !readLateHeader());
        if (position_ < text_.size()) {
            log_.damaged.push_back({lines_.lineAt(position_), "the cache has ended, so the rest was not read"});
        }
        log_.tasks.push_back(
            logTask(headerText("kernel_name"), header_.value("problem_size", Json()), headerText("device_name")));
        for (LogRecord& record : log_.records) {
            record.trial.task = log_.tasks.front().id;
        }
        return std::move(log_);
    }

private:
    bool take(char mark) {
        skipFiller(text_, position_);
        const bool found = position_ < text_.size() && text_[position_] == mark;
        position_ += found ? 1 : 0;
        return found;
    }

    bool atObjectEnd() {
        skipFiller(text_, position_);
        return position_ == text_.size() || text_[position_] == '}';
    }

    std::string readKey() {
        const Json key = readJson(text_, position_);
        if (!key.is_string() || !take(':')) {
            throw DamagedRecord(position_ == text_.size() ? "the record is cut short" : "it is not a cache entry");
        }
        return key.get<std::string>();
    }

    /// Reads every member but the entries, and notes where those start.
    bool readHeader() {
        try {
            for (bool open = take('{'); open && !atObjectEnd();) {
                const std::string key = readKey();
                if (key != "cache") {
                    header_[key] = readJson(text_, position_);
                    continue;
                }
                const std::size_t start = position_;
                entriesStart_ = take('{') ? position_ : 0;
                if (header_.contains("tune_params_keys")) {
                    break;
                }
                // A tool that sorts keys has put the entries first.
                position_ = start;
                readJson(text_, position_);
            }
        } catch (const DamagedRecord& damage) {
            if (!header_.contains("kernel_name")) {
                return false;
            }
            throw DamagedRecord(concat("line ", lines_.lineAt(position_), ": ", damage.what()));
        }
        const Json knobs = header_.value("tune_params_keys", Json());
        return entriesStart_ > 0 && knobs.is_array() &&
               std::all_of(knobs.begin(), knobs.end(), [](const Json& knob) { return knob.is_string(); });
    }

    std::string headerText(const char* key) const {
        const Json value = header_.value(key, Json());
        return value.is_string() ? std::string(trimmed(value.get<std::string>())) : "";
    }

    void readEntry(const std::vector<std::string>& knobs) {
        const std::size_t start = position_;
        const std::int64_t line = lines_.lineAt(start);
        std::size_t afterKey = start + 1;
        try {
            readKey();
            afterKey = position_;
            const Json entry = readJson(text_, position_);
            if (!entry.is_object()) {
                throw DamagedRecord("it is not a cache entry");
            }
            log_.records.push_back({line, trialOf(entry, knobs)});
        } catch (const DamagedRecord& damage) {
            log_.damaged.push_back({line, damage.what()});
            position_ = nextEntry(afterKey);
        }
    }

    /// Where the next `"key": {` starts.
    std::size_t nextEntry(std::size_t from) const {
        for (std::size_t brace = text_.find('{', from); brace != npos; brace = text_.find('{', brace + 1)) {
            const std::size_t closing = text_.find_last_not_of(": \t\n", brace - 1);
            const std::size_t opening = text_[closing] == '"' ? text_.rfind('"', closing - 1) : npos;
            if (opening != npos && opening >= from) {
                return opening;
            }
        }
        return text_.size();
    }

    /// Header fields may follow the entries, if a tool has reordered them.
    bool readLateHeader() {
        const std::size_t start = position_;
        try {
            while (!atObjectEnd()) {
                const std::string key = readKey();
                const Json value = readJson(text_, position_);
                if (value.contains("time")) {
                    throw DamagedRecord("it is an entry");
                }
                header_.emplace(key, value);
            }
            take('}');
            skipFiller(text_, position_);
            return true;
        } catch (const DamagedRecord&) {
            position_ = start;
            return false;
        }
    }

    static constexpr std::size_t npos = std::string_view::npos;

    std::string_view text_;
    LineCounter lines_;
    std::size_t position_ = 0;
    std::size_t entriesStart_ = 0;
    Json header_ = Json::object();
    TuningLog log_{LogFormat::KernelTuner};
};

} // namespace

std::optional<TuningLog> readKernelTunerCache(std::string_view text) {
    return Reader(text).read();
}

} // namespace tw
