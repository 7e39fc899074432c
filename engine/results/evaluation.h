#pragma once

#include "engine/base/message.h"
#include "engine/results/best.h"

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>

// A measurement of a whole model: with its baselines, as tuned, and in ONNX Runtime.
namespace tw {

struct Latency {
    /// The median of the rounds.
    double seconds = 0;
    /// Half the width of its 95% confidence interval, in seconds.
    double error = 0;
};

/// One step of the compiled model, timed in its place among the others.
struct LayerTiming {
    /// Its node's name in the model.
    std::string name;
    /// The operators whose work it does, such as "Conv+Relu".
    std::string op;
    /// Empty for a layer that is no task.
    std::string task;
    /// The trial whose config it has; nothing for an untuned task, or no task.
    std::optional<std::int64_t> trial;
    Latency baseline, tuned;
    /// Its share of the estimate: for a task, its time when it was tuned alone.
    std::optional<double> estimatedSeconds;
};

/// Errors are those of errorBetween (output_error.h). Integers are equal, or have the error 1.
struct OutputCheck {
    std::string name;
    std::vector<std::int64_t> shape;
    /// Of the tuned model against the expected output, or else against ONNX Runtime's.
    std::optional<double> error;
    /// Of the tuned model against the one with the baselines.
    double errorToBaseline = 0;
    /// False if either is over the tolerance. Without a reference it is never true: both builds may be wrong alike.
    std::optional<bool> agrees;
    /// Whether `error` is against ONNX Runtime, which may itself be the one that is wrong.
    bool isAgainstPeer = false;

    bool differs() const { return agrees == false; }
};

/// ONNX Runtime, timed in turn with the tuned model.
struct PeerTiming {
    std::string version;
    Latency latency;
    /// Its time over the tuned model's.
    double speedup = 1, speedupError = 0;
    bool tie = true;
    /// The largest difference between an output and the tuned model's, over its largest value. Nothing if they were not
    /// compared.
    std::optional<double> error;
};

/// The first node whose result is not ONNX Runtime's.
struct LayerDifference {
    std::string name, op;
    double error = 0;
};

struct Evaluation {
    std::filesystem::path model;
    std::string cpu;
    Target target;
    int threads = 1;
    /// The open sizes that it was run with.
    std::map<std::string, std::int64_t> sizes;
    int rounds = 0;
    Latency baseline, tuned;
    /// From the rounds, pair by pair, with half the width of its 95% confidence interval.
    double speedup = 1, speedupError = 0;
    /// The two cannot be told apart.
    bool tie = true;
    /// The estimate that tuning shows. Nothing while a task has no correct trial, and with open sizes.
    std::optional<double> estimatedSeconds;
    /// Of the tuned model.
    std::int64_t weightBytes = 0, scratchBytes = 0;
    /// In the order in which they run.
    std::vector<LayerTiming> layers;
    std::vector<OutputCheck> outputs;
    std::vector<Message> notices;
    double tolerance = 0;
    /// The number of the mix of precisions, if the study has any.
    std::optional<std::int64_t> mix;
    std::optional<PeerTiming> peer;
    std::optional<LayerDifference> firstDifference;
    /// The least time that the cores allow its kernels, where that is known.
    std::optional<double> limitSeconds;

    std::string device = RunConditions().device;
    /// The run whose model and conditions it has. Nothing if it has those of none, as on another machine.
    std::optional<std::int64_t> run;
    std::string winnersKey;
    /// Unix time.
    double madeAt = 0;

    /// Such as "1.82x ± 0.03 the speed of ONNX Runtime 1.22.0 (43.0 ms)". It needs a peer.
    std::string peerText() const;
    /// Such as "1.04x ± 0.01 the speed of the baselines (24.8 ms)".
    std::string baselinesText() const;
    /// Such as "within 8% of this core's limit". Empty unless it is that near.
    std::string limitText() const;
    /// All of those, with the time and the size of the weights, as sentences.
    std::string verdictText() const;

    /// Such as "batch=1, length=16".
    std::string sizesText() const {
        return join(sizes, ", ", [](const auto& size) { return concat(size.first, '=', size.second); });
    }
};

/// A model that takes at most this times what its cores allow has little left to gain.
inline constexpr double nearLimit = 1.1;

/// For a time that is this many times the limit.
std::string limitText(double ratio, int threads);

/// Equal for equal configs, whatever the numbers of their trials.
std::string winnersKeyOf(const std::vector<Best>& bests);

/// Of the evaluations of the latest workload under these conditions, the latest that has these winners, or else the
/// latest. Null if there is none.
const Evaluation* evaluationFor(const std::vector<Evaluation>& all, const std::vector<Run>& runs,
                                const RunConditions& conditions, const std::string& winnersKey);

/// As `evaluate --json` prints it, and as a study keeps it.
nlohmann::ordered_json jsonOf(const Evaluation& evaluation);
/// Nothing for text that is no such JSON.
std::optional<Evaluation> evaluationFrom(const std::string& json);

} // namespace tw
