#pragma once

#include "engine/trial/mix.h"

#include <functional>

// Which precisions to measure. The same figures give the same questions, so a search that is begun again finds its
// answers in the study.
namespace tw {

struct VariantPlace {
    std::size_t layer = 0;
    Precision precision = Precision::F32;
};

/// Those that save enough time for their sensitivity to matter, the largest saving first.
std::vector<VariantPlace> promisingVariants(const std::vector<MixLayer>& layers);

/// Each layer has that precision if it can, and otherwise float32.
Precisions uniformMix(const std::vector<MixLayer>& layers, Precision precision);

/// Over float32, in seconds, as the layers' own times predict it.
double savingOf(const std::vector<MixLayer>& layers, const Precisions& precisions);

/// Asks for the errors of mixes from float32 to the fastest, and then of ones ever nearer the limit. It lowers a layer
/// only to a variant that has a sensitivity.
void climbLadder(const std::vector<MixLayer>& layers, double errorLimit,
                 const std::function<double(const Precisions&)>& errorOf);

} // namespace tw
