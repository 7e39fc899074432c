#include "engine/toolchains/compilers.h"

#include "engine/base/error.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/tool_process.h"

#include <QString>
#include <QVersionNumber>

#include <algorithm>
#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr int patienceSeconds = 30;

std::string firstLine(std::string_view text) {
    text = trimmed(text);
    return std::string(trimmed(text.substr(0, text.find('\n'))));
}

bool isNative(const Target& target) {
    return target.withoutFeatures() == hostTarget().withoutFeatures();
}

std::string variable(const std::string& name) {
    return environmentVariable(name).value_or("");
}

/// Nothing unless it runs. Apple's stand-ins for tools that are not installed exist, but fail.
std::optional<Compiler> examine(Words command, const NamedTexts& workerEnvironment, const NamedTexts& needs = {}) {
    const fs::path program = findTool(command.front(), workerEnvironment);
    if (program.empty()) {
        return std::nullopt;
    }
    command.front() = pathText(program);
    NamedTexts environment = workerEnvironment;
    environment.insert(environment.end(), needs.begin(), needs.end());
    const auto ask = [&](const Words& question) {
        Words words = command;
        append(words, question);
        return runTool({words, environment, {}, patienceSeconds});
    };
    const bool isCl = program.stem() == "cl";
    // cl has no such option, but prints its version whenever it is started.
    const ToolResult version = isCl ? ask({}) : ask({"--version"});
    if (!version.failure.empty()) {
        return std::nullopt;
    }
    if (isCl || program.stem() == "clang-cl") {
        return Compiler{command, Compiler::Dialect::Msvc, firstLine(version.printed), "windows-msvc", needs};
    }
    const ToolResult machine = ask({"-dumpmachine"});
    return Compiler{command, Compiler::Dialect::Gnu, firstLine(version.printed),
                    machine.failure.empty() ? firstLine(machine.printed) : "", needs};
}

/// The entry of a folder whose name is the highest version. Empty if it has none.
fs::path newestIn(const fs::path& folder) {
    fs::path newest;
    const auto versionOf = [](const fs::path& path) {
        return QVersionNumber::fromString(QString::fromStdString(pathText(path.filename())));
    };
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        if (newest.empty() || versionOf(entry.path()) > versionOf(newest)) {
            newest = entry.path();
        }
    }
    return newest;
}

/// What vcvarsall.bat would set, worked out from the folders, since a batch file needs a shell.
NamedTexts msvcEnvironment(const fs::path& tools, const fs::path& programFiles, const std::string& machine) {
    const std::string chosenKit = variable("WindowsSdkDir");
    const fs::path kit = chosenKit.empty() ? programFiles / "Windows Kits" / "10" : pathFromText(chosenKit);
    const fs::path headers = newestIn(kit / "Include");
    const fs::path libraries = kit / "Lib" / headers.filename();
    return {
        {"INCLUDE", concat(tools / "include", ";", headers / "ucrt", ";", headers / "um", ";", headers / "shared")},
        {"LIB", concat(tools / "lib" / machine, ";", libraries / "ucrt" / machine, ";", libraries / "um" / machine)}};
}

std::optional<Compiler> findMsvc(const Target& target, const NamedTexts& environment) {
    const fs::path programFiles = pathFromText(variable("ProgramFiles(x86)"));
    fs::path vswhere = findTool(pathText(programFiles / "Microsoft Visual Studio" / "Installer" / "vswhere.exe"));
    if (programFiles.empty() || vswhere.empty()) {
        vswhere = findTool("vswhere", environment);
    }
    if (vswhere.empty()) {
        return std::nullopt;
    }
    const std::string component =
        concat("Microsoft.VisualStudio.Component.VC.Tools.", target.isArm() ? "ARM64" : "x86.x64");
    const ToolResult answer = runTool({{pathText(vswhere), "-latest", "-products", "*", "-requires", component,
                                        "-property", "installationPath", "-utf8"},
                                       environment,
                                       {},
                                       patienceSeconds});
    if (!answer.failure.empty() || firstLine(answer.printed).empty()) {
        return std::nullopt;
    }
    const fs::path root = pathFromText(firstLine(answer.printed)) / "VC";
    const auto version = bytesOfFile(root / "Auxiliary" / "Build" / "Microsoft.VCToolsVersion.default.txt");
    const fs::path versions = root / "Tools" / "MSVC";
    const fs::path tools = version ? versions / pathFromText(firstLine(*version)) : newestIn(versions);
    const std::string machine = target.isArm() ? "arm64" : "x64";
    const fs::path compiler = tools / "bin" / (hostTarget().isArm() ? "Hostarm64" : "Hostx64") / machine / "cl.exe";
    return examine({pathText(compiler)}, environment, msvcEnvironment(tools, programFiles, machine));
}

std::vector<Words> candidatesFor(const Target& target) {
    std::vector<Words> candidates;
    // Such as clang, then clang-30 down to clang-10: distributions install the bare name only for their default.
    const auto add = [&](const std::string& family, const Words& arguments) {
        append(candidates.emplace_back(Words{family}), arguments);
        for (int version = 30; version >= 10; --version) {
            append(candidates.emplace_back(Words{concat(family, "-", version)}), arguments);
        }
    };
    const std::string processor = target.isArm() ? "aarch64" : "x86_64";
    if (isNative(target)) {
        add("clang", {});
        add("gcc", {});
        candidates.push_back({"cc"});
    } else if (target.os == Os::Linux) {
        add(processor + "-linux-gnu-gcc", {});
        add("clang", {concat("--target=", processor, "-linux-gnu"), "-fuse-ld=lld"});
    } else if (target.os == Os::Windows) {
        add(processor + "-w64-mingw32-gcc", {});
    } else if (hostTarget().os == Os::MacOs) {
        add("clang", {"-arch", target.isArm() ? "arm64" : "x86_64"});
    }
    return candidates;
}

