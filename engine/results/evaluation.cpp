#include "engine/results/evaluation.h"

#include "engine/base/error.h"
#include "engine/results/mixes.h"
#include "engine/trial/choices.h"
#include "engine/trial/messages/model_messages.h"
#include "engine/trial/score.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

using EvaluationJson = nlohmann::ordered_json;

std::string speedBeside(const std::string& other, const Latency& latency, double speedup, double error, bool tie) {
    return concat(tie ? "a tie with "
                      : concat(fixedText(speedup, 2), "x ± ", fixedText(std::max(error, 0.01), 2), " the speed of "),
                  other, " (", durationText(latency.seconds), ")");
}

template <typename Value>
EvaluationJson valueOrNull(const std::optional<Value>& value) {
    return value ? EvaluationJson(*value) : EvaluationJson();
}

template <typename Value>
std::optional<Value> optionalIn(const EvaluationJson& json, const char* key) {
    return json.at(key).is_null() ? std::nullopt : std::optional(json.at(key).get<Value>());
}

/// JSON has no infinity.
double errorIn(const EvaluationJson& json, const char* key) {
    return optionalIn<double>(json, key).value_or(HUGE_VAL);
}

/// Of the whole, or of a layer.
void writeLatencies(const auto& timed, EvaluationJson& json) {
    json.update({{"baseline_seconds", timed.baseline.seconds},
                 {"baseline_error", timed.baseline.error},
                 {"tuned_seconds", timed.tuned.seconds},
                 {"tuned_error", timed.tuned.error},
                 {"estimated_seconds", valueOrNull(timed.estimatedSeconds)}});
}

Latency latencyIn(const EvaluationJson& json, const char* secondsKey, const char* errorKey) {
    const Latency latency{json.at(secondsKey), json.at(errorKey)};
    if (latency.seconds < 1e-12 || latency.seconds > 1e8 || latency.error < 0 || latency.error > 1e8) {
        throw InputError("damaged_study", "An evaluation has a time that cannot be.");
    }
    return latency;
}

void readLatencies(const EvaluationJson& json, auto& timed) {
    timed.baseline = latencyIn(json, "baseline_seconds", "baseline_error");
    timed.tuned = latencyIn(json, "tuned_seconds", "tuned_error");
    timed.estimatedSeconds = optionalIn<double>(json, "estimated_seconds");
}

void readLists(const EvaluationJson& json, Evaluation& result) {
    for (const EvaluationJson& one : json.at("layers")) {
        readLatencies(one, result.layers.emplace_back(LayerTiming{one.at("name"), one.at("op"),
                                                                  optionalIn<std::string>(one, "task").value_or(""),
                                                                  optionalIn<std::int64_t>(one, "trial")}));
    }
    for (const EvaluationJson& one : json.at("outputs")) {
        const std::optional<std::string> reference = optionalIn<std::string>(one, "reference");
        result.outputs.push_back({one.at("name"), one.at("shape").get<std::vector<std::int64_t>>(),
                                  reference ? std::optional(errorIn(one, "error")) : std::nullopt,
                                  errorIn(one, "error_to_baseline"), optionalIn<bool>(one, "agrees"),
                                  reference == "onnxruntime"});
    }
    for (const EvaluationJson& one : json.at("peers")) {
        result.peer = PeerTiming{one.at("version"), latencyIn(one, "seconds", "seconds_error"),
                                 one.at("speedup"), one.at("speedup_error"),
                                 one.at("tie"),     optionalIn<double>(one, "error")};
    }
    for (const EvaluationJson& one : json.at("notices")) {
        result.notices.push_back(storedMessage(one.get<std::string>()));
    }
}

} // namespace

std::string limitText(double ratio, int threads) {
    return concat("within ", fixedText(std::max(std::ceil(100 * (ratio - 1)), 1.0), 0), "% of ",
                  threads == 1 ? "this core's" : "these cores'", " limit");
}

std::string Evaluation::peerText() const {
    return speedBeside(concat(peerName, ' ', peer->version), peer->latency, peer->speedup, peer->speedupError,
                       peer->tie);
}

std::string Evaluation::baselinesText() const {
    return speedBeside("the baselines", baseline, speedup, speedupError, tie);
}

std::string Evaluation::limitText() const {
    return limitSeconds && tuned.seconds <= nearLimit * *limitSeconds
               ? tw::limitText(tuned.seconds / *limitSeconds, threads)
               : "";
}

std::string Evaluation::verdictText() const {
    return concat("Measured whole", sizes.empty() ? "" : " at " + sizesText(), ": ", durationText(tuned.seconds), ", ",
                  peer ? peerText() + " and " : "", baselinesText(), ". ",
                  limitText().empty() ? "" : concat("That is ", limitText(), ". "), "The weights take ",
                  fileSizeText(weightBytes), ".");
}

std::string winnersKeyOf(const std::vector<Best>& bests) {
    std::vector<std::string> winners;
    for (const Best& best : bests) {
        if (!best.trial.baseline) {
            winners.push_back(concat(best.task.id, ' ', textOf(best.trial.config)));
        }
    }
    std::ranges::sort(winners);
    return shortHash(join(winners, "\n"));
}

