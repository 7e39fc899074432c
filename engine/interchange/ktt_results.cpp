// The results in the JSON output of KTT, the Kernel Tuning Toolkit.
#include "engine/base/text.h"
#include "engine/interchange/log_reading.h"

namespace tw {
namespace {

Outcome kttOutcome(std::string_view status) {
    const auto failure = [&](Status ours, Phase phase) {
        return Outcome{ours, phase, concat("KTT reported ", status, ".")};
    };
    if (status == "Ok") {
        return {};
    }
    if (status == "CompilationFailed") {
        return failure(Status::BuildError, Phase::Compile);
    }
    if (status == "ComputationFailed") {
        return failure(Status::Crash, Phase::Time);
    }
    if (status == "ValidationFailed") {
        return failure(Status::WrongResult, Phase::Check);
    }
    return status == "DeviceLimitsExceeded" ? failure(Status::InvalidConfig, Phase::Load)
                                            : failure(Status::Failed, Phase::Time);
}

class KttFormat : public DocumentFormat {
public:
    explicit KttFormat(JsonValue metadata) : device_(textIn(metadata, "Device")) {
        const std::optional<double> unit = unitsPerSecondOf(textIn(metadata, "TimeUnit"));
        if (!unit) {
            throw DamagedRecord("its Metadata has no known TimeUnit");
        }
        unitsPerSecond_ = *unit;
    }

    bool recognises(JsonValue entry) const override { return entry["Configuration"].is_array(); }

    const LogTask& read(JsonValue entry, Trial& trial) override {
        for (const JsonValue knob : JsonArray(entry["Configuration"])) {
            trial.config.emplace_back(std::string_view(knob["Name"]), knobValueOf(knob["Value"]));
        }
        trial.outcome = kttOutcome(std::string_view(entry["Status"]));
        if (trial.outcome.ok()) {
            trial.seconds = checkedTime(double(entry["TotalDuration"]) / unitsPerSecond_);
            trial.samples = {*trial.seconds};
        }
        trial.finishedAt = unixTimeOf(textIn(entry, "Timestamp"));
        return tasks_.find(LogFormat::Ktt, textIn(entry, "KernelName"), "null", device_);
    }

private:
    std::string device_;
    double unitsPerSecond_ = 1;
    LogTasks tasks_;
};

} // namespace

std::unique_ptr<DocumentFormat> kttFormat(JsonValue header) {
    const std::optional<JsonValue> metadata = memberOf(header, "Metadata");
    return metadata ? std::make_unique<KttFormat>(*metadata) : nullptr;
}

} // namespace tw
