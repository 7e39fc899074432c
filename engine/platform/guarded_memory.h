#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tw {

/// Whole pages between two stretches of addresses that fault when touched.
class GuardedMemory {
public:
    static constexpr std::size_t guardBytes = std::size_t{1} << 20;

    /// At least so many bytes. Throws std::bad_alloc.
    explicit GuardedMemory(std::size_t bytes);
    ~GuardedMemory();
    GuardedMemory(const GuardedMemory&) = delete;
    GuardedMemory& operator=(const GuardedMemory&) = delete;

    std::span<std::byte> bytes() const { return bytes_; }

private:
    std::span<std::byte> bytes_;
};

/// Calls the handler, on the faulting thread, with the address of a bad memory access. If it returns, the process
/// crashes as it would have.
void onMemoryFault(void (*handler)(std::uintptr_t address));

} // namespace tw
