#pragma once

#include "engine/trial/messages/build_messages.h"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A build function at work. These wait for tools without a limit: call them in a builder, whose parent has one.
namespace tw {

/// What a tool wrote, read without loading it: it may be for another machine, and loading runs code.
struct BinaryFile {
    /// Nothing unless it is an object or a shared library.
    std::optional<OutputFormat> format;
    /// A shared library's, as C spells them. Nothing if they cannot be read.
    std::optional<std::vector<std::string>> exports;
    /// The offset and the size of each field that tells when it was linked.
    std::vector<std::pair<std::size_t, std::size_t>> dates;
};

/// That takes LLVM, which only the builder links, so it passes its readBinary.
using ReadBinary = BinaryFile (*)(std::string_view bytes);

/// Writes the module of the user's own sources, and sees that it exports what it must. Nothing else is left behind.
/// A failure has the diagnostics as its log. The command and the source are among the facts either way.
BuildReply buildSources(const BuildFunction& function, const SourceBuild& build, ReadBinary readBinary);

/// The first source as LLVM IR or assembly. `build.module` only says where scratch files may go.
/// Throws WorkError with the reason if the compiler cannot give it.
std::string listSource(const BuildFunction& function, const SourceBuild& build, Listing listing);

/// The bytes of the static library's members. Throws WorkError.
std::vector<std::string> objectsAsTimed(const BuildStaticKernel& request, ReadBinary readBinary);

/// A built-in operator on its way from Tunewright's generator to a module.
struct ObjectBuild {
    /// The object file's bytes.
    std::string object;
    /// Called only if the build function asks for {ir}.
    std::function<std::string()> ir;
    /// Tunewright's own linker, which needs no compiler. It writes the module from objects' bytes.
    std::function<void(const std::vector<std::string>& objects)> link;
    /// The knobs as its macros, the exports, the target and the module. It has no sources.
    SourceBuild job;
};

/// Writes the module, recording phase, command and log in `outcome`. Where the user's function wrote one object, that
/// replaces `build.object`, since it is the one to be timed. Throws WorkError.
void buildObject(const BuildFunction& function, ObjectBuild& build, Outcome& outcome, ReadBinary readBinary);

} // namespace tw
