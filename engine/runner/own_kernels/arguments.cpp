#include "engine/runner/own_kernels/arguments.h"

#include "engine/base/platform/cpu.h"
#include "engine/base/platform/memory_use.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>

namespace tw {
namespace {

/// The reference meets an integer output filled with each of these, which shows what it leaves alone.
constexpr char firstFill = '\x5a';
constexpr char secondFill = '\xa5';

bool isIntegerOutput(const Argument& argument) {
    return argument.role == Role::Output && !isFloat(argument.type);
}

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
    return withElementType(argument.type, [&]<typename Value>(Value) {
        for (std::size_t index = 0; index < values.size() / sizeof(Value); ++index) {
            if (!std::isnan(static_cast<double>(elementAt<Value>(values, index)))) {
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

void requireUsable(const Argument& argument, const RightResult& right) {
    if (isIntegerOutput(argument) ? right.poison == right.values
                                  : right.values.find_first_not_of('\xff') == std::string::npos) {
        throw unusableOutput(argument, "was not written, or comes from memory that was not");
    }
    if (isAllNan(argument, right.values)) {
        throw Refusal{Status::WrongResult,
                      concat("Every value of ", argument.name,
                             " is NaN, so nothing can be checked; give the inputs a range that suits the kernel.")}
            .with(fact::buffer, argument.name);
    }
}

} // namespace

Contents drawnContents(const KernelCall& call, int draw) {
    Contents contents;
    for (const Argument& argument : call.arguments) {
        const bool startsEmpty = argument.role == Role::Output || argument.role == Role::Scratch;
        contents.push_back(startsEmpty ? "" : initialBytes(argument, draw));
    }
    return contents;
}

RightResult resultInFile(const Argument& argument) {
    RightResult right{fileBytes(argument, *argument.expected)};
    right.poison = isIntegerOutput(argument) ? complementOf(right.values) : "";
    return right;
}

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

void Arguments::start(Contents initial) {
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        slots_[index].initial = std::move(initial[index]);
        copyInto(slots_[index].buffer, slots_[index].initial);
    }
}

void Arguments::poisonWith(const std::vector<RightResult>& results) {
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        slots_[index].poison = results[index].poison;
    }
}

std::vector<RightResult> Arguments::resultsOf(const std::function<void()>& callReference) {
    const auto callWith = [&](char fill) {
        for (Slot& slot : slots_) {
            slot.poison.assign(isIntegerOutput(slot.argument) ? slot.argument.bytes() : 0, fill);
        }
        reset();
        callReference();
        checkSurroundings();
    };
    std::vector<RightResult> results(slots_.size());
    if (std::ranges::none_of(call_.arguments, &Argument::needsReference)) {
        return results;
    }
    callWith(firstFill);
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        results[index].values = slots_[index].argument.needsReference() ? viewOf(slots_[index].buffer.bytes()) : "";
    }
    const auto needsPoison = [](const Argument& one) { return one.needsReference() && isIntegerOutput(one); };
    if (std::ranges::any_of(call_.arguments, needsPoison)) {
        callWith(secondFill);
    }
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        const Argument& argument = slots_[index].argument;
        if (needsPoison(argument)) {
            results[index].poison = poisonFrom(argument, results[index].values, viewOf(slots_[index].buffer.bytes()));
        }
        if (argument.needsReference() && argument.role == Role::Output) {
            requireUsable(argument, results[index]);
        }
    }
    return results;
}

void Arguments::withoutSeededInputs(const std::function<void()>& call) {
    const std::vector<void*> addresses = addresses_;
    for (std::size_t index = 0; index < slots_.size(); ++index) {
        if (slots_[index].argument.isSeeded() && slots_[index].argument.role == Role::Input) {
            // Not null, which a kernel may take for an input that was left out.
            addresses_[index] = reinterpret_cast<void*>(std::uintptr_t{64}); // NOLINT(performance-no-int-to-ptr)
        }
    }
    reset();
    call();
    addresses_ = addresses;
}

bool Arguments::hidesInputs() const {
    return !std::ranges::equal(addresses_, slots_, {}, {},
                               [](const Slot& slot) -> void* { return slot.buffer.bytes().data(); });
}

void Arguments::reset() {
    for (Slot& slot : slots_) {
        if (slot.argument.role == Role::Output || slot.argument.role == Role::Scratch) {
            slot.buffer.fillWithPoison();
            copyInto(slot.buffer, slot.poison);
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

std::vector<std::string_view> Arguments::found() const {
    return transformed(slots_,
                       [](const Slot& slot) { return slot.argument.isChecked() ? viewOf(slot.buffer.bytes()) : ""; });
}

Contents Arguments::copyOfResults() const {
    const std::vector<std::string_view> views = found();
    return {views.begin(), views.end()};
}

std::vector<const Buffer*> Arguments::buffers() const {
    return transformed(slots_, [](const Slot& slot) { return &slot.buffer; });
}

} // namespace tw
