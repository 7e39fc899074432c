#pragma once

#include "engine/trial/build_function.h"
#include "engine/workloads/source/kernel_file.h"

// How a config of an own kernel becomes a compiler's input.
namespace tw {

/// The one file that is compiled. It includes the user's source, and exports `function`, which is the entry or the
/// reference, twice: under the entry's name with C linkage, and as tw_call, which takes any signature's arguments.
std::string wrapperSource(const KernelFile& kernel, const std::string& function);

/// Such as "void blur(float*, const float*, int32_t)", with the parameters' names in comments.
std::string prototypeOf(const KernelCall& call);

/// A whole float keeps its point.
std::string macroText(const KnobValue& value);

/// The macros that a config defines, in its order.
NamedTexts macrosOf(const Config& config, const KnobKinds& kinds);

/// The file's flags, with {KNOB} filled in, then those of the config's knobs.
std::vector<std::string> flagsOf(const std::vector<std::string>& flags, const Config& config, const KnobKinds& kinds);

/// The name or the absolute path of the compiler that builds the config. Empty for the settings' own.
std::string compilerOf(const KernelFile& kernel, const Config& config);

/// Writes the wrapper beside the module unless it is there. Throws WorkError if it cannot.
SourceBuild sourceBuildFor(const KernelFile& kernel, const std::string& function, const Config& config,
                           const Target& target, int threads, const std::filesystem::path& module);

/// The same code as members of the static library `name`.
SourceBuild forStaticLibrary(SourceBuild build, const KernelCall& call, const std::string& name);

/// Makes the paths in flags such as -I absolute, since a compiler does not run in their folder. Returns them.
std::vector<std::filesystem::path> anchorPaths(std::vector<std::string>& flags, const std::filesystem::path& folder);

} // namespace tw
