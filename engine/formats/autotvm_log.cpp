#include "engine/formats/autotvm_flop.h"
#include "engine/formats/log_reading.h"
#include "engine/task/text.h"

#include <numeric>
#include <set>

namespace tw {
namespace {

using Json = nlohmann::json;

/// The parts of a record, which versions 0.1 and 0.2 keep in different places.
struct Parts {
    const Json& input;
    const Json& entity;
    const Json& result;
    /// In 0.1, this tells apart templates that share a name.
    std::string templateKey;
};

std::optional<Parts> partsOf(const Json& record) {
    if (record.contains("input") && record.contains("config") && record.contains("result")) {
        return Parts{record["input"], record["config"].at("entity"), record["result"], {}};
    }
    if (record.contains("i") && record.contains("r") && record.contains("v") && record["v"].is_number()) {
        const Json& config = record["i"].at(5);
        const bool keyed = config.contains("t") && config["t"].is_string();
        return Parts{record["i"], config.at("e"), record["r"], keyed ? config["t"].get<std::string>() : ""};
    }
    return std::nullopt;
}

Outcome outcomeOf(std::int64_t errorNumber) {
    const auto failure = [&](Status status, Phase phase, std::string_view cause) {
        return Outcome{status, phase, concat("AutoTVM error ", errorNumber, ": ", cause, ".")};
    };
    switch (errorNumber) {
    case 0:
        return {};
    case 1:
        return failure(Status::InvalidConfig, Phase::Schedule, "the template rejected the config");
    case 2:
        return failure(Status::BuildError, Phase::Compile, "the host code did not compile");
    case 3:
        return failure(Status::BuildError, Phase::Compile, "the device code did not compile");
    case 4:
        return failure(Status::Crash, Phase::Time, "a runtime error, or the builder crashed");
    case 5:
        return failure(Status::WrongResult, Phase::Check, "the answer was wrong");
    case 6:
        return failure(Status::BuildTimeout, Phase::Compile, "the build timed out");
    case 7:
        return failure(Status::RunTimeout, Phase::Time, "the run timed out");
    default:
        return failure(Status::Failed, Phase::Time, "an unknown failure");
    }
}

Trial trialOf(const Parts& parts) {
    if (!parts.entity.is_array()) {
        throw DamagedRecord("its config is not a list of knobs");
    }
    Trial trial;
    for (const Json& knob : parts.entity) {
        trial.config.emplace_back(knob.at(0).get<std::string>(), knobValueOf(knob.at(2)));
    }
    trial.outcome = outcomeOf(parts.result.at(1).get<std::int64_t>());
    if (parts.result.size() > 3 && parts.result[3].is_number()) {
        trial.finishedAt = parts.result[3].get<double>();
    }
    if (trial.outcome.ok()) {
        trial.samples = parts.result.at(0).get<std::vector<double>>();
        const double sum = std::accumulate(trial.samples.begin(), trial.samples.end(), 0.0);
        if (sum <= 0 || !std::isfinite(sum)) {
            throw DamagedRecord("it has no error, but no time above 0 either");
        }
        trial.seconds = sum / static_cast<double>(trial.samples.size());
    }
    return trial;
}

class Reader {
public:
    void readLine(std::string_view line, std::int64_t number) {
        try {
            // Logs that were joined may lack the line end between them.
            std::size_t position = 0;
            for (skipFiller(line, position); position < line.size(); skipFiller(line, position)) {
                add(readJson(line, position), number);
            }
        } catch (const DamagedRecord& damage) {
            log_.damaged.push_back({number, damage.what()});
        } catch (const Json::exception&) {
            log_.damaged.push_back({number, "a field is missing or of the wrong type"});
        }
    }

    std::optional<TuningLog> finish() { return recognised_ ? std::optional(std::move(log_)) : std::nullopt; }

private:
    void add(const Json& record, std::int64_t line) {
        const std::optional<Parts> parts = partsOf(record);
        if (!parts) {
            throw DamagedRecord("it is not an AutoTVM record");
        }
        recognised_ = true;
        Trial trial = trialOf(*parts);
        const auto name = parts->input.at(1).get<std::string>();
        const Json& arguments = parts->input.at(2);
        LogTask task = logTask(parts->templateKey.empty() ? name : concat(name, ".", parts->templateKey), arguments,
                               std::string(trimmed(parts->input.at(0).get<std::string>())));
        trial.task = task.id;
        if (taskIds_.insert(task.id).second) {
            task.flop = autoTvmFlop(name, arguments);
            log_.tasks.push_back(std::move(task));
        }
        log_.records.push_back({line, std::move(trial)});
    }

    TuningLog log_{LogFormat::AutoTvm};
    std::set<std::string> taskIds_;
    bool recognised_ = false;
};

} // namespace

std::optional<TuningLog> readAutoTvmLog(std::string_view text) {
    Reader reader;
    for (std::int64_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        reader.readLine(line, number);
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return reader.finish();
}

} // namespace tw
