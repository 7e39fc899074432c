#include "engine/toolchains/programs/program_run.h"

#include "engine/base/text.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

double scoreFrom(const std::optional<std::string>& match, const std::string& pattern) {
    if (const std::optional<double> score = match ? numberFrom(*match) : std::nullopt) {
        return *score;
    }
    throw ProgramFailure{Outcome{Status::Crash, Phase::Time,
                                 match ? concat("The score '", validText(match->substr(0, 100)),
                                                "' is not a finite number; have the program print one such as 1.5, and "
                                                "the pattern's group match just that.")
                                       : concat("The program printed nothing that matches the score's pattern '",
                                                pattern, "'; compare that with its output.")}};
}

std::optional<ProgramRun> runToItsEnd(const ProgramCommands& program, const ProgramScoring& scoring,
                                      double limitSeconds, Transcript& transcript) {
    const bool isScored = scoring.unit.has_value();
    const QRegularExpression pattern = scorePattern(scoring.pattern);
    ScoreFinder inOutput(pattern);
    ScoreFinder inErrors(pattern);
    OutputDigester digester;
    LineCutter lines;
    // A score differs from run to run, so it is no part of the result. What shares its line is.
    const auto digest = [&](std::string_view line) {
        if (QString text = QString::fromUtf8(QByteArrayView(line)); text.contains(pattern)) {
            digester.add(text.remove(pattern).trimmed().toStdString());
        } else {
            digester.add(line);
        }
    };
    const std::optional<double> seconds =
        StartedCommand(program.run, program, runRole).await(limitSeconds, [&](const ChildProcess::Output& output) {
            transcript.add(output.standardOutput + output.standardError);
            if (isScored) {
                inOutput.add(output.standardOutput);
                inErrors.add(output.standardError);
            }
            if (program.same == "stdout") {
                isScored ? lines.add(output.standardOutput, digest) : digester.add(output.standardOutput);
            }
        });
    if (!seconds) {
        return std::nullopt;
    }
    lines.finish(digest);
    ProgramRun run{*seconds, *seconds, false, digester.finish()};
    if (isScored) {
        const std::optional<std::string> match = inOutput.finish();
        run.score = scoreFrom(match ? match : inErrors.finish(), scoring.pattern);
    }
    if (program.same == "stdout" && run.output.size == 0) {
        throw ProgramFailure{
            Outcome{Status::WrongResult, Phase::Check,
                    concat("The program printed nothing", isScored ? " but its score" : "",
                           " for the check to compare; have it print its result, or compare a file.")}};
    }
    return run;
}

std::optional<ProgramRun> askServer(const ProgramCommands& program, const ProgramScoring& scoring, double limitSeconds,
                                    ProgramServer& server, Transcript& transcript) {
    const double start = awakeSeconds();
    const bool hadToStart = server.start(program);
    const std::optional<double> score =
        server.ask(program.question, limitSeconds + (hadToStart ? scoring.startLimitSeconds : 0), transcript);
    return score ? std::optional(ProgramRun{*score, awakeSeconds() - start, hadToStart}) : std::nullopt;
}

} // namespace

std::optional<ProgramRun> runProgramOnce(const ProgramCommands& program, const ProgramScoring& scoring,
                                         double limitSeconds, ProgramServer& server, Transcript& transcript) {
    const bool comparesFile = !program.same.empty() && program.same != "stdout";
    const fs::path file = program.folder / pathFromText(program.same);
    std::optional<ProgramRun> run = program.question.empty()
                                        ? runToItsEnd(program, scoring, limitSeconds, transcript)
                                        : askServer(program, scoring, limitSeconds, server, transcript);
    if (run && comparesFile) {
        std::optional<OutputDigest> digest = digestOfFile(file);
        if (!digest) {
            throw ProgramFailure{
                Outcome{Status::WrongResult, Phase::Check,
                        concat("The program did not write ", file.filename(), ", which the check compares.")}};
        }
        run->output = std::move(*digest);
    }
    return run;
}

} // namespace tw
