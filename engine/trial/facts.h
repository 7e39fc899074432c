#pragma once

#include "engine/base/text.h"
#include "engine/trial/trial.h"

#include <string>
#include <string_view>

// The names in Outcome::facts. Studies store them and JSON shows them, so none may be renamed.
namespace tw::fact {

/// The tool's command line, quoted for pasting into a shell.
inline constexpr std::string_view command = "command";
/// The file that was compiled, and what it held at the time.
inline constexpr std::string_view source = "source";
inline constexpr std::string_view sourceText = "source_text";

/// Such as "SIGSEGV" or "EXCEPTION_ACCESS_VIOLATION".
inline constexpr std::string_view signal = "signal";
inline constexpr std::string_view exitStatus = "exit_status";
/// The function that was running, and the address that it could not use.
inline constexpr std::string_view function = "function";
inline constexpr std::string_view address = "address";
/// "outside" if something other than the candidate ended the worker.
inline constexpr std::string_view endedBy = "ended_by";

/// The argument or tensor that was wrong, altered or overrun.
inline constexpr std::string_view buffer = "buffer";
/// The first bad element of the buffer; negative or past its size for an overrun.
inline constexpr std::string_view index = "index";
inline constexpr std::string_view expected = "expected";
inline constexpr std::string_view found = "found";
inline constexpr std::string_view tolerance = "tolerance";
/// How many elements are wrong.
inline constexpr std::string_view wrongCount = "wrong_count";

/// Digests of an own kernel's module with all that it is called with, and of the right results that it was held to.
inline constexpr std::string_view code = "code";
inline constexpr std::string_view rightResults = "right_results";
/// The trial that was the same in both, and whose result this one has without having run.
inline constexpr std::string_view sameAs = "same_as";

/// Where the commands of a program that failed were started.
inline constexpr std::string_view folder = "folder";
/// By the clock, whatever its score is: its build, one run, its check, and the first answer of a `serve` command.
inline constexpr std::string_view buildSeconds = "build_seconds";
inline constexpr std::string_view runSeconds = "run_seconds";
inline constexpr std::string_view checkSeconds = "check_seconds";
inline constexpr std::string_view startSeconds = "start_seconds";
/// "true" if nothing checked its output.
inline constexpr std::string_view unchecked = "unchecked";

/// What another tuner aimed at, if that was not time alone.
inline constexpr std::string_view objective = "objective";

} // namespace tw::fact

namespace tw {

/// Empty if it is not known.
inline std::string factOf(const Outcome& outcome, std::string_view name) {
    for (const auto& [known, value] : outcome.facts) {
        if (known == name) {
            return value;
        }
    }
    return {};
}

inline std::optional<double> numberFactOf(const Outcome& outcome, std::string_view name) {
    return numberFrom(factOf(outcome, name));
}

inline void setFact(Outcome& outcome, std::string_view name, std::string value) {
    std::erase_if(outcome.facts, [name](const auto& entry) { return entry.first == name; });
    outcome.facts.emplace_back(name, std::move(value));
}

} // namespace tw
