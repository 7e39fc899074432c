// Where the GPUs' libraries are sought. Each list has names and paths, in the order in which to try them. A variable
// that names a file replaces its list.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tw {

/// TUNEWRIGHT_OPENCL.
std::vector<std::string> openClLibraries();
/// TUNEWRIGHT_CUDA.
std::vector<std::string> cudaDriverLibraries();
/// TUNEWRIGHT_NVRTC.
std::vector<std::string> nvrtcLibraries();
/// Those that exist, for headers such as cuda_fp16.h.
std::vector<std::filesystem::path> cudaHeaderFolders();

/// NVRTC opens a second library by its bare name, which Linux does not seek beside the first.
void loadNvrtcBuiltIns(const std::string& nvrtc, int major, int minor);

/// False on macOS, whose OpenCL events count in another unit than nanoseconds on Apple's GPUs.
bool openClEventsTellTime();
/// Whether the system resets a GPU that draws its screen when a kernel runs for seconds.
bool systemWatchesGpus();

} // namespace tw
