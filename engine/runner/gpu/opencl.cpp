#include "engine/base/platform/clock.h"
#include "engine/runner/gpu/driver.h"
#include "engine/runner/gpu/opencl_api.h"
#include "engine/runner/gpu/refusals.h"
#include "engine/runner/stopwatch.h"

#include <array>
#include <cstdio>
#include <thread>
#include <utility>

namespace tw::cl {
namespace {

using Owned = std::unique_ptr<void, Api::Release*>;

void check(Int status, std::string_view doing) {
    if (status == MEM_OBJECT_ALLOCATION_FAILURE || status == OUT_OF_HOST_MEMORY || status == INVALID_BUFFER_SIZE) {
        throw Refusal{Status::OutOfMemory, "The device has no room for the kernel's buffers; tune a smaller problem."};
    }
    if (status != 0) {
        throw Refusal{Status::Crash, concat("OpenCL reported error ", status, " while ", doing, ".")};
    }
}

/// Zero if the driver does not know it.
template <typename Value>
Value valueOf(auto* query, auto... subject) {
    Value value{};
    query(subject..., sizeof value, static_cast<void*>(&value), nullptr);
    return value;
}

std::string wordsOf(auto* query, auto... subject) {
    size_t size = 0;
    query(subject..., 0, nullptr, &size);
    std::string text(size + 1, '\0');
    query(subject..., size, text.data(), nullptr);
    return std::string(trimmed(text.c_str()));
}

std::vector<Handle> listed(auto* list, auto... subject) {
    Uint count = 0;
    if (list(subject..., 0, nullptr, &count) != 0 || count == 0) {
        return {};
    }
    std::vector<Handle> handles(count);
    return list(subject..., count, handles.data(), nullptr) == 0 ? handles : std::vector<Handle>();
}

std::vector<Handle> allDevices() {
    std::vector<Handle> devices;
    for (Handle platform : listed(api().getPlatformIDs)) {
        const std::vector<Handle> own = listed(api().getDeviceIDs, platform, DEVICE_TYPE_ALL);
        devices.insert(devices.end(), own.begin(), own.end());
    }
    return devices;
}

Gpu described(Handle device, int index) {
    const auto number = [&](Uint name) { return valueOf<std::int64_t>(api().getDeviceInfo, device, name); };
    // There is room for a device with more than three dimensions.
    const auto block = valueOf<std::array<std::int64_t, 16>>(api().getDeviceInfo, device, DEVICE_MAX_WORK_ITEM_SIZES);
    Gpu gpu{GpuApi::OpenCl, index, wordsOf(api().getDeviceInfo, device, DEVICE_NAME),
            wordsOf(api().getDeviceInfo, device, DRIVER_VERSION)};
    gpu.compiler =
        valueOf<Uint>(api().getDeviceInfo, device, DEVICE_COMPILER_AVAILABLE) != 0 ? "the OpenCL driver" : "";
    gpu.limits = GpuLimits{number(DEVICE_MAX_WORK_GROUP_SIZE), Extent(block.begin(), block.begin() + 3), Extent(),
                           number(DEVICE_LOCAL_MEM_SIZE), number(DEVICE_GLOBAL_MEM_SIZE)};
    gpu.cacheBytes = number(DEVICE_GLOBAL_MEM_CACHE_SIZE);
    gpu.isCpu = (valueOf<Ulong>(api().getDeviceInfo, device, DEVICE_TYPE) & DEVICE_TYPE_CPU) != 0;
    gpu.hasDouble = number(DEVICE_DOUBLE_FP_CONFIG) != 0;
    gpu.hasWatchdog = !gpu.isCpu && systemWatchesGpus();
    return gpu;
}

/// It lasts as long as the process.
struct Session {
    Gpu gpu;
    Handle device = nullptr;
    Handle context = nullptr;
    Handle queue = nullptr;
};

class Memory final : public GpuMemory {
public:
    Memory(const Session& session, size_t bytes) : queue_(session.queue), wholeBytes_(bytes + 2 * marginBytes) {
        Int status = 0;
        whole_.reset(api().createBuffer(session.context, MEM_READ_WRITE, wholeBytes_, nullptr, &status));
        check(status, "making a buffer");
        const std::array<size_t, 2> region = {marginBytes, bytes};
        inner_.reset(
            api().createSubBuffer(whole_.get(), MEM_READ_WRITE, BUFFER_CREATE_TYPE_REGION, region.data(), &status));
        check(status, "making a buffer");
        handle_ = inner_.get();
    }

