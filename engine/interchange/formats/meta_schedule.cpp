// The tuning records of a MetaSchedule database: [workload's number, [trace, seconds, target, arguments]].
// A trace is [instructions, decisions], and the decisions are its knobs. A workload's number means nothing outside
// its database: what it computes is known by the hash on that line of the file of workloads.
#include "engine/base/qt/text_stream.h"
#include "engine/base/text.h"
#include "engine/interchange/log_reader.h"
#include "engine/interchange/reading/log_text.h"
#include "engine/interchange/reading/record_reader.h"
#include "engine/interchange/reading/tvm_operators.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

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
        const auto position = static_cast<std::size_t>(integerOf(decision.at(0)));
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
                    knobValueOf(
                        instructions[position].at(2).at(0).at(static_cast<std::size_t>(integerOf(decision.at(1))))));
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
                     : concat("[", textOf(knobValueOf(arguments.at(0))), ",",
                              textOf(knobValueOf(arguments.at(count - 1))), "]");
}

/// Each tensor's type and number of elements, which no layout changes.
std::string sizesOf(JsonValue arguments) {
    std::string sizes;
    if (!arguments.is_array()) {
        return sizes;
    }
    for (const JsonValue tensor : JsonArray(arguments)) {
        if (tensor.at(1).is_string() && tensor.at(2).is_array()) {
            double elements = 1;
            for (const JsonValue size : JsonArray(tensor.at(2))) {
                elements *= size.is_number() ? double(size) : 1;
            }
            sizes += concat(" ", std::string_view(tensor.at(1)), ":", elements);
        }
    }
    return sizes;
}

/// The database's other file, gzipped or not, whose name has `other` in place of `own`. Empty if there is none.
fs::path companionOf(const fs::path& file, std::string_view own, std::string_view other) {
    std::string name = pathText(file.extension() == ".gz" ? file.stem() : file.filename());
    const std::size_t at = name.rfind(own);
    if (at == npos) {
        return {};
    }
    name.replace(at, own.size(), other);
    for (const char* suffix : {"", ".gz"}) {
        std::error_code error;
        if (fs::path companion = file.parent_path() / pathFromText(name + suffix);
            fs::is_regular_file(companion, error)) {
            return companion;
        }
    }
    return {};
}

/// The structural hash on each line of the database's file of workloads; empty for a damaged line.
std::vector<std::string> workloadHashesBeside(const fs::path& records) {
    constexpr std::size_t keptOfALine = 256;
    const fs::path file = companionOf(records, "tuning_record", "workload");
    if (file.empty()) {
        return {};
    }
    std::vector<std::string> starts(1);
    std::string piece;
    for (TextStream stream(file); stream.read(piece); piece.clear()) {
        for (const char letter : piece) {
            if (letter == '\n') {
                starts.emplace_back();
            } else if (starts.back().size() < keptOfALine) {
                starts.back() += letter;
            }
        }
    }
    std::vector<std::string> hashes;
    for (const std::string& start : starts) {
        if (afterFiller(start, 0)) {
            const std::vector<std::string> parts = split(start, '"');
            hashes.push_back(parts.size() > 2 ? parts[1] : "");
        }
    }
    return hashes;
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

class MetaScheduleReader : public RecordReader {
public:
    using RecordReader::RecordReader;

    bool recognises(JsonValue record) const override {
        return record.at(0).is_number() && record.at(1).at(0).is_array();
    }

    const LogTask& read(JsonValue record, std::string_view /*text*/, Trial& trial) override {
        const JsonValue body = record.at(1);
        readDecisions(body.at(0), trial.config);
        readTimes(body.at(1), trial);

        const std::int64_t number = integerOf(record.at(0));
        const std::string arguments = inputAndOutput(body.at(3));
        const std::string tensors = arguments + sizesOf(body.at(3));
        const std::string key = concat(number, tensors);
        if (!workloads_.contains(key)) {
            constexpr std::size_t hashDigits = 8;
            std::vector<std::string> blocks = blocksOf(body.at(0).at(0));
            std::string name =
                concat(nameFrom(blocks), "#", shortHash(identityOf(number, trial) + tensors).substr(0, hashDigits));
            workloads_.emplace(key, Workload{std::move(name), std::move(blocks)});
        }
        const Workload& workload = workloads_.at(key);
        return taskNamed(workload.name, arguments, targetText(body.at(2)),
                         [&](LogTask& task) { describeMetaScheduleTask(workload.blocks, task); });
    }

private:
    struct Workload {
        std::string name;
        /// As its first record names them. Others may leave out those that they do not change.
        std::vector<std::string> blocks;
    };

    /// Workloads with equal tensors may still differ within, as in their padding. Without a hash, the first record
    /// stands for one: a copy of the file has the same, and another database has not.
    std::string identityOf(std::int64_t number, const Trial& first) {
        // A database that is being written gains workloads.
        if (number >= std::ssize(hashes_)) {
            hashes_ = workloadHashesBeside(log_.file);
        }
        if (number >= 0 && number < std::ssize(hashes_) && !hashes_[number].empty()) {
            return hashes_[number];
        }
        log_.problems.addNotice(
            "No database_workload.json beside it lists its workloads, so they are kept apart from those of any other "
            "database.");
        return concat(number, " ", textOf(first.config), " ", first.seconds.value_or(0));
    }

    std::vector<std::string> hashes_;
    std::map<std::string, Workload> workloads_;
};

} // namespace

fs::path recordsFileOf(const fs::path& path) {
    std::error_code error;
    const fs::path workloads = fs::is_directory(path, error) ? path / "database_workload.json" : path;
    const fs::path records = companionOf(workloads, "workload.json", "tuning_record.json");
    return records.empty() || !fs::exists(path, error) ? path : records;
}

LogFormat metaScheduleFormat() {
    return {"metaschedule", makeReader<MetaScheduleReader>};
}

} // namespace tw
