#include "engine/actions/trial_query.h"
#include "engine/base/text.h"
#include "engine/compiler/model.h"
#include "engine/study/trial_reader.h"
#include "engine/toolchains/tool_settings.h"
#include "engine/trial/choices.h"
#include "engine/trial/mix.h"
#include "engine/trial/target_sets.h"
#include "engine/tuning/options/options.h"
#include "engine/tuning/steering/control.h"
#include "engine/workers/devices/device_settings.h"
#include "engine/workers/gpus.h"
#include "tests/fuzz/checks.h"

#include <algorithm>

namespace tw::fuzz {
namespace {

Space smallSpace() {
    return {.knobs = {Knob{"TILE", {std::int64_t{4}, std::int64_t{8}}}, Knob{"RATE", {0.5, 1.5}},
                      Knob{"ORDER", {"rows", "a,b"}}},
            .baseline = {0, 0, 0}};
}

void checkSizes(const std::vector<std::string>& dims, const std::vector<std::string>& shapes) {
    const ModelOptions options = parseModelOptions(dims, shapes);
    requireReadsAgain("sizes", [&] {
        const ModelOptions again = parseModelOptions(dimTextsOf(options), shapeTextsOf(options));
        require(again.dims == options.dims && again.shapes == options.shapes, "sizes read back");
    });
}

} // namespace

/// The text is tried as the value of each option that has a language of its own.
Verdict fuzzOptionValue(std::string_view bytes) {
    const std::string text(bytes);
    const auto readTarget = [&] {
        const TargetSets sets = parseTargetSets(text, Os::Linux);
        requireReadsAgain(text,
                          [&] { require(parseTargetSets(nameOf(sets), Os::Linux) == sets, "targets read back"); });
    };
    const DeviceName device(text);
    require(device.index >= 0 && (device.api || device.machine == text), "any other name is a machine's");
    return std::min({verdictOf([&] { checkSizes({text}, {}); }), verdictOf([&] { checkSizes({}, {text}); }),
                     verdictOf([&] { require(parseDuration(text) >= 0, "a time is not negative"); }),
                     verdictOf([&] { parseErrorBudget(text); }), verdictOf(readTarget),
                     acceptedIf(device.api.has_value())});
}

Verdict fuzzSettings(std::string_view bytes) {
    const std::filesystem::path file = fileWith("settings.toml", bytes);
    return verdictOf([&] {
        readToolSettings(file);
        std::vector<DeviceSpec> devices = readDevices(file);
        devices.push_back({.key = "added", .host = "board"});
        addDevice(file, devices.back());
        requireReadsAgain("settings", [&] { require(readDevices(file) == devices, "the other devices stay"); });
    });
}

Verdict fuzzControl(std::string_view bytes) {
    return verdictOf([&] {
        const Control control = parseControl(split(bytes, ' '));
        const Space space = smallSpace();
        switch (control.action) {
        case Control::Action::Pin:
        case Control::Action::Try:
            require(editedConfig(space, {}, control.value).size() == space.knobs.size(), "a config is whole");
            break;
        case Control::Action::Unpin:
            withoutKnobs(space, space.configAt(space.baseline), control.value);
            break;
        case Control::Action::Exclude:
        case Control::Action::Keep:
            for (const auto& setting : valuesIn(space, control.value)) {
                require(hasValue(space, setting), "only the space's own values are named");
            }
            break;
        case Control::Action::Include:
            valuesIn(space, control.value, NewValues::Allow);
            break;
        case Control::Action::AddBudget:
            requireReadsAgain(std::string(bytes), [&] { controlOf(rowOf(control)); });
            break;
        default:
            break;
        }
    });
}

Verdict fuzzFilter(std::string_view bytes) {
    const std::vector<Task> tasks = {Task{"task", "dense:m=1,n=8,k=8", 1, 128}};
    TrialReader reader(tasks);
    reader.add(TrialColumns{.id = 1, .task = "task", .seconds = 0.5, .config = R"({"TILE":4,"ORDER":"rows"})"});
    reader.add(TrialColumns{.id = 2, .task = "task", .status = Status::Crash, .config = R"({"TILE":8})"});
    const PackedTrials& trials = reader.trials();
    return verdictOf([&] {
        TrialMatcher matcher(queryOf(bytes, trials), tasks, trials);
        for (const TrialEntry& trial : trials.entries) {
            const bool matches = matcher.matches(trials, trial);
            require(matcher.matches(trials, trial) == matches, "the remembered answer is the first");
        }
        matcher.requireSense();
    });
}

} // namespace tw::fuzz
