#pragma once

#include "engine/platform/guarded_memory.h"

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace tw {

/// Memory handed to a kernel. It ends where a guard page begins, so that reading past it is caught as well as
/// writing; what lies between it and the guards is poisoned and watched.
class Buffer {
public:
    /// As a float, four of these are not a number.
    static constexpr std::byte poison{0xff};

    explicit Buffer(std::string name) : name_(std::move(name)) {}

    /// Keeps the memory that it has if that is enough, since fresh pages cost more than a trial. Throws std::bad_alloc.
    void resize(std::size_t size, std::size_t alignment);
    void fillWithPoison();

    const std::string& name() const { return name_; }
    std::span<std::byte> bytes() const { return bytes_; }
    std::span<float> floats() const { return {reinterpret_cast<float*>(bytes_.data()), bytes_.size() / sizeof(float)}; }

    /// Where the margins were written to, such as "4 bytes before the start of Y".
    std::optional<std::string> strayWrite() const;

    /// The same words for an address in the guards.
    std::optional<std::string> strayAddress(std::uintptr_t address) const;

private:
    std::span<std::byte> marginBefore() const;
    std::span<std::byte> marginAfter() const;
    std::string placeOf(std::uintptr_t address) const;

    std::string name_;
    std::unique_ptr<GuardedMemory> memory_;
    std::span<std::byte> bytes_;
};

} // namespace tw
