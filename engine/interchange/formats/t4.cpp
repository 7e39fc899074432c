// The results of a T4 file, as Kernel Tuner, KTT, the benchmark hub and we write them.
#include "engine/base/text.h"
#include "engine/interchange/reading/record_reader.h"
#include "engine/interchange/trial_table.h"
#include "engine/study/trial_scan.h"
#include "engine/trial/facts.h"

#include <QDateTime>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace tw {
namespace {

using T4Json = nlohmann::ordered_json;

/// Reading takes the first row with a name, and writing the row of a status.
constexpr std::array<NamedFailure, 7> invalidities{{
    {"correct", Status::Ok},
    {"constraints", Status::InvalidConfig, Phase::Schedule},
    {"compile", Status::BuildError, Phase::Compile},
    {"runtime", Status::Crash, Phase::Time},
    {"timeout", Status::RunTimeout, Phase::Time},
    {"timeout", Status::BuildTimeout, Phase::Compile},
    {"correctness", Status::WrongResult, Phase::Check},
}};

Outcome t4Outcome(JsonValue result) {
    if (const std::string_view name = textIn(result, "invalidity"); !name.empty() && name != "correct") {
        return failureNamed(invalidities, name, concat("The T4 file gives its invalidity as '", name, "'."));
    }
    const std::optional<JsonValue> correctness = memberOf(result, "correctness");
    if (correctness && knobValueOf(*correctness) == KnobValue(std::int64_t{0})) {
        return {Status::WrongResult, Phase::Check, "The T4 file gives its correctness as 0."};
    }
    return {};
}

/// Such as "time" or KTT's "TotalDuration", but not "compile_time".
bool namesRunTime(std::string_view name) {
    constexpr std::array names = {"time",    "totalduration", "duration",     "kernelduration",
                                  "runtime", "kerneltime",    "executiontime"};
    std::string word = lowerCase(name);
    std::erase_if(word, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
    return std::ranges::find(names, word) != names.end();
}

struct Measurement {
    std::string_view name;
    std::string_view unit;
    double value = 0;
};

/// The one that is the kernel's time: by its name, or else one in a unit of time that is an objective, or whose number
/// lies among the runtimes'.
const Measurement* timeAmong(const std::vector<Measurement>& measurements, const std::vector<std::string>& objectives,
                             const std::vector<double>& runtimes) {
    const auto fitness = [&](const Measurement& one) {
        const bool isObjective = std::ranges::find(objectives, one.name) != objectives.end();
        if (namesRunTime(one.name)) {
            return isObjective ? 4 : 3;
        }
        const bool amongRuntimes =
            !runtimes.empty() && one.value >= std::ranges::min(runtimes) && one.value <= std::ranges::max(runtimes);
        return !unitsPerSecondOf(one.unit) ? 0 : amongRuntimes ? 2 : isObjective ? 1 : 0;
    };
    const auto fittest = std::ranges::max_element(measurements, {}, fitness);
    return fittest != measurements.end() && fitness(*fittest) > 0 ? &*fittest : nullptr;
}

std::optional<double> namedUnit(std::string_view unit) {
    const std::optional<double> known = unitsPerSecondOf(unit);
    if (!known && !unit.empty()) {
        throw DamagedRecord(concat("its time unit '", unit, "' is none of s, ms, us and ns"));
    }
    return known;
}

class T4Reader : public RecordReader {
public:
    explicit T4Reader(const LogOrigin& origin) : RecordReader(origin) {
        if (const std::optional<JsonValue> metadata = memberOf(origin.header, "metadata")) {
            device_ = textIn(*metadata, "device");
            fileUnit_ = namedUnit(textIn(*metadata, "timeunit"));
        }
    }

    bool recognises(JsonValue entry) const override { return entry["configuration"].is_object(); }

    const LogTask& read(JsonValue entry, std::string_view /*text*/, Trial& trial) override {
        for (const auto knob : JsonObject(entry["configuration"])) {
            trial.config.emplace_back(knob.key, knobValueOf(knob.value));
        }
        trial.outcome = t4Outcome(entry);
        trial.finishedAt = unixTimeOf(textIn(entry, "timestamp"));
        const std::vector<Measurement> measurements = measurementsOf(entry, trial.outcome);
        if (trial.outcome.ok()) {
            readTimes(entry, measurements, trial);
        } else {
            for (const Measurement& other : measurements) {
                if (!namesRunTime(other.name)) {
                    trial.outcome.facts.emplace_back(other.name, numberText(other.value));
                }
            }
        }
        if (const std::optional<JsonValue> overheads = memberOf(entry, "times")) {
            addMetrics(*overheads, trial, [&](std::string_view name) { return factOf(trial.outcome, name).empty(); });
        }
        // T4 names neither a kernel nor a device. Our own files do, with each result.
        const std::string_view task = textIn(entry, "task");
        const std::string_view device = textIn(entry, "device");
        return taskNamed(task.empty() ? kernelNamed(trial.config) : std::string(task), "null",
                         device.empty() ? device_ : device);
    }

private:
    /// The first result's knobs stand for the kernel.
    const std::string& kernelNamed(const Config& config) {
        constexpr std::size_t hashDigits = 6;
        if (kernel_.empty()) {
            std::vector<std::string> knobs = transformed(config, &Config::value_type::first);
            std::ranges::sort(knobs);
            kernel_ = "kernel_" + shortHash(join(knobs, ",")).substr(0, hashDigits);
        }
        return kernel_;
    }

    /// Those that are numbers. Kernel Tuner writes a failure's name in place of one.
    static std::vector<Measurement> measurementsOf(JsonValue entry, Outcome& outcome) {
        std::vector<Measurement> numbers;
        if (!entry["measurements"].is_array()) {
            return numbers;
        }
        for (const JsonValue measurement : JsonArray(entry["measurements"])) {
            const std::optional<JsonValue> value = memberOf(measurement, "value");
            if (value && value->is_number()) {
                numbers.push_back({textIn(measurement, "name"), textIn(measurement, "unit"), double(*value)});
            } else if (value && outcome.ok()) {
                outcome = kernelTunerFailure(*value).value_or(outcome);
            }
        }
        return numbers;
    }

    void readTimes(JsonValue entry, const std::vector<Measurement>& measurements, Trial& trial) {
        const std::optional<JsonValue> list = memberOf(entry, "objectives");
        const std::vector<std::string> objectives = list ? namesIn(*list) : std::vector<std::string>();
        if (const auto runtimes = memberOf(entry["times"], "runtimes")) {
            trial.samples = samplesOf(*runtimes, 1);
        }
        const Measurement* time = timeAmong(measurements, objectives, trial.samples);
        const std::optional<double> ownUnit = time != nullptr ? namedUnit(time->unit) : std::nullopt;
        if (ownUnit) {
            measuredUnit_ = ownUnit;
        }
        if (!fileUnit_ && !measuredUnit_) {
            log_.problems.addNotice("The T4 file names no time unit; times without one are taken as milliseconds.");
        }
        const double unit = fileUnit_.value_or(measuredUnit_.value_or(1000));
        for (double& sample : trial.samples) {
            sample /= unit;
        }
        trial.seconds = time != nullptr ? checkedTime(time->value / ownUnit.value_or(unit)) : meanTime(trial.samples);

        for (const Measurement& other : measurements) {
            if (&other != time) {
                trial.outcome.facts.emplace_back(other.name, numberText(other.value));
            }
        }
        const auto isTime = [&](const std::string& name) {
            return namesRunTime(name) || (time != nullptr && name == time->name);
        };
        if (!std::ranges::all_of(objectives, isTime)) {
            noteObjective(join(objectives, ", "), trial);
        }
    }

    /// So many make a second: as the metadata says, and as the latest measurement of time with a unit did.
    std::optional<double> fileUnit_;
    std::optional<double> measuredUnit_;
    std::string device_;
    std::string kernel_;
};

std::string timestampOf(double unixTime) {
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(std::llround(unixTime * 1000)).toUTC();
    return time.toString("yyyy-MM-dd HH:mm:ss.zzz").toStdString() + "000+00:00";
}

T4Json measurement(const char* name, double value, const std::string& unit) {
    return {{"name", name}, {"value", value}, {"unit", unit}};
}

T4Json resultOf(const Trial& trial, const Task& task) {
    T4Json result = T4Json::object();
    if (trial.finishedAt > 0) {
        result["timestamp"] = timestampOf(trial.finishedAt);
    }
    T4Json& configuration = result["configuration"] = T4Json::object();
    for (const auto& knob : trial.config) {
        std::visit([&](const auto& value) { configuration[knob.first] = value; }, knob.second);
    }
    const std::optional<Unit>& reported = task.reportedUnit;
    const std::optional<double> seconds =
        trial.seconds && reported ? numberFactOf(trial.outcome, fact::runSeconds) : trial.seconds;
    result["times"]["runtimes"] =
        transformed(reported ? std::vector<double>() : trial.samples, [](double sample) { return sample * 1000; });
    const auto invalidity = std::ranges::find(invalidities, trial.outcome.status, &NamedFailure::status);
    result["invalidity"] = invalidity == invalidities.end() ? "runtime" : invalidity->name;
    result["correctness"] = trial.outcome.ok() ? 1 : 0;
    // The schema wants a number for a measurement's value, so a failure has none.
    T4Json& measurements = result["measurements"] = T4Json::array();
    if (seconds) {
        measurements.push_back(measurement("time", *seconds * 1000, "ms"));
    }
    if (trial.seconds && reported) {
        measurements.push_back(measurement("score", reported->valueOf(*trial.seconds), reported->name));
    }
    if (const auto gflops = gflopsOf(task.flop, trial.seconds)) {
        measurements.push_back(measurement("GFLOP/s", *gflops, "GFLOP/s"));
    }
    result["objectives"] = T4Json::array({reported ? "score" : "time"});
    // T4 is meant for one kernel on one device, but allows more fields.
    result["task"] = trial.task;
    result["device"] = trial.threads > 1 ? concat(trial.device, ", ", trial.threads, " threads") : trial.device;
    return result;
}

/// As version 1.0.0, with times in milliseconds.
WrittenLog writeT4(const Study& study, const std::function<bool(const Trial&)>& includes, const TextSink& out) {
    const std::int64_t last = lastTrialId(study); // Before the tasks, so that none of theirs is missing.
    auto tasks = tasksById(study.tasks());
    WrittenLog written;
    out(R"({"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds"}, "results": [)");
    study.forEachRecord({}, [&](const TrialRecord& record) {
        if (const Trial& trial = record.trial; trial.id <= last && includes(trial)) {
            out(written.trials.empty() ? "\n" : ",\n");
            out(jsonText(resultOf(trial, tasks[trial.task])));
            written.trials.push_back(trial.id);
        }
    });
    out("\n]}\n");
    return written;
}

} // namespace

LogFormat t4Format() {
    return {
        "t4", makeReader<T4Reader>,
        DocumentShape{.entriesKey = "results", .proof = "schema_version", .needsProof = false, .needed = {"metadata"}},
        LogWriter{"T4", "The open results format that Kernel Tuner and KTT share.", "t4.json", false, writeT4}};
}

} // namespace tw
