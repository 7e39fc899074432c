#pragma once

#include <cstddef>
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

} // namespace tw
