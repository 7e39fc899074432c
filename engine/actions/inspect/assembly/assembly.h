#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a compiler's listing says: for x86-64 and AArch64, as gcc, clang, LLVM and MSVC write it.
namespace tw {

struct InstructionCounts {
    int instructions = 0;
    /// Those that work on several values at once.
    int vector = 0;
    /// Loads and stores at a fixed place in the stack frame.
    int spills = 0;
};

struct AssemblyLine {
    std::string text;
    /// A position in Assembly::files and a line of that file, from 1. The line is zero if there is none.
    int file = 0;
    int line = 0;
    bool inHotLoop = false;
};

/// A function or a loop.
struct CodeRegion {
    /// A position in Assembly::lines.
    int firstLine = 0;
    InstructionCounts counts;
};

struct Assembly {
    /// Instructions, data and the labels that they use. Other directives and debug data are left out.
    std::vector<AssemblyLine> lines;
    std::vector<std::string> files;
    /// The function that holds the hot loop, or else the entry.
    std::string functionName;
    CodeRegion function;
    /// Of the innermost loops that the entry reaches, the one with the most arithmetic, where each loop around it
    /// counts tenfold.
    std::optional<CodeRegion> hotLoop;

    std::string text() const;
};

using IsEntry = std::function<bool(std::string_view symbol)>;

Assembly readAssembly(std::string_view listing, const IsEntry& isEntry);

/// Such as "24 instructions, 16 vector, 0 spills".
std::string textOf(const InstructionCounts& counts);

} // namespace tw
