#pragma once

#include "engine/compiler/model.h"

namespace tw {
namespace network {

struct Program;
struct Step;

/// About how long a step takes at its largest sizes, without the kernel that it calls.
double estimatedSeconds(const Program& program, const Step& step, int threads);

} // namespace network

/// About how long the layers that are no tasks take in one pass of the compiled model, from the work that they do.
/// Zero for a model that cannot be read or compiled whole. It takes about as long as listing the model's tasks.
double otherLayersSeconds(const std::filesystem::path& model, const ModelOptions& options, int threads);

} // namespace tw
