// The part of CUDA's driver API that is used, by NVIDIA's names, so that building needs no toolkit.
#pragma once

#include "engine/base/platform/gpu_libraries.h"
#include "engine/runner/gpu/vendor_library.h"

#include <cstdint>

namespace tw::cu {

using Handle = void*;
using Address = std::uint64_t;
using Result = int;
using std::size_t;

// Windows's headers take some of the names that start with ERROR_.
inline constexpr Result OUT_OF_MEMORY = 2, NOT_FOUND = 500, LAUNCH_OUT_OF_RESOURCES = 701, LAUNCH_TIMEOUT = 702;
/// Of a device. Y and Z follow each X.
inline constexpr int MAX_THREADS_PER_BLOCK = 1, MAX_BLOCK_DIM_X = 2, MAX_GRID_DIM_X = 5,
                     MAX_SHARED_MEMORY_PER_BLOCK = 8, KERNEL_EXEC_TIMEOUT = 17, L2_CACHE_SIZE = 38,
                     MAX_THREADS_PER_MULTIPROCESSOR = 39, COMPUTE_CAPABILITY_MAJOR = 75, COMPUTE_CAPABILITY_MINOR = 76,
                     MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97;
inline constexpr int FUNC_MAX_THREADS_PER_BLOCK = 0, FUNC_SHARED_SIZE_BYTES = 1, FUNC_LOCAL_SIZE_BYTES = 3,
                     FUNC_NUM_REGS = 4, FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;

/// The names without _v2 are the old functions, which take 32-bit sizes.
struct Api {
    VendorLibrary library{cudaDriverLibraries(), "CUDA is missing; it comes with NVIDIA's driver."};

    Result (*init)(unsigned) = library.find("cuInit");
    Result (*getErrorString)(Result, const char**) = library.find("cuGetErrorString");
    Result (*driverGetVersion)(int*) = library.find("cuDriverGetVersion");
    Result (*deviceGetCount)(int*) = library.find("cuDeviceGetCount");
    Result (*deviceGet)(int*, int) = library.find("cuDeviceGet");
    Result (*deviceGetName)(char*, int, int) = library.find("cuDeviceGetName");
    Result (*deviceGetAttribute)(int*, int, int) = library.find("cuDeviceGetAttribute");
    Result (*deviceTotalMem)(size_t*, int) = library.find("cuDeviceTotalMem_v2");
    Result (*devicePrimaryCtxRetain)(Handle*, int) = library.find("cuDevicePrimaryCtxRetain");
    Result (*ctxSetCurrent)(Handle) = library.find("cuCtxSetCurrent");

    Result (*moduleLoadData)(Handle*, const void*) = library.find("cuModuleLoadData");
    Result (*moduleGetFunction)(Handle*, Handle, const char*) = library.find("cuModuleGetFunction");
    Result (*moduleGetGlobal)(Address*, size_t*, Handle, const char*) = library.find("cuModuleGetGlobal_v2");
    Result (*funcGetAttribute)(int*, int, Handle) = library.find("cuFuncGetAttribute");
    Result (*funcSetAttribute)(Handle, int, int) = library.find("cuFuncSetAttribute");
    /// From CUDA 12.4 on.
    Result (*funcGetParamInfo)(Handle, size_t, size_t*, size_t*) = library.findOrNull("cuFuncGetParamInfo");
    Result (*occupancyMaxActiveBlocksPerMultiprocessor)(int*, Handle, int, size_t) =
        library.find("cuOccupancyMaxActiveBlocksPerMultiprocessor");
    Result (*launchKernel)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                           void**) = library.find("cuLaunchKernel");

    Result (*memAlloc)(Address*, size_t) = library.find("cuMemAlloc_v2");
    Result (*memcpyHtoD)(Address, const void*, size_t) = library.find("cuMemcpyHtoD_v2");
    Result (*memcpyDtoH)(void*, Address, size_t) = library.find("cuMemcpyDtoH_v2");
    Result (*memsetD8)(Address, unsigned char, size_t) = library.find("cuMemsetD8_v2");

    Result (*eventCreate)(Handle*, unsigned) = library.find("cuEventCreate");
    Result (*eventRecord)(Handle, Handle) = library.find("cuEventRecord");
    Result (*eventSynchronize)(Handle) = library.find("cuEventSynchronize");
    Result (*eventElapsedTime)(float*, Handle, Handle) = library.find("cuEventElapsedTime");
};

/// Throws WorkError if there is none.
inline const Api& api() {
    static const Api loaded;
    return loaded;
}

} // namespace tw::cu
