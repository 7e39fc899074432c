#include "engine/toolchains/module_build.h"

#include "engine/base/error.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/process.h"
#include "engine/base/text.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/placeholders.h"
#include "engine/toolchains/tar_archive.h"
#include "engine/trial/facts.h"
#include "engine/trial/kernel_call.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/messages/bounded_log.h"

#include <QCryptographicHash>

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

/// The steps of one build, which record their phase, commands and output in its outcome. Each throws WorkError with one
/// sentence that says what went wrong.
class ModuleBuild {
public:
    ModuleBuild(const BuildFunction& function, SourceBuild build, Outcome& outcome, ReadBinary readBinary = nullptr)
        : function_(function), build_(std::move(build)), outcome_(outcome), readBinary_(readBinary),
          files_(build_.module) {
        // A module from an earlier build must not pass for this one's.
        std::error_code absentIsFine;
        fs::remove(build_.module, absentIsFine);
        if (build_.target.os == Os::Windows) {
            files_.adopt(fs::path(build_.module).replace_extension(".exp"));
        }
    }

    void fromSources() {
        // Windows and macOS write a library's own name into it, which would make equal code differ.
        if (function_.command.empty() && !build_.wrapped.empty() && build_.target.os != Os::Linux) {
            build_.module = files_.folder() / concat(build_.exports.front(), module_.extension());
        }
        if (!function_.command.empty()) {
            linkWithCompiler(runOwnCommand({}));
        } else if (function_.output == OutputFormat::Tar) {
            linkWithCompiler(throughArchive(compileEach()));
        } else if (build_.sources.size() == 1 && compiler().dialect == Compiler::Dialect::Gnu) {
            run(Phase::Compile, withoutStartUpFiles(compileAndLinkCommand(compiler(), build_)));
        } else {
            linkWithCompiler(compileEach());
        }
        checkExports();
        if (build_.module != module_) {
            writeBytes(module_, bytesOfFile(build_.module).value_or(""));
        }
    }

    void fromObject(ObjectBuild& generated) {
        build_.sources = {files_.write(objectSuffix(), generated.object)};
        if (!function_.command.empty()) {
            const fs::path ir = usesPlaceholder(function_.command, "ir") ? files_.write(".ll", generated.ir()) : "";
            keepSource(outcome_, ir);
            linkWithoutCompiler(runOwnCommand(ir), generated);
        } else if (function_.output == OutputFormat::Tar) {
            linkWithoutCompiler(throughArchive(build_.sources), generated);
        } else {
            linkWithCompiler(build_.sources);
        }
        checkExports();
    }

    std::string list(Listing listing) {
        const fs::path output = files_.name(listing == Listing::Ir ? ".ll" : ".s");
        files_.adopt(pathFromText(concat(output, ".obj")));
        run(Phase::Compile, listingCommand(compiler(), build_, listing, output));
        return validText(bytesOfFile(output).value_or(""));
    }

    std::vector<std::string> objects() { return bytesOfEach(compileEach()); }

private:
    static std::vector<std::string> bytesOfEach(const Paths& files) {
        return transformed(files, [](const fs::path& file) { return bytesOfFile(file).value_or(""); });
    }

    std::string_view objectSuffix() const { return build_.target.os == Os::Windows ? ".obj" : ".o"; }

    const Compiler& compiler() const {
        if (function_.compiler.command.empty()) {
            throw WorkError("missing_tool", concat("The build function ", function_.name, " was given no compiler."));
        }
        return function_.compiler;
    }

    Paths compileEach() {
        Paths objects;
        for (const fs::path& source : build_.sources) {
            objects.push_back(files_.name(objectSuffix()));
            run(Phase::Compile, compileCommand(compiler(), build_, source, objects.back()));
        }
        return objects;
    }

    Paths throughArchive(const Paths& objects) {
        const fs::path archive = files_.name(".tar");
        packTar(archive, objects);
        return unpackObjects(archive, files_.folder());
    }

