#pragma once

#include "engine/trial/operator.h"
#include "engine/trial/space.h"
#include "engine/trial/target.h"

#include <filesystem>
#include <string>
#include <vector>

// The names of an exported library's files, and the contents of those that are text.
namespace tw {

/// Relative to the export's folder.
struct LibraryLayout {
    LibraryLayout(const std::string& name, Os os);

    std::string header;
    std::string sharedLibrary;
    std::string staticLibrary;
    /// Empty except for Windows.
    std::string importLibrary;
};

/// What the header says about one kernel.
struct KernelDescription {
    std::string prefix;
    Operator op;
    Config config;
    int threads = 1;
    /// How it was chosen and timed, in words.
    std::string origin;
};

struct TextFile {
    std::string path;
    std::string contents;
};

/// The header first; then the CMake package and the example.
std::vector<TextFile> libraryTextFiles(const std::string& name, const Target& target,
                                       const std::vector<KernelDescription>& kernels);

/// The CMake package, and the project that builds examples/NAME/main.c.
std::vector<TextFile> cmakeFiles(const std::string& name, const Target& target);

TextFile threadPoolFile();

bool isExportedHeader(const std::filesystem::path& file);

} // namespace tw
