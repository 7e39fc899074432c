#include "engine/runner/buffer.h"

#include "engine/base/text.h"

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
    std::ranges::fill(marginBefore(), margin_);
    std::ranges::fill(marginAfter(), margin_);
}

void Buffer::fillWithPoison() {
    std::ranges::fill(bytes_, poison);
}

void Buffer::checkMargins() const {
    for (const std::span<std::byte> margin : {marginAfter(), marginBefore()}) {
        const auto changed = std::ranges::find_if(margin, [this](std::byte byte) { return byte != margin_; });
        if (changed != margin.end()) {
            throw refusalAt(addressOf(&*changed), "wrote");
        }
    }
}

std::optional<Refusal> Buffer::strayAccess(std::uintptr_t address) const {
    if (!memory_) {
        return std::nullopt;
    }
    const std::uintptr_t first = addressOf(memory_->bytes().data()) - GuardedMemory::guardBytes;
    const bool inGuards = address - first < memory_->bytes().size() + 2 * GuardedMemory::guardBytes;
    return inGuards ? std::optional(refusalAt(address, "read or wrote")) : std::nullopt;
}

std::span<std::byte> Buffer::marginBefore() const {
    const std::span<std::byte> before(memory_->bytes().data(), bytes_.data());
    return before.last(std::min(before.size(), longestMargin));
}

std::span<std::byte> Buffer::marginAfter() const {
    return {bytes_.data() + bytes_.size(), memory_->bytes().data() + memory_->bytes().size()};
}

Refusal Buffer::refusalAt(std::uintptr_t address, std::string_view verb) const {
    return strayRefusal(name_, static_cast<std::ptrdiff_t>(address - addressOf(bytes_.data())), bytes_.size(),
                        elementBytes_, verb);
}

Refusal strayRefusal(const std::string& name, std::ptrdiff_t offset, std::size_t size, std::size_t elementBytes,
                     std::string_view verb) {
    const auto width = static_cast<std::ptrdiff_t>(elementBytes);
    const std::ptrdiff_t index = (offset < 0 ? offset - width + 1 : offset) / width;
    const std::string place = offset < 0 ? concat(-offset, " bytes before the start of ", name)
                                         : concat("past the end of ", name, ", at byte ", offset, " of ", size);
    return Refusal{Status::WrongResult, concat("The kernel ", verb, " ", place, " (index ", index, ").")}
        .with(fact::buffer, name)
        .with(fact::index, concat(index));
}

} // namespace tw
