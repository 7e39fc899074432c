#include "engine/tuning/steering/progress_json.h"

#include "engine/base/error.h"
#include "engine/study/columns.h"

#include <nlohmann/json.hpp>

#include <type_traits>

namespace tw {
namespace {

using Json = nlohmann::ordered_json;

// Each list of fields serves both writing and reading.

void jsonFields(auto& field, Budget& budget) {
    field("trials", budget.trials);
    field("trials_per_task", budget.trialsPerTask);
    field("seconds", budget.seconds);
    field("early_stopping", budget.earlyStopping);
}

void jsonFields(auto& field, Peak& peak) {
    field("gflops", peak.gflops);
    field("gigabytes_per_second", peak.gigabytesPerSecond);
}

void jsonFields(auto& field, TaskProgress& task) {
    field("id", task.id);
    field("best_seconds", task.bestSeconds);
    field("baseline_seconds", task.baselineSeconds);
    field("open", task.open);
    field("skipped", task.skipped);
    field("favoured", task.favoured);
    field("pins", task.pins);
}

void jsonFields(auto& field, WorkerProgress& worker) {
    field("name", worker.name);
    field("is_device", worker.isDevice);
    field("work", worker.work);
    field("task", worker.task);
    field("since", worker.since);
    field("jobs_done", worker.jobsDone);
}

void jsonFields(auto& field, DeviceInfo& info) {
    field("cpu", info.cpu);
    field("target", info.target);
    field("cores", info.cores);
    field("system", info.system);
}

void jsonFields(auto& field, DeviceStatus& device) {
    field("key", device.key);
    field("name", device.name);
    field("state", device.state);
    field("message", device.message);
    field("info", device.info);
    field("on_this_machine", device.onThisMachine);
    field("in_flight", device.inFlight);
    field("waiting", device.waiting);
    field("trials", device.trials);
    field("trials_per_second", device.trialsPerSecond);
    field("losses", device.losses);
}

void jsonFields(auto& field, Progress& progress) {
    field("activity", progress.activity);
    field("task", progress.task);
    field("task_index", progress.taskIndex);
    field("task_count", progress.taskCount);
    field("current_gflops", progress.currentGflops);
    field("best_gflops", progress.bestGflops);
    field("current_seconds", progress.currentSeconds);
    field("best_seconds", progress.bestSeconds);
    field("trials", progress.trials);
    field("trial_limit", progress.trialLimit);
    field("failures", progress.failures);
    field("elapsed_seconds", progress.elapsedSeconds);
    field("seconds_left", progress.secondsLeft);
    field("estimated_seconds", progress.estimatedSeconds);
    field("estimated_baseline_seconds", progress.estimatedBaselineSeconds);
    field("trials_per_second", progress.trialsPerSecond);
    field("budget", progress.budget);
    field("next_budget", progress.nextBudget);
    field("peak", progress.peak);
    field("queued", progress.queued);
    field("tasks", progress.tasks);
    field("workers", progress.workers);
    field("devices", progress.devices);
}

constexpr Activity lastValue(Activity /*kind*/) {
    return Activity::Paused;
}

constexpr DeviceState lastValue(DeviceState /*kind*/) {
    return DeviceState::OtherCpu;
}

Target targetIn(const Json& json) {
    try {
        return json.is_string() ? parseTarget(json.get<std::string>()) : Target();
    } catch (const InputError&) {
        return {};
    }
}

template <typename Value>
constexpr bool isPlain = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;
template <typename Value>
concept Optional = requires(Value value) { value.has_value(); };
template <typename Value>
concept List = requires(Value value) { value.emplace_back(); };

template <typename Value>
Json written(Value& value) {
    if constexpr (isPlain<Value>) {
        return value;
    } else if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, Target>) {
        return nameOf(value);
    } else if constexpr (std::is_same_v<Value, Config>) {
        return Json::parse(columnOf(value));
    } else if constexpr (Optional<Value>) {
        return value ? written(*value) : Json();
    } else if constexpr (List<Value>) {
        Json list = Json::array();
        for (auto& element : value) {
            list.push_back(written(element));
        }
        return list;
    } else {
        Json object;
        auto field = [&](const char* name, auto& member) { object[name] = written(member); };
        jsonFields(field, value);
        return object;
    }
}

template <typename Value>
void read(const Json& json, Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
        value = json.is_string() ? json.get<std::string>() : "";
    } else if constexpr (std::is_same_v<Value, bool>) {
        value = json == true;
    } else if constexpr (std::is_arithmetic_v<Value>) {
        const bool fits = std::is_integral_v<Value> ? json.is_number_integer() : json.is_number();
        value = fits && json >= 0 ? json.get<Value>() : 0;
    } else if constexpr (std::is_enum_v<Value>) {
        for (int number = 0; number <= static_cast<int>(lastValue(value)); ++number) {
            value = json == std::string(nameOf(static_cast<Value>(number))) ? static_cast<Value>(number) : value;
        }
    } else if constexpr (std::is_same_v<Value, Target>) {
        value = targetIn(json);
    } else if constexpr (std::is_same_v<Value, Config>) {
        readColumn(json.dump(), value);
    } else if constexpr (Optional<Value>) {
        if (!json.is_null()) {
            read(json, value.emplace(typename Value::value_type()));
        }
    } else if constexpr (List<Value>) {
        for (const Json& element : json) {
            read(element, value.emplace_back());
        }
    } else {
        auto field = [&](const char* name, auto& member) {
            if (const auto found = json.find(name); found != json.end()) {
                read(*found, member);
            }
        };
        jsonFields(field, value);
    }
}

} // namespace

std::string jsonOf(const Progress& progress) {
    Progress copy = progress;
    return written(copy).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Progress progressFromJson(const std::string& text) {
    constexpr int deepest = 8;
    Progress progress;
    const auto isShallow = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) { return depth < deepest; };
    read(Json::parse(text, isShallow, false), progress);
    return progress;
}

} // namespace tw
