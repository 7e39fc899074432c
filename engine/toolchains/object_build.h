#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/trial.h"

#include <functional>
#include <string>
#include <vector>

namespace tw {

/// A built-in operator on its way from Tunewright's generator to a module.
struct ObjectBuild {
    /// The object file's bytes.
    std::string object;
    /// Called only if the build function asks for {ir}.
    std::function<std::string()> ir;
    /// Tunewright's own linker, which needs no compiler. It writes the module from objects' bytes.
    std::function<void(const std::vector<std::string>& objects)> link;
    /// The knobs as its macros, the exports, the target and the module. It has no sources.
    SourceBuild job;
};

/// Writes the module, recording phase, command and log in `outcome`. Where the user's function wrote one object, that
/// replaces `build.object`, since it is the one to be timed. Throws WorkError.
void buildObject(const BuildFunction& function, ObjectBuild& build, Outcome& outcome);

} // namespace tw
