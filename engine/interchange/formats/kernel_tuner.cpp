// The entries of a Kernel Tuner cache.
#include "engine/base/text.h"
#include "engine/interchange/reading/record_reader.h"

#include <algorithm>

namespace tw {
namespace {

constexpr double millisecondsPerSecond = 1000;

Outcome cacheOutcome(JsonValue entry) {
    // Old versions wrote this time for a failure.
    constexpr double failureTime = 1e20;
    for (const auto field : JsonObject(entry)) {
        if (std::optional<Outcome> failure = kernelTunerFailure(field.value)) {
            return *failure;
        }
    }
    const std::optional<JsonValue> time = memberOf(entry, "time");
    const std::optional<JsonValue> error = memberOf(entry, "__error__");
    if ((error && !error->is_null()) || (time && time->is_null()) ||
        (time && time->is_number() && double(*time) >= failureTime)) {
        return {Status::Failed, Phase::Time, "Kernel Tuner reported a failure, but not its kind."};
    }
    return {};
}

class KernelTunerReader : public RecordReader {
public:
    explicit KernelTunerReader(const LogOrigin& origin) : RecordReader(origin) {
        const JsonValue header = origin.header;
        for (const JsonValue knob : JsonArray(header["tune_params_keys"])) {
            knobs_.emplace_back(std::string_view(knob));
            requireFewKnobs(knobs_.size());
        }
        const std::optional<JsonValue> size = memberOf(header, "problem_size");
        task_ = &taskNamed(textIn(header, "kernel_name"), size ? simdjson::minify(*size) : "null",
                           textIn(header, "device_name"));
        if (const std::optional<JsonValue> objective = memberOf(header, "objective")) {
            const std::string names = join(namesIn(*objective), ", ");
            objective_ = names == "time" ? "" : names;
        }
    }

    bool recognises(JsonValue entry) const override {
        return memberOf(entry, knobs_.empty() ? "time" : knobs_.front()).has_value();
    }

    const LogTask& read(JsonValue entry, std::string_view /*text*/, Trial& trial) override {
        trial.config.reserve(knobs_.size());
        for (const std::string& knob : knobs_) {
            const std::optional<JsonValue> value = memberOf(entry, knob);
            if (!value) {
                throw DamagedRecord(concat("it has no value for '", knob, "'"));
            }
            trial.config.emplace_back(knob, knobValueOf(*value));
        }
        trial.outcome = cacheOutcome(entry);
        if (trial.outcome.ok()) {
            if (const auto times = memberOf(entry, "times")) {
                trial.samples = samplesOf(*times, millisecondsPerSecond);
            }
            const std::optional<JsonValue> time = memberOf(entry, "time");
            trial.seconds = time ? checkedTime(double(*time) / millisecondsPerSecond) : meanTime(trial.samples);
        }
        trial.finishedAt = unixTimeOf(textIn(entry, "timestamp"));
        // The user's own come first, such as GFLOP/s.
        addMetrics(entry, trial, [this](std::string_view key) { return isMetric(key) && !isOverhead(key); });
        addMetrics(entry, trial, [this](std::string_view key) { return isOverhead(key) && isMetric(key); });
        if (!objective_.empty()) {
            noteObjective(objective_, trial);
        }
        return *task_;
    }

private:
    bool isMetric(std::string_view key) const {
        return key != "time" && std::find(knobs_.begin(), knobs_.end(), key) == knobs_.end();
    }

    static bool isOverhead(std::string_view key) {
        return key == "compile_time" || key == "verification_time" || key == "benchmark_time" ||
               key == "strategy_time" || key == "framework_time";
    }

    std::vector<std::string> knobs_;
    /// Empty if it is time.
    std::string objective_;
    const LogTask* task_ = nullptr;
};

} // namespace

LogFormat kernelTunerFormat() {
    return {"kernel_tuner", makeReader<KernelTunerReader>,
            DocumentShape{.entriesKey = "cache",
                          .opening = '{',
                          .proof = "tune_params_keys",
                          .needed = {"tune_params_keys", "kernel_name", "device_name"},
                          .useful = {"problem_size", "objective"}}};
}

} // namespace tw
