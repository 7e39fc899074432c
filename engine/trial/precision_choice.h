#pragma once

#include "engine/trial/operator.h"

#include <vector>

namespace tw {

/// What a model's float32 layers are lowered to. Both lists follow graph::Model::layers; empty, nothing is lowered.
struct PrecisionChoice {
    /// One for each layer makes an ordinary model. With several, the layer has steps for each, which all write the same
    /// output, so that one build can run any mix: see Step::variant.
    std::vector<std::vector<Precision>> layers;
    /// For a layer that is to be I8: the least value of each channel of its input, and then the greatest of each.
    std::vector<std::vector<float>> ranges;
    /// After its own outputs, the model gives those ranges for the call, for each layer that can be I8.
    bool observes = false;

    bool operator==(const PrecisionChoice&) const = default;
};

constexpr Precision lastOf(Precision /*kind*/) {
    return Precision::I8;
}

} // namespace tw
