#pragma once

#include "engine/toolchains/tool_process.h"
#include "engine/trial/messages/build_messages.h"

#include <filesystem>
#include <vector>

// Command lines in each compiler's dialect.
namespace tw {

bool isCppSource(const std::filesystem::path& source);

/// Moves the folders that -I flags name to the include paths.
SourceBuild withIncludeFlagsAsPaths(SourceBuild build);

/// In the spelling that every dialect accepts.
Words macroArguments(const SourceBuild& build);
Words includeArguments(const SourceBuild& build);
Words libraryArguments(const Compiler& compiler, const SourceBuild& build);

/// The names, files and flags that a program must be linked with if it holds the build's objects.
Words staticLinkNeeds(const Compiler& compiler, const SourceBuild& build);

/// Optimisation, the language's standard and the target's instruction set, then the build's own flags.
Words flagArguments(const Compiler& compiler, const SourceBuild& build);

/// What compiles the user's own file as this build does, but for the last word: a header that holds the macros.
Words compilerWithArguments(const Compiler& compiler, const SourceBuild& build);

Words compileCommand(const Compiler& compiler, const SourceBuild& build, const std::filesystem::path& source,
                     const std::filesystem::path& object);

Words linkCommand(const Compiler& compiler, const SourceBuild& build,
                  const std::vector<std::filesystem::path>& objects);

/// Both steps at once, for a build of one source in the GNU dialect.
Words compileAndLinkCommand(const Compiler& compiler, const SourceBuild& build);

/// Compiles the first source, and links it with an object that has `main` as the program `build.module`.
Words programCommand(const Compiler& compiler, const SourceBuild& build, const std::filesystem::path& object);

/// Makes the build say which line each instruction comes from. Its code stays the same.
void addLineTables(BuildFunction& function, SourceBuild& build);

/// Writes the first source's listing. Throws WorkError if the compiler has no such thing.
Words listingCommand(const Compiler& compiler, const SourceBuild& build, Listing listing,
                     const std::filesystem::path& output);

} // namespace tw
