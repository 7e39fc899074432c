#pragma once

#include "engine/base/platform/guarded_memory.h"
#include "engine/runner/notes.h"

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace tw {

/// For an access at that offset from the start of a buffer of `size` bytes.
Refusal strayRefusal(const std::string& name, std::ptrdiff_t offset, std::size_t size, std::size_t elementBytes,
                     std::string_view verb);

/// Memory handed to a kernel. It ends where a guard page begins, so that reading past it is caught as well as
/// writing; what lies between it and the guards is poisoned and watched.
class Buffer {
public:
    /// As a float, four of these are not a number.
    static constexpr std::byte poison{0xff};

    explicit Buffer(std::string name, std::size_t elementBytes = sizeof(float), std::byte margin = poison)
        : name_(std::move(name)), elementBytes_(elementBytes), margin_(margin) {}

    /// Keeps the memory that it has if that is enough, since fresh pages cost more than a trial. Throws std::bad_alloc.
    void resize(std::size_t size, std::size_t alignment);
    void fillWithPoison();

    const std::string& name() const { return name_; }
    std::byte margin() const { return margin_; }
    std::span<std::byte> bytes() const { return bytes_; }
    std::span<float> floats() const { return {reinterpret_cast<float*>(bytes_.data()), bytes_.size() / sizeof(float)}; }

    /// Throws Refusal if they were written to, with such words as "4 bytes before the start of Y".
    void checkMargins() const;

    /// The same for an address in the guards.
    std::optional<Refusal> strayAccess(std::uintptr_t address) const;

private:
    std::span<std::byte> marginBefore() const;
    std::span<std::byte> marginAfter() const;
    Refusal refusalAt(std::uintptr_t address, std::string_view verb) const;

    std::string name_;
    std::size_t elementBytes_;
    std::byte margin_;
    std::unique_ptr<GuardedMemory> memory_;
    std::span<std::byte> bytes_;
};

} // namespace tw
