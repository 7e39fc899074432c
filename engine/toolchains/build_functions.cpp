#include "engine/toolchains/build_functions.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/toolchains/compilers.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/placeholders.h"
#include "engine/toolchains/tar_archive.h"
#include "engine/trial/blas.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

/// Of the command, with each file that it names standing for its contents: editing a build script or renewing a
/// compiler changes it, and moving them does not.
std::string fingerprintOf(const Words& command) {
    std::string text;
    for (const std::string& word : command) {
        const std::filesystem::path path = pathFromText(word);
        text += shortHash(path.is_absolute() ? bytesOfFile(path).value_or(word) : word);
    }
    return shortHash(text).substr(0, 8);
}

std::string identityOf(const Compiler& compiler) {
    const Words arguments(compiler.command.begin() + 1, compiler.command.end());
    return concat(compiler.version, arguments.empty() ? "" : " ", join(arguments, " "));
}

void checkInputs(const BuildFunction& function, BuildInput input) {
    const auto refuse = [&](std::string_view reason) {
        throw InputError("bad_settings", concat("The build function ", function.name, " ", reason));
    };
    if (input == BuildInput::Operator) {
        if (!usesPlaceholder(function.command, "source") && !usesPlaceholder(function.command, "ir")) {
            refuse("is not given a built-in operator's code; add {sources} or {ir} to its command.");
        }
    } else if (usesPlaceholder(function.command, "ir")) {
        refuse("uses {ir}, which only built-in operators have; use {sources} for your own kernel.");
    } else if (!passesKnobs(function.command)) {
        refuse("would build the same code for every config; add {defines} to its command.");
    }
}

void resolveOwn(BuildFunction& function, const ToolSettings& settings, BuildInput input, const Target& target) {
    checkInputs(function, input);
    const std::filesystem::path program = findTool(function.command.front(), settings.worker.environment);
    if (program.empty()) {
        throw WorkError("missing_tool",
                        concat("The build function ", function.name, " needs ", function.command.front(),
                               ", which was not found or cannot be run; install it, or correct the "
                               "command in the settings file."));
    }
    function.command.front() = pathText(program);
    function.identity = concat("build function ", function.name, " ", fingerprintOf(function.command));
    if (input == BuildInput::Source && function.output != OutputFormat::SharedLibrary) {
        function.compiler = findCompiler(settings, target); // It knows where the C library is.
    }
}

void resolveShipped(BuildFunction& function, const ToolSettings& settings, BuildInput input, const Target& target) {
    if (function.name == "ndk") {
        function.compiler = findNdkCompiler(settings, target);
    } else if (input == BuildInput::Source) {
        function.compiler = findCompiler(settings, target);
    }
    function.identity = input == BuildInput::Source ? identityOf(function.compiler) : "";
    if (input == BuildInput::Operator && function.name != "ndk") {
        function.blas = blasOn(target.os, settings.blasLibrary);
    }
}

} // namespace

BuildFunction resolveBuildFunction(const std::string& name, const ToolSettings& settings, BuildInput input,
                                   const Target& target, const std::string& compiler) {
    std::vector<BuildFunction> functions = buildFunctionsOf(settings);
    const auto function = name.empty() ? functions.begin() : std::ranges::find(functions, name, &BuildFunction::name);
    if (function == functions.end()) {
        throw InputError("unknown_build_function",
                         {"There is no build function '", name, "'; use one of ",
                          join(buildFunctionNames(settings), ", "), ", or ", Remedy{Remedy::UseSettingsFile},
                          " that has it as a [[build_function]]."});
    }
    if (compiler.empty()) {
        (function->command.empty() ? resolveShipped : resolveOwn)(*function, settings, input, target);
    } else if (function->command.empty() && function->name != "ndk") {
        function->compiler = findCompilerNamed(compiler, settings, target);
        function->identity = identityOf(function->compiler);
    } else {
        throw InputError("bad_settings", {"The kernel file names the compiler ", compiler, ", but the build function ",
                                          name, " has its own; leave out the one, or ", theOption("build"), "."});
    }
    if (function->output == OutputFormat::Tar) {
        findTar();
    }
    function->environment = settings.worker.environment;
    return *function;
}

std::string identityOf(const WorkerSetup& setup) {
    Words words = transformed(setup.environment, [](const auto& pair) { return concat(pair.first, "=", pair.second); });
    append(words, setup.libraries);
    append(words, setup.preLoad);
    return fingerprintOf(words);
}

std::vector<BuildFunction> buildFunctionsOf(const ToolSettings& settings) {
    std::vector<BuildFunction> functions = {{"default"}, {"tar", OutputFormat::Tar}, {"ndk"}};
    functions.insert(functions.end(), settings.functions.begin(), settings.functions.end());
    return functions;
}

std::vector<std::string> buildFunctionNames(const ToolSettings& settings) {
    return transformed(buildFunctionsOf(settings), &BuildFunction::name);
}

std::string_view nameOf(OutputFormat format) {
    constexpr std::array names = {"shared", "object", "tar"};
    return names.at(static_cast<std::size_t>(format));
}

} // namespace tw
