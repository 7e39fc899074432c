#include "engine/actions/evaluate/export_check.h"

#include "engine/actions/evaluate/peer_check.h"
#include "engine/base/platform/onnx_runtime_library.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/trial/blas.h"
#include "engine/trial/byte_products.h"
#include "engine/tuning/run_terms.h"
#include "engine/workloads/model/model_evaluation.h"
#include "engine/workloads/picks.h"

#include <algorithm>

namespace tw {

std::optional<Message> compareExport(const Library& library, const std::string& name,
                                     const std::filesystem::path& folder, ModelChoice choice,
                                     const std::filesystem::path& settingsFile,
                                     const std::function<void(const std::string&)>& onStage) {
    TargetSets sets = library.sets.empty() ? TargetSets{library.target} : library.sets;
    std::erase_if(sets, [](const Target& set) { return !canRun(withByteProducts(hostTarget()), set); });
    if (sets.empty()) {
        return std::nullopt;
    }
    if (!library.sets.empty()) {
        choice.target = sets.back();
        choice.chosen = picksTunedFor(sets.back(), choice.chosen);
    }
    try {
        BenchPlan plan = benchPlanFor({.settingsFile = settingsFile});
        // The name comes from the study, which must not choose what is loaded.
        if (!library.blas.empty() && library.blas != blasOn(library.target.os, plan.tools.blasLibrary)) {
            return Message("The outputs were not compared, since the settings do not name ", library.blas,
                           " as blas_library.");
        }
        if (!findOnnxRuntime(plan.tools.onnxRuntime)) {
            return std::nullopt;
        }
        const TunedModel model = readTunedModel(choice);
        const graph::Integers sizes = completedSizes(model.program);
        requireRoomToTime(model, sizes);
        const std::vector<std::string> inputs = madeUpInputs(model.program, sizes);
        ModelBench bench(watcherOf(choice), onStage, std::move(plan));
        PeerCheck peer(bench, model, sizes, inputs);
        if (peer.outputs().empty()) {
            return Message("The outputs were not compared. ", peer.problem());
        }
        const ModelPass exported{folder / LibraryLayout(name, model.target.os).sharedLibrary,
                                 folder / (name + ".weights")};
        const TimedModels ran =
            bench.run(model, {.passes = {exported}, .name = name, .inputs = inputs, .sizes = sizes});
        const auto disagreement =
            peer.compare(outputTensors(model, sizes, ran.passes.at(0)), toleranceToFloat32(model));
        return disagreement
                   ? Message("On made-up inputs, the library and ", peerName, " disagree. ", disagreement->message)
                   : Message("On made-up inputs, the library's outputs agree with those of ", peerName, ' ',
                             peer.version(), ".");
    } catch (const Error& error) {
        if (error.code() == "cancelled") {
            throw;
        }
        return Message("The outputs were not compared. ", error.message());
    }
}

} // namespace tw
