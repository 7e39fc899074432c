#include "engine/base/text.h"
#include "engine/interchange/writers.h"

#include <QDateTime>
#include <nlohmann/json.hpp>

#include <cmath>

namespace tw {
namespace {

using Json = nlohmann::ordered_json;

constexpr double t4MillisecondsPerSecond = 1000;

const char* invalidityOf(Status status) {
    switch (status) {
    case Status::Ok:
        return "correct";
    case Status::InvalidConfig:
        return "constraints";
    case Status::BuildError:
        return "compile";
    case Status::BuildTimeout:
    case Status::RunTimeout:
        return "timeout";
    case Status::WrongResult:
        return "correctness";
    default:
        return "runtime";
    }
}

std::string timestampOf(double unixTime) {
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(std::llround(unixTime * t4MillisecondsPerSecond)).toUTC();
    return time.toString("yyyy-MM-dd HH:mm:ss.zzz").toStdString() + "000+00:00";
}

Json measurement(const char* name, double value, const char* unit) {
    return {{"name", name}, {"value", value}, {"unit", unit}};
}

Json resultOf(const Trial& trial, std::optional<std::int64_t> flop) {
    Json result = Json::object();
    if (trial.finishedAt > 0) {
        result["timestamp"] = timestampOf(trial.finishedAt);
    }
    Json& configuration = result["configuration"] = Json::object();
    for (const auto& knob : trial.config) {
        std::visit([&](const auto& value) { configuration[knob.first] = value; }, knob.second);
    }
    Json& runtimes = result["times"]["runtimes"] = Json::array();
    for (const double seconds : trial.samples) {
        runtimes.push_back(seconds * t4MillisecondsPerSecond);
    }
    result["invalidity"] = invalidityOf(trial.outcome.status);
    result["correctness"] = trial.outcome.ok() ? 1 : 0;
    // The schema wants a number for a measurement's value, so a failure has none.
    Json& measurements = result["measurements"] = Json::array();
    if (trial.seconds) {
        measurements.push_back(measurement("time", *trial.seconds * t4MillisecondsPerSecond, "ms"));
    }
    if (const auto gflops = gflopsOf(flop, trial.seconds)) {
        measurements.push_back(measurement("GFLOP/s", *gflops, "GFLOP/s"));
    }
    result["objectives"] = Json::array({"time"});
    // T4 is meant for one kernel on one device, but allows more fields.
    result["task"] = trial.task;
    result["device"] = trial.threads > 1 ? concat(trial.device, ", ", trial.threads, " threads") : trial.device;
    return result;
}

} // namespace

void writeT4(const RowSource<TrialRow>& rows, const TextSink& write) {
    write(R"({"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds"}, "results": [)");
    const char* separator = "\n";
    rows([&](const TrialRow& row) {
        write(separator + resultOf(row.trial, row.flop).dump(-1, ' ', false, Json::error_handler_t::replace));
        separator = ",\n";
    });
    write("\n]}\n");
}

} // namespace tw
