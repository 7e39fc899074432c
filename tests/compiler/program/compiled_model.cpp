#include "tests/compiler/program/compiled_model.h"

#include "engine/actions/evaluate/tensor_files.h"
#include "engine/base/platform/host.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/llvm/model_build.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/trial/element_bytes.h"
#include "resources/export/tw_thread_pool.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <random>

namespace tw::test {

CompiledModel::CompiledModel(TunedModel tuned, std::optional<Isa> stepsIsa) : model(std::move(tuned)) {
    BuildModel request = model.buildWith(&TunedTask::tuned);
    request.target.isa = stepsIsa.value_or(model.target.isa);
    request.name = "net";
    request.workFolder = folder_.path();
    request.weights = folder_.path() / "net.weights";
    request.sharedLibrary = folder_.path() / concat("net", sharedLibrarySuffix(model.target.os));
    built = buildModel(request, model.target);
    library_.emplace(request.sharedLibrary);
    weights_.resize(static_cast<std::size_t>(built.weightBytes), 64);
    std::ranges::copy(bytesOf(request.weights), reinterpret_cast<char*>(weights_.bytes().data()));
}

std::vector<Tensor> CompiledModel::run(const NamedTensors& inputs) {
    const network::Program& program = model.program;
    std::map<std::string, std::int64_t> given;
    for (const network::ModelTensor& input : program.inputs) {
        addSizesIn({{}, inputs.at(input.name)}, input, given);
    }
    const graph::Integers sizes = completedSizes(program, given);

    std::deque<Buffer> buffers;
    const auto add = [&](const std::string& name, std::size_t bytes, std::size_t alignment) {
        buffers.emplace_back(name).resize(bytes, alignment);
        buffers.back().fillWithPoison();
        return reinterpret_cast<char*>(buffers.back().bytes().data());
    };
    std::vector<Tensor> outputs;
    std::vector<void*> written;
    for (const network::ModelTensor& output : program.outputs) {
        graph::Integers shape(graph::maxRank);
        const auto shapeOf = library_->function<int(const std::int64_t*, int, std::int64_t*)>("net_output_shape");
        shape.resize(std::max(0, shapeOf(sizes.data(), static_cast<int>(outputs.size()), shape.data())));
        const Tensor& tensor = outputs.emplace_back(Tensor{{output.type, shape}});
        written.push_back(add(output.name, tensor.elements() * tw::bytesOf(tensor.type), tw::bytesOf(tensor.type)));
    }
    const std::vector<const void*> read =
        transformed(program.inputs, [&](const network::ModelTensor& input) -> const void* {
            const std::string& bytes = inputs.at(input.name).bytes;
            char* const first = add(input.name, bytes.size(), std::max<std::size_t>(1, tw::bytesOf(input.type)));
            std::ranges::copy(bytes, first);
            return first;
        });
    const std::unique_ptr<tw_threads, void (*)(tw_threads*)> threads(tw_thread_pool_create(std::min(2, model.threads)),
                                                                     tw_thread_pool_destroy);
    void* const scratch = add("scratch", static_cast<std::size_t>(built.scratchBytes), 64);
    const auto call = [&](auto... first) {
        using Run = int(decltype(first)..., const void* const*, void* const*, const void*, void*, const tw_threads*);
        return library_->function<Run>(concat("net", runSuffixOf(program)))(
            first..., read.data(), written.data(), weights_.bytes().data(), scratch, threads.get());
    };
    status = sizes.empty() ? call() : call(sizes.data());
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        buffers[index].checkMargins();
        if (index < outputs.size()) {
            outputs[index].bytes = viewOf(buffers[index].bytes());
        }
    }
    return outputs;
}

TunedModel withRandomConfigs(const ModelChoice& choice, unsigned seed) {
    std::mt19937 random(seed);
    TunedModel model = readTunedModel(choice);
    for (TunedTask& task : model.tasks) {
        const Space space = scheduleSpace(parseOperator(task.task.spec), {model.target, model.threads});
        std::optional<Point> point;
        while (!point) {
            point = space.repaired(transformed(
                space.knobs, [&](const Knob& knob) { return static_cast<int>(random() % knob.values.size()); }));
        }
        task.tuned.config = space.configAt(*point);
    }
    return model;
}

