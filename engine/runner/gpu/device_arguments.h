#pragma once

#include "engine/runner/buffer.h"
#include "engine/runner/gpu/driver.h"

namespace tw {

/// The copies on the device of a kernel's arguments. The host keeps halves as floats, so that the checks need not know
/// of them. The arguments must outlast it.
class DeviceArguments {
public:
    DeviceArguments(GpuDriver& driver, const std::vector<Argument>& arguments);

    void zero() const;
    /// `host` has each argument's buffer.
    void upload(const std::vector<const Buffer*>& host, const std::function<bool(const Argument&)>& wanted) const;
    /// Throws Refusal if a margin was written to.
    void download(const std::vector<const Buffer*>& host) const;
    void passTo(GpuKernel& kernel) const;
    /// A config may do without an array, but a reference that lacks one would compute with zeros unnoticed.
    void fillConstants(GpuKernel& kernel, const std::vector<const Buffer*>& host, bool isReference) const;

private:
    const std::vector<Argument>& arguments_;
    /// Null for a scalar, and for what is not passed.
    std::vector<std::unique_ptr<GpuMemory>> memories_;
};

} // namespace tw
