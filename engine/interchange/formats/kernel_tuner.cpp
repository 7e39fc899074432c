// A Kernel Tuner cache.
#include "engine/base/text.h"
#include "engine/interchange/reading/record_reader.h"
#include "engine/interchange/trial_table.h"
#include "engine/study/study.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include <set>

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

using CacheJson = nlohmann::ordered_json;

CacheJson cacheValue(const KnobValue& value) {
    return std::visit([](const auto& held) { return CacheJson(held); }, value);
}

CacheJson cacheEntry(const Trial& trial) {
    CacheJson entry = CacheJson::object();
    for (const auto& [knob, value] : trial.config) {
        entry[knob] = cacheValue(value);
    }
    if (trial.seconds) {
        entry["time"] = *trial.seconds * millisecondsPerSecond;
        entry["times"] = transformed(trial.samples, [](double seconds) { return seconds * millisecondsPerSecond; });
    } else {
        const Status status = trial.outcome.status;
        entry["time"] = status == Status::InvalidConfig                                  ? "InvalidConfig"
                        : status == Status::BuildError || status == Status::BuildTimeout ? "CompilationFailedConfig"
                                                                                         : "RuntimeFailedConfig";
    }
    // Its simulation adds these up.
    for (const char* overhead :
         {"compile_time", "verification_time", "benchmark_time", "strategy_time", "framework_time"}) {
        entry[overhead] = 0;
    }
    return entry;
}

/// A cache is of one kernel on one device, so it takes the task and the conditions of the latest trial.
WrittenLog writeCache(const Study& study, const std::function<bool(const Trial&)>& includes, const TextSink& out) {
    std::vector<Trial> trials;
    study.forEachRecord({}, [&](const TrialRecord& record) {
        if (includes(record.trial)) {
            trials.emplace_back(record.trial).outcome = Outcome{record.trial.outcome.status};
        }
    });
    if (trials.empty()) {
        throw InputError("nothing_to_export", "There is no trial to write; tune first, or choose others.");
    }
    const std::vector<Run> runs = study.runs();
    const auto runOf = [&](const Trial& trial) { return std::ranges::find(runs, trial.run, &Run::id); };
    const Trial last = trials.back();
    if (tasksById(study.tasks())[last.task].reportedUnit) {
        throw InputError("nothing_to_export",
                         {"A Kernel Tuner cache holds times, and ", last.task, " has a score of its own; use ",
                          Remedy{Remedy::OptionValue, {"format", "t4"}}, "."});
    }
    const auto others = std::erase_if(trials, [&](const Trial& one) {
        return one.task != last.task || runOf(one)->conditions != runOf(last)->conditions;
    });

    const std::vector<std::string> knobs = transformed(last.config, &Config::value_type::first);
    std::map<std::string, std::set<KnobValue>> values;
    std::map<std::string, CacheJson> entries;
    WrittenLog written;
    for (const Trial& trial : trials) {
        for (const auto& [knob, value] : trial.config) {
            values[knob].insert(value);
        }
        entries[join(knobs, ",", [&](const std::string& knob) {
            const auto setting = std::ranges::find(trial.config, knob, &Config::value_type::first);
            const CacheJson value = setting == trial.config.end() ? CacheJson() : cacheValue(setting->second);
            return value.is_string() ? value.get<std::string>() : value.dump();
        })] = cacheEntry(trial);
        written.trials.push_back(trial.id);
    }
    const CacheJson kernel = CacheJson::parse(study.workload(runOf(last)->workload).options, nullptr, false);
    const bool isOfGpu = kernel.is_object() && kernel.contains("problems");
    CacheJson head = {{"device_name", runOf(last)->conditions.cpu},
                      {"kernel_name", isOfGpu ? kernel.value("entry", last.task) : last.task},
                      {"problem_size", isOfGpu ? kernel["problems"].value(last.task, CacheJson(1)) : CacheJson(1)},
                      {"tune_params_keys", knobs},
                      {"objective", "time"}};
    for (const std::string& knob : knobs) {
        head["tune_params"][knob] = transformed(values[knob], cacheValue);
    }
    std::string start = jsonText(head);
    start.back() = ',';
    // Kernel Tuner takes a cache that ends otherwise for one that was cut off.
    out(concat(
        start, R"("cache": {)",
        join(entries, ",",
             [](const auto& one) { return concat("\n", jsonText(CacheJson(one.first)), ": ", jsonText(one.second)); }),
        "}\n}"));
    if (others > 0) {
        written.notices.push_back(concat("A cache holds one task on one device, so only ", last.task, " on ",
                                         runOf(last)->conditions.cpu, " is written."));
    }
    return written;
}

} // namespace

LogFormat kernelTunerFormat() {
    return {
        "kernel_tuner", makeReader<KernelTunerReader>,
        DocumentShape{.entriesKey = "cache",
                      .opening = '{',
                      .proof = "tune_params_keys",
                      .needed = {"tune_params_keys", "kernel_name", "device_name"},
                      .useful = {"problem_size", "objective"}},
        LogWriter{"Kernel Tuner", "A cache of one task, for its tools and its simulation.", "json", false, writeCache}};
}

} // namespace tw