Compiler required(const Words& command, const ToolSettings& settings, std::string_view origin) {
    if (std::optional<Compiler> compiler = examine(command, settings.worker.environment)) {
        return std::move(*compiler);
    }
    const bool exists = !findTool(command.front(), settings.worker.environment).empty();
    throw WorkError("missing_tool",
                    concat("The compiler ", command.front(), ", named by ", origin,
                           exists ? ", fails when asked for its version" : ", was not found", "; correct that."));
}

/// It may be a path with a space, or words such as "ccache gcc".
Words commandIn(const std::string& text) {
    const Words words = findTool(text).empty() ? splitWords(text) : Words();
    return words.empty() ? Words{text} : words;
}

/// Visual Studio's is not on the PATH outside its own prompt.
std::optional<Compiler> msvcFor(const Words& command, const ToolSettings& settings, const Target& target) {
    return command == Words{"cl"} && target.os == Os::Windows ? findMsvc(target, settings.worker.environment)
                                                              : std::nullopt;
}

} // namespace

Compiler findCompilerNamed(const std::string& name, const ToolSettings& settings, const Target& target) {
    const std::optional<Compiler> msvc = msvcFor(commandIn(name), settings, target);
    return msvc ? *msvc : required(commandIn(name), settings, "the kernel file");
}

std::vector<std::pair<std::string, Compiler>> installedCompilers(const ToolSettings& settings, const Target& target) {
    std::vector<std::pair<std::string, Compiler>> found;
    std::set<fs::path> seen;
    for (const Words& candidate : candidatesFor(target)) {
        std::error_code absent;
        const fs::path program = fs::canonical(findTool(candidate.front(), settings.worker.environment), absent);
        const auto compiler =
            !absent && seen.insert(program).second ? examine(candidate, settings.worker.environment) : std::nullopt;
        // Apple's gcc and cc are copies of its clang.
        if (compiler &&
            std::ranges::none_of(found, [&](const auto& one) { return one.second.version == compiler->version; })) {
            found.emplace_back(join(candidate, " "), *compiler);
        }
    }
    if (const std::optional<Compiler> msvc = msvcFor({"cl"}, settings, target)) {
        found.emplace_back("cl", *msvc);
    }
    return found;
}

std::string compilerAdvice(Os system) {
    switch (system) {
    case Os::Windows:
        return "install the Build Tools for Visual Studio with \"Desktop development with C++\"";
    case Os::MacOs:
        return "run xcode-select --install";
    default:
        return "install clang or gcc, such as with apt install clang";
    }
}

Compiler findCompiler(const ToolSettings& settings, const Target& target) {
    if (!settings.compiler.empty()) {
        const std::optional<Compiler> msvc =
            findTool("cl").empty() ? msvcFor(settings.compiler, settings, target) : std::nullopt;
        return msvc ? *msvc : required(settings.compiler, settings, "compiler under [toolchain] in the settings file");
    }
    const bool native = isNative(target);
    if (const std::string chosen(trimmed(variable("CC"))); native && !chosen.empty()) {
        return required(commandIn(chosen), settings, "the variable CC");
    }
    for (const Words& candidate : candidatesFor(target)) {
        if (std::optional<Compiler> compiler = examine(candidate, settings.worker.environment)) {
            return std::move(*compiler);
        }
    }
    if (std::optional<Compiler> compiler = msvcFor({"cl"}, settings, target)) {
        return std::move(*compiler);
    }
    throw WorkError("missing_tool", concat("No C compiler for ", nameOf(target), " was found; ",
                                           native ? compilerAdvice(target.os) : "install a cross compiler",
                                           ", or name one as compiler under [toolchain] in the settings file."));
}

Compiler findNdkCompiler(const ToolSettings& settings, const Target& target) {
    if (target.os != Os::Linux) {
        throw InputError("target_conflict",
                         {"The build function ndk builds for Android, but the target is ", nameOf(target),
                          "; choose an Android device with ", theOption("device"), "."});
    }
    const NamedTexts places = {{"ndk under [toolchain] in the settings file", pathText(settings.ndk)},
                               {"ANDROID_NDK_HOME", variable("ANDROID_NDK_HOME")},
                               {"TVM_NDK_CC", variable("TVM_NDK_CC")}};
    const auto place = std::ranges::find_if(places, [](const auto& each) { return !each.second.empty(); });
    if (place == places.end()) {
        throw WorkError("missing_tool", "The build function ndk needs Android's NDK; give its folder as ndk under "
                                        "[toolchain] in the settings file, or set ANDROID_NDK_HOME or TVM_NDK_CC.");
    }
    fs::path clang = pathFromText(place->second);
    if (std::error_code absent; fs::is_directory(clang, absent)) {
        const fs::path prebuilt = newestIn(clang / "toolchains" / "llvm" / "prebuilt");
        if (prebuilt.empty()) {
            throw WorkError("missing_tool", concat(clang, ", named by ", place->first, ", is not an NDK: it has no ",
                                                   "toolchains/llvm/prebuilt. Name the folder of NDK r19 or later."));
        }
        clang = prebuilt / "bin" / concat("clang", executableSuffix());
    }
    Words command = {pathText(clang)};
    // A name such as aarch64-linux-android24-clang holds its target already.
    if (pathText(clang.filename()).starts_with("clang")) {
        command.push_back(
            concat("--target=", target.isArm() ? "aarch64" : "x86_64", "-linux-android", settings.androidApi));
    }
    return required(command, settings, place->first);
}

} // namespace tw
