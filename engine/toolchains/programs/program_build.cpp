#include "engine/toolchains/programs/program_build.h"

#include "engine/base/platform/host.h"
#include "engine/base/platform/links.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/programs/shared_files.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/messages/wire.h"

#include <QDateTime>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

fs::path recordBeside(fs::path module) {
    return module.replace_extension(".job");
}

std::vector<std::string> contentsOfModule(const fs::path& module) {
    std::vector<std::string> contents = transformed(pathsBelow(module), pathText);
    std::ranges::sort(contents);
    return contents;
}

/// With the first error that has a place, since a status tells nothing of the cause.
void explainFailedBuild(Outcome& outcome, const ProgramCommands& program) {
    const std::vector<Diagnostic> diagnostics = parseDiagnostics(outcome.log);
    if (const std::optional<Diagnostic> error = firstError(diagnostics)) {
        outcome.message = textOf(*error);
    }
    const auto placed = std::ranges::find_if(
        diagnostics, [](const Diagnostic& one) { return one.severity == Diagnostic::Severity::Error && one.line > 0; });
    if (placed != diagnostics.end()) {
        keepSource(outcome, (program.folder / pathFromText(placed->file)).lexically_normal());
    }
}

} // namespace

Outcome runBuild(const ProgramCommands& program, double limitSeconds) {
    Transcript transcript;
    try {
        if (const std::optional<double> seconds =
                runCommand(program.build, program, buildRole, limitSeconds, transcript)) {
            Outcome built{.log = transcript.take()};
            setFact(built, fact::buildSeconds, concat(static_cast<float>(*seconds)));
            return built;
        }
        throw ProgramFailure{Outcome{Status::BuildTimeout, Phase::Compile, buildTimeoutText(limitSeconds)}};
    } catch (ProgramFailure& failure) {
        failure.outcome.log = transcript.take();
        setFact(failure.outcome, fact::command, commandText(program.build, hostOs()));
        if (failure.outcome.status == Status::BuildError) {
            explainFailedBuild(failure.outcome, program);
        }
        throw;
    }
}

BuildReply buildProgram(const ProgramCommands& program, const fs::path& module) {
    BuildReply reply{.module = module, .object = KernelObject{"program", commandText(program.run, hostOs())}};
    try {
        removeProgramModule(module);
        std::error_code reportedBelow;
        fs::create_directories(module, reportedBelow);
        for (const auto& [name, text] : program.files) {
            writeBytes(module / pathFromText(name), text);
        }
        BuiltProgram built{program, contentsOfModule(module)};
        if (!program.build.empty() && !program.buildsInPlace) {
            announceFact(fact::command, commandText(program.build, hostOs()));
            announceFact(fact::folder, pathText(program.folder));
            // Even one that fails may have written there.
            InPlaceBuilds::disown(program);
            const qint64 startedAt = QDateTime::currentMSecsSinceEpoch();
            const FileDates shared = datesOfSharedFiles(program.run, program, module);
            reply.outcome = runBuild(program, HUGE_VAL);
            // One that only reads {dir} has written elsewhere, where others overwrite it. It is built again for each
            // run.
            const std::vector<std::string> before = std::exchange(built.contents, contentsOfModule(module));
            built.commands.buildsInPlace =
                built.contents == before || mayHaveBuiltSharedFile(program, module, shared, startedAt);
        }
        built.commands.files.clear();
        writeBytes(recordBeside(module), toWire(built));
    } catch (const ProgramFailure& failure) {
        reply.outcome = failure.outcome;
    } catch (const WorkError& error) {
        reply.outcome = {Status::BuildError, Phase::Link, error.what()};
    }
    if (!reply.outcome.ok()) {
        setFact(reply.outcome, fact::folder, pathText(program.folder));
    }
    return reply;
}

BuiltProgram BuiltProgram::of(const fs::path& module) {
    try {
        return fromWire<BuiltProgram>(bytesOfFile(recordBeside(module)).value_or(""));
    } catch (const WorkError&) {
        throw ProgramFailure{
            Outcome{Status::LoadError, Phase::Load,
                    concat("What was built in '", module, "' is gone; leave that folder alone during a run.")}};
    }
}

void BuiltProgram::restore(const fs::path& module) const {
    for (const std::string& path : contentsOfModule(module)) {
        if (!std::ranges::binary_search(contents, path)) {
            removeTree(pathFromText(path));
        }
    }
}

void removeProgramModule(const fs::path& module) {
    removeTree(module);
    removeTree(recordBeside(module));
}

} // namespace tw