    void write(size_t offset, std::string_view bytes) override {
        check(
            api().enqueueWriteBuffer(queue_, whole_.get(), 1, offset, bytes.size(), bytes.data(), 0, nullptr, nullptr),
            "filling a buffer");
    }

    void read(size_t offset, std::span<std::byte> bytes) override {
        check(api().enqueueReadBuffer(queue_, whole_.get(), 1, offset, bytes.size(), bytes.data(), 0, nullptr, nullptr),
              "reading the results");
    }

    void fill(std::byte value) override {
        check(api().enqueueFillBuffer(queue_, whole_.get(), &value, 1, 0, wholeBytes_, 0, nullptr, nullptr),
              "filling a buffer");
        check(api().finish(queue_), "filling a buffer");
    }

    std::string_view handle() const override { return bytesOfValue(handle_); }

private:
    Handle queue_;
    size_t wholeBytes_;
    Owned whole_{nullptr, api().releaseMemObject};
    Owned inner_{nullptr, api().releaseMemObject};
    Handle handle_ = nullptr;
};

class Kernel final : public GpuKernel {
public:
    Kernel(const Session& session, Owned program, const GpuProgram& module)
        : session_(session), launch_(module.launch), program_(std::move(program)) {
        Int status = 0;
        kernel_.reset(api().createKernel(program_.get(), module.entry.c_str(), &status));
        if (status == INVALID_KERNEL_NAME) {
            throw Refusal{Status::LoadError,
                          concat("The program has no kernel ", module.entry, "; declare it __kernel.")};
        }
        check(status, "loading the kernel");
    }

    void pass(const std::vector<GpuParameter>& parameters) override {
        const Uint count = valueOf<Uint>(api().getKernelInfo, kernel_.get(), KERNEL_NUM_ARGS);
        if (count != parameters.size() + launch_.shared.size()) {
            throw wrongParameterCount(count, parameters.size() + launch_.shared.size());
        }
        auto shared = launch_.shared.begin();
        auto next = parameters.begin();
        for (Uint position = 0; position < count; ++position) {
            if (shared != launch_.shared.end() && std::cmp_equal(shared->first, position)) {
                const auto bytes = static_cast<size_t>((shared++)->second.value);
                set(position, concat("number ", position + 1), bytes, nullptr);
            } else {
                set(position, next->name, next->bytes.size(), next->bytes.data());
                ++next;
            }
        }
        if (const std::int64_t used = property(KERNEL_LOCAL_MEM_SIZE); used > session_.gpu.limits.sharedBytes) {
            throw tooMuchSharedMemory(used, session_.gpu.limits.sharedBytes);
        }
    }

    double launch(int times) override {
        constexpr double shortestWatchdogSeconds = 1.9;
        std::vector<Owned> events;
        events.reserve(times);
        Int status = 0;
        const double hostSeconds = stopwatchSeconds([&] {
            while (std::ssize(events) < times) {
                events.push_back(enqueue());
            }
            status = api().finish(session_.queue);
        });
        double seconds = 0;
        bool hasTimes = openClEventsTellTime();
        for (const Owned& event : events) {
            status = status != 0 ? status : stateOf(event);
            const Ulong start = timeOf(event, PROFILING_COMMAND_START);
            const Ulong end = timeOf(event, PROFILING_COMMAND_END);
            hasTimes = hasTimes && end > 0 && end >= start;
            seconds += 1e-9 * static_cast<double>(end - start);
        }
        // No code tells a reset from a bad address.
        if (status != 0 && session_.gpu.hasWatchdog && hostSeconds > shortestWatchdogSeconds) {
            throw resetByWatchdog();
        }
        check(status, "the kernel ran, which is usual for a bad address");
        return hasTimes && seconds > 0 ? seconds : hostSeconds;
    }

