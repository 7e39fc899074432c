#include "tests/compiler/program/compiled_model.h"

#include "engine/base/platform/shared_library.h"
#include "engine/base/platform/work_folder.h"
#include "engine/compiler/llvm/model_build.h"
#include "engine/runner/buffer.h"
#include "engine/runner/kernel.h"
#include "engine/workloads/model/model_workers.h"
#include "engine/workloads/model/tuned_model.h"
#include "resources/export/tw_thread_pool.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>

namespace tw::test {

std::vector<Floats> runCompiled(const ModelChoice& choice, const NamedTensors& inputs, std::optional<Isa> stepsIsa) {
    const TunedModel model = readTunedModel(choice);
    const WorkFolder folder;
    BuildModel request = model.buildWith(&TunedTask::tuned);
    request.target.isa = stepsIsa.value_or(model.target.isa);
    request.name = "net";
    request.workFolder = folder.path();
    request.weights = folder.path() / "net.weights";
    request.sharedLibrary = folder.path() / concat("net", sharedLibrarySuffix(model.target.os));
    const BuiltModel built = buildModel(request, model.target);

    std::deque<Buffer> buffers;
    const auto add = [&](const std::string& name, std::int64_t bytes, std::size_t alignment) {
        buffers.emplace_back(name).resize(static_cast<std::size_t>(bytes), alignment);
        buffers.back().fillWithPoison();
        return buffers.back().floats().data();
    };
    std::vector<void*> written;
    written.reserve(model.program.outputs.size());
    for (const TensorInfo& output : model.program.outputs) {
        written.push_back(add(output.name, 4 * output.elements(), 4));
    }
    std::vector<const void*> read;
    for (const TensorInfo& input : model.program.inputs) {
        read.push_back(add(input.name, 4 * input.elements(), 4));
        std::ranges::copy(inputs.at(input.name).floats(), buffers.back().floats().begin());
    }
    auto* packed = reinterpret_cast<char*>(add("weights", built.weightBytes, 64));
    std::ranges::copy(bytesOf(request.weights), packed);

    const SharedLibrary library(request.sharedLibrary);
    const std::unique_ptr<tw_threads, void (*)(tw_threads*)> threads(tw_thread_pool_create(std::min(2, model.threads)),
                                                                     tw_thread_pool_destroy);
    library.function<Kernel::Run>("net_run")(read.data(), written.data(), packed,
                                             add("scratch", built.scratchBytes, 64), threads.get());
    std::vector<Floats> outputs;
    for (const Buffer& buffer : buffers) {
        buffer.checkMargins();
        if (outputs.size() < written.size()) {
            outputs.emplace_back(buffer.floats().begin(), buffer.floats().end());
        }
    }
    return outputs;
}

std::vector<Floats> runCompiled(const TextModel& model) {
    return runCompiled({.model = model.path()}, model.tensors());
}

std::vector<Floats> runFolded(const TextModel& model) {
    return runFolded(model.path(), model.tensors());
}

std::vector<Floats> runFolded(const std::filesystem::path& model, const NamedTensors& inputs) {
    graph::Graph graph = graph::loadModel(model).graph;
    for (graph::Value& value : graph.values) {
        value.constant = true;
    }
    for (const graph::ValueId id : graph.inputs) {
        graph::Value& input = graph.values[id];
        input.store({{input.type, *input.shape}, input.name, inputs.at(input.name).bytes});
    }
    graph::Constants constants(graph, graph::Constants::budgetForWeights);
    std::vector<Floats> outputs;
    outputs.reserve(graph.outputs.size());
    for (const graph::ValueId id : graph.outputs) {
        outputs.push_back(constants.get(id).floats());
    }
    return outputs;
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
