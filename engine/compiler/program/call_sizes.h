#pragma once

#include "engine/compiler/program/program.h"

// One call of a model with open sizes. `sizes` has a value for each, in the order of Program::openSizes.
namespace tw::network {

/// Of the exported function that runs it.
inline const char* runSuffixOf(const Program& program) {
    return program.openSizes.empty() ? "_run" : "_run_sized";
}

std::int64_t valueAt(const Size& size, const Integers& sizes);
TensorType typeAt(const ModelTensor& tensor, const Integers& sizes);

/// Completes the given sizes with ones from the middle of their ranges, moved where the model's conditions need it.
Integers completedSizes(const Program& program, const std::map<std::string, std::int64_t>& given = {});

/// Such as "batch=1, length=16".
std::string sizesText(const Program& program, const Integers& sizes);

} // namespace tw::network