Tensor noiseOf(const graph::Integers& shape, unsigned seed) {
    std::mt19937 random(seed);
    Tensor tensor{{ElementType::F32, shape}};
    while (tensor.size() < tensor.elements()) {
        tensor.appendReal(static_cast<double>(random() % 2001) / 1000 - 1);
    }
    return tensor;
}

std::vector<Isa> everyWidth() {
    return hostTarget().isa == Isa::Neon ? std::vector{Isa::Neon} : std::vector{Isa::Sse2, Isa::Avx2, Isa::Avx512};
}

std::vector<Floats> floatsOf(const std::vector<Tensor>& tensors) {
    return transformed(tensors, &Tensor::floats);
}

std::vector<Floats> runCompiled(const ModelChoice& choice, const NamedTensors& inputs, std::optional<Isa> stepsIsa) {
    return floatsOf(CompiledModel(choice, stepsIsa).run(inputs));
}

std::vector<Floats> runCompiled(const TextModel& model) {
    return runCompiled({.model = model.path()}, model.tensors());
}

std::vector<Floats> runFolded(const TextModel& model) {
    return runFolded(model.path(), model.tensors());
}

std::vector<Floats> runFolded(const std::filesystem::path& model, const NamedTensors& inputs) {
    return floatsOf(foldedOutputs(model, inputs));
}

std::vector<Tensor> foldedOutputs(const std::filesystem::path& model, const NamedTensors& inputs,
                                  const ModelOptions& options) {
    graph::Graph graph = graph::loadModel(model, options).graph;
    for (graph::Value& value : graph.values) {
        value.constant = true;
    }
    for (const graph::ValueId id : graph.inputs) {
        graph::Value& input = graph.values[id];
        input.store({TensorType{input.type, graph::fixedSizes(*input.shape)}, input.name, inputs.at(input.name).bytes});
    }
    graph::Constants constants(graph, graph::Constants::budgetForWeights);
    return transformed(graph.outputs, [&](graph::ValueId id) { return constants.get(id); });
}

QString differenceBetweenTensors(const std::vector<Tensor>& found, const std::vector<Tensor>& expected,
                                 double tolerance) {
    const auto describe = [](const Tensor& tensor) {
        return concat(longNameOf(tensor.type), ' ', graph::textOf(tensor.shape));
    };
    if (join(found, ", ", describe) != join(expected, ", ", describe)) {
        return QString::fromStdString(
            concat("The outputs are ", join(found, ", ", describe), ", not ", join(expected, ", ", describe)));
    }
    for (std::size_t output = 0; output < found.size(); ++output) {
        if (!isFloat(found[output].type) && found[output].bytes != expected[output].bytes) {
            return "Integers differ. " + differenceBetween(floatsOf(found), floatsOf(expected), 0);
        }
    }
    return differenceBetween(floatsOf(found), floatsOf(expected), tolerance);
}

QString differenceBetween(const std::vector<Floats>& found, const std::vector<Floats>& expected, double tolerance) {
    if (!std::ranges::equal(found, expected, {}, &Floats::size, &Floats::size)) {
        return "The outputs have other sizes.";
    }
    for (std::size_t output = 0; output < found.size(); ++output) {
        float largest = 0;
        for (const float value : expected[output]) {
            largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
        }
        for (std::size_t index = 0; index < found[output].size(); ++index) {
            const float one = found[output][index];
            const float other = expected[output][index];
            if (one != other && !(std::abs(one - other) <= tolerance * largest) &&
                !(std::isnan(one) && std::isnan(other))) {
                return QString::fromStdString(concat("Output ", output, " has ", one, " at ", index, ", not ", other));
            }
        }
    }
    return {};
}

} // namespace tw::test