    bool finishCompiling() override {
        constexpr double longestRunSeconds = 1;
        const Owned event = enqueue();
        check(api().flush(session_.queue), "starting the kernel");
        for (double runningSince = awakeSeconds(); stateOf(event) > COMPLETE;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            runningSince = stateOf(event) > RUNNING ? awakeSeconds() : runningSince;
            if (awakeSeconds() - runningSince > longestRunSeconds) {
                return false;
            }
        }
        return true;
    }

    NamedTexts resources() const override {
        return {{std::string(fact::sharedBytes), concat(property(KERNEL_LOCAL_MEM_SIZE))},
                {std::string(fact::privateBytes), concat(property(KERNEL_PRIVATE_MEM_SIZE))}};
    }

private:
    static Int stateOf(const Owned& event) {
        return valueOf<Int>(api().getEventInfo, event.get(), EVENT_COMMAND_EXECUTION_STATUS);
    }

    static Ulong timeOf(const Owned& event, Uint moment) {
        return valueOf<Ulong>(api().getEventProfilingInfo, event.get(), moment);
    }

    std::int64_t property(Uint name) const {
        return valueOf<std::int64_t>(api().getKernelWorkGroupInfo, kernel_.get(), session_.device, name);
    }

    void set(Uint position, const std::string& name, size_t size, const void* value) const {
        if (api().setKernelArg(kernel_.get(), position, size, value) != 0) {
            throw wrongParameterSize(name, size, std::nullopt);
        }
    }

    Owned enqueue() {
        std::array<size_t, 3> global{};
        std::array<size_t, 3> local{};
        for (size_t axis = 0; axis < launch_.block.size(); ++axis) {
            local.at(axis) = static_cast<size_t>(launch_.block[axis].value);
            global.at(axis) = local.at(axis) * static_cast<size_t>(launch_.blocks[axis]);
        }
        Handle event = nullptr;
        const Int status =
            api().enqueueNDRangeKernel(session_.queue, kernel_.get(), static_cast<Uint>(launch_.block.size()), nullptr,
                                       global.data(), local.data(), 0, nullptr, &event);
        // The kernel's own limit is asked only now, since NVIDIA's driver gives 256 for kernels that take more.
        if (status == INVALID_WORK_GROUP_SIZE || status == OUT_OF_RESOURCES) {
            if (const std::int64_t most = property(KERNEL_WORK_GROUP_SIZE); launch_.threads() > most) {
                throw tooManyThreadsForKernel(launch_, most, "on this device");
            }
        }
        if (status == INVALID_WORK_GROUP_SIZE) {
            throw Refusal{Status::InvalidConfig, concat("The device refuses ", launch_.text(),
                                                        "; a reqd_work_group_size must equal the block.")};
        }
        if (status == OUT_OF_RESOURCES && !hasStarted_) {
            throw Refusal{Status::InvalidConfig, concat("The device lacks the registers or the local memory for ",
                                                        launch_.text(), "; give it smaller blocks.")};
        }
        check(status, "starting the kernel");
        hasStarted_ = true;
        return {event, api().releaseEvent};
    }

