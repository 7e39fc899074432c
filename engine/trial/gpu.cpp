#include "engine/trial/gpu.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {

std::string_view nameOf(GpuApi api) {
    return api == GpuApi::Cuda ? "cuda" : "opencl";
}

std::string_view titleOf(GpuApi api) {
    return api == GpuApi::Cuda ? "CUDA" : "OpenCL";
}

std::optional<GpuApi> gpuApiOf(const std::filesystem::path& source) {
    return source.extension() == ".cl"   ? std::optional(GpuApi::OpenCl)
           : source.extension() == ".cu" ? std::optional(GpuApi::Cuda)
                                         : std::nullopt;
}

std::string Gpu::key() const {
    return concat(nameOf(api), ":", index);
}

std::string Gpu::identity() const {
    return concat(name, " (", titleOf(api), ", driver ", driver, ")");
}

std::string textOf(const GpuLimits& limits) {
    return concat(limits.threads, " threads and ", limits.sharedBytes >> 10, " KB of shared memory a block, ",
                  fixedText(static_cast<double>(limits.memoryBytes) / (1 << 30), 1), " GB");
}

std::int64_t Launch::threads() const {
    std::int64_t product = 1;
    for (const LaunchSize& size : block) {
        product *= size.value;
    }
    return product;
}

std::int64_t Launch::sharedBytes() const {
    std::int64_t sum = 0;
    for (const auto& [position, bytes] : shared) {
        sum += bytes.value;
    }
    return sum;
}

std::string Launch::text() const {
    const auto bytesOf = [](const auto& one) { return one.second.value; };
    return concat(join(blocks, "x", std::identity()), " blocks of ", join(block, "x", &LaunchSize::value),
                  shared.empty() ? "" : concat(", sharing ", join(shared, " + ", bytesOf), " bytes"));
}

std::string_view fact::titleOfGpuMetric(std::string_view name) {
    return name == bandwidth      ? "GB/s"
           : name == registers    ? "Registers"
           : name == sharedBytes  ? "Shared bytes"
           : name == privateBytes ? "Private bytes"
           : name == occupancy    ? "Occupancy, %"
                                  : "";
}

WorkerSetup withDriverCaches(WorkerSetup setup, const std::function<std::filesystem::path()>& folder) {
    for (const char* name :
         {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "AMD_COMGR_CACHE_DIR", "MESA_SHADER_CACHE_DIR"}) {
        if (std::ranges::count(setup.environment, name, &NamedTexts::value_type::first) == 0) {
            setup.environment.emplace_back(name, pathText(folder()));
        }
    }
    return setup;
}

} // namespace tw
