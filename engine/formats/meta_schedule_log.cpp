// The tuning records of a MetaSchedule database: [workload's number, [trace, seconds, target, arguments]].
// A trace is [instructions, decisions], and the decisions are its knobs. The file of workloads holds TVM's own IR,
// which tells us no more than the records do.
#include "engine/formats/log_reading.h"
#include "engine/formats/tvm_operators.h"
#include "engine/task/text.h"

namespace tw {
namespace {

/// The workload's blocks that a trace names. Only if it names none before its postprocessing do the later ones count,
/// since some of those are the schedule's own.
std::vector<std::string> blocksOf(JsonArray instructions) {
    std::vector<std::string> blocks;
    for (const JsonValue instruction : instructions) {
        const auto kind = std::string_view(instruction.at(0));
        if (kind == "EnterPostproc" && !blocks.empty()) {
            break;
        }
        if ((kind == "GetBlock" || kind == "GetSBlock") && std::string_view(instruction.at(2).at(0)) != "root") {
            blocks.emplace_back(std::string_view(instruction.at(2).at(0)));
        }
    }
    return blocks;
}

/// The block that says most about a workload.
std::string nameFrom(const std::vector<std::string>& blocks) {
    for (const std::string_view word : {"conv", "Conv", "matmul", "dense", "pool", "softmax"}) {
        for (const std::string& block : blocks) {
            if (block.find(word) != std::string::npos) {
                return block;
            }
        }
    }
    return blocks.empty() ? "workload" : blocks.front();
}

void readDecisions(JsonValue trace, Config& config) {
    std::vector<JsonValue> instructions;
    for (const JsonValue instruction : JsonArray(trace.at(0))) {
        instructions.push_back(instruction);
    }
    int tiles = 0;
    for (const JsonValue decision : JsonArray(trace.at(1))) {
        const auto position = std::uint64_t(decision.at(0));
        if (position >= instructions.size()) {
            throw DamagedRecord("a decision belongs to no instruction");
        }
        const auto kind = std::string_view(instructions[position].at(0));
        if (kind == "SampleCategorical") {
            // The decision is a position among the candidates, and the next instruction says what they are for.
            const JsonValue next = instructions[std::min<std::size_t>(position + 1, instructions.size() - 1)];
            const bool annotates = std::string_view(next.at(0)) == "Annotate";
            const auto name = annotates ? std::string_view(next.at(2).at(0)) : "choice";
            addKnob(config, std::string(name.substr(name.rfind('.') + 1)),
                    knobValueOf(instructions[position].at(2).at(0).at(std::uint64_t(decision.at(1)))));
        } else if (kind == "SamplePerfectTile" || kind == "SamplePartitionedTile") {
            addKnob(config, concat("tile_", ++tiles), knobValueOf(decision.at(1)));
        } else {
            addKnob(config, kind == "SampleComputeLocation" ? "compute_at" : std::string(kind),
                    knobValueOf(decision.at(1)));
        }
    }
}

/// As TVM prints a target, with the options that name a machine.
std::string targetText(JsonValue target) {
    if (target.is_string()) {
        return std::string(std::string_view(target));
    }
    std::string text(textIn(target, "kind"));
    for (const std::string_view option : {"device", "model", "arch", "mcpu", "mtriple", "num-cores"}) {
        if (const auto value = memberOf(target, option); value && !value->is_null()) {
            text += concat(" -", option, "=", textOf(knobValueOf(*value)));
        }
    }
    return text;
}

/// The arguments between them are weights, whose layout each schedule may rewrite in its own way.
std::string inputAndOutput(JsonValue arguments) {
    const std::size_t count = arguments.is_array() ? JsonArray(arguments).size() : 0;
    return count < 2 ? simdjson::minify(arguments)
                     : concat("[", simdjson::minify(JsonValue(arguments.at(0))), ",",
                              simdjson::minify(JsonValue(arguments.at(count - 1))), "]");
}

void readTimes(JsonValue times, Trial& trial) {
    constexpr double failureSeconds = 1e9;
    std::vector<double> samples = samplesOf(times, 1);
    if (times.is_null() || JsonArray(times).size() == 0) {
        trial.outcome = {Status::Failed, Phase::Time, "MetaSchedule recorded no time for it."};
    } else if (meanTime(samples) >= failureSeconds) {
        trial.outcome = {Status::Failed, Phase::Time, "MetaSchedule reported a failure, but not its kind."};
    } else {
        trial.seconds = meanTime(samples);
        trial.samples = std::move(samples);
    }
}

class MetaScheduleFormat : public LineFormat {
public:
    bool recognises(JsonValue record) const override {
        return record.at(0).is_int64() && record.at(1).at(0).is_array();
    }

    const LogTask& read(JsonValue record, std::string_view /*text*/, Trial& trial) override {
        const JsonValue body = record.at(1);
        readDecisions(body.at(0), trial.config);
        readTimes(body.at(1), trial);

        // Workloads that differ only within, as in their padding, are told apart by their numbers.
        const auto number = std::int64_t(record.at(0));
        const std::string arguments = inputAndOutput(body.at(3));
        const auto [entry, isNew] = blocks_.try_emplace(concat(number, arguments));
        std::vector<std::string>& blocks = entry->second;
        if (isNew) {
            blocks = blocksOf(body.at(0).at(0));
        }
        return tasks_.find(LogFormat::MetaSchedule, concat(nameFrom(blocks), "#", number), arguments,
                           targetText(body.at(2)), [&](LogTask& task) { describeMetaScheduleTask(blocks, task); });
    }

private:
    /// As a workload's first record names them. Others may leave out those that they do not change.
    std::map<std::string, std::vector<std::string>> blocks_;
    LogTasks tasks_;
};

} // namespace

std::unique_ptr<LineFormat> metaScheduleFormat() {
    return std::make_unique<MetaScheduleFormat>();
}

} // namespace tw
