#include "engine/toolchains/source_build.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/toolchains/build_steps.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/included_files.h"
#include "engine/trial/facts.h"
#include "engine/trial/kernel_call.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/messages/bounded_log.h"

#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

class SourceBuilder {
public:
    SourceBuilder(const BuildFunction& function, const SourceBuild& build, Outcome& outcome)
        : function_(function), build_(build), steps_(function, build, outcome) {}

    void makeModule() {
        if (!function_.command.empty()) {
            linkObjects(steps_.runOwnCommand({}, newRule()));
        } else if (function_.output == OutputFormat::Tar) {
            std::vector<std::string> objects;
            for (const fs::path& object : compileEach()) {
                objects.push_back(bytesOfFile(object).value_or(""));
            }
            linkObjects(steps_.throughArchive(objects));
        } else if (build_.sources.size() == 1 && function_.compiler.dialect == Compiler::Dialect::Gnu) {
            steps_.run(Phase::Compile,
                       steps_.withoutStartUpFiles(compileAndLinkCommand(function_.compiler, build_, newRule())));
        } else {
            steps_.linkWithCompiler(compileEach());
        }
        steps_.checkExports();
    }

    Paths headers() const {
        std::set<fs::path> headers;
        bool allKnown = rules_.size() == build_.sources.size();
        for (const fs::path& file : rules_) {
            const std::optional<std::string> rule = bytesOfFile(file);
            const Paths named = prerequisitesIn(rule.value_or(""), steps_.folder());
            headers.insert(named.begin(), named.end());
            allKnown = allKnown && rule;
        }
        if (!allKnown) {
            Paths roots = build_.sources;
            roots.push_back(build_.mainSource());
            const Paths scanned = scanIncludes(roots, withIncludeFlagsAsPaths(build_).includePaths);
            headers.insert(build_.mainSource().lexically_normal());
            headers.insert(scanned.begin(), scanned.end());
        }
        for (const fs::path& source : build_.sources) {
            headers.erase(source.lexically_normal());
        }
        return {headers.begin(), headers.end()};
    }

private:
    fs::path newRule() { return rules_.emplace_back(steps_.files().name(".d")); }
    std::string_view objectSuffix() const { return build_.target.os == Os::Windows ? ".obj" : ".o"; }

    Paths compileEach() {
        Paths objects;
        for (const fs::path& source : build_.sources) {
            objects.push_back(steps_.files().name(objectSuffix()));
            steps_.run(Phase::Compile, compileCommand(function_.compiler, build_, source, objects.back(), newRule()));
        }
        return objects;
    }

    void linkObjects(const std::vector<std::string>& objects) {
        Paths files;
        for (const std::string& object : objects) {
            files.push_back(steps_.files().write(objectSuffix(), object));
        }
        if (!files.empty()) {
            steps_.linkWithCompiler(files);
        }
    }

    const BuildFunction& function_;
    const SourceBuild& build_;
    BuildSteps steps_;
    /// Where the compiler was asked to list what it included.
    Paths rules_;
};

void requireCompiler(const BuildFunction& function) {
    if (function.compiler.command.empty()) {
        throw WorkError("missing_tool", concat("The build function ", function.name, " was given no compiler."));
    }
}

} // namespace

SourceBuilt buildSources(const BuildFunction& function, const SourceBuild& build) {
    const double start = awakeSeconds();
    SourceBuilt built{{Status::Ok, Phase::Compile}};
    keepSource(built.outcome, build.mainSource());
    announceFact(fact::source, pathText(build.mainSource()));
    SourceBuilder builder(function, build, built.outcome);
    try {
        if (function.command.empty() || function.output != OutputFormat::SharedLibrary) {
            requireCompiler(function);
        }
        builder.makeModule();
        setFact(built.outcome, compileFact,
                function.command.empty() ? commandText(compilerWithArguments(function.compiler, build), hostTarget().os)
                                         : factOf(built.outcome, fact::command));
    } catch (const WorkError& error) {
        built.outcome.status = Status::BuildError;
        built.outcome.message = validText(error.what());
        std::error_code absentIsFine;
        fs::remove(build.module, absentIsFine);
    }
    built.headers = builder.headers();
    built.seconds = awakeSeconds() - start;
    return built;
}

std::string listSource(const BuildFunction& function, const SourceBuild& build, SourceListing listing) {
    if (!function.command.empty()) {
        throw WorkError("no_listing", concat("This kernel is built by your build function ", function.name,
                                             ", which cannot be asked for a listing."));
    }
    requireCompiler(function);
    SourceBuild beside = build; // The steps remove an earlier module.
    beside.module += ".listing";
    Outcome outcome;
    BuildSteps steps(function, beside, outcome);
    const fs::path output = steps.files().name(listing == SourceListing::Ir ? ".ll" : ".s");
    steps.files().adopt(pathFromText(concat(output, ".obj")));
    steps.run(Phase::Compile, listingCommand(function.compiler, beside, listing, output));
    return validText(bytesOfFile(output).value_or(""));
}

} // namespace tw
