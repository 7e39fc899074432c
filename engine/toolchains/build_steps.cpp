#include "engine/toolchains/build_steps.h"

#include "engine/base/error.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/process.h"
#include "engine/base/text.h"
#include "engine/toolchains/binary_files.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/placeholders.h"
#include "engine/toolchains/tar_archive.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/announcements.h"

#include <algorithm>
#include <map>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostQuotedBytes = 300;

std::string reasonFor(const ToolResult& result, const Words& command) {
    if (const std::optional<Diagnostic> error = firstError(parseDiagnostics(result.printed))) {
        return textOf(*error).substr(0, mostQuotedBytes);
    }
    const std::string_view said = trimmed(result.printed);
    const std::string_view lastLine = trimmed(said.substr(said.rfind('\n') + 1)).substr(0, mostQuotedBytes);
    return concat(pathFromText(command.front()).filename(), " ", result.failure,
                  lastLine.empty() ? "" : concat(", saying \"", lastLine, "\""), ".");
}

/// One command may do both, and then only its words tell which part failed.
bool linkerSpoke(std::string_view printed) {
    return printed.find("linker command failed") != std::string_view::npos ||
           printed.find("ld returned") != std::string_view::npos;
}

std::string notExported(const std::string& name, const Words& exported) {
    const auto mangled = std::ranges::find_if(exported, [&](const std::string& symbol) {
        return (symbol.starts_with("_Z") && symbol.find(concat(name.size(), name)) != std::string::npos) ||
               symbol.starts_with(concat("?", name, "@"));
    });
    return mangled != exported.end() ? concat("The module exports ", name, " only under its C++ name ", *mangled,
                                              "; declare it extern \"C\".")
                                     : concat("The module does not export ", name,
                                              "; define a function of that name that is not static, inline or hidden.");
}

} // namespace

BuildSteps::BuildSteps(const BuildFunction& function, const SourceBuild& build, Outcome& outcome)
    : function_(function), build_(build), outcome_(outcome), files_(build.module) {
    // A module from an earlier build must not pass for this one's.
    std::error_code absentIsFine;
    fs::remove(build.module, absentIsFine);
    if (build.target.os == Os::Windows) {
        files_.adopt(fs::path(build.module).replace_extension(".exp"));
    }
}

fs::path BuildSteps::folder() const {
    return build_.mainSource().parent_path();
}

// For -ffast-math and its like, compilers link in a file that changes the floating-point mode of every program that
// loads the library. They take the first file of that name that they find, and an empty one does nothing.
const fs::path& BuildSteps::emptyStartUpFiles() {
    if (startUpFolder_.empty()) {
        startUpFolder_ = files_.folder() / "lib"; // gcc looks in FOLDER/../lib before its own folders.
        for (const char* name : {"crtfastmath.o", "crtprec32.o", "crtprec64.o", "crtprec80.o"}) {
            writeBytes(startUpFolder_ / name, "");
        }
    }
    return startUpFolder_;
}

bool BuildSteps::mayLinkStartUpFiles() const {
    return !build_.wrapped.empty() && build_.target.os != Os::MacOs &&
           function_.compiler.dialect == Compiler::Dialect::Gnu;
}

Words BuildSteps::withoutStartUpFiles(Words link) {
    if (mayLinkStartUpFiles()) {
        link.push_back(concat("-B", emptyStartUpFiles()));
    }
    return link;
}

/// For the user's own command, to which no argument can be added.
void BuildSteps::hideStartUpFiles(NamedTexts& environment) {
    if (function_.command.empty() || !mayLinkStartUpFiles()) {
        return;
    }
    for (const std::string name : {"LIBRARY_PATH", "COMPILER_PATH"}) {
        std::string given = environmentVariable(name).value_or("");
        for (const auto& [other, value] : environment) {
            given = other == name ? value : given;
        }
        environment.emplace_back(name, concat(emptyStartUpFiles(),
                                              given.empty()                    ? ""
                                              : hostTarget().os == Os::Windows ? ";"
                                                                               : ":",
                                              given));
    }
}

