#include "engine/toolchains/compiler_commands.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

bool isMsvc(const Compiler& compiler) {
    return compiler.dialect == Compiler::Dialect::Msvc;
}

bool buildsFor(const Compiler& compiler, std::string_view system) {
    return compiler.triple.find(system) != std::string::npos;
}

bool isGccForLinux(const Compiler& compiler) {
    return buildsFor(compiler, "linux") && compiler.version.find("clang") == std::string::npos &&
           compiler.version.find("Intel") == std::string::npos;
}

bool isFile(const std::string& library) {
    const fs::path path = pathFromText(library);
    return path.has_parent_path() || path.extension() == ".lib";
}

Words instructionSetArguments(const Compiler& compiler, const Isa& isa) {
    if (isMsvc(compiler)) {
        return isa.includes(Isa::Avx2) ? Words{isa.includes(Isa::Avx512) ? "/arch:AVX512" : "/arch:AVX2"} : Words{};
    }
    if (isa.includes(Isa::Dotprod)) {
        return {"-march=armv8.2-a+" + join(cpuFeaturesOf(isa), "+")};
    }
    Words features = cpuFeaturesOf(isa);
    std::erase(features, "f16c"); // A user's library promises to need no more than its target's name says.
    return transformed(features, [](const std::string& feature) { return "-m" + feature; });
}

/// Where a compiler's default is too old. Without C11, MSVC has no _Pragma; Apple's clang starts from C++98.
Words standardArguments(const Compiler& compiler, const SourceBuild& build) {
    const auto namesOne = [](const std::string& flag) { return flag.starts_with("-std=") || flag.find("std:") == 1; };
    if (build.sources.empty() || std::ranges::any_of(build.flags, namesOne)) {
        return {};
    }
    const bool isCpp = std::ranges::all_of(build.sources, isCppSource);
    if (isMsvc(compiler)) {
        return {isCpp ? "/std:c++17" : "/std:c11"};
    }
    return isCpp && compiler.version.starts_with("Apple") ? Words{"-std=gnu++17"} : Words();
}

/// All that compiling a source takes, but for what to write.
Words frontEnd(const Compiler& compiler, const SourceBuild& build, const fs::path& source) {
    Words words = compiler.command;
    if (isCppSource(source) && isGccForLinux(compiler)) {
        words.emplace_back("-fno-gnu-unique"); // Or modules in one process would share their templates' statics.
    }
    append(words, flagArguments(compiler, build));
    append(words, macroArguments(build));
    append(words, includeArguments(build));
    if (isMsvc(compiler)) {
        append(words, isCppSource(source) ? Words{"/EHsc", concat("/Tp", source)} : Words{concat("/Tc", source)});
    } else if (!isCppSource(source) &&
               pathText(pathFromText(compiler.command.front()).filename()).find("++") != std::string::npos) {
        append(words, {"-x", "c", pathText(source), "-x", "none"}); // A C++ driver would take it for C++.
    } else {
        words.push_back(pathText(source));
    }
    return words;
}

Words runtimeLibraries(const Compiler& compiler, const SourceBuild& build) {
    if (buildsFor(compiler, "msvc")) {
        return {};
    }
    if (std::ranges::none_of(build.sources, isCppSource)) {
        return {"-lm"};
    }
    if (buildsFor(compiler, "android")) {
        return {"-lc++_static", "-lc++abi", "-lm"}; // A phone has no shared one.
    }
    return {build.target.os == Os::MacOs ? "-lc++" : "-lstdc++", "-lm"};
}

/// A wrapper asks for its own.
Words exportsToAskFor(const SourceBuild& build) {
    return build.wrapped.empty() ? build.exports : Words();
}

Words backEnd(const Compiler& compiler, const SourceBuild& build) {
    Words words = {"-shared", "-o", pathText(build.module)};
    if (buildsFor(compiler, "msvc")) {
        for (const std::string& name : exportsToAskFor(build)) {
            append(words, {"-Xlinker", "/EXPORT:" + name});
        }
    } else if (build.target.os == Os::Windows) {
        words.emplace_back("-Wl,--export-all-symbols");
    } else if (build.target.os == Os::MacOs) {
        words.emplace_back("-Wl,-undefined,dynamic_lookup"); // As on Linux, a worker's libraries may supply symbols.
        if (!build.exports.empty()) { // The name under which the module is exported, should it win.
            append(words, {"-install_name", concat("@rpath/lib", build.exports.front(), ".dylib")});
        }
    } else {
        words.emplace_back("-Wl,-Bsymbolic"); // The module's own functions win over namesakes in the C library.
    }
    append(words, libraryArguments(compiler, build));
    append(words, runtimeLibraries(compiler, build));
    return words;
}

} // namespace

bool isCppSource(const fs::path& source) {
    constexpr std::array suffixes = {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"};
    return std::ranges::any_of(suffixes, [&](const char* suffix) { return source.extension() == suffix; });
}

SourceBuild withIncludeFlagsAsPaths(SourceBuild build) {
    const Words flags = std::exchange(build.flags, {});
    std::vector<fs::path> folders;
    for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
        if (*flag == "-I" && flag + 1 != flags.end()) {
            folders.push_back(pathFromText(*++flag));
        } else if (flag->starts_with("-I")) {
            folders.push_back(pathFromText(flag->substr(2)));
        } else {
            build.flags.push_back(*flag);
        }
    }
    build.includePaths.insert(build.includePaths.begin(), folders.begin(), folders.end());
    return build;
}

Words macroArguments(const SourceBuild& build) {
    return transformed(build.macros, [](const auto& macro) { return concat("-D", macro.first, "=", macro.second); });
}

