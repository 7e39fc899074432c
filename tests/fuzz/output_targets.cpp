#include "engine/actions/doctor.h"
#include "engine/actions/inspect/assembly/assembly.h"
#include "engine/actions/inspect/sanitizer_output.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/binary_file.h"
#include "engine/results/evaluation.h"
#include "engine/results/text_diff.h"
#include "engine/runner/gpu/refusals.h"
#include "engine/study/columns.h"
#include "engine/study/trial_reader.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/programs/server.h"
#include "engine/trial/fault_facts.h"
#include "engine/workloads/program/program_text.h"
#include "engine/workloads/source/fingerprint.h"
#include "tests/fuzz/checks.h"

#include <QDir>

#include <algorithm>
#include <cmath>

namespace tw::fuzz {

/// It is accepted if it gives a score, in either way.
Verdict fuzzProgramOutput(std::string_view bytes) {
    bool answered = false;
    std::string rejoined;
    const auto take = [&](std::string_view line) {
        rejoined += line;
        try {
            require(std::isfinite(scoreInAnswer(line.substr(std::min(line.find('{'), line.size())))), "a finite score");
            answered = true;
        } catch (const ProgramFailure& failure) {
            require(!failure.outcome.ok() && !failure.outcome.message.empty(), "a failure says why");
            require(validText(failure.outcome.message) == failure.outcome.message, "a message is valid text");
        }
    };
    LineCutter lines;
    ScoreFinder finder(scorePattern(R"(^rate: (\S+)$)"));
    for (const std::string_view half : {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2)}) {
        lines.add(half, take);
        finder.add(half);
    }
    lines.finish(take);
    require(rejoined == bytes, "no byte is lost between lines");
    return acceptedIf(numberFrom(finder.finish().value_or("")).has_value() || answered);
}

Verdict fuzzDiagnostics(std::string_view bytes) {
    const std::vector<Diagnostic> diagnostics = parseDiagnostics(bytes);
    for (const Diagnostic& diagnostic : diagnostics) {
        require(diagnostic.line >= 0 && diagnostic.column >= 0 && !textOf(diagnostic).empty(), "a place is sound");
    }
    const Outcome onGpu = failedGpuBuild(std::string(bytes));
    require(!onGpu.ok() && onGpu.log == bytes, "a driver's log is kept");
    return acceptedIf(firstError(diagnostics).has_value() || !onGpu.message.empty());
}

/// The report for maintainers quotes the text, with the home folder between its parts.
Verdict fuzzRedaction(std::string_view bytes) {
    const std::vector<std::string> parts = partsOf(bytes, 2);
    const std::string folder = QDir::home().filePath("private").toStdString();
    const std::filesystem::path file = fileWith("report.txt", "");
    saveDiagnostics({}, file, {{"seen", parts[0] + folder + parts[1]}});
    const std::string report = bytesOfFile(file).value();
    require(validText(report) == report, "a report is valid text");
    require(QDir::home().isRoot() || report.find(folder) == std::string::npos, "the home folder is left out");
    return Verdict::Accepted;
}

Verdict fuzzAssembly(std::string_view bytes) {
    const Assembly assembly = readAssembly(bytes, [](std::string_view symbol) { return symbol.ends_with("entry"); });
    for (const AssemblyLine& line : assembly.lines) {
        require(line.line == 0 || (line.file >= 0 && line.file < std::ssize(assembly.files)), "a line has its file");
    }
    if (const std::optional<CodeRegion>& loop = assembly.hotLoop) {
        require(loop->firstLine >= 0 && loop->firstLine < std::ssize(assembly.lines), "the loop is in the listing");
        require(loop->counts.instructions <= assembly.function.counts.instructions, "and within its function");
    }
    return acceptedIf(assembly.hotLoop.has_value());
}

Verdict fuzzSanitizer(std::string_view bytes) {
    const SanitizerOutput output = readSanitizerOutput(std::string(bytes), {Argument{.name = "out", .size = 4}});
    const auto frames = std::ranges::count_if(output.lines, [](const auto& line) { return !line.frame.empty(); });
    require(frames == std::ssize(output.addresses), "each frame has an address");
    require(output.hasStarted || !output.lines.empty(), "a failure to start has a line to quote");
    return acceptedIf(!output.summary.empty());
}

Verdict fuzzModule(std::string_view bytes) {
    const BinaryFile file = readBinary(bytes);
    require(file.format == OutputFormat::SharedLibrary || (!file.exports && file.dates.empty()), "only a library's");
    return acceptedIf(file.exports && !file.exports->empty());
}

/// A study may come from anyone. The text is tried as each kind of column that has a reader of its own.
Verdict fuzzStoredText(std::string_view bytes) {
    const std::vector<std::uint64_t> stack = stackFrom(bytes);
    require(stack.empty() || stackFrom(stackText(stack)) == stack, "a stack reads back");

    const std::optional<ErrorMap> map = errorMapFrom(bytes);
    require(!map || errorMapFrom(textOf(*map)).value().cells == map->cells, "a map reads back");

    const std::optional<Program> program = programFromStored(std::string(bytes));
    if (program) {
        verdictOf([&] { commandsOf(*program, {{"TILE", std::int64_t{4}}, {"FLAGS", "-O2 -g"}}, "folder", "dir"); });
    }

    TrialReader reader({Task{"task"}});
    reader.add(TrialColumns{.task = "task", .config = bytes, .facts = bytes}, true);
    const Config config = reader.trials().configOf(reader.trials().entries[0]);

    const std::optional<Evaluation> evaluation = evaluationFrom(shallowJson(std::string(bytes)));
    if (evaluation) {
        require(evaluationFrom(jsonText(jsonOf(*evaluation))).value().verdictText() == evaluation->verdictText(),
                "an evaluation reads back");
    }

    Fingerprint(bytes).changesSince(Fingerprint(Fingerprint(bytes).text()));
    const Verdict summary = verdictOf([&] { summaryOf({.kind = "kernel", .options = std::string(bytes)}); });
    const std::optional<double> peak = machineNumber({.machine = std::string(bytes)}, peakKey);

    const std::vector<std::string> versions = partsOf(bytes, 2);
    require(diffHunks(versions[0], versions[0]).empty(), "a source equals itself");
    const bool differs = !diffHunks(versions[0], versions[1]).empty() && !versions[1].empty();
    return acceptedIf(!stack.empty() || map || program || !config.empty() || evaluation || differs ||
                      summary == Verdict::Accepted || peak);
}

} // namespace tw::fuzz
