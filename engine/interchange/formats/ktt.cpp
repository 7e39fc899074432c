// The results in the JSON output of KTT, the Kernel Tuning Toolkit.
#include "engine/base/text.h"
#include "engine/interchange/reading/record_reader.h"

#include <array>
#include <set>

namespace tw {
namespace {

constexpr std::array<NamedFailure, 4> kttFailures{{
    {"CompilationFailed", Status::BuildError, Phase::Compile},
    {"ComputationFailed", Status::Crash, Phase::Time},
    {"ValidationFailed", Status::WrongResult, Phase::Check},
    {"DeviceLimitsExceeded", Status::InvalidConfig, Phase::Load},
}};

/// What KTT found out about one of a result's kernel functions: its power, its registers, its profiling counters.
void addKttLaunch(JsonValue launch, std::string_view prefix, Trial& trial) {
    addMetrics(launch, trial, {}, prefix);
    if (const std::optional<JsonValue> compiled = memberOf(launch, "CompilationData")) {
        addMetrics(*compiled, trial, {}, prefix);
    }
    if (const auto counters = launch["ProfilingData"]["Counters"]; counters.is_array()) {
        for (const JsonValue counter : JsonArray(counters)) {
            if (counter["Value"].is_number()) {
                trial.outcome.facts.emplace_back(concat(prefix, textIn(counter, "Name")),
                                                 numberText(double(counter["Value"])));
            }
        }
    }
}

void addKttMetrics(JsonValue entry, Trial& trial) {
    if (const auto results = entry["ComputationResults"]; results.is_array()) {
        const JsonArray launches(results);
        std::set<std::string_view> functions;
        for (const JsonValue launch : launches) {
            functions.insert(textIn(launch, "KernelFunction"));
        }
        // A function may be launched thousands of times. Its first launch stands for all.
        const bool several = functions.size() > 1;
        for (const JsonValue launch : launches) {
            if (const std::string_view function = textIn(launch, "KernelFunction"); functions.erase(function) > 0) {
                addKttLaunch(launch, several ? concat(function, ".") : "", trial);
            }
        }
    }
    addMetrics(entry, trial, [](std::string_view name) { return name != "TotalDuration"; });
}

class KttReader : public RecordReader {
public:
    explicit KttReader(const LogOrigin& origin) : RecordReader(origin) {
        const JsonValue metadata = origin.header["Metadata"];
        device_ = textIn(metadata, "Device");
        const std::optional<double> unit = unitsPerSecondOf(textIn(metadata, "TimeUnit"));
        if (!unit) {
            throw DamagedRecord("its Metadata has no known TimeUnit");
        }
        unitsPerSecond_ = *unit;
    }

    bool recognises(JsonValue entry) const override { return entry["Configuration"].is_array(); }

    const LogTask& read(JsonValue entry, std::string_view /*text*/, Trial& trial) override {
        for (const JsonValue knob : JsonArray(entry["Configuration"])) {
            trial.config.emplace_back(std::string_view(knob["Name"]), knobValueOf(knob["Value"]));
        }
        if (const auto status = std::string_view(entry["Status"]); status != "Ok") {
            trial.outcome = failureNamed(kttFailures, status, concat("KTT reported ", status, "."));
        } else {
            trial.seconds = checkedTime(double(entry["TotalDuration"]) / unitsPerSecond_);
            trial.samples = {*trial.seconds};
        }
        addKttMetrics(entry, trial);
        trial.finishedAt = unixTimeOf(textIn(entry, "Timestamp"));
        return taskNamed(textIn(entry, "KernelName"), "null", device_);
    }

private:
    std::string device_;
    double unitsPerSecond_ = 1;
};

} // namespace

LogFormat kttFormat() {
    return {"ktt", makeReader<KttReader>,
            DocumentShape{.entriesKey = "Results", .proof = "Metadata", .needed = {"Metadata"}}};
}

} // namespace tw
