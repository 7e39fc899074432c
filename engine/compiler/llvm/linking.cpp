#include "engine/compiler/llvm/linking.h"

#include "engine/base/text.h"
#include "engine/compiler/llvm/tools.h"
#include "engine/toolchains/files.h"

#include <array>

namespace tw {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

// Every macOS library must name libSystem, though ours call nothing in it.
constexpr std::string_view libSystemStub = R"(--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ dyld_stub_binder ]
...
)";

/// Absolute, so that no name can be taken for an option.
std::string outputText(const fs::path& output) {
    return pathText(fs::absolute(output));
}

Arguments elfArguments(const SharedLink& link, ScratchFiles& files) {
    const std::string script =
        pathText(files.write(".map", concat("{ global: ", join(link.exports, "; "), "; local: *; };\n")));
    return {"gnu",
            "-m", // MSYS2's lld would otherwise link for MinGW.
            link.target.isArm() ? "aarch64linux" : "elf_x86_64",
            "-shared",
            "-z",
            "defs",
            "--threads=1",
            "--no-mmap-output-file", // On a full disk, a mapped file crashes the linker.
            "--eh-frame-hdr",
            "--version-script",
            script,
            "-soname",
            pathText(link.output.filename()),
            "-o",
            outputText(link.output)};
}

Arguments coffArguments(const SharedLink& link, ScratchFiles& files) {
    const std::string definitions = pathText(files.write(".def", concat("EXPORTS\n", join(link.exports, "\n"), "\n")));
    return {"link",
            "/dll",
            "/noentry",
            "/nodefaultlib",
            "/Brepro",
            "/threads:1",
            link.target.isArm() ? "/machine:arm64" : "/machine:x64",
            "/def:" + definitions,
            link.importLibrary.empty() ? "/noimplib" : concat("/implib:", fs::absolute(link.importLibrary)),
            "/out:" + outputText(link.output)};
}

Arguments machOArguments(const SharedLink& link, ScratchFiles& files) {
    const std::string symbols = pathText(files.write(".txt", concat("_", join(link.exports, "\n_"), "\n")));
    return {"darwin",
            "-dylib",
            "--threads=1",
            "-arch",
            link.target.isArm() ? "arm64" : "x86_64",
            "-platform_version",
            "macos",
            "12.0",
            "12.0",
            "-install_name",
            concat("@rpath/", link.output.filename()),
            "-exported_symbols_list",
            symbols,
            pathText(files.write(".tbd", libSystemStub)),
            "-o",
            outputText(link.output)};
}

} // namespace

void linkShared(const SharedLink& link) {
    constexpr std::array argumentsBySystem = {elfArguments, coffArguments, machOArguments};
    ScratchFiles files(link.output, "link");
    Arguments arguments = argumentsBySystem.at(static_cast<std::size_t>(link.target.os))(link, files);
    for (const std::string& object : link.objects) {
        arguments.push_back(pathText(files.write(".o", object)));
    }
    runLinker(arguments);
}

void linkStatic(const Target& target, const std::vector<std::string>& objects, const fs::path& output) {
    writeBytes(output, archiveOf(objects, target.os));
}

} // namespace tw
