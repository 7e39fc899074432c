// AutoTVM's records, in versions 0.1 and 0.2.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/reading/log_text.h"
#include "engine/interchange/reading/record_reader.h"
#include "engine/interchange/reading/tvm_operators.h"
#include "engine/study/columns.h"
#include "engine/study/imported.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

class AutoTvmReader : public RecordReader {
public:
    using RecordReader::RecordReader;

    bool recognises(JsonValue record) const override {
        return (memberOf(record, "input") && memberOf(record, "config") && memberOf(record, "result")) ||
               (memberOf(record, "i") && memberOf(record, "r") && record["v"].is_number());
    }

    const LogTask& read(JsonValue record, std::string_view text, Trial& trial) override {
        const bool old = !memberOf(record, "input");
        const JsonValue input = record[old ? "i" : "input"];
        const JsonValue config = old ? input.at(5) : record["config"];
        const JsonArray knobs = config[old ? "e" : "entity"];
        trial.config.reserve(knobs.size());
        for (const JsonValue knob : knobs) {
            trial.config.emplace_back(std::string_view(knob.at(0)), knobValueOf(knob.at(2)));
        }
        readTvmResult(record[old ? "r" : "result"], "AutoTVM", trial);

        // A task's records come in long runs, and all start with the same text.
        constexpr std::string_view start = "{\"input\": [";
        if (lastInput_.empty() || !text.starts_with(lastInput_)) {
            lastTask_ = &taskOf(input, config, old);
            lastInput_ = text.substr(0, text.starts_with(start) ? endOfValue(text, start.size() - 1).value_or(0) : 0);
        }
        return *lastTask_;
    }

private:
    const LogTask& taskOf(JsonValue input, JsonValue config, bool old) {
        const auto name = std::string_view(input.at(1));
        // In 0.1, a key tells apart templates that share a name.
        const std::string_view key = old ? textIn(config, "t") : "";
        const JsonValue arguments = input.at(2);
        return taskNamed(key.empty() ? std::string(name) : concat(name, ".", key), simdjson::minify(arguments),
                         trimmed(std::string_view(input.at(0))), [&](LogTask& task) {
                             task.keepsBestRecord = true;
                             describeAutoTvmTask(name, old ? textOf(knobValueOf(input.at(4))) : "", task);
                         });
    }

    std::string lastInput_;
    const LogTask* lastTask_ = nullptr;
};

struct Line {
    std::string text;
    double seconds = 0;
    /// Whether it is of version 0.1.
    bool old = false;
    /// What TVM looks a record up by: each of its target's keys and its model, with the workload.
    std::vector<std::string> groups;
    std::string targetAndWorkload;
};

std::vector<std::string> lookupKeysOf(const std::string& target) {
    const std::vector<std::string> words = split(target, ' ');
    const auto option = [&](std::string_view start) {
        const auto found =
            std::ranges::find_if(words, [&](const std::string& word) { return word.starts_with(start); });
        return found == words.end() ? std::string() : found->substr(start.size());
    };
    std::vector<std::string> keys;
    if (const std::string given = option("-keys="); !given.empty()) {
        keys = split(given, ',');
    } else if (!words.empty()) {
        const bool cpu = words[0] == "llvm" || words[0] == "c";
        keys = cpu ? std::vector<std::string>{"cpu"} : std::vector<std::string>{words[0], "gpu"};
    }
    if (const std::string device = option("-device="); !device.empty()) {
        keys.push_back(device);
    }
    if (const std::string model = option("-model="); !model.empty() && model != "unknown") {
        keys.push_back("model " + model);
    }
    return keys;
}

Line lineFrom(std::string text, double seconds, const Trial& trial) {
    Line line{std::move(text), seconds};
    std::string target = trial.device;
    std::string workload = trial.task;
    try {
        const nlohmann::json record = nlohmann::json::parse(shallowJson(line.text));
        line.old = !record.contains("input");
        target = record.at(line.old ? "i" : "input").at(0).get<std::string>();
        // In 0.1, templates that share a workload compete.
        workload = line.old ? record["i"].at(4).dump() : workload;
    } catch (const nlohmann::json::exception&) {
        line.old = false; // Python's JSON, with NaN in it. What the study knows of it will do.
    }
    for (const std::string& key : lookupKeysOf(target)) {
        line.groups.push_back(concat(key, "\n", workload));
    }
    line.targetAndWorkload = concat(trimmed(target), "\n", workload);
    return line;
}

[[noreturn]] void refuse(const Study& study) {
    const std::vector<Run> runs = study.runs();
    const auto format = [](const char* name) { return Remedy{Remedy::OptionValue, {"format", name}}; };
    if (std::ranges::any_of(runs, [](const Run& run) { return run.conditions.generator == "import:autotvm"; })) {
        throw InputError("no_winner",
                         {"None of the chosen AutoTVM records is the best of its task, or none succeeded; ",
                          format("t4"), " or json writes the failures."});
    }
    if (const std::optional<Run> latest = latestRun(runs); latest && latest->conditions.imported()) {
        throw InputError("not_autotvm", {"These results are ", toolName(latest->conditions),
                                         "'s, and AutoTVM cannot load them; use ", format("t4"), " or json."});
    }
    throw InputError("not_autotvm",
                     {"Tunewright's schedules are not TVM's: their knobs belong to no AutoTVM template, so TVM could "
                      "not build them. ",
                      format("autotvm"), " is for imported AutoTVM logs; use ", format("library"), " or t4."});
}

/// What TVM's pick_best would keep of the trials that came from AutoTVM logs: the logs' own lines, in their order.
WrittenLog writeAutoTvm(const Study& study, const std::function<bool(const Trial&)>& includes, const TextSink& out) {
    std::map<std::int64_t, Line> lines;
    for (const auto& [id, text] : importedLines(study)) {
        if (const std::optional<Trial> trial = study.trial(id); trial && trial->seconds && includes(*trial)) {
            lines[id] = lineFrom(text, *trial->seconds, *trial);
        }
    }
    std::map<std::string, std::int64_t> leaders;
    std::set<std::string> targets;
    for (const auto& [id, line] : lines) {
        for (const std::string& group : line.groups) {
            std::int64_t& leader = leaders.try_emplace(group, id).first->second;
            leader = line.seconds < lines.at(leader).seconds ? id : leader;
        }
        targets.insert(line.targetAndWorkload);
    }
    std::set<std::int64_t> kept;
    for (const auto& leader : leaders) {
        kept.insert(leader.second);
    }
    if (kept.empty()) {
        refuse(study);
    }
    WrittenLog bests{.trials = {kept.begin(), kept.end()}};
    for (const std::int64_t id : kept) {
        out(lines.at(id).text + "\n");
    }
    if (targets.size() > kept.size()) {
        bests.notices.emplace_back(
            "As in pick_best, targets that differ only in options such as -mcpu share one record.");
    }
    if (std::any_of(kept.begin(), kept.end(), [&](std::int64_t id) { return lines.at(id).old; })) {
        bests.notices.emplace_back("Records of version 0.1 are written as they were; newer releases of TVM skip them.");
    }
    return bests;
}

} // namespace

LogFormat autoTvmFormat() {
    return {"autotvm", makeReader<AutoTvmReader>, std::nullopt,
            LogWriter{"AutoTVM log", "The best imported record of each task, for TVM to apply.", "log", true,
                      writeAutoTvm}};
}

} // namespace tw
