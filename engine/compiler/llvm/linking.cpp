#include "engine/compiler/llvm/linking.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/blas_calls.h"
#include "engine/compiler/llvm/machine_code.h"
#include "engine/compiler/llvm/tools.h"
#include "engine/toolchains/files.h"
#include "engine/trial/blas.h"

#include <array>

namespace tw {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

std::string machOStub(std::string_view installName, std::string_view symbols) {
    constexpr std::string_view targets = "targets: [ x86_64-macos, arm64-macos ]\n";
    return concat("--- !tapi-tbd\ntbd-version: 4\n", targets, "install-name: ", installName, "\nexports:\n  - ",
                  targets, "    symbols: [ ", symbols, " ]\n...\n");
}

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
    return {"darwin", "-dylib", "--threads=1", "-arch", link.target.isArm() ? "arm64" : "x86_64", "-platform_version",
            "macos", "12.0", "12.0", "-install_name", concat("@rpath/", link.output.filename()),
            "-exported_symbols_list", symbols,
            // Every macOS library must name libSystem, though ours call nothing in it.
            pathText(files.write(".tbd", machOStub("/usr/lib/libSystem.B.dylib", "dyld_stub_binder"))), "-o",
            outputText(link.output)};
}

/// What the linker takes in the library's place. It gives the library's name and its functions, and no more.
fs::path blasStandIn(const SharedLink& link, ScratchFiles& files) {
    const std::vector<std::string> imports = blasImportsOn(link.target.os);
    if (link.target.os == Os::MacOs) {
        return files.write(".tbd", machOStub("/System/Library/Frameworks/Accelerate.framework/Versions/A/Accelerate",
                                             "_" + join(imports, ", _")));
    }
    const fs::path folder = files.folder();
    SharedLink standIn{.target = link.target, .exports = imports, .output = folder / link.blas};
    if (link.target.os == Os::Windows) {
        standIn.importLibrary = folder / "blas.lib";
    } else {
        IrModule ir;
        for (const std::string& name : imports) {
            Code(ir, name, Type::Void, {}).finish();
        }
        standIn.objects = {compile(ir, link.target, Emit::Object)};
    }
    linkShared(standIn);
    return standIn.objects.empty() ? standIn.importLibrary : standIn.output;
}

} // namespace

std::string requiredBlas(Os os, const std::string& named) {
    std::string library = blasOn(os, named);
    if (!isBlasName(library)) {
        throw InputError("no_blas", "The kernel calls BLAS, and the settings name no such library; set blas_library "
                                    "under [toolchain] in the settings file.");
    }
    return library;
}

void linkShared(const SharedLink& link) {
    constexpr std::array argumentsBySystem = {elfArguments, coffArguments, machOArguments};
    ScratchFiles files(link.output, "link");
    Arguments arguments = argumentsBySystem.at(static_cast<std::size_t>(link.target.os))(link, files);
    for (const std::string& object : link.objects) {
        arguments.push_back(pathText(files.write(".o", object)));
    }
    if (!link.blas.empty()) {
        arguments.push_back(pathText(blasStandIn(link, files)));
    }
    runLinker(arguments);
}

void linkStatic(const Target& target, const std::vector<std::string>& objects, const fs::path& output) {
    writeBytes(output, archiveOf(objects, target.os));
}

} // namespace tw
