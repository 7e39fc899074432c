#pragma once

#include "engine/workloads/library.h"

// These block, and have their own connection and builder, so any thread may call them. They record the export in the
// study. If they throw InputError or WorkError, the folder is as it was.
namespace tw {

struct ExportedLibrary : Library {
    /// Absolute.
    std::vector<std::filesystem::path> files;
};

/// The study's winners, with a C header.
ExportedLibrary exportLibrary(const LibraryRequest& request);

/// The whole model. `model` is where it is now, or empty for the path that the study has. A notice tells how its
/// outputs compare with those of ONNX Runtime, which the settings may name.
ExportedLibrary exportModel(const LibraryRequest& request, const std::filesystem::path& model,
                            const std::filesystem::path& settingsFile = {});

/// What exportModel() would write.
Library wholeModelOf(const LibraryRequest& request, const std::filesystem::path& model);

/// Throws InputError unless the name suits C symbols, and files on every system.
void validateLibraryName(const std::string& name);

/// A valid name that resembles the text, such as a study's file name.
std::string libraryNameFrom(const std::string& text);

} // namespace tw
