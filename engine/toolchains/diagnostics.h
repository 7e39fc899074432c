#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// One thing that a compiler or a linker said.
struct Diagnostic {
    enum class Severity { Error, Warning, Note };

    /// As the tool spelled it; empty if it named no place in a source.
    std::string file;
    /// From 1; zero if unknown.
    int line = 0;
    int column = 0;
    Severity severity = Severity::Error;
    std::string message;
    bool operator==(const Diagnostic&) const = default;
};

std::string_view nameOf(Diagnostic::Severity severity);

/// Such as "blur.c:12:5", without the file's folder.
std::string placeOf(const Diagnostic& diagnostic);

/// Such as "blur.c:12:5: error: expected ';'".
std::string textOf(const Diagnostic& diagnostic);

/// From what gcc, clang, MSVC, gfortran, rustc, LLVM's tools, their linkers or a failed assert printed.
std::vector<Diagnostic> parseDiagnostics(std::string_view log);

std::optional<Diagnostic> firstError(const std::vector<Diagnostic>& diagnostics);

} // namespace tw