    const Session& session_;
    const Launch& launch_;
    Owned program_;
    Owned kernel_{nullptr, api().releaseKernel};
    bool hasStarted_ = false;
};

/// For a CPU, PoCL makes machine code at the first launch, for that size of block. Asking it for a program's binary
/// would have it make a second, general version, which takes longer than the first. So there a module is its source,
/// which the driver's cache turns into code again.
class Driver final : public GpuDriver {
public:
    explicit Driver(const Gpu& gpu) : session_{gpu, allDevices().at(gpu.index)} {
        const std::array<std::intptr_t, 3> properties = {
            CONTEXT_PLATFORM, valueOf<std::intptr_t>(api().getDeviceInfo, session_.device, DEVICE_PLATFORM), 0};
        Int status = 0;
        session_.context = api().createContext(properties.data(), 1, &session_.device, nullptr, nullptr, &status);
        check(status, "opening the device");
        session_.queue = api().createCommandQueue(session_.context, session_.device, QUEUE_PROFILING_ENABLE, &status);
        check(status, "opening the device");
    }

    BuiltOnGpu build(const GpuProgram& source) override {
        const Owned program = programFrom(source.code, true);
        const Int status =
            api().buildProgram(program.get(), 1, &session_.device, join(source.options, " ").c_str(), nullptr, nullptr);
        std::string log = logOf(program);
        if (status != 0) {
            return {failedGpuBuild(
                log.empty() ? concat("error: OpenCL refused the build with error ", status, "; check the flags\n")
                            : log)};
        }
        BuiltOnGpu built{Outcome{Status::Ok, Phase::Compile, "", std::move(log)}};
        built.symbol = source.entry;
        if (session_.gpu.isCpu) {
            return built;
        }
        built.binary.resize(valueOf<size_t>(api().getProgramInfo, program.get(), PROGRAM_BINARY_SIZES));
        std::array places = {built.binary.data()};
        check(api().getProgramInfo(program.get(), PROGRAM_BINARIES, sizeof places, static_cast<void*>(places.data()),
                                   nullptr),
              "handing over the built kernel");
        built.ptx = built.binary.starts_with("//") ? built.binary.substr(0, built.binary.find('\0'))
                                                   : ""; // NVIDIA's binary is that text.
        return built;
    }

    std::unique_ptr<GpuKernel> load(const GpuProgram& module) override {
        Owned program = programFrom(module.code, session_.gpu.isCpu);
        if (api().buildProgram(program.get(), 1, &session_.device, join(module.options, " ").c_str(), nullptr,
                               nullptr) != 0) {
            const Outcome failure = failedGpuBuild(logOf(program));
            std::fputs(failure.log.c_str(), stderr);
            throw failure.message.empty()
                ? Refusal{Status::LoadError, "The driver cannot link the kernel; the log has its words."}
                : Refusal{failure.status, failure.message};
        }
        return std::make_unique<Kernel>(session_, std::move(program), module);
    }

    std::unique_ptr<GpuMemory> allocate(size_t bytes) override { return std::make_unique<Memory>(session_, bytes); }

private:
    Owned programFrom(const std::string& code, bool isSource) const {
        const char* start = code.data();
        const size_t size = code.size();
        Int status = 0;
        Owned program(isSource ? api().createProgramWithSource(session_.context, 1, &start, &size, &status)
                               : api().createProgramWithBinary(session_.context, 1, &session_.device, &size, &start,
                                                               nullptr, &status),
                      api().releaseProgram);
        check(status, "reading the program");
        return program;
    }

    std::string logOf(const Owned& program) const {
        const std::string log = wordsOf(api().getProgramBuildInfo, program.get(), session_.device, PROGRAM_BUILD_LOG);
        return log.empty() ? log : log + '\n';
    }

    Session session_;
};

} // namespace
} // namespace tw::cl

namespace tw {

FoundGpus findOpenClDevices() {
    FoundGpus found;
    for (cl::Handle device : cl::allDevices()) {
        found.gpus.push_back(cl::described(device, static_cast<int>(found.gpus.size())));
    }
    found.lack = found.gpus.empty() ? "OpenCL has no device; install your GPU's driver, or PoCL for the CPU." : "";
    return found;
}

std::unique_ptr<GpuDriver> openOpenCl(const Gpu& gpu) {
    return std::make_unique<cl::Driver>(gpu);
}

} // namespace tw
