// The results in the JSON output of KTT, the Kernel Tuning Toolkit.
#include "engine/base/text.h"
#include "engine/interchange/reading/record_reader.h"

#include <array>

namespace tw {
namespace {

constexpr std::array<NamedFailure, 4> kttFailures{{
    {"CompilationFailed", Status::BuildError, Phase::Compile},
    {"ComputationFailed", Status::Crash, Phase::Time},
    {"ValidationFailed", Status::WrongResult, Phase::Check},
    {"DeviceLimitsExceeded", Status::InvalidConfig, Phase::Load},
}};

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