    /// Gives the objects that are left to link: none if the command wrote the module.
    Paths runOwnCommand(const fs::path& ir) {
        const OutputFormat format = function_.output;
        const fs::path output = format == OutputFormat::SharedLibrary
                                    ? build_.module
                                    : files_.name(format == OutputFormat::Tar ? ".tar" : objectSuffix());
        std::map<std::string, Words> values = {{"output", {pathText(output)}},
                                               {"ir", {pathText(ir)}},
                                               {"depfile", {pathText(files_.name(".d"))}},
                                               {"sources", transformed(build_.sources, pathText)},
                                               {"source", {pathText(build_.sources.front())}},
                                               {"defines", macroArguments(build_)},
                                               {"includes", includeArguments(build_)},
                                               {"flags", build_.flags},
                                               {"libraries", libraryArguments(function_.compiler, build_)},
                                               {"entry", {build_.exports.empty() ? "" : build_.exports.front()}},
                                               {"target", {nameOf(build_.target)}}};
        for (const auto& [knob, value] : build_.macros) {
            values["knob:" + knob] = {value};
        }
        run(Phase::Compile, expandPlaceholders(function_.command, [&](const std::string& name) {
                if (!values.contains(name)) {
                    throw mistake(concat("uses {", name, "}, which this task lacks; correct it in the settings file."));
                }
                return values[name];
            }));
        readOutput(output, format);
        if (format == OutputFormat::SharedLibrary) {
            return {};
        }
        return format == OutputFormat::Tar ? unpackObjects(output, files_.folder()) : Paths{output};
    }

    void linkWithCompiler(const Paths& objects) {
        if (!objects.empty()) {
            run(Phase::Link, withoutStartUpFiles(linkCommand(compiler(), build_, objects)));
        }
    }

    void linkWithoutCompiler(const Paths& files, ObjectBuild& generated) {
        const std::vector<std::string> objects = bytesOfEach(files);
        if (!objects.empty()) {
            outcome_.phase = Phase::Link;
            generated.link(objects);
        }
        if (objects.size() == 1) {
            generated.object = objects.front();
        }
    }

    BinaryFile readOutput(const fs::path& file, OutputFormat format) const {
        const std::optional<std::string> bytes = bytesOfFile(file);
        if (!bytes) {
            throw mistake("succeeded but wrote no output; it must write the file that it is given.");
        }
        BinaryFile found = looksLikeTar(*bytes) ? BinaryFile{OutputFormat::Tar} : readBinary_(*bytes);
        if (found.format != format) {
            throw mistake(concat("declares the output \"", nameOf(format), "\" but wrote ",
                                 found.format ? concat("\"", nameOf(*found.format), "\"") : "something else",
                                 "; correct its command or its output."));
        }
        return found;
    }

    void checkExports() {
        outcome_.phase = Phase::Link;
        // Where they cannot be read, as in a universal binary, loading will tell.
        const std::optional<Words> exported = readOutput(build_.module, OutputFormat::SharedLibrary).exports;
        for (const std::string& name : build_.exports) {
            if (exported && std::ranges::count(*exported, name) == 0) {
                throw WorkError("not_exported", notExported(name, *exported));
            }
        }
    }

    WorkError mistake(std::string_view what) const {
        return {"build_failed", concat("The build function ", function_.name, " ", what)};
    }

    // For -ffast-math and its like, compilers link in a file that changes the floating-point mode of every program that
    // loads the library. They take the first file of that name that they find, and an empty one does nothing.
    const fs::path& emptyStartUpFiles() {
        if (startUpFolder_.empty()) {
            startUpFolder_ = files_.folder() / "lib"; // gcc looks in FOLDER/../lib before its own folders.
            for (const char* name : {"crtfastmath.o", "crtprec32.o", "crtprec64.o", "crtprec80.o"}) {
                writeBytes(startUpFolder_ / name, "");
            }
        }
        return startUpFolder_;
    }

    bool mayLinkStartUpFiles() const {
        return !build_.wrapped.empty() && build_.target.os != Os::MacOs &&
               function_.compiler.dialect == Compiler::Dialect::Gnu;
    }

    Words withoutStartUpFiles(Words link) {
        if (mayLinkStartUpFiles()) {
            link.push_back(concat("-B", emptyStartUpFiles()));
            if (function_.compiler.triple.ends_with("mingw32") || function_.compiler.triple.ends_with("windows-gnu")) {
                // Or the same code would differ by the module's path, and by the hour.
                link.emplace_back("-Wl,--disable-auto-image-base,--no-insert-timestamp");
            }
        }
        return link;
    }

