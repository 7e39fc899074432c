#pragma once

#include "engine/toolchains/files.h"

// Objects in a tar archive, as TVM's build function of that name writes them. The work is done by the tar program that
// Windows, macOS and Linux all ship. These throw WorkError.
namespace tw {

std::filesystem::path findTar();

/// By its first bytes. Any gzipped file does.
bool looksLikeTar(std::string_view bytes);

/// The files lie beside the archive.
void packTar(const std::filesystem::path& archive, const Paths& files);

/// Unpacks into an empty folder beside the archive, outside which tar writes nothing. Gives the files whose names end
/// in .o or .obj, in the order of those names; there is at least one.
Paths unpackObjects(const std::filesystem::path& archive, const std::filesystem::path& folder);

} // namespace tw
