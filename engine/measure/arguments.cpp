#include "engine/measure/arguments.h"

#include "engine/platform/cpu.h"
#include "engine/platform/memory_use.h"
#include "engine/task/facts.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>

namespace tw {

void fields(auto& wire, RightResult& right) {
    wire(right.values, right.poison);
}

namespace {

/// The reference meets an integer output filled with each of these, which shows what it leaves alone.
constexpr char firstFill = '\x5a';
constexpr char secondFill = '\xa5';

void copyInto(const Buffer& buffer, const std::string& bytes) {
    std::memcpy(buffer.bytes().data(), bytes.data(), bytes.size());
}

std::string complementOf(std::string bytes) {
    std::ranges::transform(bytes, bytes.begin(), [](char byte) { return static_cast<char>(~byte); });
    return bytes;
}

Refusal unusableOutput(const Argument& argument, std::string_view fault) {
    return Refusal{Status::WrongResult,
                   concat("The output ", argument.name, " ", fault,
                          "; if the kernel reads it too, give it role = \"inout\" and such as value = 0.")}
        .with(fact::buffer, argument.name);
}

bool isAllNan(const Argument& argument, std::string_view values) {
    return withElementType(argument.type, [&](auto value) {
        for (std::size_t at = 0; at < values.size(); at += sizeof value) {
            std::memcpy(&value, &values[at], sizeof value);
            if (!std::isnan(static_cast<double>(value))) {
                return false;
            }
        }
        return !values.empty();
    });
}

std::string poisonFrom(const Argument& argument, std::string_view first, std::string_view second) {
    const std::size_t width = bytesOf(argument.type);
    std::string poison = complementOf(std::string(first));
    for (std::size_t at = 0; at < first.size(); at += width) {
        if (first.substr(at, width) == second.substr(at, width)) {
            continue;
        }
        if (first.substr(at, width) != std::string(width, firstFill) ||
            second.substr(at, width) != std::string(width, secondFill)) {
            throw unusableOutput(argument, concat("differs from call to call at index ", at / width));
        }
        poison.replace(at, width, width, firstFill);
    }
    return poison;
}

} // namespace

Arguments::Arguments(const KernelCall& call) : call_(call) {
    constexpr std::size_t alignment = 64;
    // Each buffer has a copy or two. Finding out by trying could cost another program its life.
    if (physicalMemoryBytes() > 0 && bytes() > physicalMemoryBytes() / 3) {
        throw std::bad_alloc();
    }
    for (const Argument& argument : call.arguments) {
        // A loop that overruns two buffers alike copies one margin into the other, so margins must differ.
        const auto margin =
            argument.role == Role::Input ? Buffer::poison : static_cast<std::byte>(0xc1 + slots_.size() % 32);
        Slot& slot = slots_.emplace_back(Slot{argument, Buffer(argument.name, bytesOf(argument.type), margin)});
        slot.buffer.resize(argument.bytes(), alignment);
        slot.buffer.fillWithPoison();
        if (argument.role != Role::Output && argument.role != Role::Scratch) {
            slot.initial = initialBytes(argument);
            copyInto(slot.buffer, slot.initial);
        }
        addresses_.push_back(slot.buffer.bytes().data());
    }
}

std::int64_t Arguments::bytes() const {
    std::size_t sum = 0;
    for (const Argument& argument : call_.arguments) {
        sum += argument.bytes();
    }
    return static_cast<std::int64_t>(sum);
}

bool Arguments::hasInout() const {
    return std::ranges::count(call_.arguments, Role::Inout, &Argument::role) > 0;
}

std::string Arguments::findResults(const std::function<void()>& callReference) {
    if (std::ranges::any_of(slots_, &Slot::needsReference)) {
        takeResultsOf(callReference);
    }
    std::vector<RightResult> results;
    for (Slot& slot : slots_) {
        if (slot.argument.expected) {
            slot.right.values = fileBytes(slot.argument, *slot.argument.expected);
            slot.right.poison = slot.isIntegerOutput() ? complementOf(slot.right.values) : "";
        }
        results.push_back(std::move(slot.right));
    }
    return toWire(results);
}

void Arguments::takeResultsOf(const std::function<void()>& callReference) {
    const auto callWith = [&](char fill) {
        for (Slot& slot : slots_) {
            slot.right.poison.assign(slot.isIntegerOutput() ? slot.argument.bytes() : 0, fill);
        }
        reset();
        callReference();
        checkSurroundings();
    };
    callWith(firstFill);
    for (Slot& slot : slots_) {
        slot.right.values = slot.needsReference() ? viewOf(slot.buffer.bytes()) : "";
    }
    if (std::ranges::any_of(slots_, [](const Slot& slot) { return slot.needsReference() && slot.isIntegerOutput(); })) {
        callWith(secondFill);
    }
    for (Slot& slot : slots_) {
        if (!slot.needsReference() || slot.argument.role != Role::Output) {
            continue;
        }
        RightResult& right = slot.right;
        if (slot.isIntegerOutput()) {
            right.poison = poisonFrom(slot.argument, right.values, viewOf(slot.buffer.bytes()));
        }
        if (slot.isIntegerOutput() ? right.poison == right.values
                                   : right.values.find_first_not_of('\xff') == std::string::npos) {
            throw unusableOutput(slot.argument, "was not written, or comes from memory that was not");
        }
        if (isAllNan(slot.argument, right.values)) {
            throw Refusal{Status::WrongResult,
                          concat("Every value of ", slot.argument.name,
                                 " is NaN, so nothing can be checked; give the inputs a range that suits the kernel.")}
                .with(fact::buffer, slot.argument.name);
        }
    }
}

void Arguments::expect(std::string_view results) {
    auto rights = fromWire<std::vector<RightResult>>(results);
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        slots_[index].right = std::move(rights.at(index));
    }
}

void Arguments::reset() {
    for (Slot& slot : slots_) {
        if (slot.argument.role == Role::Output || slot.argument.role == Role::Scratch) {
            slot.buffer.fillWithPoison();
            copyInto(slot.buffer, slot.right.poison);
        }
    }
    restoreInout();
}

void Arguments::restoreInout() {
    for (const Slot& slot : slots_) {
        if (slot.argument.role == Role::Inout) {
            copyInto(slot.buffer, slot.initial);
        }
    }
}

void Arguments::flushAllButFirst() const {
    for (const Slot& slot : std::span(slots_).subspan(1)) {
        flushFromCaches(slot.buffer.bytes());
    }
}

void Arguments::checkSurroundings() const {
    for (const Slot& slot : slots_) {
        slot.buffer.checkMargins();
    }
    for (const Slot& slot : slots_) {
        if (slot.argument.role == Role::Input) {
            requireUnchanged(slot.argument, slot.initial, slot.buffer.bytes());
        }
    }
}

Deviation Arguments::check() const {
    checkSurroundings();
    Deviation largest;
    for (const Slot& slot : slots_) {
        if (slot.argument.isChecked()) {
            const Deviation deviation = compareResult(call_, slot.argument, slot.right, slot.buffer.bytes());
            largest = deviation.error > largest.error ? deviation : largest;
        }
    }
    return largest;
}

std::optional<Refusal> Arguments::strayAccess(std::uintptr_t address) const {
    for (const Slot& slot : slots_) {
        if (std::optional<Refusal> refusal = slot.buffer.strayAccess(address)) {
            return refusal;
        }
    }
    return std::nullopt;
}

} // namespace tw
