#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/actions/evaluate/evaluation.h"
#include "engine/base/error.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/shape.h"
#include "engine/results/mixes.h"
#include "engine/study/evaluations.h"
#include "engine/trial/messages/model_messages.h"

#include <QDateTime>

#include <cmath>

namespace tw::cli {
namespace {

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
    Table outputs({"Output", "Shape", ">Error to expected", ">To baseline", "Expected from", "Verdict"});
    for (const OutputCheck& output : result.outputs) {
        outputs.add({output.name, graph::textOf(output.shape), errorText(output.error),
                     errorText(output.errorToBaseline),
                     !output.error          ? "-"
                     : output.isAgainstPeer ? peerName
                                            : "a file",
                     output.differs() ? "differs"
                     : output.agrees  ? "agrees"
                                      : "not checked"});
    }
    const std::string gain = concat(fixedText(result.speedup, 2), "x ± ", fixedText(result.speedupError, 2));
    const std::string peer = result.peer ? "\nThat is    " + printable(result.peerText()) : "";
    return concat(layerTable(result.layers), '\n', outputs.text(), "\nBaseline   ", latencyText(result.baseline), //
                  "\nTuned      ", latencyText(result.tuned), ", ", result.tie ? "a tie" : gain, peer,            //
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
    request.device = settings.options.device;
    request.settingsFile = arguments.path("--settings");
    if (arguments.has("--target")) {
        request.choice.target = parseTarget(arguments.text("--target"), hostTarget().os);
    }
    if (arguments.has("--tolerance")) {
        request.tolerance = toleranceFrom(arguments.text("--tolerance"));
    }
    return request;
}

ExitStatus listEvaluations(const Arguments& arguments) {
    const std::vector<Evaluation> all = evaluationsOf(Study(arguments.study()));
    Table table(
        {"Made", "Device", "Target", ">Threads", "Sizes", ">Baseline", ">Tuned", concat('>', peerName), ">Weights"});
    for (const Evaluation& one : all) {
        table.add({QDateTime::fromSecsSinceEpoch(std::llround(one.madeAt)).toString("yyyy-MM-dd HH:mm").toStdString(),
                   one.device, nameOf(one.target), concat(one.threads), one.sizes.empty() ? "-" : one.sizesText(),
                   latencyText(one.baseline), latencyText(one.tuned), one.peer ? latencyText(one.peer->latency) : "-",
                   fileSizeText(one.weightBytes)});
    }
    arguments.answer(transformed(all, [](const Evaluation& one) { return jsonOf(one); }),
                     all.empty() ? "No evaluations.\n" : table.text());
    return Done;
}

ExitStatus evaluate(const Arguments& arguments) {
    EvaluationRequest request = requestFrom(arguments);
    if (arguments.has("--list")) {
        return listEvaluations(arguments);
    }
    catchInterrupts();
    request.choice.cancelled = [] { return interrupted() ? throw Interrupted() : false; };
    request.onStage = [](const std::string& stage) { printAside(stage + "\n"); };
    const Evaluation result = evaluateModel(request);
    printNotes(result.notices);
    arguments.answer(jsonOf(result), evaluationText(result));
    ExitStatus status = Done;
    for (const OutputCheck& output : result.outputs) {
        // A notice tells of a disagreement with ONNX Runtime, in which either may be wrong.
        const bool wrong = !output.isAgainstPeer && output.error.value_or(0) > result.tolerance;
        if (wrong || output.errorToBaseline > result.tolerance) {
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
        {"--expected", "[NAME=]FILE", "An output to compare with; may be repeated (default: ONNX Runtime's)",
         Kind::Repeated},
        {"--tolerance", "FRACTION",
         "The error allowed, as a fraction of the values' scale (default: 1e-4 for float32)"},
        {"--time", "DURATION", "How long to measure (default: 3s)"},
        {"--threads", "N", "Use the winners for this thread count (default: the latest run's)"},
        {"--target", "TARGET", "Use the winners for this instruction set (default: the latest run's)"},
        {"--device", "KEY", "Run on this device of the settings file (default: local)"},
        {"--settings", "FILE", "A settings file that names devices, or ONNX Runtime"},
        {"--list", "", "Show the evaluations that the study holds, and measure nothing", Kind::Flag}};
    const std::vector<Parameter> workload = workloadParameters();
    parameters.insert(parameters.end(), workload.begin() + 1, workload.end());
    return {"evaluate", "Run the whole model, with its baselines, as tuned and in ONNX Runtime",
            "--study resnet.tw --input image.npy --expected logits.npy", parameters, evaluate};
}

} // namespace tw::cli
