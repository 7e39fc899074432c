#include "engine/compiler/llvm/model_build.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"

#include <fstream>
#include <memory>
#include <stdexcept>
#include <utility>

namespace tw {
namespace {

class Packers {
public:
    Packers(const network::KernelPlans& kernels, const std::filesystem::path& folder) {
        if (kernels.empty()) {
            return;
        }
        const Target host = hostTarget();
        SharedLink link{.target = host, .output = folder / concat("packers", sharedLibrarySuffix(host.os))};
        IrModule ir;
        for (const auto& [spec, plan] : kernels) {
            definePack(ir, plan, taskIdOf(plan.op), host);
            link.exports.push_back(taskIdOf(plan.op) + "_pack");
        }
        link.objects.push_back(compile(ir, host, Emit::Object));
        linkShared(link);
        library_ = std::make_unique<SharedLibrary>(link.output);
    }

    std::vector<float> pack(const Plan& plan, std::vector<std::vector<float>> values) const {
        std::vector<Tensor> constants;
        for (const TensorInfo& constant : constantsOf(plan.op)) {
            constants.push_back(tensorOfFloats({constant.type}, std::exchange(values[constants.size()], {})));
        }
        const auto addresses =
            transformed(constants, [](const Tensor& each) -> const void* { return each.bytes.data(); });
        std::vector<float> packed(static_cast<std::size_t>(plan.packed().size));
        library_->function<void(const void* const*, void*)>(taskIdOf(plan.op) + "_pack")(addresses.data(),
                                                                                         packed.data());
        return packed;
    }

private:
    std::unique_ptr<SharedLibrary> library_;
};

class WeightsFile {
public:
    explicit WeightsFile(const std::filesystem::path& path) : path_(path), stream_(path, std::ios::binary) {}

    /// Fills up the last cache line.
    void write(std::int64_t offset, std::vector<float> values) {
        if (offset != floats_) {
            throw std::logic_error("The weights are written in another order than was planned");
        }
        values.resize(static_cast<std::size_t>(roundUp(std::ssize(values), floatsPerCacheLine)));
        stream_.write(reinterpret_cast<const char*>(values.data()),
                      std::ssize(values) * std::streamsize{sizeof(float)});
        checksum_ = continuedChecksum(checksum_, values);
        floats_ += std::ssize(values);
    }

    std::uint64_t finish() {
        stream_.close();
        if (!stream_) {
            throw WorkError("cannot_write", concat("The weights cannot be written in ", path_.parent_path(),
                                                   "; check its permissions and the free space."));
        }
        return checksum_;
    }

private:
    std::filesystem::path path_;
    std::ofstream stream_;
    std::int64_t floats_ = 0;
    std::uint64_t checksum_ = 0;
};

/// A line of text, which makes the files of two exports differ even where their numbers are the same.
std::vector<float> headerOf(const BuildModel& request, const network::Program& program) {
    std::string identity = request.name;
    for (const ModelKernel& kernel : request.kernels) {
        identity += concat(' ', kernel.spec, ' ', textOf(kernel.config));
    }
    for (const network::Step& step : program.steps) {
        identity += concat(' ', step.op);
    }
    const std::string line = concat("Tunewright weights ", nameOf(request.target), ' ', shortHash(identity), '\n');
    std::vector<float> header(network::weightsHeaderFloats);
    line.copy(reinterpret_cast<char*>(header.data()), header.size() * sizeof(float));
    return header;
}

std::vector<float> wordsOf(const graph::Graph& graph, const network::Buffer& buffer) {
    graph::Constants constants(graph, graph::Constants::budgetForWeights);
    const std::string& bytes = buffer.source != graph::none ? constants.get(buffer.source).bytes : buffer.bytes;
    std::vector<float> words(static_cast<std::size_t>(roundUp(buffer.floats(), floatsPerCacheLine)));
    bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(float));
    return words;
}

} // namespace

std::uint64_t writeWeights(const PlannedModel& planned) {
    const auto& [request, model, program, kernels, memory] = planned;
    const Packers packers(kernels, request.workFolder);
    WeightsFile file(request.weights);
    file.write(0, headerOf(request, program));
    for (network::BufferId id = 0; id < program.buffers.size(); ++id) {
        if (program.buffers[id].place == network::Buffer::Place::Weights) {
            file.write(memory.buffers[id], wordsOf(model.graph, program.buffers[id]));
        }
    }
    for (std::size_t step = 0; step < program.steps.size(); ++step) {
        const network::KernelCall* call = program.steps[step].call();
        if (call != nullptr && call->lateConstants.empty()) {
            file.write(memory.packed[step],
                       packers.pack(kernels.at(specOf(call->ops.front())),
                                    graph::foldedConstants(model.graph, model.layers[call->layer])));
        }
    }
    return file.finish();
}

} // namespace tw
