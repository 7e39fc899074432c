// What a kernel file says of an OpenCL or CUDA kernel, beyond what it says of any.
#pragma once

#include "engine/trial/messages/build_messages.h"
#include "engine/workloads/source/scalars.h"

namespace tw {

struct KernelFile;

/// Expressions of knobs and scalars.
struct LaunchRules {
    std::vector<std::string> problem;
    std::vector<std::string> block;
    std::vector<std::string> perBlock;
    /// Bytes, as in Launch::shared.
    std::vector<std::pair<int, std::string>> shared;
};

struct GpuKernelFile {
    GpuApi api = GpuApi::OpenCl;
    /// As written, so with any namespace and template arguments.
    std::string entry;
    LaunchRules launch;
    /// The C or C++ file of the reference; empty if that is a kernel.
    std::filesystem::path referenceSource;
};

/// Throws python::ExpressionError, which quotes the expression.
LaunchSize launchSizeOf(const std::string& expression, const Config& config, const Scalars& scalars,
                        std::int64_t least = 1);
Launch launchOf(const LaunchRules& rules, const Config& config, const Scalars& scalars);

/// The config's macros, then the source with the user's headers in their places. Each line keeps its file and number.
/// Throws InputError.
std::string wholeSourceOf(const KernelFile& kernel, const Config& config);

/// Of the entry or of the reference kernel. A launch that cannot be worked out is the build's `mistake`.
GpuBuild gpuBuildFor(const KernelFile& kernel, const std::string& function, const Config& config);

/// The reference, as a kernel in C of its own.
KernelFile hostReferenceOf(const KernelFile& kernel);

} // namespace tw
