// The part of OpenCL 1.2 that is used, by Khronos's names, so that building needs no SDK.
#pragma once

#include "engine/base/platform/gpu_libraries.h"
#include "engine/runner/gpu/vendor_library.h"

#include <cstdint>

namespace tw::cl {

using Handle = void*;
using Int = std::int32_t;
using Uint = std::uint32_t;
using Ulong = std::uint64_t;
using std::size_t;

inline constexpr Int MEM_OBJECT_ALLOCATION_FAILURE = -4, OUT_OF_RESOURCES = -5, OUT_OF_HOST_MEMORY = -6,
                     INVALID_KERNEL_NAME = -46, INVALID_WORK_GROUP_SIZE = -54, INVALID_BUFFER_SIZE = -61;
inline constexpr Int COMPLETE = 0, RUNNING = 1;
inline constexpr Ulong DEVICE_TYPE_CPU = 1 << 1, DEVICE_TYPE_ALL = 0xffffffff, QUEUE_PROFILING_ENABLE = 1 << 1,
                       MEM_READ_WRITE = 1;
inline constexpr Uint DEVICE_TYPE = 0x1000, DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
                      DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101e, DEVICE_GLOBAL_MEM_SIZE = 0x101f,
                      DEVICE_LOCAL_MEM_SIZE = 0x1023, DEVICE_COMPILER_AVAILABLE = 0x1028, DEVICE_NAME = 0x102b,
                      DRIVER_VERSION = 0x102d, DEVICE_DOUBLE_FP_CONFIG = 0x1032, CONTEXT_PLATFORM = 0x1084,
                      DEVICE_PLATFORM = 0x1031, PROGRAM_BINARY_SIZES = 0x1165, PROGRAM_BINARIES = 0x1166,
                      PROGRAM_BUILD_LOG = 0x1183, KERNEL_NUM_ARGS = 0x1191, KERNEL_WORK_GROUP_SIZE = 0x11b0,
                      KERNEL_LOCAL_MEM_SIZE = 0x11b2, KERNEL_PRIVATE_MEM_SIZE = 0x11b4,
                      EVENT_COMMAND_EXECUTION_STATUS = 0x11d3, BUFFER_CREATE_TYPE_REGION = 0x1220,
                      PROFILING_COMMAND_START = 0x1282, PROFILING_COMMAND_END = 0x1283;

struct Api {
    VendorLibrary library{openClLibraries(),
                          "OpenCL is missing; it comes with a GPU's driver, and PoCL gives it to a CPU."};

    using Query = Int(Handle object, Uint name, size_t size, void* value, size_t* needed);
    using QueryOnDevice = Int(Handle object, Handle device, Uint name, size_t size, void* value, size_t* needed);
    using Release = Int(Handle);

    Int (*getPlatformIDs)(Uint, Handle*, Uint*) = library.find("clGetPlatformIDs");
    Int (*getDeviceIDs)(Handle, Ulong, Uint, Handle*, Uint*) = library.find("clGetDeviceIDs");
    Query* getDeviceInfo = library.find("clGetDeviceInfo");
    Handle (*createContext)(const std::intptr_t*, Uint, const Handle*, void*, void*,
                            Int*) = library.find("clCreateContext");
    Handle (*createCommandQueue)(Handle, Handle, Ulong, Int*) = library.find("clCreateCommandQueue");
    Int (*flush)(Handle) = library.find("clFlush");
    Int (*finish)(Handle) = library.find("clFinish");

    Handle (*createProgramWithSource)(Handle, Uint, const char**, const size_t*,
                                      Int*) = library.find("clCreateProgramWithSource");
    Handle (*createProgramWithBinary)(Handle, Uint, const Handle*, const size_t*, const char**, Int*,
                                      Int*) = library.find("clCreateProgramWithBinary");
    Int (*buildProgram)(Handle, Uint, const Handle*, const char*, void*, void*) = library.find("clBuildProgram");
    Query* getProgramInfo = library.find("clGetProgramInfo");
    QueryOnDevice* getProgramBuildInfo = library.find("clGetProgramBuildInfo");
    Release* releaseProgram = library.find("clReleaseProgram");

    Handle (*createKernel)(Handle, const char*, Int*) = library.find("clCreateKernel");
    Query* getKernelInfo = library.find("clGetKernelInfo");
    QueryOnDevice* getKernelWorkGroupInfo = library.find("clGetKernelWorkGroupInfo");
    Int (*setKernelArg)(Handle, Uint, size_t, const void*) = library.find("clSetKernelArg");
    Int (*enqueueNDRangeKernel)(Handle, Handle, Uint, const size_t*, const size_t*, const size_t*, Uint, const Handle*,
                                Handle*) = library.find("clEnqueueNDRangeKernel");
    Release* releaseKernel = library.find("clReleaseKernel");

    Handle (*createBuffer)(Handle, Ulong, size_t, void*, Int*) = library.find("clCreateBuffer");
    Handle (*createSubBuffer)(Handle, Ulong, Uint, const void*, Int*) = library.find("clCreateSubBuffer");
    Int (*enqueueWriteBuffer)(Handle, Handle, Uint, size_t, size_t, const void*, Uint, const Handle*,
                              Handle*) = library.find("clEnqueueWriteBuffer");
    Int (*enqueueReadBuffer)(Handle, Handle, Uint, size_t, size_t, void*, Uint, const Handle*,
                             Handle*) = library.find("clEnqueueReadBuffer");
    Int (*enqueueFillBuffer)(Handle, Handle, const void*, size_t, size_t, size_t, Uint, const Handle*,
                             Handle*) = library.find("clEnqueueFillBuffer");
    Release* releaseMemObject = library.find("clReleaseMemObject");

    Query* getEventInfo = library.find("clGetEventInfo");
    Query* getEventProfilingInfo = library.find("clGetEventProfilingInfo");
    Release* releaseEvent = library.find("clReleaseEvent");
};

/// Throws WorkError if there is none.
inline const Api& api() {
    static const Api loaded;
    return loaded;
}

} // namespace tw::cl