    /// For the user's own command, to which no argument can be added.
    void hideStartUpFiles(NamedTexts& environment) {
        if (function_.command.empty() || !mayLinkStartUpFiles()) {
            return;
        }
        const char* separator = hostTarget().os == Os::Windows ? ";" : ":";
        for (const std::string name : {"LIBRARY_PATH", "COMPILER_PATH"}) {
            std::string given = environmentVariable(name).value_or("");
            for (const auto& [other, value] : environment) {
                given = other == name ? value : given;
            }
            environment.emplace_back(name, concat(emptyStartUpFiles(), given.empty() ? "" : separator, given));
        }
    }

    void run(Phase phase, const Words& command) {
        outcome_.phase = phase;
        // As a user would run it, once the scratch files are gone.
        Words shown = command;
        for (const std::string option : {"", "/Fe"}) {
            std::ranges::replace(shown, concat(option, build_.module), concat(option, module_));
        }
        const std::string text = commandText(shown, hostTarget().os);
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
            return result.wasKilled || (function_.command.empty() && result.printed.empty() &&
                                        result.failure == textOf(ExitStatus{.code = 1}));
        };
        const fs::path folder = build_.mainSource().parent_path();
        constexpr int mostTries = 3;
        ToolResult result = runTool({command, environment, folder, std::nullopt});
        for (int tries = 1; tries < mostTries && wasEnded(result); ++tries) {
            result = runTool({command, environment, folder, std::nullopt});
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

    const BuildFunction& function_;
    SourceBuild build_;
    /// Where the module ends up.
    fs::path module_ = build_.module;
    Outcome& outcome_;
    ReadBinary readBinary_;
    ScratchFiles files_;
    Words commands_;
    fs::path startUpFolder_;
};

/// Every byte counts but the dates, so that no two modules pass for one.
std::string digestOf(std::string module, const SourceBuild& build, ReadBinary readBinary) {
    for (const auto& [offset, size] : readBinary(module).dates) {
        if (offset + size <= module.size()) {
            module.replace(offset, size, size, '\0');
        }
    }
    const QByteArray whole = QByteArray::fromStdString(module + build.surroundings);
    return QCryptographicHash::hash(whole, QCryptographicHash::Sha256).left(16).toHex().toStdString();
}

} // namespace

BuildReply buildSources(const BuildFunction& function, const SourceBuild& build, ReadBinary readBinary) {
    BuildReply built{{Status::Ok, Phase::Compile}};
    keepSource(built.outcome, build.mainSource());
    announceFact(fact::source, pathText(build.mainSource()));
    try {
        ModuleBuild(function, build, built.outcome, readBinary).fromSources();
        built.module = build.module;
        built.object = {std::string(callSymbol), bytesOfFile(build.module).value_or("")};
        setFact(built.outcome, fact::code, digestOf(built.object.code, build, readBinary));
        setFact(built.outcome, compileFact,
                function.command.empty() ? commandText(compilerWithArguments(function.compiler, build), hostTarget().os)
                                         : factOf(built.outcome, fact::command));
    } catch (const WorkError& error) {
        built.outcome.status = Status::BuildError;
        built.outcome.message = validText(error.what());
        std::error_code absentIsFine;
        fs::remove(build.module, absentIsFine);
    }
    return built;
}

std::string listSource(const BuildFunction& function, const SourceBuild& build, Listing listing) {
    if (!function.command.empty()) {
        throw WorkError("no_listing", concat("This kernel is built by your build function ", function.name,
                                             ", which cannot be asked for a listing."));
    }
    SourceBuild beside = build; // An earlier module would be removed.
    beside.module += ".listing";
    Outcome outcome;
    return ModuleBuild(function, beside, outcome).list(listing);
}

std::vector<std::string> objectsAsTimed(const BuildStaticKernel& request, ReadBinary readBinary) {
    Outcome outcome;
    ModuleBuild(request.function, request.module, outcome, readBinary).fromSources();
    if (digestOf(bytesOfFile(request.module.module).value_or(""), {}, readBinary) !=
        digestOf(request.timedModule, {}, readBinary)) {
        throw WorkError("code_differs", "Its sources and its compiler no longer give the code that was timed.");
    }
    return ModuleBuild(request.function, request.members, outcome).objects();
}

void buildObject(const BuildFunction& function, ObjectBuild& build, Outcome& outcome, ReadBinary readBinary) {
    outcome.phase = Phase::Link;
    if (function.command.empty() && function.compiler.command.empty() && function.output != OutputFormat::Tar) {
        build.link({build.object});
        return;
    }
    build.job.module = fs::absolute(build.job.module);
    ModuleBuild(function, build.job, outcome, readBinary).fromObject(build);
}

} // namespace tw
