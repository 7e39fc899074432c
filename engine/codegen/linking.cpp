#include "engine/codegen/linking.h"

#include "engine/codegen/tools.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

#include <array>
#include <fstream>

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

/// A tool's input files. They lie beside its output, so a killed builder leaves nothing anywhere else.
class InputFiles {
public:
    explicit InputFiles(const fs::path& output) : output_(fs::absolute(output)) {
        std::error_code reportedByWrite;
        fs::create_directories(output_.parent_path(), reportedByWrite);
    }
    InputFiles(const InputFiles&) = delete;
    InputFiles& operator=(const InputFiles&) = delete;

    ~InputFiles() {
        for (const fs::path& file : files_) {
            std::error_code ignored;
            fs::remove(file, ignored);
        }
    }

    /// Absolute, so that no name can be taken for an option.
    std::string output() const { return pathText(output_); }

    std::string write(std::string_view suffix, std::string_view bytes) {
        files_.push_back(pathFromText(concat(output_, ".", files_.size(), suffix)));
        std::ofstream stream(files_.back(), std::ios::binary);
        stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
        stream.close();
        if (!stream) {
            throw WorkError("cannot_write", concat("Nothing can be written in ", output_.parent_path(),
                                                   "; check its permissions and the free space."));
        }
        return pathText(files_.back());
    }

private:
    fs::path output_;
    std::vector<fs::path> files_;
};

Arguments elfArguments(const SharedLink& link, InputFiles& files) {
    const std::string script = files.write(".map", concat("{ global: ", join(link.exports, "; "), "; local: *; };\n"));
    return {"gnu",
            "-shared",
            "-z",
            "defs",
            "--threads=1",
            "--eh-frame-hdr",
            "--version-script",
            script,
            "-soname",
            pathText(link.output.filename()),
            "-o",
            files.output()};
}

Arguments coffArguments(const SharedLink& link, InputFiles& files) {
    const std::string definitions = files.write(".def", concat("EXPORTS\n", join(link.exports, "\n"), "\n"));
    return {"link",
            "/dll",
            "/noentry",
            "/nodefaultlib",
            "/Brepro",
            "/threads:1",
            link.target.isa == Isa::Neon ? "/machine:arm64" : "/machine:x64",
            "/def:" + definitions,
            link.importLibrary.empty() ? "/noimplib" : concat("/implib:", fs::absolute(link.importLibrary)),
            "/out:" + files.output()};
}

Arguments machOArguments(const SharedLink& link, InputFiles& files) {
    const std::string symbols = files.write(".txt", concat("_", join(link.exports, "\n_"), "\n"));
    return {"darwin",
            "-dylib",
            "--threads=1",
            "-arch",
            link.target.isa == Isa::Neon ? "arm64" : "x86_64",
            "-platform_version",
            "macos",
            "12.0",
            "12.0",
            "-install_name",
            concat("@rpath/", link.output.filename()),
            "-exported_symbols_list",
            symbols,
            files.write(".tbd", libSystemStub),
            "-o",
            files.output()};
}

} // namespace

void linkShared(const SharedLink& link) {
    constexpr std::array argumentsBySystem = {elfArguments, coffArguments, machOArguments};
    InputFiles files(link.output);
    Arguments arguments = argumentsBySystem.at(static_cast<std::size_t>(link.target.os))(link, files);
    for (const std::string& object : link.objects) {
        arguments.push_back(files.write(".o", object));
    }
    runLinker(arguments);
}

void linkStatic(const Target& target, const std::vector<std::string>& objects, const fs::path& output) {
    constexpr std::array formats = {"--format=gnu", "--format=coff", "--format=darwin"};
    InputFiles files(output);
    std::error_code absentIsFine;
    fs::remove(output, absentIsFine); // the archiver would add to it
    Arguments arguments = {formats.at(static_cast<std::size_t>(target.os)), "rcsD", files.output()};
    for (const std::string& object : objects) {
        arguments.push_back(files.write(".o", object));
    }
    runArchiver(arguments);
}

} // namespace tw
