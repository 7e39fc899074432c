#include "engine/runner/gpu/device_arguments.h"

#include "engine/trial/element_bytes.h"
#include "engine/trial/half.h"

#include <algorithm>

namespace tw {
namespace {

std::string asOnDevice(const Argument& argument, std::string_view bytes) {
    if (!argument.isHalf) {
        return std::string(bytes);
    }
    std::string halves(argument.deviceBytes(), '\0');
    for (std::size_t index = 0; index < halves.size() / 2; ++index) {
        setElement(halves, index, toHalf(elementAt<float>(bytes, index)));
    }
    return halves;
}

std::string bytesAt(GpuMemory& memory, std::size_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    memory.read(offset, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

void takeFromDevice(const Argument& argument, GpuMemory& memory, const Buffer& host) {
    if (!argument.isHalf) {
        memory.read(GpuMemory::marginBytes, host.bytes());
        return;
    }
    const std::string bytes = bytesAt(memory, GpuMemory::marginBytes, argument.deviceBytes());
    // What the kernel has left alone keeps the very bits that it had.
    for (std::size_t index = 0; float& value : host.floats()) {
        const auto found = elementAt<std::uint16_t>(bytes, index++);
        value = found == toHalf(value) && !(argument.isChecked() && std::isfinite(value)) ? value : fromHalf(found);
    }
}

} // namespace

DeviceArguments::DeviceArguments(GpuDriver& driver, const std::vector<Argument>& arguments) : arguments_(arguments) {
    for (const Argument& argument : arguments) {
        const bool isBuffer = argument.role != Role::Scalar && argument.isPassed;
        memories_.push_back(isBuffer ? driver.allocate(argument.deviceBytes()) : nullptr);
    }
}

void DeviceArguments::zero() const {
    for (const std::unique_ptr<GpuMemory>& memory : memories_) {
        if (memory) {
            memory->fill({});
        }
    }
}

void DeviceArguments::upload(const std::vector<const Buffer*>& host,
                             const std::function<bool(const Argument&)>& wanted) const {
    for (std::size_t index = 0; index < memories_.size(); ++index) {
        if (const Argument& argument = arguments_[index]; memories_[index] && wanted(argument)) {
            const std::string margin(GpuMemory::marginBytes, static_cast<char>(host[index]->margin()));
            const std::string_view bytes = viewOf(host[index]->bytes());
            const std::string halves = argument.isHalf ? asOnDevice(argument, bytes) : "";
            memories_[index]->write(0, margin);
            memories_[index]->write(margin.size(), argument.isHalf ? std::string_view(halves) : bytes);
            memories_[index]->write(margin.size() + argument.deviceBytes(), margin);
        }
    }
}

void DeviceArguments::download(const std::vector<const Buffer*>& host) const {
    constexpr std::size_t margin = GpuMemory::marginBytes;
    for (std::size_t index = 0; index < memories_.size(); ++index) {
        if (!memories_[index]) {
            continue;
        }
        const Argument& argument = arguments_[index];
        const std::size_t size = argument.deviceBytes();
        GpuMemory& memory = *memories_[index];
        const auto mark = static_cast<char>(host[index]->margin());
        const std::size_t after = bytesAt(memory, margin + size, margin).find_first_not_of(mark);
        const std::size_t before = bytesAt(memory, 0, margin).find_last_not_of(mark);
        if (after != std::string::npos || before != std::string::npos) {
            const std::ptrdiff_t offset = after != std::string::npos ? static_cast<std::ptrdiff_t>(size + after)
                                                                     : -static_cast<std::ptrdiff_t>(margin - before);
            throw strayRefusal(argument.name, offset, size, size / static_cast<std::size_t>(argument.size), "wrote");
        }
        takeFromDevice(argument, memory, *host[index]);
    }
}

void DeviceArguments::passTo(GpuKernel& kernel) const {
    std::vector<GpuParameter> parameters;
    for (std::size_t index = 0; index < memories_.size(); ++index) {
        if (const Argument& argument = arguments_[index]; argument.isPassed) {
            parameters.push_back(GpuParameter{argument.name, memories_[index] ? std::string(memories_[index]->handle())
                                                                              : asOnDevice(argument, argument.low)});
        }
    }
    kernel.pass(parameters);
}

void DeviceArguments::fillConstants(GpuKernel& kernel, const std::vector<const Buffer*>& host, bool isReference) const {
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
        const Argument& argument = arguments_[index];
        if (argument.isConstant &&
            !kernel.fillConstant(argument.name, asOnDevice(argument, viewOf(host[index]->bytes()))) && isReference &&
            !argument.isPassed) {
            throw Refusal{Status::LoadError, concat("It has no __constant__ array ", argument.name,
                                                    "; declare that outside any namespace or #if.")};
        }
    }
}

} // namespace tw