Words includeArguments(const SourceBuild& build) {
    return transformed(build.includePaths, [](const fs::path& folder) { return concat("-I", folder); });
}

Words libraryArguments(const Compiler& compiler, const SourceBuild& build) {
    Words words;
    std::vector<fs::path> searched = build.libraryPaths;
    for (const fs::path& folder : build.libraryPaths) {
        words.push_back(concat(isMsvc(compiler) ? "/LIBPATH:" : "-L", folder));
    }
    for (const std::string& library : build.libraries) {
        if (isFile(library)) {
            words.push_back(library);
            searched.push_back(pathFromText(library).parent_path());
        } else if (library != "m" || !buildsFor(compiler, "msvc")) { // Its C library holds the mathematics.
            words.push_back(isMsvc(compiler) ? library + ".lib" : "-l" + library);
        }
    }
    for (const fs::path& folder : searched) {
        if (build.target.os != Os::Windows && !folder.empty()) {
            words.push_back(concat("-Wl,-rpath,", folder));
        }
    }
    return words;
}

Words staticLinkNeeds(const Compiler& compiler, const SourceBuild& build) {
    Words needs = build.libraries;
    std::erase(needs, "m");
    for (const std::string& flag : isMsvc(compiler) ? Words() : build.flags) {
        constexpr std::array forLinking = {"-fopenmp", "-pthread", "-fsanitize", "-l", "-L"};
        if (std::ranges::any_of(forLinking, [&](const char* start) { return flag.starts_with(start); })) {
            needs.push_back(flag);
        }
    }
    append(needs, runtimeLibraries(compiler, build));
    return needs;
}

Words flagArguments(const Compiler& compiler, const SourceBuild& build) {
    Words words = isMsvc(compiler) ? Words{"/nologo", "/O2", "/utf-8", "/diagnostics:column"} : Words{"-O2"};
    if (!isMsvc(compiler) && build.target.os != Os::Windows) {
        words.emplace_back("-fPIC");
    }
    append(words, standardArguments(compiler, build));
    append(words, instructionSetArguments(compiler, build.target.isa));
    append(words, build.flags);
    return words;
}

Words compilerWithArguments(const Compiler& compiler, const SourceBuild& build) {
    SourceBuild withoutMacros = build;
    withoutMacros.macros.clear();
    Words words = frontEnd(compiler, withoutMacros, build.mainSource().filename());
    words.emplace_back(isMsvc(compiler) ? "/c" : "-c");
    words.emplace_back(isMsvc(compiler) ? "/FI" : "-include");
    return words;
}

Words compileCommand(const Compiler& compiler, const SourceBuild& build, const fs::path& source,
                     const fs::path& object) {
    Words words = frontEnd(compiler, build, source);
    append(words, isMsvc(compiler) ? Words{"/c", concat("/Fo", object)} : Words{"-c", "-o", pathText(object)});
    return words;
}

Words linkCommand(const Compiler& compiler, const SourceBuild& build, const std::vector<fs::path>& objects) {
    Words words = compiler.command;
    // Flags such as -fopenmp matter to the link as well.
    append(words, isMsvc(compiler) ? Words{"/nologo", "/LD"} : build.flags);
    append(words, transformed(objects, pathText));
    if (!isMsvc(compiler)) {
        append(words, backEnd(compiler, build));
        return words;
    }
    append(words, {concat("/Fe", build.module), "/link"});
    for (const std::string& name : exportsToAskFor(build)) {
        words.push_back("/EXPORT:" + name);
    }
    append(words, libraryArguments(compiler, build));
    return words;
}

Words compileAndLinkCommand(const Compiler& compiler, const SourceBuild& build) {
    Words words = frontEnd(compiler, build, build.sources.front());
    append(words, backEnd(compiler, build));
    return words;
}

Words programCommand(const Compiler& compiler, const SourceBuild& build, const fs::path& object) {
    Words words = frontEnd(compiler, build, build.sources.front());
    words.push_back(pathText(object));
    append(words, isMsvc(compiler) ? Words{concat("/Fo", build.module, ".obj"), concat("/Fe", build.module), "/link"}
                                   : Words{"-o", pathText(build.module)});
    append(words, libraryArguments(compiler, build));
    append(words, runtimeLibraries(compiler, build));
    return words;
}

void addLineTables(BuildFunction& function, SourceBuild& build) {
    build.flags.emplace_back(isMsvc(function.compiler) ? "/Z7" : "-g");
    if (buildsFor(function.compiler, "msvc")) {
        // Microsoft's linker reads this. /DEBUG alone would turn the last three round, and so move the code.
        function.environment.emplace_back("_LINK_", "/DEBUG /INCREMENTAL:NO /OPT:REF /OPT:ICF");
    }
}

Words listingCommand(const Compiler& compiler, const SourceBuild& build, Listing listing, const fs::path& output) {
    if (listing == Listing::Ir && (isMsvc(compiler) || compiler.version.find("clang") == std::string::npos)) {
        throw WorkError("no_listing",
                        concat("Only clang writes LLVM IR, and this kernel is built with ", compiler.version, "."));
    }
    Words words = frontEnd(compiler, build, build.sources.front());
    if (isMsvc(compiler)) {
        append(words, {"/c", "/FAs", concat("/Fa", output), concat("/Fo", output, ".obj")});
        return words;
    }
    append(words, {"-S", "-o", pathText(output)});
    if (listing == Listing::Ir) {
        append(words, {"-emit-llvm", "-fno-discard-value-names"});
    }
    return words;
}

} // namespace tw
