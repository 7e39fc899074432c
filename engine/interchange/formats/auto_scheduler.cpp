// The records of TVM's auto_scheduler (Ansor). A schedule is a list of steps; those that hold a choice are its knobs.
#include "engine/base/text.h"
#include "engine/interchange/reading/record_reader.h"

namespace tw {
namespace {

/// The other steps, such as reordering, follow from these.
void addStep(JsonValue step, Config& config) {
    const auto tag = std::string_view(step.at(0));
    const auto number = [&](std::size_t index) { return integerOf(step.at(index)); };
    const auto add = [&](std::string_view what, KnobValue value) {
        addKnob(config, concat("s", number(1), "_", what), std::move(value));
    };
    if (tag == "SP") {
        add(concat("split", number(2)), knobValueOf(step.at(4)));
    } else if (tag == "CA") {
        add("compute_at", concat("s", number(2), ".", number(3)));
    } else if (tag == "CI" || tag == "CR") {
        add("compute_at", tag == "CI" ? "inline" : "root");
    } else if (tag == "FU") {
        add("fused_loops", static_cast<std::int64_t>(JsonArray(step.at(2)).size()));
    } else if (tag == "RF") {
        add("rfactor", number(2));
    } else if (tag == "CHW" || tag == "CHR") {
        add(tag == "CHW" ? "cache_write" : "cache_read", knobValueOf(step.at(2)));
    } else if (tag == "AN" && number(3) == 2) {
        add("vectorized_loop", number(2));
    } else if (tag == "PR") {
        // Such as "auto_unroll_max_step$16".
        const std::vector<std::string> parts = split(std::string_view(step.at(3)), '$');
        const std::string value = parts.size() > 1 ? parts[1] : "1";
        const std::optional<std::int64_t> whole = integerFrom<std::int32_t>(value);
        add(parts.empty() ? "pragma" : parts[0], whole ? KnobValue(*whole) : KnobValue(value));
    }
}

class AutoSchedulerReader : public RecordReader {
public:
    using RecordReader::RecordReader;

    bool recognises(JsonValue record) const override {
        return memberOf(record, "i") && memberOf(record, "r") && record["v"].is_string();
    }

    const LogTask& read(JsonValue record, std::string_view /*text*/, Trial& trial) override {
        const JsonValue task = record["i"].at(0);
        for (const JsonValue step : JsonArray(record["i"].at(1).at(1))) {
            addStep(step, trial.config);
        }
        readTvmResult(record["r"], "auto_scheduler", trial);
        const Workload& workload = workloadOf(std::string_view(task.at(0)));
        return taskNamed(workload.name, workload.arguments, trimmed(std::string_view(task.at(1))));
    }

private:
    struct Workload {
        std::string name;
        std::string arguments;
    };

    /// The key is JSON in a string: a function's name or a graph's MD5, then the arguments.
    const Workload& workloadOf(std::string_view key) {
        if (const auto found = workloads_.find(key); found != workloads_.end()) {
            return found->second;
        }
        Workload workload{std::string(key), "[]"};
        if (const auto list = parser_.parse(key); list && list->at(0).is_string()) {
            std::vector<std::string> items;
            for (const JsonValue item : JsonArray(*list)) {
                items.push_back(simdjson::minify(item));
            }
            items.erase(items.begin());
            workload = {std::string(std::string_view(list->at(0))), concat("[", join(items, ","), "]")};
        }
        constexpr std::size_t md5Digits = 32;
        constexpr std::size_t digitsShown = 8;
        if (workload.name.size() == md5Digits &&
            workload.name.find_first_not_of("0123456789abcdef") == std::string::npos) {
            workload.name = "graph_" + workload.name.substr(0, digitsShown);
        }
        return workloads_.emplace(key, std::move(workload)).first->second;
    }

    JsonParser parser_;
    std::map<std::string, Workload, std::less<>> workloads_;
};

} // namespace

LogFormat autoSchedulerFormat() {
    return {"auto_scheduler", makeReader<AutoSchedulerReader>};
}

} // namespace tw
