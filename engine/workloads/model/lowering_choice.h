#pragma once

#include "engine/compiler/graph/layer.h"
#include "engine/study/precision_tables.h"

// Between a search's layers and mixes, and what the compiler takes.
namespace tw {

/// The layers of a model that was loaded as it is, with each precision that they can have, and nothing measured.
std::vector<MixLayer> mixLayersOf(const graph::Model& model);

/// Whether what was measured of the one list can be said of the other.
bool areSameLayers(const std::vector<MixLayer>& one, const std::vector<MixLayer>& other);

/// Of the files beside the model that hold weights, which the model's own hash does not cover. Empty if there are none.
std::string externalWeightsHashOf(const graph::Graph& graph);

/// Empty if nothing is lowered.
PrecisionChoice choiceOfMix(const Precisions& precisions, const Calibration& calibration);

/// A position in the search's mixes. Throws InputError for a number that it lacks.
std::size_t positionOfMix(const PrecisionSearch& search, std::int64_t number);

} // namespace tw
