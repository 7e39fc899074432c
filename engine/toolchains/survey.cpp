#include "engine/toolchains/survey.h"

#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/toolchains/build_functions.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/compilers.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/placeholders.h"

namespace tw {
namespace {

/// A compiler may answer for its version and still lack the C library's headers, or a linker.
void tryCompiler(const BuildFunction& function, const Target& target) {
    constexpr int patienceSeconds = 60;
    const WorkFolder scratch;
    const std::filesystem::path& folder = scratch.path();
    const SourceBuild build{.sources = {folder / "probe.c"},
                            .exports = {"probe"},
                            .target = target,
                            .module = folder / concat("probe", sharedLibrarySuffix(target.os))};
    writeBytes(build.sources.front(), "#include <math.h>\ndouble probe(double x) { return sin(x); }\n");
    NamedTexts environment = function.compiler.environment;
    environment.insert(environment.end(), function.environment.begin(), function.environment.end());
    for (const Words& command : {compileCommand(function.compiler, build, build.sources.front(), folder / "probe.obj"),
                                 linkCommand(function.compiler, build, {folder / "probe.obj"})}) {
        if (const ToolResult result = runTool({command, environment, folder, patienceSeconds});
            !result.failure.empty()) {
            const std::optional<Diagnostic> error = firstError(parseDiagnostics(result.printed));
            throw WorkError("broken_tool",
                            concat(command.front(), " cannot build a small C file (",
                                   error ? error->message : result.failure, "); ", compilerAdvice(target.os), "."));
        }
    }
}

std::string toolOf(const std::string& name, const ToolSettings& settings, Target target, bool forOperators) {
    if (name == "ndk") {
        target = {Isa::Neon, Os::Linux};
    }
    const BuildFunction function =
        resolveBuildFunction(name, settings, forOperators ? BuildInput::Operator : BuildInput::Source, target);
    if (!function.command.empty()) {
        return concat(function.command.front(), forOperators ? ", for built-in operators" : "");
    }
    if (name == "default") {
        tryCompiler(function, target);
    }
    return concat(function.compiler.version, " (", function.compiler.command.front(), ")");
}

} // namespace

std::vector<BuildFunctionReport> surveyBuildFunctions(const ToolSettings& settings, const Target& target) {
    std::vector<BuildFunctionReport> reports;
    for (const BuildFunction& function : buildFunctionsOf(settings)) {
        BuildFunctionReport& report = reports.emplace_back(BuildFunctionReport{function.name, function.output});
        try {
            report.message =
                toolOf(function.name, settings, target, !function.command.empty() && !passesKnobs(function.command));
            report.usable = true;
        } catch (const Error& error) {
            report.message = error.what();
        }
    }
    return reports;
}

} // namespace tw
