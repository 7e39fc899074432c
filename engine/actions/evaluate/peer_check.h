#pragma once

#include "engine/results/evaluation.h"
#include "engine/workloads/model/model_workers.h"

namespace tw {

struct Disagreement {
    Message message;
    /// Nothing if the layers could not be compared.
    std::optional<LayerDifference> firstLayer;
};

/// A model's outputs from ONNX Runtime with its graph optimisations off, to compare ours with. All must outlast it.
class PeerCheck {
public:
    /// Runs it, if the bench's device has it. Throws as the bench does, but not for a fault of ONNX Runtime's.
    PeerCheck(ModelBench& bench, const TunedModel& model, const graph::Integers& sizes,
              const std::vector<std::string>& inputs);

    /// Whether it could be loaded.
    bool isThere() const { return !version_.empty(); }
    const std::string& version() const { return version_; }
    /// Empty if it gave none. There is then a problem, unless the comparison is turned off.
    const std::vector<Tensor>& outputs() const { return outputs_; }
    const std::string& problem() const { return problem_; }

    /// Where an output differs by more than the tolerance, both run the model again with its layers as outputs.
    std::optional<Disagreement> compare(const std::vector<Tensor>& found, double tolerance);

private:
    TimedModels runBoth(const TunedModel& model, std::vector<ModelPass> passes);
    std::optional<LayerDifference> firstDifference(double tolerance);

    ModelBench& bench_;
    const TunedModel& model_;
    const graph::Integers& sizes_;
    const std::vector<std::string>& inputs_;
    std::string version_, problem_;
    std::vector<Tensor> outputs_;
};

std::vector<Tensor> outputTensors(const TunedModel& model, const graph::Integers& sizes, const ModelTimes& ran);

} // namespace tw
