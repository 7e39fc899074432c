// The results of a T4 file, as Kernel Tuner, KTT, the benchmark hub and we write them.
#include "engine/formats/log_reading.h"
#include "engine/task/text.h"

#include <algorithm>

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

class T4Format : public DocumentFormat {
public:
    explicit T4Format(JsonValue header) {
        const std::optional<JsonValue> metadata = memberOf(header, "metadata");
        const std::string_view unit = metadata ? textIn(*metadata, "timeunit") : "";
        device_ = metadata ? textIn(*metadata, "device") : "";
        if (const auto known = unitsPerSecondOf(unit)) {
            unitsPerSecond_ = *known;
        } else if (unit.empty()) {
            notices.emplace_back("The T4 file names no time unit; times without one are taken as milliseconds.");
        } else {
            throw DamagedRecord(concat("its time unit '", unit, "' is unknown"));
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
        if (entry["measurements"].is_array()) {
            for (const JsonValue measurement : JsonArray(entry["measurements"])) {
                readMeasurement(measurement, trial);
            }
        }
        if (trial.outcome.ok()) {
            if (const auto runtimes = memberOf(entry["times"], "runtimes")) {
                trial.samples = samplesOf(*runtimes, unitsPerSecond_);
            }
            trial.seconds = trial.seconds ? *trial.seconds : meanTime(trial.samples);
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

    void readMeasurement(JsonValue measurement, Trial& trial) const {
        const std::string_view name = textIn(measurement, "name");
        const std::optional<JsonValue> value = memberOf(measurement, "value");
        if (!value || !trial.outcome.ok()) {
            return;
        }
        if (std::optional<Outcome> failure = kernelTunerFailure(*value)) {
            trial.outcome = std::move(*failure);
            trial.seconds.reset();
        } else if (value->is_number() && (name == "time" || name == "Time")) {
            const double perSecond = unitsPerSecondOf(textIn(measurement, "unit")).value_or(unitsPerSecond_);
            trial.seconds = checkedTime(double(*value) / perSecond);
        } else if (value->is_number()) {
            trial.outcome.facts.emplace_back(name, numberText(double(*value)));
        }
    }

    double unitsPerSecond_ = 1000;
    std::string device_;
    std::string kernel_;
    LogTasks tasks_;
};

} // namespace

std::unique_ptr<DocumentFormat> t4Format(JsonValue header) {
    return std::make_unique<T4Format>(header);
}

} // namespace tw
