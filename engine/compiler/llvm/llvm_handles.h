#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include <memory>
#include <string>
#include <type_traits>

namespace tw {

template <auto dispose>
struct LlvmDisposer {
    template <typename Reference>
    void operator()(Reference reference) const {
        dispose(reference);
    }
};

template <typename Reference, auto dispose>
using LlvmHandle = std::unique_ptr<std::remove_pointer_t<Reference>, LlvmDisposer<dispose>>;

using ContextHandle = LlvmHandle<LLVMContextRef, LLVMContextDispose>;
using ModuleHandle = LlvmHandle<LLVMModuleRef, LLVMDisposeModule>;
using BuilderHandle = LlvmHandle<LLVMBuilderRef, LLVMDisposeBuilder>;
using MachineHandle = LlvmHandle<LLVMTargetMachineRef, LLVMDisposeTargetMachine>;
using BufferHandle = LlvmHandle<LLVMMemoryBufferRef, LLVMDisposeMemoryBuffer>;

/// Copies and frees a string that LLVM allocated.
inline std::string takeMessage(char* message) {
    const LlvmHandle<char*, LLVMDisposeMessage> owned(message);
    return owned ? owned.get() : "";
}

/// A module with a context of its own, so that a long-lived builder keeps nothing from one job to the next.
struct IrModule {
    ContextHandle context{LLVMContextCreate()};
    ModuleHandle module{LLVMModuleCreateWithNameInContext("tunewright", context.get())};
};

} // namespace tw
