// CUDA's driver for a machine without a GPU. It cannot run a cubin, so it knows what the kernel in scale_kernel.h does,
// and tells its flaw from the name. As in the real one, an error while a kernel runs spoils the context for good.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>

#ifdef _WIN32
#define DRIVER extern "C" __declspec(dllexport) int
#else
#define DRIVER extern "C" __attribute__((visibility("default"))) int
#endif

namespace {

constexpr int invalidValue = 1, notInitialised = 3, invalidImage = 200, invalidContext = 201, notFound = 500,
              illegalAddress = 700, launchTimeout = 702;
constexpr int usualSharedBytes = 48 << 10;

struct Function {
    int flaw = 0;
    int mostSharedBytes = usualSharedBytes;
};

bool isInitialised = false;
bool hasContext = false;
int stickyError = 0;
float deviceMilliseconds = 0;
float factor = 0;

int contextError() {
    return hasContext ? stickyError : invalidContext;
}

char* at(std::uint64_t address) {
    return reinterpret_cast<char*>(address); // NOLINT(performance-no-int-to-ptr)
}

int mostThreadsOf(const Function& function) {
    return function.flaw == 6 ? 32 : 1024;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter, misc-use-internal-linkage)
DRIVER cuInit(unsigned flags) {
    isInitialised = flags == 0;
    return isInitialised ? 0 : invalidValue;
}

DRIVER cuGetErrorString(int error, const char** words) {
    *words = error == illegalAddress ? "an illegal memory access was encountered" : "another error";
    return 0;
}

DRIVER cuDriverGetVersion(int* version) {
    *version = 13000;
    return 0;
}

DRIVER cuDeviceGetCount(int* count) {
    *count = 2;
    return isInitialised ? 0 : notInitialised;
}

DRIVER cuDeviceGet(int* device, int index) {
    *device = std::getenv("STAND_IN_SWAPPED") != nullptr ? 1 - index : index;
    return isInitialised ? 0 : notInitialised;
}

DRIVER cuDeviceGetName(char* name, int room, int device) {
    std::string(device == 0 ? "Stand-in A" : "Stand-in B").copy(name, room);
    return 0;
}

DRIVER cuDeviceGetAttribute(int* value, int name, int) {
    static const std::map<int, int> values = {{1, 1024},
                                              {2, 1024},
                                              {3, 1024},
                                              {4, 64},
                                              {5, 0x7fffffff},
                                              {6, 65535},
                                              {7, 65535},
                                              {8, usualSharedBytes},
                                              {17, std::getenv("STAND_IN_WATCHDOG") != nullptr},
                                              {38, 4 << 20},
                                              {39, 2048},
                                              {75, 8},
                                              {76, 0},
                                              {97, 99 << 10}};
    *value = values.contains(name) ? values.at(name) : 0;
    return values.contains(name) ? 0 : invalidValue;
}

DRIVER cuDeviceTotalMem_v2(std::size_t* bytes, int) {
    *bytes = std::size_t{8} << 30;
    return 0;
}

DRIVER cuDevicePrimaryCtxRetain(void** context, int) {
    *context = &hasContext;
    return isInitialised ? 0 : notInitialised;
}

DRIVER cuCtxSetCurrent(void* context) {
    hasContext = context == &hasContext;
    return contextError();
}

DRIVER cuModuleLoadData(void** module, const void* image) {
    *module = const_cast<void*>(image);
    return std::memcmp(image, "\177ELF", 4) == 0 ? contextError() : invalidImage;
}

DRIVER cuModuleGetFunction(void** function, void*, const char* name) {
    if (!std::string(name).starts_with("_Z5scaleILi")) {
        return notFound;
    }
    static std::multimap<int, Function> functions;
    const int flaw = name[11] - '0';
    *function = &functions.emplace(flaw, Function{flaw})->second;
    return contextError();
}

DRIVER cuModuleGetGlobal_v2(std::uint64_t* address, std::size_t* bytes, void*, const char* name) {
    *address = reinterpret_cast<std::uint64_t>(&factor);
    *bytes = sizeof factor;
    return std::string(name) == "factor" ? contextError() : notFound;
}

DRIVER cuFuncGetAttribute(int* value, int name, void* function) {
    *value = name == 0 ? mostThreadsOf(*static_cast<Function*>(function)) : name == 4 ? 12 : 0;
    return contextError();
}

DRIVER cuFuncSetAttribute(void* function, int name, int value) {
    static_cast<Function*>(function)->mostSharedBytes = value;
    return name == 8 ? contextError() : invalidValue;
}

DRIVER cuFuncGetParamInfo(void*, std::size_t position, std::size_t* offset, std::size_t* bytes) {
    *offset = 8 * position;
    *bytes = position < 2 ? 8 : 4;
    return position < 3 ? 0 : invalidValue;
}

DRIVER cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int threads, std::size_t) {
    *blocks = 1024 / threads;
    return contextError();
}

DRIVER cuLaunchKernel(void* handle, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                      unsigned sharedBytes, void*, void** parameters, void**) {
    const auto* function = static_cast<const Function*>(handle);
    if (contextError() != 0 || static_cast<int>(threads) > mostThreadsOf(*function) ||
        static_cast<int>(sharedBytes) > function->mostSharedBytes) {
        return contextError() != 0 ? contextError() : invalidValue;
    }
    float* const out = *static_cast<float**>(parameters[0]);
    const float* const in = *static_cast<float**>(parameters[1]);
    const unsigned count = *static_cast<unsigned*>(parameters[2]);
    for (unsigned index = 0; index < blocks * threads && index < count - (function->flaw == 1 ? 1 : 0); ++index) {
        out[index] = factor * in[index];
    }
    if (function->flaw == 2) {
        out[count + 3] = 0;
    }
    while (function->flaw == 4) { // NOLINT(bugprone-infinite-loop)
        std::this_thread::sleep_for(std::chrono::seconds(1));
    }
    stickyError = function->flaw == 3 || sharedBytes < 4 * threads ? illegalAddress
                  : function->flaw == 5                            ? launchTimeout
                                                                   : 0;
    deviceMilliseconds += 16.0F / static_cast<float>(threads);
    return 0;
}

DRIVER cuMemAlloc_v2(std::uint64_t* address, std::size_t bytes) {
    *address = reinterpret_cast<std::uint64_t>(new char[bytes]);
    return contextError();
}

DRIVER cuMemcpyHtoD_v2(std::uint64_t to, const void* from, std::size_t bytes) {
    std::memcpy(at(to), from, bytes);
    return contextError();
}

DRIVER cuMemcpyDtoH_v2(void* to, std::uint64_t from, std::size_t bytes) {
    std::memcpy(to, at(from), bytes);
    return contextError();
}

DRIVER cuMemsetD8_v2(std::uint64_t to, unsigned char value, std::size_t bytes) {
    std::memset(at(to), value, bytes);
    return contextError();
}

DRIVER cuEventCreate(void** event, unsigned) {
    *event = new float();
    return contextError();
}

DRIVER cuEventRecord(void* event, void*) {
    *static_cast<float*>(event) = deviceMilliseconds;
    return 0;
}

DRIVER cuEventSynchronize(void*) {
    return contextError();
}

DRIVER cuEventElapsedTime(float* milliseconds, void* start, void* end) {
    *milliseconds = *static_cast<float*>(end) - *static_cast<float*>(start);
    return contextError();
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter, misc-use-internal-linkage)
