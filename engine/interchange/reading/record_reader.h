#pragma once

#include "engine/interchange/log_format.h"
#include "engine/interchange/reading/json_parser.h"
#include "engine/interchange/reading/log_layouts.h"

#include <functional>
#include <map>
#include <memory>
#include <span>

// What the readers of other tuners' records share. Asking a JsonValue for what it lacks throws simdjson_error, which
// counts as damage.
namespace tw {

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

/// Keeps each member that is a number, and is wanted, as a fact of the trial. Anything but an object has none.
void addMetrics(JsonValue object, Trial& trial, const std::function<bool(std::string_view)>& isWanted = {},
                std::string_view prefix = {});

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

/// A failure as another tuner names it.
struct NamedFailure {
    std::string_view name;
    Status status = Status::Failed;
    Phase phase = Phase::Time;
};

/// A name that is not listed is a failure of no known kind.
Outcome failureNamed(std::span<const NamedFailure> known, std::string_view name, std::string message);

/// A failure that Kernel Tuner names by such a text as "RuntimeFailedConfig".
std::optional<Outcome> kernelTunerFailure(JsonValue field);

struct LogOrigin {
    const LogFormat& format;
    OpenLog& log;
    /// Of a document, the members other than its entries. It lasts only while the reader is being made.
    JsonValue header = {};
};

/// Turns the records of one format, in one file, into trials.
class RecordReader {
public:
    explicit RecordReader(const LogOrigin& origin) : log_(origin.log), format_(origin.format.name) {}
    virtual ~RecordReader() = default;

    virtual bool recognises(JsonValue record) const = 0;

    /// Hands the record on, or notes its damage. `text` is what it was parsed from.
    void take(JsonValue record, std::string_view text, std::int64_t line);

protected:
    virtual const LogTask& read(JsonValue record, std::string_view text, Trial& trial) = 0;

    /// Each task is made once. `arguments` is JSON. `describe` fills in what else is known of a new task.
    const LogTask& taskNamed(std::string_view name, std::string_view arguments, std::string_view target,
                             const std::function<void(LogTask&)>& describe = {});

    /// For a trial whose tuner aimed at something other than time.
    void noteObjective(const std::string& objective, Trial& trial);

    OpenLog& log_;

private:
    std::string_view format_;
    std::map<std::string, LogTask, std::less<>> tasks_;
    std::string key_;
};

/// For LogFormat::reader.
template <typename Reader>
std::unique_ptr<RecordReader> makeReader(const LogOrigin& origin) {
    return std::make_unique<Reader>(origin);
}

} // namespace tw
