#pragma once

#include "engine/interchange/json_parser.h"
#include "engine/interchange/tuning_log.h"

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>

// What the readers of other tuners' records share. Asking a JsonValue for what it lacks throws simdjson_error, which
// counts as damage.
namespace tw {

/// Why one record cannot be used.
class DamagedRecord : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Calls `read`, and returns why it failed if it did.
template <typename Read>
std::optional<std::string> damageFrom(const Read& read) {
    try {
        read();
    } catch (const DamagedRecord& damage) {
        return damage.what();
    } catch (const simdjson::simdjson_error&) {
        return "a field is missing or of the wrong type";
    }
    return std::nullopt;
}

/// However it is written: 7, 7.0 or 7e0. Throws DamagedRecord for any other value.
std::int64_t integerOf(JsonValue value);

/// Whole numbers and booleans become integers; a list becomes its JSON text.
KnobValue knobValueOf(JsonValue value);

/// A text, or the texts of a list.
std::vector<std::string> namesIn(JsonValue value);

/// Throws DamagedRecord if no config may have so many.
void requireFewKnobs(std::size_t count);

/// Adds a number to the name if the config has a knob of that name already.
void addKnob(Config& config, const std::string& name, KnobValue value);

/// The numbers of a list, in seconds.
std::vector<double> samplesOf(JsonValue list, double unitsPerSecond);

/// Throws DamagedRecord unless it is a time above 0.
double checkedTime(double seconds);
double meanTime(const std::vector<double>& samples);

/// From a text such as "2023-12-22 09:54:05.502007+00:00", or 0.
double unixTimeOf(std::string_view text);

/// From a name such as "Milliseconds" or "us".
std::optional<double> unitsPerSecondOf(std::string_view unit);

/// Of the ASCII letters only.
std::string lowerCase(std::string_view text);

/// Reads the [costs, error number, seconds spent, timestamp] of AutoTVM and auto_scheduler.
void readTvmResult(JsonValue result, std::string_view tool, Trial& trial);

/// A failure that Kernel Tuner names by such a text as "RuntimeFailedConfig".
std::optional<Outcome> kernelTunerFailure(JsonValue field);

/// A log's tasks, each made once.
class LogTasks {
public:
    /// `arguments` is JSON. `describe` fills in what else is known of a new task.
    const LogTask& find(LogFormat format, std::string_view name, std::string_view arguments, std::string_view target,
                        const std::function<void(LogTask&)>& describe = {});

private:
    std::map<std::string, LogTask, std::less<>> tasks_;
    std::string key_;
};

class RecordFormat {
public:
    virtual ~RecordFormat() = default;
    virtual bool recognises(JsonValue record) const = 0;

    /// Hears, perhaps with each record, what the user should know of the file as a whole.
    std::function<void(const std::string&)> notify;

protected:
    /// For a trial whose tuner aimed at something other than time.
    void noteObjective(const std::string& objective, Trial& trial) const;
};

/// A format with one record on each line.
class LineFormat : public RecordFormat {
public:
    /// `text` is what the record was parsed from.
    virtual const LogTask& read(JsonValue record, std::string_view text, Trial& trial) = 0;
};

std::unique_ptr<LineFormat> autoTvmFormat();
std::unique_ptr<LineFormat> autoSchedulerFormat();
std::unique_ptr<LineFormat> metaScheduleFormat(const std::filesystem::path& records);

/// A format whose records are the entries of one list or object in a document.
class DocumentFormat : public RecordFormat {
public:
    virtual const LogTask& read(JsonValue entry, Trial& trial) = 0;
};

/// Each takes the document's other members, and gives null if they are not those of its format.
/// Throws DamagedRecord if they are, but cannot be used.
std::unique_ptr<DocumentFormat> kernelTunerFormat(JsonValue header);
std::unique_ptr<DocumentFormat> t4Format(JsonValue header);
std::unique_ptr<DocumentFormat> kttFormat(JsonValue header);

} // namespace tw
