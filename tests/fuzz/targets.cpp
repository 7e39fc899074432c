#include "tests/fuzz/targets.h"

#include "engine/actions/evaluate/tensor_files.h"
#include "engine/base/text.h"
#include "engine/compiler/model.h"
#include "engine/interchange/log_reader.h"
#include "engine/workloads/model/samples.h"
#include "engine/workloads/source/expression.h"
#include "tests/fuzz/checks.h"

#include <QTemporaryDir>

#include <cmath>
#include <fstream>
#include <map>
#include <utility>

namespace tw::fuzz {
namespace {

namespace fs = std::filesystem;

void requireReadsBack(const std::string& spec) {
    requireReadsAgain(spec, [&] { require(specOf(parseOperator(spec)) == spec, "the same again: " + spec); });
}

Verdict readOperator(std::string_view bytes) {
    return verdictOf([&] {
        const Operator op = parseOperator(bytes);
        requireReadsBack(specOf(op));
        require(flopOf(op) > 0 && outputOf(op).elements() > 0, "an operator computes something");
    });
}

Verdict readModel(std::string_view bytes) {
    const fs::path file = fileWith("model.onnx", bytes);
    return verdictOf([&] {
        ModelOptions options;
        for (const std::string& name : missingDimensions(inputsOfModel(file))) {
            // About half of the models get ranges.
            options.dims[name] = bytes.size() % 2 == 0 ? SizeRange(16) : SizeRange(1, 16);
        }
        for (const Task& task : tasksOfModel(file, options).tasks) {
            requireReadsBack(task.spec);
        }
    });
}

Verdict readSamples(std::string_view bytes) {
    const fs::path file = fileWith("samples.npz", bytes);
    return verdictOf([&] {
        const network::Program program{.inputs = {{"ids", ElementType::I64, {2}}, {"x", ElementType::F32, {2, 3}}}};
        for (const Sample& sample : samplesFor(readSampleFile(file), program).all) {
            require(sample.at(0).size() == 16 && sample.at(1).size() == 24, "a sample has its inputs' bytes");
        }
    });
}

/// A .npy file, or else an ONNX tensor.
Verdict readTensor(std::string_view bytes) {
    const fs::path file = fileWith("tensor.pb", bytes);
    return verdictOf([&] {
        const auto files = readTensorFiles({pathText(file)}, {{"x", ElementType::I64, {2, 3}}}, "input");
        const Tensor values = valuesFor(files.at(0).value(), "x", {ElementType::I64, {2, 3}}, "input");
        require(values.bytes.size() == 48, "the values have the input's bytes");
    });
}

Verdict readExpression(std::string_view bytes) {
    const python::List values = {std::int64_t{7}, -0.5, std::string("text")};
    return verdictOf<python::ExpressionError>([&] {
        const python::Expression expression(bytes, {"x", "y", "s"});
        python::isTrue(expression.evaluate([&](std::size_t name) -> const python::Value& { return values.at(name); }));
    });
}

void checkRecord(const LogTask& task, const Trial& trial) {
    require(trial.outcome.ok() == trial.seconds.has_value(), "a success has a time, and a failure has none");
    require(!trial.seconds || (std::isfinite(*trial.seconds) && *trial.seconds > 0), "a time is positive");
    require(std::isfinite(trial.finishedAt) && task.flop.value_or(1) > 0, "dates and counts are sound");
    if (task.counterpart) {
        requireReadsBack(specOf(*task.counterpart));
    }
}

/// The file grows once while it is read, as a running tuner's does.
Verdict readLog(std::string_view format, std::string_view bytes) {
    bool otherFormat = false;
    std::int64_t line = 1;
    const auto check = [&](const LogTask& task, LogRecord& record, std::string_view /*text*/) {
        otherFormat = otherFormat || task.format != format;
        require(record.line >= std::exchange(line, record.line), "records come in the file's order");
        checkRecord(task, record.trial);
    };
    const Verdict verdict = verdictOf([&] {
        LogProblems problems;
        LogReader reader(fileWith("log", ""), problems, check);
        for (const std::string_view half : {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2)}) {
            fileWith("log", half, std::ios::app);
            while (reader.readSome()) {
            }
        }
        reader.readAll();
    });
    return otherFormat ? Verdict::OtherFormat : verdict;
}

} // namespace

fs::path fileWith(const char* name, std::string_view bytes, std::ios::openmode mode) {
    static const QTemporaryDir folder;
    fs::path path = pathFromText(folder.filePath(name).toStdString());
    std::ofstream file(path, std::ios::binary | mode);
    require((file << bytes).flush().good(), "the temporary folder takes files");
    return path;
}

std::vector<std::string> partsOf(std::string_view bytes, std::size_t count) {
    constexpr std::string_view divider = "\n----\n";
    std::vector<std::string> parts(count);
    for (std::string& part : parts) {
        part = bytes.substr(0, bytes.find(divider));
        bytes.remove_prefix(std::min(bytes.size(), part.size() + divider.size()));
    }
    return parts;
}

Target targetNamed(std::string_view name) {
    static const std::map<std::string_view, Target> targets = {
        {"onnx", readModel},
        {"autotvm", [](std::string_view bytes) { return readLog("autotvm", bytes); }},
        {"auto_scheduler", [](std::string_view bytes) { return readLog("auto_scheduler", bytes); }},
        {"meta_schedule", [](std::string_view bytes) { return readLog("metaschedule", bytes); }},
        {"kernel_tuner", [](std::string_view bytes) { return readLog("kernel_tuner", bytes); }},
        {"t4", [](std::string_view bytes) { return readLog("t4", bytes); }},
        {"ktt", [](std::string_view bytes) { return readLog("ktt", bytes); }},
        {"kernel_file", fuzzKernelFile},
        {"t1_kernel", fuzzT1Kernel},
        {"kernel_form", fuzzKernelForm},
        {"source", fuzzSource},
        {"program_output", fuzzProgramOutput},
        {"diagnostics", fuzzDiagnostics},
        {"redaction", fuzzRedaction},
        {"assembly", fuzzAssembly},
        {"sanitizer", fuzzSanitizer},
        {"module", fuzzModule},
        {"stored_text", fuzzStoredText},
        {"option_value", fuzzOptionValue},
        {"settings", fuzzSettings},
        {"control", fuzzControl},
        {"filter", fuzzFilter},
        {"tensor", readTensor},
        {"samples", readSamples},
        {"expression", readExpression},
        {"operator", readOperator},
        {"protocol", readFrames},
    };
    const auto found = targets.find(name);
    return found == targets.end() ? nullptr : found->second;
}

} // namespace tw::fuzz
