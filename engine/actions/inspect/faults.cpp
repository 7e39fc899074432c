#include "engine/actions/inspect/faults.h"

#include "engine/actions/inspect/rebuilt_trial.h"
#include "engine/actions/inspect/source_files.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/diagnostics.h"
#include "engine/trial/facts.h"
#include "engine/trial/fault_facts.h"

#include <algorithm>

namespace tw {
namespace {

/// Compilers name the parts and copies of a function such as "blur.cold" or "blur(int) (.cold)".
std::string nameInSource(const std::string& symbol, const std::string& entry) {
    const std::string name =
        symbol.substr(0, symbol.find('(') == std::string::npos ? symbol.find('.', 1) : symbol.find(" (."));
    return name == concat(entry, renamedSuffix) ? entry : name;
}

} // namespace

bool deservesSanitizer(const Outcome& outcome) {
    return outcome.status == Status::Crash || outcome.status == Status::WrongResult;
}

std::string placeOf(const StackFrame& frame) {
    return placeOf(Diagnostic{frame.file, frame.line});
}

std::string nameOf(const StackFrame& frame) {
    return concat(frame.function.empty() ? "an unknown function" : frame.function, frame.inlined ? ", inlined" : "");
}

SourceStack sourceStackOf(const std::vector<std::vector<StackFrame>>& located, const SourceBuild& build) {
    SourceStack stack;
    for (const std::vector<StackFrame>& frames : located) {
        for (StackFrame frame : frames) {
            const std::filesystem::path file = fileNamedBy(frame.file, build);
            if (isGenerated(file, build) ||
                (file.empty() && (frame.function.starts_with("tw_") || frame.function == "_start"))) {
                if (!stack.frames.empty()) {
                    stack.frames.back().inlined = false; // into the wrapper, of which the user knows nothing
                }
                continue;
            }
            frame.file = pathText(file);
            frame.function = nameInSource(frame.function, build.exports.front());
            stack.frames.push_back(std::move(frame));
        }
    }
    const auto hasLine = [](const StackFrame& frame) { return frame.line > 0; };
    auto place = std::ranges::find_if(stack.frames, [&](const StackFrame& frame) {
        return hasLine(frame) && isUsersFile(pathFromText(frame.file), build);
    });
    place = place != stack.frames.end() ? place : std::ranges::find_if(stack.frames, hasLine);
    if (place != stack.frames.end()) {
        stack.place = *place;
        stack.sourceText = textOfFile(pathFromText(place->file)).value_or("");
    }
    return stack;
}

SourceStack stackOfTrial(const Study& study, std::int64_t trial, const InspectionOptions& options) {
    const RebuiltTrial rebuilt(study, trial, options);
    const Outcome& outcome = rebuilt.stored().trial.outcome;
    const std::vector<std::uint64_t> offsets = stackFrom(factOf(outcome, fact::stack));
    if (offsets.empty() || !rebuilt.stored().isBuiltFromSource()) {
        throw InputError("no_stack", concat("Trial ", trial, " has no stack. One is kept when an own kernel's code ",
                                            "crashes, or touches the guard pages around a buffer."));
    }
    BuildModule build = rebuilt.buildThatFailed();
    addLineTables(build.function, *build.kernel);
    const std::string doubt = rebuilt.caveatWithTools();
    const auto changed = [] {
        return WorkError("source_changed", "The kernel's files or its compiler have changed since the trial, so the "
                                           "line can no longer be told. Tune again to see if it still fails.");
    };
    try {
        rebuilt.askBuilder(build);
    } catch (const WorkError& error) {
        if (doubt.empty() || error.code() != "no_listing") {
            throw;
        }
        throw changed();
    }
    const LocatedCode located = rebuilt.askExaminer(LocateCode{build.module, offsets});
    if (located.digest != factOf(outcome, fact::stackCode)) {
        throw doubt.empty() ? WorkError("no_stack", "With line tables the compiler makes other code than the trial "
                                                    "had, so the line cannot be told.")
                            : changed();
    }
    SourceStack stack = sourceStackOf(located.frames, *build.kernel);
    if (stack.frames.empty() || std::ranges::all_of(stack.frames, &std::string::empty, &StackFrame::file)) {
        throw WorkError("no_stack",
                        build.function.command.empty()
                            ? "The module has no line tables that can be read; a flag such as -s strips them."
                            : concat("Your build function ", build.function.name, " made no line tables; ",
                                     "pass {flags} to its compiler, which then gets -g."));
    }
    if (!doubt.empty()) {
        stack.caveat = "The kernel's files or its compiler have changed since the trial, but not the code that failed. "
                       "These are the lines of today.";
    }
    return stack;
}

} // namespace tw