void BuildSteps::run(Phase phase, const Words& command) {
    outcome_.phase = phase;
    const std::string text = commandText(command, hostTarget().os);
    setFact(outcome_, fact::command, text);
    announceFact(fact::command, text);

    // A compiler that is killed cannot remove its temporary files; under the module's name, the study does.
    const std::string scratch = pathText(files_.folder());
    NamedTexts environment = {{"TMPDIR", scratch}, {"TMP", scratch}, {"LANGUAGE", "en"}, {"VSLANG", "1033"}};
    for (const NamedTexts* more : {&function_.compiler.environment, &function_.environment}) {
        environment.insert(environment.end(), more->begin(), more->end());
    }
    hideStartUpFiles(environment);
    // On Windows, a process that is ended only exits with a status; but a compiler that fails by itself says why.
    const auto wasEnded = [&](const ToolResult& result) {
        return result.wasKilled ||
               (function_.command.empty() && result.printed.empty() && result.failure == textOf(ExitStatus{.code = 1}));
    };
    constexpr int mostTries = 3;
    ToolResult result = runTool({command, environment, folder(), std::nullopt});
    for (int tries = 1; tries < mostTries && wasEnded(result); ++tries) {
        result = runTool({command, environment, folder(), std::nullopt});
    }
    outcome_.log += result.printed;
    if (wasEnded(result)) {
        setFact(outcome_, fact::endedBy, "outside");
        throw WorkError("build_failed",
                        concat(pathFromText(command.front()).filename(), " was ended from outside ", mostTries,
                               " times in a row, as when memory is short; try fewer --jobs."));
    }
    if (!result.failure.empty()) {
        outcome_.phase = linkerSpoke(result.printed) ? Phase::Link : phase;
        throw WorkError("build_failed", reasonFor(result, command));
    }
    commands_.push_back(text);
    setFact(outcome_, fact::command, join(commands_, "\n"));
}

Words BuildSteps::placeholderValue(const std::string& name) const {
    Words sources;
    for (const fs::path& source : build_.sources) {
        sources.push_back(pathText(source));
    }
    std::map<std::string, Words> values = {{"sources", sources},
                                           {"source", {sources.front()}},
                                           {"defines", macroArguments(build_)},
                                           {"includes", includeArguments(build_)},
                                           {"flags", build_.flags},
                                           {"libraries", libraryArguments(function_.compiler, build_)},
                                           {"entry", {build_.exports.empty() ? "" : build_.exports.front()}},
                                           {"target", {nameOf(build_.target)}}};
    for (const auto& [knob, value] : build_.macros) {
        values["knob:" + knob] = {value};
    }
    if (!values.contains(name)) {
        throw WorkError("build_failed", concat("The build function ", function_.name, " uses {", name,
                                               "}, which this task lacks; correct it in the settings file."));
    }
    return values[name];
}

std::string BuildSteps::outputIn(const fs::path& file, OutputFormat format) const {
    std::optional<std::string> bytes = bytesOfFile(file);
    if (!bytes) {
        throw WorkError("build_failed",
                        concat("The build function ", function_.name, " succeeded but wrote no output; ",
                               "it must write the file that it is given."));
    }
    if (const std::optional<OutputFormat> found = formatOfFile(*bytes); found != format) {
        throw WorkError("build_failed",
                        concat("The build function ", function_.name, " declares the output \"", nameOf(format),
                               "\" but wrote ", found ? concat("\"", nameOf(*found), "\"") : "something else",
                               "; correct its command or its output."));
    }
    return std::move(*bytes);
}

std::vector<std::string> BuildSteps::runOwnCommand(const fs::path& ir, const fs::path& dependencies) {
    const OutputFormat format = function_.output;
    const fs::path output = format == OutputFormat::SharedLibrary
                                ? build_.module
                                : files_.name(format == OutputFormat::Tar ? ".tar" : ".o");
    const std::map<std::string, fs::path> paths = {{"output", output}, {"ir", ir}, {"depfile", dependencies}};
    run(Phase::Compile, expandPlaceholders(function_.command, [&](const std::string& name) {
            return paths.contains(name) ? Words{pathText(paths.at(name))} : placeholderValue(name);
        }));
    const std::string bytes = outputIn(output, format);
    if (format == OutputFormat::SharedLibrary) {
        return {};
    }
    return format == OutputFormat::Tar ? objectsInTar(bytes) : std::vector{bytes};
}

std::vector<std::string> BuildSteps::throughArchive(const std::vector<std::string>& objects) {
    return objectsInTar(outputIn(files_.write(".tar", tarOf(objects)), OutputFormat::Tar));
}

void BuildSteps::linkWithCompiler(const std::vector<fs::path>& objects) {
    run(Phase::Link, withoutStartUpFiles(linkCommand(function_.compiler, build_, objects)));
}

void BuildSteps::checkExports() {
    outcome_.phase = Phase::Link;
    // Where they cannot be read, as in a universal binary, loading will tell.
    if (const std::optional<Words> exported = exportsOf(outputIn(build_.module, OutputFormat::SharedLibrary))) {
        for (const std::string& name : build_.exports) {
            if (std::ranges::find(*exported, name) == exported->end()) {
                throw WorkError("not_exported", notExported(name, *exported));
            }
        }
    }
}

} // namespace tw
