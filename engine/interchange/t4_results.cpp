// The results of a T4 file, as Kernel Tuner, KTT, the benchmark hub and we write them.
#include "engine/base/text.h"
#include "engine/interchange/log_reading.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

Outcome t4Outcome(JsonValue result) {
    const std::string_view invalidity = textIn(result, "invalidity");
    const auto failure = [&](Status status, Phase phase) {
        return Outcome{status, phase, concat("The T4 file gives its invalidity as '", invalidity, "'.")};
    };
    if (invalidity == "compile") {
        return failure(Status::BuildError, Phase::Compile);
    }
    if (invalidity == "runtime") {
        return failure(Status::Crash, Phase::Time);
    }
    if (invalidity == "timeout") {
        return failure(Status::RunTimeout, Phase::Time);
    }
    if (invalidity == "correctness") {
        return failure(Status::WrongResult, Phase::Check);
    }
    if (invalidity == "constraints") {
        return failure(Status::InvalidConfig, Phase::Schedule);
    }
    if (!invalidity.empty() && invalidity != "correct") {
        return failure(Status::Failed, Phase::Time);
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

class T4Format : public DocumentFormat {
public:
    explicit T4Format(JsonValue header) {
        if (const std::optional<JsonValue> metadata = memberOf(header, "metadata")) {
            device_ = textIn(*metadata, "device");
            fileUnit_ = namedUnit(textIn(*metadata, "timeunit"));
        }
    }

    bool recognises(JsonValue entry) const override { return entry["configuration"].is_object(); }

    const LogTask& read(JsonValue entry, Trial& trial) override {
        std::vector<std::string> knobs;
        for (const auto knob : JsonObject(entry["configuration"])) {
            trial.config.emplace_back(knob.key, knobValueOf(knob.value));
            knobs.push_back(std::string(knob.key));
        }
        trial.outcome = t4Outcome(entry);
        trial.finishedAt = unixTimeOf(textIn(entry, "timestamp"));
        const std::vector<Measurement> measurements = measurementsOf(entry, trial.outcome);
        if (trial.outcome.ok()) {
            readTimes(entry, measurements, trial);
        }
        // T4 names neither a kernel nor a device. Our own files do, with each result.
        const std::string_view task = textIn(entry, "task");
        const std::string_view device = textIn(entry, "device");
        return tasks_.find(LogFormat::T4, task.empty() ? kernelNamed(std::move(knobs)) : std::string(task), "null",
                           device.empty() ? device_ : device);
    }

private:
    /// The first result's knobs stand for the kernel.
    const std::string& kernelNamed(std::vector<std::string> knobs) {
        constexpr std::size_t hashDigits = 6;
        if (kernel_.empty()) {
            std::sort(knobs.begin(), knobs.end());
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
            notify("The T4 file names no time unit; times without one are taken as milliseconds.");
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
    LogTasks tasks_;
};

} // namespace

std::unique_ptr<DocumentFormat> t4Format(JsonValue header) {
    return std::make_unique<T4Format>(header);
}

} // namespace tw
