#pragma once

#include "engine/trial/kernel_call.h"
#include "engine/trial/messages/wire.h"

namespace tw {

constexpr ElementType lastOf(ElementType /*kind*/) {
    return ElementType::U64;
}
constexpr Role lastOf(Role /*kind*/) {
    return Role::Scratch;
}

void fields(auto& wire, Argument& argument) {
    wire(argument.name, argument.type, argument.role, argument.size, argument.low, argument.high, argument.file,
         argument.expected);
}

void fields(auto& wire, KernelCall& call) {
    wire(call.key, call.entry, call.arguments, call.referenceModule, call.referenceFunction, call.rtol, call.atol,
         call.memoryLimitBytes);
}

} // namespace tw
