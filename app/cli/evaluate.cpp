#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/actions/evaluate/evaluation.h"
#include "engine/base/error.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/shape.h"
#include "engine/results/mixes.h"

#include <QString>

#include <cmath>

namespace tw::cli {
namespace {

void addLatencies(Json& json, const Latency& baseline, const Latency& tuned, std::optional<double> estimatedSeconds) {
    json["baseline_seconds"] = baseline.seconds;
    json["baseline_error"] = baseline.error;
    json["tuned_seconds"] = tuned.seconds;
    json["tuned_error"] = tuned.error;
    json["estimated_seconds"] = orNull(estimatedSeconds);
}

Json evaluationJson(const Evaluation& result, const Json& notices) {
    Json json = {{"model", pathText(result.model)}, {"cpu", result.cpu},     {"target", nameOf(result.target)},
                 {"threads", result.threads},       {"sizes", result.sizes}, {"rounds", result.rounds}};
    addLatencies(json, result.baseline, result.tuned, result.estimatedSeconds);
    json.update({{"speedup", result.speedup},
                 {"speedup_error", result.speedupError},
                 {"tie", result.tie},
                 {"weight_bytes", result.weightBytes},
                 {"scratch_bytes", result.scratchBytes},
                 {"mix", orNull(result.mix)},
                 {"layers", Json::array()},
                 {"outputs", Json::array()},
                 {"notices", notices}});
    for (const LayerTiming& layer : result.layers) {
        json["layers"].push_back(
            {{"name", layer.name}, {"op", layer.op}, {"task", orNull(layer.task)}, {"trial", orNull(layer.trial)}});
        addLatencies(json["layers"].back(), layer.baseline, layer.tuned, layer.estimatedSeconds);
    }
    for (const OutputCheck& output : result.outputs) {
        json["outputs"].push_back({{"name", output.name},
                                   {"shape", output.shape},
                                   {"error", orNull(output.error)},
                                   {"error_to_baseline", output.errorToBaseline},
                                   {"agrees", orNull(output.agrees)}});
    }
    return json;
}

std::string latencyText(const Latency& latency) {
    return concat(timeText(latency.seconds), " ± ", shareText(latency.error / latency.seconds));
}

std::string errorText(std::optional<double> error) {
    return error ? QString::number(*error, 'g', 2).toStdString() : "-";
}

std::string layerTable(const std::vector<LayerTiming>& layers) {
    double total = 0;
    for (const LayerTiming& layer : layers) {
        total += layer.tuned.seconds;
    }
    Table table({"Layer", "Operators", "Task", ">Baseline", ">Tuned", ">Share"});
    for (const LayerTiming& layer : layers) {
        table.add({layer.name, layer.op, layer.task.empty() ? "-" : layer.task, latencyText(layer.baseline),
                   latencyText(layer.tuned), shareText(layer.tuned.seconds / total)});
    }
    return table.text();
}

std::string evaluationText(const Evaluation& result) {
    Table outputs({"Output", "Shape", ">Error to expected", ">To baseline", "Verdict"});
    for (const OutputCheck& output : result.outputs) {
        outputs.add({output.name, graph::textOf(output.shape), errorText(output.error),
                     errorText(output.errorToBaseline),
                     output.differs() ? "differs"
                     : output.agrees  ? "agrees"
                                      : "not checked"});
    }
    const std::string gain = concat(fixedText(result.speedup, 2), "x ± ", fixedText(result.speedupError, 2));
    return concat(layerTable(result.layers), '\n', outputs.text(), "\nBaseline   ", latencyText(result.baseline), //
                  "\nTuned      ", latencyText(result.tuned), ", ", result.tie ? "a tie" : gain,                  //
                  "\nEstimated  ", timeText(result.estimatedSeconds),                                             //
                  "\nMemory     ", fileSizeText(result.weightBytes), " of weights, ", fileSizeText(result.scratchBytes),
                  " of scratch\nMeasured in ", result.rounds, " rounds with ", countText(result.threads, "thread"),
                  " on ", printable(result.cpu), ", for ", nameOf(result.target),
                  result.sizes.empty() ? "" : ", at " + printable(result.sizesText()), ".\n");
}

double toleranceFrom(const std::string& text) {
    bool isNumber = false;
    const double tolerance = QString::fromStdString(text).toDouble(&isNumber);
    if (!isNumber || !std::isfinite(tolerance) || tolerance < 0) {
        throw InputError("bad_option", concat("--tolerance: '", text, "' is not a fraction such as 1e-4."));
    }
    return tolerance;
}

EvaluationRequest requestFrom(const Arguments& arguments) {
    if (!arguments.has("--study") && arguments.text("--model").empty()) {
        throw InputError("usage", "Name a study with --study; see tunewright-cli evaluate --help.");
    }
    const Settings settings = arguments.settings();
    EvaluationRequest request{ModelChoice{arguments.study(), arguments.path("--model"), arguments.threads()},
                              arguments.all("--input"), arguments.all("--expected")};
    request.choice.sizes = parseModelOptions(arguments.all("--dim"), arguments.all("--shape"));
    request.choice.mix = arguments.mix();
    request.seconds = settings.budget.seconds.value_or(request.seconds);
    if (arguments.has("--target")) {
        request.choice.target = parseTarget(arguments.text("--target"), hostTarget().os);
    }
    if (arguments.has("--tolerance")) {
        request.tolerance = toleranceFrom(arguments.text("--tolerance"));
    }
    return request;
}

ExitStatus evaluate(const Arguments& arguments) {
    EvaluationRequest request = requestFrom(arguments);
    catchInterrupts();
    request.choice.cancelled = [] { return interrupted() ? throw Interrupted() : false; };
    request.onStage = [](const std::string& stage) { printAside(stage + "\n"); };
    const Evaluation result = evaluateModel(request);
    const Json notices = printNotes(result.notices);
    arguments.answer(evaluationJson(result, notices), evaluationText(result));
    ExitStatus status = Done;
    for (const OutputCheck& output : result.outputs) {
        const bool wrong = output.error.value_or(0) > result.tolerance;
        if (output.differs()) {
            const double error = wrong ? *output.error : output.errorToBaseline;
            printWarning(
                concat("The output '", output.name, "' differs from ", wrong ? "the expected one" : "the baselines'",
                       std::isfinite(error) ? concat(" by ", errorText(error), " of its scale; --tolerance is ",
                                                     errorText(result.tolerance), ".")
                                            : ": one has a NaN or an infinity that the other lacks."));
        }
        status = wrong ? WorkFailed : status;
    }
    return status;
}

} // namespace

Command evaluateCommand() {
    using Kind = Parameter::Kind;
    std::vector<Parameter> parameters = {
        {"--study", "FILE", "The study. Without one, --model runs with its baselines"},
        {"--model", "FILE", "Where the model is now, or another with the same layers"},
        {"--mix", "N", "This mix of precisions, in place of the chosen one"},
        {"--input", "[NAME=]FILE", "An input as .npy or .pb; may be repeated (default: made up)", Kind::Repeated},
        {"--expected", "[NAME=]FILE", "An output to compare with; may be repeated", Kind::Repeated},
        {"--tolerance", "FRACTION",
         "The error allowed, as a fraction of the values' scale (default: 1e-4 for float32)"},
        {"--time", "DURATION", "How long to measure (default: 3s)"},
        {"--threads", "N", "Use the winners for this thread count (default: the latest run's)"},
        {"--target", "TARGET", "Use the winners for this instruction set (default: the latest run's)"}};
    const std::vector<Parameter> workload = workloadParameters();
    parameters.insert(parameters.end(), workload.begin() + 1, workload.end());
    return {"evaluate", "Run the whole model, with its baselines and as tuned",
            "--study resnet.tw --input image.npy --expected logits.npy", parameters, evaluate};
}

} // namespace tw::cli
