#include "engine/compiler/llvm/machine_code.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/tools.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>

#include <array>
#include <map>
#include <stdexcept>

namespace tw {
namespace {

// Windows grows a stack one page at a time, and a larger frame would need __chkstk, which modules cannot import.
constexpr const char* largestWindowsFrame = "4000";

// The loops arrive in their final form and order. These passes would spend time only to add spills.
constexpr std::array backEndOptions = {"-disable-lsr", "-enable-misched=false", "-disable-machine-licm",
                                       "-x86-experimental-pref-innermost-loop-alignment=6"};

void initialiseLlvm() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
}

std::string tripleOf(const Target& target) {
    // The GNU flavour of Windows objects asks for no _fltused, and links with MSVC all the same.
    constexpr std::array systems = {"-unknown-linux-gnu", "-w64-windows-gnu", "-apple-macos12"};
    const char* arm = target.os == Os::MacOs ? "arm64" : "aarch64";
    return concat(target.isArm() ? arm : "x86_64", systems.at(static_cast<std::size_t>(target.os)));
}

LLVMTargetMachineRef machineFor(const Target& target) {
    static std::map<std::string, MachineHandle> machines;
    if (machines.empty()) {
        initialiseLlvm();
    }
    MachineHandle& machine = machines[nameOf(target)];
    if (!machine) {
        std::vector<std::string> needed = cpuFeaturesOf(target.isa);
        if (target.isArm()) {
            needed.emplace_back("reserve-x18"); // Android, which runs our code for Linux, keeps a stack there.
        }
        const std::string features = needed.empty() ? "" : "+" + join(needed, ",+");
        const std::string triple = tripleOf(target);
        LLVMTargetRef backEnd = nullptr;
        char* message = nullptr;
        if (LLVMGetTargetFromTriple(triple.c_str(), &backEnd, &message) != 0) {
            throw std::runtime_error(takeMessage(message));
        }
        machine.reset(LLVMCreateTargetMachine(backEnd, triple.c_str(), target.isArm() ? "generic" : "x86-64",
                                              features.c_str(), LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                              LLVMCodeModelDefault));
    }
    return machine.get();
}

void setAttributes(IrModule& ir, const Target& target) {
    LLVMContextRef context = ir.context.get();
    for (LLVMValueRef function = LLVMGetFirstFunction(ir.module.get()); function != nullptr;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function) != 0) {
            continue;
        }
        const auto add = [&](LLVMAttributeRef attribute) {
            LLVMAddAttributeAtIndex(function, static_cast<LLVMAttributeIndex>(LLVMAttributeFunctionIndex), attribute);
        };
        const auto setText = [&](std::string_view key, std::string_view value) {
            add(LLVMCreateStringAttribute(context, key.data(), static_cast<unsigned>(key.size()), value.data(),
                                          static_cast<unsigned>(value.size())));
        };
        const auto setFlag = [&](std::string_view name, std::uint64_t value) {
            add(LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(name.data(), name.size()), value));
        };
        constexpr std::uint64_t asynchronous = 2;
        setFlag("nounwind", 0);
        setFlag("uwtable", asynchronous); // for debuggers and profilers
        setText("no-builtins", "");
        setText("tune-cpu", "generic");
        setText("min-legal-vector-width", "512");
        if (target.os == Os::Windows) {
            setText("no-stack-arg-probe", "");
            setText("warn-stack-size", largestWindowsFrame);
        }
    }
}

void collectDiagnostic(LLVMDiagnosticInfoRef diagnostic, void* text) {
    const LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(diagnostic);
    if (severity == LLVMDSError || severity == LLVMDSWarning) {
        *static_cast<std::string*>(text) += takeMessage(LLVMGetDiagInfoDescription(diagnostic)) + "\n";
    }
}

} // namespace

std::string compile(IrModule& ir, const Target& target, Emit emit) {
    setLlvmOptions(backEndOptions);
    LLVMModuleRef module = ir.module.get();
    LLVMTargetMachineRef machine = machineFor(target);
    const LlvmHandle<LLVMTargetDataRef, LLVMDisposeTargetData> layout(LLVMCreateTargetDataLayout(machine));
    LLVMSetModuleDataLayout(module, layout.get());
    LLVMSetTarget(module, tripleOf(target).c_str());
    setAttributes(ir, target);
    if (emit == Emit::Ir) {
        return takeMessage(LLVMPrintModuleToString(module));
    }

    char* message = nullptr;
    const bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message) != 0;
    std::string diagnostics = takeMessage(message);
    if (broken) {
        throw std::runtime_error(diagnostics);
    }
    LLVMContextSetDiagnosticHandler(ir.context.get(), collectDiagnostic, &diagnostics);
    LLVMMemoryBufferRef output = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, emit == Emit::Object ? LLVMObjectFile : LLVMAssemblyFile,
                                            &message, &output) != 0) {
        diagnostics += takeMessage(message);
    }
    LLVMContextSetDiagnosticHandler(ir.context.get(), nullptr, nullptr);
    const BufferHandle buffer(output);
    if (!buffer || !diagnostics.empty()) {
        throw std::runtime_error(diagnostics);
    }
    return {LLVMGetBufferStart(buffer.get()), LLVMGetBufferSize(buffer.get())};
}

} // namespace tw
