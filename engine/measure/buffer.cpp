#include "engine/measure/buffer.h"

#include "engine/task/text.h"

#include <algorithm>
#include <limits>
#include <new>

namespace tw {
namespace {

constexpr std::size_t shortestMargin = 256;
constexpr std::size_t longestMargin = 32768;

std::uintptr_t addressOf(const std::byte* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

} // namespace

void Buffer::resize(std::size_t size, std::size_t alignment) {
    if (size > std::numeric_limits<std::size_t>::max() / 2) {
        throw std::bad_alloc();
    }
    const std::size_t rounded = (size + alignment - 1) / alignment * alignment;
    if (!memory_ || memory_->bytes().size() < rounded + shortestMargin) {
        memory_.reset();
        memory_ = std::make_unique<GuardedMemory>(rounded + shortestMargin);
    }
    bytes_ = memory_->bytes().last(rounded).first(size);
    std::ranges::fill(marginBefore(), poison);
    std::ranges::fill(marginAfter(), poison);
}

void Buffer::fillWithPoison() {
    std::ranges::fill(bytes_, poison);
}

std::optional<std::string> Buffer::strayWrite() const {
    for (const std::span<std::byte> margin : {marginAfter(), marginBefore()}) {
        const auto changed = std::ranges::find_if(margin, [](std::byte byte) { return byte != poison; });
        if (changed != margin.end()) {
            return placeOf(addressOf(&*changed));
        }
    }
    return std::nullopt;
}

std::optional<std::string> Buffer::strayAddress(std::uintptr_t address) const {
    if (!memory_) {
        return std::nullopt;
    }
    const std::uintptr_t first = addressOf(memory_->bytes().data()) - GuardedMemory::guardBytes;
    const bool inGuards = address - first < memory_->bytes().size() + 2 * GuardedMemory::guardBytes;
    return inGuards ? std::optional(placeOf(address)) : std::nullopt;
}

std::span<std::byte> Buffer::marginBefore() const {
    const std::span<std::byte> before(memory_->bytes().data(), bytes_.data());
    return before.last(std::min(before.size(), longestMargin));
}

std::span<std::byte> Buffer::marginAfter() const {
    return {bytes_.data() + bytes_.size(), memory_->bytes().data() + memory_->bytes().size()};
}

std::string Buffer::placeOf(std::uintptr_t address) const {
    const std::uintptr_t start = addressOf(bytes_.data());
    if (address < start) {
        return concat(start - address, " bytes before the start of ", name_);
    }
    return concat("past the end of ", name_, ", at byte ", address - start, " of ", bytes_.size());
}

} // namespace tw
