#pragma once

#include "engine/trial/build_function.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// A builder that is started with examinerArgument answers these, which look into a failure after the run.
namespace tw {

inline constexpr std::string_view examinerArgument = "--examine";

struct StackFrame {
    std::string function;
    /// Empty, and the line zero, where the module does not say.
    std::string file;
    int line = 0;
    int column = 0;
    /// Whether the compiler put its code into the next frame's function.
    bool inlined = false;
};

struct LocatedCode {
    /// For each address, the innermost first.
    std::vector<std::vector<StackFrame>> frames;
    /// As in fact::stackCode.
    std::string digest;
};

/// Reads a module's or a program's line tables, without loading it.
struct LocateCode {
    using Reply = LocatedCode;

    std::filesystem::path file;
    std::vector<std::uint64_t> addresses;
    /// Whether they count from where it is loaded, and not as the file does.
    bool areOffsets = true;
};

struct ProgramEnd {
    /// Such as "exited with status 1"; empty if it succeeded.
    std::string failure;
    std::string printed;
};

struct RunProgram {
    using Reply = ProgramEnd;

    std::vector<std::string> command;
    NamedTexts environment;
    std::filesystem::path folder;
};

using ExaminerRequest = std::variant<LocateCode, RunProgram>;

} // namespace tw
