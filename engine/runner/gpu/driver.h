// What OpenCL and CUDA have in common. Calls throw Refusal for a kernel's fault, and WorkError for a missing library.
#pragma once

#include "engine/runner/notes.h"
#include "engine/trial/messages/gpu_messages.h"

#include <memory>
#include <span>

namespace tw {

/// A buffer on the device, with a margin of its own on either side. Offsets count from the start of the first margin.
class GpuMemory {
public:
    /// A multiple of every device's alignment.
    static constexpr std::size_t marginBytes = 32768;

    virtual ~GpuMemory() = default;
    virtual void write(std::size_t offset, std::string_view bytes) = 0;
    virtual void read(std::size_t offset, std::span<std::byte> bytes) = 0;
    /// The buffer and its margins.
    virtual void fill(std::byte value) = 0;
    /// What a kernel is passed for the buffer.
    virtual std::string_view handle() const = 0;
};

/// The bytes of one parameter.
struct GpuParameter {
    std::string name;
    std::string bytes;
};

class GpuKernel {
public:
    virtual ~GpuKernel() = default;
    /// Comes before a launch. The shared memory of the kernel's Launch is not among them.
    virtual void pass(const std::vector<GpuParameter>& parameters) = 0;
    /// Fills the __constant__ array of that name. False if this config has none.
    virtual bool fillConstant(const std::string& /*symbol*/, std::string_view /*bytes*/) { return false; }
    /// Gives the seconds for all of them, by the device's clock.
    virtual double launch(int times) = 0;
    /// Has the driver do what it leaves to the first launch. False if the kernel then runs on and on.
    virtual bool finishCompiling() { return true; }
    /// Its registers and the like, as far as the API tells.
    virtual NamedTexts resources() const = 0;
};

class GpuDriver {
public:
    virtual ~GpuDriver() = default;
    /// A compiler's refusal is the reply's outcome.
    virtual BuiltOnGpu build(const GpuProgram& program) = 0;
    /// The module must outlast the kernel.
    virtual std::unique_ptr<GpuKernel> load(const GpuProgram& module) = 0;
    virtual std::unique_ptr<GpuMemory> allocate(std::size_t bytes) = 0;
};

FoundGpus findOpenClDevices();
FoundGpus findCudaDevices();
std::unique_ptr<GpuDriver> openOpenCl(const Gpu& gpu);
std::unique_ptr<GpuDriver> openCuda(const Gpu& gpu);

template <typename Value>
std::string_view bytesOfValue(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value}; // NOLINT(bugprone-sizeof-expression)
}

} // namespace tw
