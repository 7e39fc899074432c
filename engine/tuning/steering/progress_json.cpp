#include "engine/tuning/steering/progress_json.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/columns.h"

#include <nlohmann/json.hpp>

namespace tw {
namespace {

using Json = nlohmann::ordered_json;

template <typename Value>
Json orNull(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

template <typename Value = double>
std::optional<Value> optionalIn(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(json.get<Value>());
}

template <typename Enum>
Enum enumIn(const Json& name, Enum last) {
    int number = static_cast<int>(last);
    while (number > 0 && name != nameOf(static_cast<Enum>(number))) {
        --number;
    }
    return static_cast<Enum>(number);
}

Json budgetJson(const Budget& budget) {
    return {{"trials", orNull(budget.trials)},
            {"trials_per_task", orNull(budget.trialsPerTask)},
            {"seconds", orNull(budget.seconds)},
            {"early_stopping", orNull(budget.earlyStopping)}};
}

Budget budgetIn(const Json& json) {
    return {optionalIn<std::int64_t>(json.at("trials")), optionalIn<std::int64_t>(json.at("trials_per_task")),
            optionalIn(json.at("seconds")), optionalIn<std::int64_t>(json.at("early_stopping"))};
}

/// A list, since a knob may come more than once.
Json settingsJson(const Config& settings) {
    return transformed(settings, [](const auto& setting) { return Json::parse(columnOf(Config{setting})); });
}

Config settingsIn(const Json& list) {
    Config settings;
    for (const Json& item : list) {
        std::ranges::copy(fromColumn<Config>(item.dump()), std::back_inserter(settings));
    }
    return settings;
}

Json taskJson(const TaskProgress& task) {
    return {{"id", task.id},
            {"best_seconds", orNull(task.bestSeconds)},
            {"baseline_seconds", orNull(task.baselineSeconds)},
            {"open", task.open},
            {"skipped", task.skipped},
            {"favoured", task.favoured},
            {"pins", Json::parse(columnOf(task.pins))},
            {"added", settingsJson(task.edits.added)},
            {"excluded", settingsJson(task.edits.excluded)},
            {"constraints", task.edits.constraints}};
}

TaskProgress taskIn(const Json& json) {
    return {json.at("id"),
            optionalIn(json.at("best_seconds")),
            optionalIn(json.at("baseline_seconds")),
            json.at("open"),
            json.at("skipped"),
            json.at("favoured"),
            fromColumn<Config>(json.at("pins").dump()),
            SpaceEdits{settingsIn(json.value("added", Json())), settingsIn(json.value("excluded", Json())),
                       json.value("constraints", std::vector<std::string>())}};
}

Json workerJson(const WorkerProgress& worker) {
    return {{"name", worker.name}, {"is_device", worker.isDevice}, {"work", worker.work},
            {"task", worker.task}, {"since", worker.since},        {"jobs_done", worker.jobsDone}};
}

WorkerProgress workerIn(const Json& json) {
    return {json.at("name"), json.at("is_device"), json.at("work"),
            json.at("task"), json.at("since"),     json.at("jobs_done")};
}

Json deviceJson(const DeviceStatus& device) {
    const std::optional<DeviceInfo>& info = device.info;
    return {{"key", device.key},
            {"name", device.name},
            {"state", nameOf(device.state)},
            {"message", device.message},
            {"info", info ? Json{{"cpu", info->cpu},
                                 {"target", nameOf(info->target)},
                                 {"cores", info->cores},
                                 {"system", info->system}}
                          : Json()},
            {"on_this_machine", device.onThisMachine},
            {"in_flight", device.inFlight},
            {"waiting", device.waiting},
            {"trials", device.trials},
            {"trials_per_second", device.trialsPerSecond},
            {"losses", device.losses}};
}

DeviceStatus deviceIn(const Json& json) {
    std::optional<DeviceInfo> info;
    if (const Json& known = json.at("info"); !known.is_null()) {
        info = {.cpu = known.at("cpu"),
                .target = parseTarget(known.at("target").get<std::string>()),
                .cores = known.at("cores"),
                .system = known.at("system")};
    }
    return {json.at("key"),
            json.at("name"),
            enumIn(json.at("state"), DeviceState::OtherCpu),
            json.at("message"),
            info,
            json.at("on_this_machine"),
            json.at("in_flight"),
            json.at("waiting"),
            json.at("trials"),
            json.at("trials_per_second"),
            json.at("losses")};
}

Progress progressIn(const Json& json) {
    const Json& peak = json.at("peak");
    return {.activity = enumIn(json.at("activity"), Activity::TimingModel),
            .task = json.at("task"),
            .taskIndex = json.at("task_index"),
            .currentGflops = optionalIn(json.at("current_gflops")),
            .bestGflops = optionalIn(json.at("best_gflops")),
            .currentSeconds = optionalIn(json.at("current_seconds")),
            .bestSeconds = optionalIn(json.at("best_seconds")),
            .trials = json.at("trials"),
            .failures = json.at("failures"),
            .elapsedSeconds = json.at("elapsed_seconds"),
            .secondsLeft = optionalIn(json.at("seconds_left")),
            .estimatedSeconds = optionalIn(json.at("estimated_seconds")),
            .estimatedBaselineSeconds = optionalIn(json.at("estimated_baseline_seconds")),
            .trialsPerSecond = json.at("trials_per_second"),
            .budget = budgetIn(json.at("budget")),
            .nextBudget = budgetIn(json.at("next_budget")),
            .peak =
                peak.is_null() ? std::nullopt : std::optional(Peak{peak.at("gflops"), peak.at("gigabytes_per_second")}),
            .queued = json.at("queued"),
            .tasks = transformed(json.at("tasks"), taskIn),
            .workers = transformed(json.at("workers"), workerIn),
            .devices = transformed(json.at("devices"), deviceIn),
            .output = json.value("output", ""),
            .stage = json.value("stage", "")};
}

} // namespace

std::string jsonOf(const Progress& progress) {
    const std::optional<Peak>& peak = progress.peak;
    return jsonText(Json{
        {"activity", nameOf(progress.activity)},
        {"task", progress.task},
        {"task_index", progress.taskIndex},
        {"task_count", progress.tasks.size()},
        {"current_gflops", orNull(progress.currentGflops)},
        {"best_gflops", orNull(progress.bestGflops)},
        {"current_seconds", orNull(progress.currentSeconds)},
        {"best_seconds", orNull(progress.bestSeconds)},
        {"trials", progress.trials},
        {"trial_limit", orNull(progress.trialLimit())},
        {"failures", progress.failures},
        {"elapsed_seconds", progress.elapsedSeconds},
        {"seconds_left", orNull(progress.secondsLeft)},
        {"estimated_seconds", orNull(progress.estimatedSeconds)},
        {"estimated_baseline_seconds", orNull(progress.estimatedBaselineSeconds)},
        {"trials_per_second", progress.trialsPerSecond},
        {"budget", budgetJson(progress.budget)},
        {"next_budget", budgetJson(progress.nextBudget)},
        {"peak", peak ? Json{{"gflops", peak->gflops}, {"gigabytes_per_second", peak->gigabytesPerSecond}} : Json()},
        {"queued", progress.queued},
        {"tasks", transformed(progress.tasks, taskJson)},
        {"workers", transformed(progress.workers, workerJson)},
        {"devices", transformed(progress.devices, deviceJson)},
        {"output", progress.output},
        {"stage", progress.stage}});
}

Progress progressFromJson(const std::string& text) {
    constexpr int deepest = 8;
    const auto isShallow = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) { return depth < deepest; };
    try {
        return progressIn(Json::parse(text, isShallow));
    } catch (const Json::exception&) {
        return {};
    } catch (const InputError&) {
        return {};
    }
}

} // namespace tw
