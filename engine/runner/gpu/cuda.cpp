// Nothing is freed: a process that has a context serves one request, since most errors spoil that context for good.
#include "engine/runner/gpu/cuda_api.h"
#include "engine/runner/gpu/driver.h"
#include "engine/runner/gpu/nvrtc.h"
#include "engine/runner/gpu/refusals.h"

#include <algorithm>
#include <array>

namespace tw::cu {
namespace {

std::string errorText(Result result) {
    const char* words = nullptr;
    api().getErrorString(result, &words);
    return concat("CUDA error ", result, words == nullptr ? "" : concat(" (", words, ")"));
}

void check(Result result, std::string_view doing, Status status = Status::Crash) {
    if (result == OUT_OF_MEMORY) {
        throw Refusal{Status::OutOfMemory, "The GPU has no room for the kernel's buffers; tune a smaller problem."};
    }
    if (result == LAUNCH_TIMEOUT) {
        throw resetByWatchdog();
    }
    if (result != 0) {
        throw Refusal{status, concat("The driver reported ", errorText(result), " while ", doing, ".")};
    }
}

int deviceAt(int index) {
    int device = 0;
    check(api().deviceGet(&device, index), "opening the GPU", Status::LoadError);
    return device;
}

/// Zero if the driver does not know it.
int attributeOf(int device, int name) {
    int value = 0;
    return api().deviceGetAttribute(&value, name, device) == 0 ? value : 0;
}

int architectureOf(int device) {
    return 10 * attributeOf(device, COMPUTE_CAPABILITY_MAJOR) + attributeOf(device, COMPUTE_CAPABILITY_MINOR);
}

Gpu described(int index) {
    const int device = deviceAt(index);
    const auto extentFrom = [&](int x) {
        return Extent{attributeOf(device, x), attributeOf(device, x + 1), attributeOf(device, x + 2)};
    };
    std::array<char, 256> name{};
    api().deviceGetName(name.data(), static_cast<int>(name.size()) - 1, device);
    int version = 0;
    api().driverGetVersion(&version);
    size_t memoryBytes = 0;
    api().deviceTotalMem(&memoryBytes, device);

    Gpu gpu{GpuApi::Cuda, index, name.data(), concat(version / 1000, ".", version % 1000 / 10)};
    gpu.limits =
        GpuLimits{attributeOf(device, MAX_THREADS_PER_BLOCK), extentFrom(MAX_BLOCK_DIM_X), extentFrom(MAX_GRID_DIM_X),
                  std::max(attributeOf(device, MAX_SHARED_MEMORY_PER_BLOCK),
                           attributeOf(device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
                  static_cast<std::int64_t>(memoryBytes)};
    gpu.cacheBytes = attributeOf(device, L2_CACHE_SIZE);
    gpu.hasWatchdog = attributeOf(device, KERNEL_EXEC_TIMEOUT) != 0;
    return gpu;
}

class Memory final : public GpuMemory {
public:
    explicit Memory(size_t bytes) : wholeBytes_(bytes + 2 * marginBytes) {
        check(api().memAlloc(&whole_, wholeBytes_), "making a buffer");
        inner_ = whole_ + marginBytes;
    }

    void write(size_t offset, std::string_view bytes) override {
        check(api().memcpyHtoD(whole_ + offset, bytes.data(), bytes.size()), "filling a buffer");
    }

    void read(size_t offset, std::span<std::byte> bytes) override {
        check(api().memcpyDtoH(bytes.data(), whole_ + offset, bytes.size()), "reading the results");
    }

    void fill(std::byte value) override {
        check(api().memsetD8(whole_, static_cast<unsigned char>(value), wholeBytes_), "filling a buffer");
    }

    std::string_view handle() const override { return bytesOfValue(inner_); }

private:
    size_t wholeBytes_;
    Address whole_ = 0;
    Address inner_ = 0;
};

/// All its work is on the default stream, and so in order with the copies.
class Kernel final : public GpuKernel {
public:
    Kernel(const Gpu& gpu, const GpuProgram& module) : device_(deviceAt(gpu.index)), launch_(module.launch) {
        check(api().moduleLoadData(&module_, module.code.data()), "loading the module", Status::LoadError);
        check(api().moduleGetFunction(&function_, module_, module.entry.c_str()), "loading the kernel",
              Status::LoadError);
        if (launch_.threads() > attribute(FUNC_MAX_THREADS_PER_BLOCK)) {
            throw tooManyThreads();
        }
        if (sharedBytes() > gpu.limits.sharedBytes) {
            throw tooMuchSharedMemory(sharedBytes(), gpu.limits.sharedBytes);
        }
        if (sharedBytes() > attributeOf(device_, MAX_SHARED_MEMORY_PER_BLOCK)) {
            check(api().funcSetAttribute(function_, FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         static_cast<int>(launch_.sharedBytes())),
                  "asking for shared memory", Status::InvalidConfig);
        }
        check(api().eventCreate(&start_, 0), "making a timer");
        check(api().eventCreate(&end_, 0), "making a timer");
    }

    void pass(const std::vector<GpuParameter>& parameters) override {
        if (api().funcGetParamInfo != nullptr) {
            requireFit(parameters);
        }
        values_ = transformed(parameters, &GpuParameter::bytes);
        addresses_.clear();
        for (std::string& value : values_) {
            addresses_.push_back(value.data());
        }
    }

    bool fillConstant(const std::string& symbol, std::string_view bytes) override {
        Address address = 0;
        size_t room = 0;
        const Result found = api().moduleGetGlobal(&address, &room, module_, symbol.c_str());
        if (found == NOT_FOUND) {
            return false;
        }
        check(found, "finding a constant array", Status::LoadError);
        if (bytes.size() > room) {
            throw Refusal{Status::LoadError,
                          concat("The array ", symbol, " has ", room, " bytes, but its argument has ", bytes.size(),
                                 "; make the array larger.")};
        }
        check(api().memcpyHtoD(address, bytes.data(), bytes.size()), "filling a constant array");
        return true;
    }

    double launch(int times) override {
        std::array<unsigned, 3> blocks = {1, 1, 1};
        std::array<unsigned, 3> block = {1, 1, 1};
        for (size_t axis = 0; axis < launch_.block.size(); ++axis) {
            blocks.at(axis) = static_cast<unsigned>(launch_.blocks[axis]);
            block.at(axis) = static_cast<unsigned>(launch_.block[axis].value);
        }
        check(api().eventRecord(start_, nullptr), "starting the timer");
        for (int done = 0; done < times; ++done) {
            const Result result =
                api().launchKernel(function_, blocks[0], blocks[1], blocks[2], block[0], block[1], block[2],
                                   static_cast<unsigned>(launch_.sharedBytes()), nullptr, addresses_.data(), nullptr);
            if (result == LAUNCH_OUT_OF_RESOURCES) {
                throw tooManyThreads();
            }
            check(result, "the kernel ran");
        }
        check(api().eventRecord(end_, nullptr), "the kernel ran");
        check(api().eventSynchronize(end_), "the kernel ran");
        float milliseconds = 0;
        check(api().eventElapsedTime(&milliseconds, start_, end_), "reading the timer");
        return static_cast<double>(milliseconds) / 1000;
    }

    NamedTexts resources() const override {
        constexpr std::int64_t warp = 32;
        NamedTexts facts = {{std::string(fact::registers), concat(attribute(FUNC_NUM_REGS))},
                            {std::string(fact::sharedBytes), concat(sharedBytes())},
                            {std::string(fact::privateBytes), concat(attribute(FUNC_LOCAL_SIZE_BYTES))}};
        int blocks = 0;
        const int room = attributeOf(device_, MAX_THREADS_PER_MULTIPROCESSOR);
        if (room > 0 &&
            api().occupancyMaxActiveBlocksPerMultiprocessor(&blocks, function_, static_cast<int>(launch_.threads()),
                                                            static_cast<size_t>(launch_.sharedBytes())) == 0) {
            const std::int64_t warps = (launch_.threads() + warp - 1) / warp;
            facts.emplace_back(fact::occupancy, concat(100 * warp * warps * blocks / room));
        }
        return facts;
    }

private:
    int attribute(int name) const {
        int value = 0;
        check(api().funcGetAttribute(&value, name, function_), "reading the kernel's needs", Status::LoadError);
        return value;
    }

    std::int64_t sharedBytes() const { return attribute(FUNC_SHARED_SIZE_BYTES) + launch_.sharedBytes(); }

    Refusal tooManyThreads() const {
        return tooManyThreadsForKernel(
            launch_, attribute(FUNC_MAX_THREADS_PER_BLOCK),
            concat("with its ", attribute(FUNC_NUM_REGS), " registers a thread and its launch bounds"));
    }

    void requireFit(const std::vector<GpuParameter>& parameters) const {
        std::vector<size_t> sizes;
        for (size_t offset = 0, size = 0; api().funcGetParamInfo(function_, sizes.size(), &offset, &size) == 0;) {
            sizes.push_back(size);
        }
        if (sizes.size() != parameters.size()) {
            throw wrongParameterCount(sizes.size(), parameters.size());
        }
        for (size_t position = 0; position < sizes.size(); ++position) {
            if (const GpuParameter& given = parameters[position]; given.bytes.size() != sizes[position]) {
                throw wrongParameterSize(given.name, given.bytes.size(), sizes[position]);
            }
        }
    }

    int device_;
    const Launch& launch_;
    Handle module_ = nullptr;
    Handle function_ = nullptr;
    Handle start_ = nullptr;
    Handle end_ = nullptr;
    std::vector<std::string> values_;
    std::vector<void*> addresses_;
};

class Driver final : public GpuDriver {
public:
    explicit Driver(const Gpu& gpu) : gpu_(gpu), device_(deviceAt(gpu.index)) {}

    BuiltOnGpu build(const GpuProgram& program) override { return compileCuda(program, architectureOf(device_)); }

    std::unique_ptr<GpuKernel> load(const GpuProgram& module) override {
        enterContext();
        return std::make_unique<Kernel>(gpu_, module);
    }

    std::unique_ptr<GpuMemory> allocate(size_t bytes) override {
        enterContext();
        return std::make_unique<Memory>(bytes);
    }

private:
    /// A builder makes none, since each takes hundreds of megabytes of the GPU's.
    void enterContext() {
        if (context_ == nullptr) {
            check(api().devicePrimaryCtxRetain(&context_, device_), "opening the GPU", Status::LoadError);
            check(api().ctxSetCurrent(context_), "opening the GPU", Status::LoadError);
        }
    }

    Gpu gpu_;
    int device_;
    Handle context_ = nullptr;
};

} // namespace
} // namespace tw::cu

namespace tw {

FoundGpus findCudaDevices() {
    FoundGpus found;
    int count = 0;
    const cu::Result started = cu::api().init(0);
    if (started != 0 || cu::api().deviceGetCount(&count) != 0 || count == 0) {
        found.lack =
            concat("CUDA has no GPU", started == 0 ? "" : ": " + cu::errorText(started), ". Check it with nvidia-smi.");
        return found;
    }
    for (int index = 0; index < count; ++index) {
        Gpu& gpu = found.gpus.emplace_back(cu::described(index));
        const int architecture = cu::architectureOf(cu::deviceAt(index));
        try {
            if (nvrtcBuildsFor(architecture)) {
                gpu.compiler = nvrtcName();
            } else {
                found.lack = concat(nvrtcName(), " cannot build for ", gpu.name, " (sm_", architecture,
                                    "); set TUNEWRIGHT_NVRTC to the library of a toolkit that can.");
            }
        } catch (const WorkError& error) {
            found.lack = error.what();
        }
    }
    return found;
}

std::unique_ptr<GpuDriver> openCuda(const Gpu& gpu) {
    return std::make_unique<cu::Driver>(gpu);
}

} // namespace tw
