#include "engine/compiler/llvm/model_build.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"
#include "engine/trial/target_sets.h"

#include <fstream>
#include <map>
#include <memory>
#include <utility>

namespace tw {
namespace {

class Packers {
public:
    Packers(const network::KernelPlans& kernels, const std::filesystem::path& folder, const Target& target) {
        if (kernels.empty()) {
            return;
        }
        const Target host = hostTarget();
        SharedLink link{.target = host,
                        .output = folder / concat("packers-", nameOf(target), sharedLibrarySuffix(host.os))};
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
    explicit WeightsFile(const std::filesystem::path& path)
        : path_(path), stream_(path, std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc) {}

    /// Where the values lie: with those of an earlier set if they are the same, or else at the end. Fills up the last
    /// cache line.
    std::int64_t place(std::vector<float> values) {
        values.resize(static_cast<std::size_t>(roundUp(std::ssize(values), floatsPerCacheLine)));
        const Key key{values.size(), continuedChecksum(0, values)};
        if (const auto found = ofEarlierSets_.find(key);
            found != ofEarlierSets_.end() && holds(found->second, values)) {
            return found->second;
        }
        const std::int64_t offset = written_.floats;
        ofThisSet_.emplace(key, offset);
        stream_.seekp(offset * floatBytes);
        stream_.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * floatBytes);
        written_ = {offset + std::ssize(values), continuedChecksum(written_.checksum, values)};
        return offset;
    }

    void endSet() { ofEarlierSets_.merge(ofThisSet_); }

    WrittenWeights finish() {
        stream_.close();
        if (!stream_) {
            throw WorkError("cannot_write", concat("The weights cannot be written in ", path_.parent_path(),
                                                   "; check its permissions and the free space."));
        }
        return written_;
    }

private:
    /// A length and a checksum.
    using Key = std::pair<std::size_t, std::uint64_t>;
    static constexpr std::streamsize floatBytes = sizeof(float);

    bool holds(std::int64_t offset, const std::vector<float>& values) {
        std::string stored(values.size() * sizeof(float), '\0');
        stream_.seekg(offset * floatBytes);
        stream_.read(stored.data(), std::ssize(stored));
        return stored == std::string_view(reinterpret_cast<const char*>(values.data()), stored.size());
    }

    std::filesystem::path path_;
    std::fstream stream_;
    WrittenWeights written_;
    std::map<Key, std::int64_t> ofEarlierSets_, ofThisSet_;
};

/// A line of text, which makes the files of two exports differ even where their numbers are the same.
std::vector<float> headerOf(std::span<const PlannedModel> sets) {
    std::string identity;
    for (const PlannedModel& set : sets) {
        identity += set.request.name;
        for (const ModelKernel& kernel : set.request.kernels) {
            identity += concat(' ', kernel.spec, ' ', textOf(kernel.config));
        }
        for (const network::Step& step : set.program.steps) {
            identity += concat(' ', step.op);
        }
    }
    const TargetSets targets = transformed(sets, [](const PlannedModel& set) { return set.request.target; });
    constexpr std::size_t roomForTargets = 27;
    const std::string line =
        concat("Tunewright weights ", nameOf(targets).substr(0, roomForTargets), ' ', shortHash(identity), '\n');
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

void placeWeights(PlannedModel& set, const std::filesystem::path& workFolder, WeightsFile& file) {
    const network::Program& program = set.program;
    const graph::Model& model = set.model;
    const Packers packers(set.kernels, workFolder, set.request.target);
    for (network::BufferId id = 0; id < program.buffers.size(); ++id) {
        if (program.buffers[id].place == network::Buffer::Place::Weights) {
            set.memory.buffers[id] = file.place(wordsOf(model.graph, program.buffers[id]));
        }
    }
    for (std::size_t step = 0; step < program.steps.size(); ++step) {
        const network::KernelCall* call = program.steps[step].call();
        if (call != nullptr && call->lateConstants.empty()) {
            set.memory.packed[step] =
                file.place(packers.pack(set.kernels.at(specOf(call->ops.front())),
                                        graph::foldedConstants(model.graph, model.layers[call->layer])));
        }
    }
    file.endSet();
}

} // namespace

WrittenWeights writeWeights(std::span<PlannedModel> sets) {
    const BuildModel& first = sets.front().request;
    WeightsFile file(first.weights);
    file.place(headerOf(sets));
    for (PlannedModel& set : sets) {
        placeWeights(set, first.workFolder, file);
    }
    return file.finish();
}

} // namespace tw
