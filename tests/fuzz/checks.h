#pragma once

#include "engine/base/error.h"
#include "tests/fuzz/targets.h"

#include <filesystem>
#include <ios>
#include <vector>

// What the targets share, and those that lie outside targets.cpp.
namespace tw::fuzz {

std::filesystem::path fileWith(const char* name, std::string_view bytes, std::ios::openmode mode = std::ios::trunc);

/// So many, of which the missing ones are empty. A line of four dashes divides them.
std::vector<std::string> partsOf(std::string_view bytes, std::size_t count);

template <typename Refusal = InputError>
Verdict verdictOf(const auto& parse) {
    try {
        parse();
    } catch (const Refusal& error) {
        require(!std::string_view(error.what()).empty(), "a refusal says why");
        return Verdict::Refused;
    }
    return Verdict::Accepted;
}

/// For a reader that never throws, and whose input is refused if it holds nothing.
inline Verdict acceptedIf(bool foundSomething) {
    return foundSomething ? Verdict::Accepted : Verdict::Refused;
}

void requireReadsAgain(const std::string& written, const auto& read) {
    require(verdictOf(read) == Verdict::Accepted, "what we write is valid: " + written);
}

// Kernels and their files.
Verdict fuzzKernelFile(std::string_view bytes);
Verdict fuzzT1Kernel(std::string_view bytes);
Verdict fuzzKernelForm(std::string_view bytes);
Verdict fuzzSource(std::string_view bytes);

// What programs, compilers and earlier runs leave.
Verdict fuzzProgramOutput(std::string_view bytes);
Verdict fuzzDiagnostics(std::string_view bytes);
Verdict fuzzRedaction(std::string_view bytes);
Verdict fuzzAssembly(std::string_view bytes);
Verdict fuzzSanitizer(std::string_view bytes);
Verdict fuzzModule(std::string_view bytes);
Verdict fuzzStoredText(std::string_view bytes);

// What people type.
Verdict fuzzOptionValue(std::string_view bytes);
Verdict fuzzSettings(std::string_view bytes);
Verdict fuzzControl(std::string_view bytes);
Verdict fuzzFilter(std::string_view bytes);

} // namespace tw::fuzz
