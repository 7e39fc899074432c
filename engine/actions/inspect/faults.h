#pragma once

#include "engine/actions/inspect/inspection.h"
#include "engine/trial/messages/examiner_messages.h"

// Where in its source an own kernel went wrong. The calls that take a study run its compiler, and wait.
namespace tw {

struct SourceStack {
    /// The innermost first, without Tunewright's own.
    std::vector<StackFrame> frames;
    /// The innermost that lies in the user's own files, and the text of its file.
    std::optional<StackFrame> place;
    std::string sourceText;
    /// Such as that the files have changed since the trial.
    std::string caveat;
};

/// Builds the trial again with line tables. Throws Error with the reason if its lines cannot be told for sure.
SourceStack stackOfTrial(const Study& study, std::int64_t trial, const InspectionOptions& options = {});

struct SanitizerReport {
    bool foundError = false;
    /// One sentence.
    std::string summary;
    SourceStack stack;
    /// All that was printed, with source lines in place of addresses.
    std::string text;
};

/// Calls the trial's config under AddressSanitizer, with buffers of exactly their size. Nothing is stored.
/// Throws Error with the reason if that cannot be done, as where the compiler has none.
SanitizerReport sanitizeTrial(const Study& study, std::int64_t trial, const InspectionOptions& options = {});

/// Whether a bad use of memory could be behind it.
bool deservesSanitizer(const Outcome& outcome);

/// Such as "blur.c:12".
std::string placeOf(const StackFrame& frame);
/// Such as "load, inlined".
std::string nameOf(const StackFrame& frame);

/// Keeps the frames that tell the user something. Private to this folder.
SourceStack sourceStackOf(const std::vector<std::vector<StackFrame>>& located, const SourceBuild& build);

} // namespace tw
