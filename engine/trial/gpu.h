// A GPU, and a kernel's way onto it, as plain data. An OpenCL device counts as one even if it is the CPU.
#pragma once

#include "engine/trial/build_function.h"

#include <functional>
#include <optional>

namespace tw {

enum class GpuApi { OpenCl, Cuda };

/// "opencl" or "cuda".
std::string_view nameOf(GpuApi api);
/// "OpenCL" or "CUDA".
std::string_view titleOf(GpuApi api);
/// By the suffix. Nothing for C and C++.
std::optional<GpuApi> gpuApiOf(const std::filesystem::path& source);

/// One to three sizes, x first.
using Extent = std::vector<std::int64_t>;

struct GpuLimits {
    /// Of one block.
    std::int64_t threads = 0;
    Extent block;
    /// Empty where there is none.
    Extent blocks;
    std::int64_t sharedBytes = 0;
    std::int64_t memoryBytes = 0;
};

struct Gpu {
    GpuApi api = GpuApi::OpenCl;
    int index = 0;
    std::string name;
    std::string driver;
    /// Such as "NVRTC 13.0". Empty if nothing can be built for it.
    std::string compiler;
    GpuLimits limits;
    std::int64_t cacheBytes = 0;
    bool isCpu = false;
    bool hasDouble = true;
    /// Whether the system resets it when a kernel runs for seconds.
    bool hasWatchdog = false;

    /// Such as "cuda:0". It may differ after a restart.
    std::string key() const;
    /// What its results are kept under.
    std::string identity() const;
};

/// Such as "1024 threads and 48 KB of shared memory a block, 80 GB".
std::string textOf(const GpuLimits& limits);

/// A size of a launch, with the kernel file's expression for it.
struct LaunchSize {
    std::int64_t value = 0;
    std::string expression;
};

struct Launch {
    Extent blocks;
    std::vector<LaunchSize> block;
    /// The bytes of each __local parameter, by its position. CUDA has one, its dynamic shared memory, which is no
    /// parameter.
    std::vector<std::pair<int, LaunchSize>> shared;

    std::int64_t threads() const;
    std::int64_t sharedBytes() const;
    /// Its values alone, such as "8x8 blocks of 16x4".
    std::string text() const;
};

/// One config of a kernel. As a module, its code is what the device loads, and its entry is a symbol of that.
struct GpuProgram {
    GpuApi api = GpuApi::OpenCl;
    /// It includes no file of the user's.
    std::string code;
    std::vector<std::string> options;
    /// In CUDA, it may have a namespace and a template's arguments.
    std::string entry;
    Launch launch;
};

/// In the message of a launch that breaks a limit, this is followed by the constraint that avoids it, and by `".`.
inline constexpr std::string_view constraintAdvice = "; add the constraint \"";

/// The setup, with the drivers' caches of compiled kernels in the folder, unless it names other places for them.
WorkerSetup withDriverCaches(WorkerSetup setup, const std::function<std::filesystem::path()>& folder);

} // namespace tw

namespace tw::fact {

inline constexpr std::string_view registers = "registers";
inline constexpr std::string_view sharedBytes = "shared_bytes";
/// Of each thread, outside its registers.
inline constexpr std::string_view privateBytes = "private_bytes";
inline constexpr std::string_view occupancy = "occupancy_percent";
/// If each buffer crosses the bus once, and an inout buffer twice.
inline constexpr std::string_view bandwidth = "gigabytes_per_second";

/// Such as "GB/s". Empty for all but the five above, which are known of a GPU's correct trial.
std::string_view titleOfGpuMetric(std::string_view name);

} // namespace tw::fact