const Evaluation* evaluationFor(const std::vector<Evaluation>& all, const std::vector<Run>& runs,
                                const RunConditions& conditions, const std::string& winnersKey) {
    const std::vector<Run> ordered = latestFirst(runs);
    const auto latest = std::ranges::find(ordered, conditions, &Run::conditions);
    const auto rankOf = [&](const Evaluation& one) { return std::pair(one.winnersKey == winnersKey, one.madeAt); };
    const Evaluation* found = nullptr;
    for (const Evaluation& one : all) {
        const auto run = std::ranges::find(runs, one.run.value_or(0), &Run::id);
        if (run != runs.end() && run->conditions == conditions && run->workload == latest->workload &&
            (found == nullptr || rankOf(one) > rankOf(*found))) {
            found = &one;
        }
    }
    return found;
}

EvaluationJson jsonOf(const Evaluation& result) {
    EvaluationJson json = {{"model", pathText(result.model)}, {"device", result.device},   {"cpu", result.cpu},
                           {"target", nameOf(result.target)}, {"threads", result.threads}, {"sizes", result.sizes},
                           {"rounds", result.rounds}};
    writeLatencies(result, json);
    json.update({{"speedup", result.speedup},
                 {"speedup_error", result.speedupError},
                 {"tie", result.tie},
                 {"limit_seconds", valueOrNull(result.limitSeconds)},
                 {"weight_bytes", result.weightBytes},
                 {"scratch_bytes", result.scratchBytes},
                 {"mix", valueOrNull(result.mix)},
                 {"run", valueOrNull(result.run)},
                 {"winners", result.winnersKey},
                 {"made_at", result.madeAt},
                 {"peers", EvaluationJson::array()},
                 {"layers", EvaluationJson::array()},
                 {"tolerance", result.tolerance},
                 {"outputs", EvaluationJson::array()},
                 {"first_difference", nullptr},
                 {"notices", transformed(result.notices, [](const Message& notice) { return notice.text(); })}});
    if (const std::optional<PeerTiming>& peer = result.peer) {
        json["peers"].push_back({{"name", "onnxruntime"},
                                 {"version", peer->version},
                                 {"seconds", peer->latency.seconds},
                                 {"seconds_error", peer->latency.error},
                                 {"speedup", peer->speedup},
                                 {"speedup_error", peer->speedupError},
                                 {"tie", peer->tie},
                                 {"error", valueOrNull(peer->error)}});
    }
    for (const LayerTiming& layer : result.layers) {
        json["layers"].push_back({{"name", layer.name},
                                  {"op", layer.op},
                                  {"task", layer.task.empty() ? EvaluationJson() : EvaluationJson(layer.task)},
                                  {"trial", valueOrNull(layer.trial)}});
        writeLatencies(layer, json["layers"].back());
    }
    for (const OutputCheck& output : result.outputs) {
        json["outputs"].push_back(
            {{"name", output.name},
             {"shape", output.shape},
             {"reference",
              output.error ? EvaluationJson(output.isAgainstPeer ? "onnxruntime" : "file") : EvaluationJson()},
             {"error", valueOrNull(output.error)},
             {"error_to_baseline", output.errorToBaseline},
             {"agrees", valueOrNull(output.agrees)}});
    }
    if (const std::optional<LayerDifference>& first = result.firstDifference) {
        json["first_difference"] = {{"name", first->name}, {"op", first->op}, {"error", first->error}};
    }
    return json;
}

std::optional<Evaluation> evaluationFrom(const std::string& text) {
    try {
        const EvaluationJson json = EvaluationJson::parse(text);
        Evaluation result{.model = pathFromText(json.at("model").get<std::string>()),
                          .cpu = json.at("cpu"),
                          .target = parseTarget(json.at("target").get<std::string>(), Os::Linux),
                          .threads = json.at("threads"),
                          .sizes = json.at("sizes").get<std::map<std::string, std::int64_t>>(),
                          .rounds = json.at("rounds"),
                          .speedup = json.at("speedup"),
                          .speedupError = json.at("speedup_error"),
                          .tie = json.at("tie"),
                          .weightBytes = json.at("weight_bytes"),
                          .scratchBytes = json.at("scratch_bytes"),
                          .tolerance = json.at("tolerance"),
                          .mix = optionalIn<std::int64_t>(json, "mix"),
                          .limitSeconds = optionalIn<double>(json, "limit_seconds"),
                          .device = json.at("device"),
                          .winnersKey = json.at("winners"),
                          .madeAt = std::clamp(json.at("made_at").get<double>(), 0.0, 1e11)};
        readLatencies(json, result);
        readLists(json, result);
        if (const EvaluationJson& first = json.at("first_difference"); !first.is_null()) {
            result.firstDifference = LayerDifference{first.at("name"), first.at("op"), errorIn(first, "error")};
        }
        return result;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace tw
