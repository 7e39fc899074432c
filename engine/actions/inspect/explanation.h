#pragma once

#include "engine/toolchains/diagnostics.h"
#include "engine/trial/build_function.h"
#include "engine/trial/fault_facts.h"
#include "engine/trial/trial.h"

#include <string>
#include <string_view>

// One failure in words, the same for the window and the command line. Only what the study holds is read.
namespace tw {

/// Words to follow "failed while", such as "checking the output".
std::string_view activityOf(Phase phase);

/// The facts that are short enough for a table, each under a title such as "First bad index".
NamedTexts findingsOf(const Outcome& outcome);

/// What to try next; empty if the message says all.
std::string adviceFor(const Outcome& outcome);

/// The trial whose result this one has, since their code is the same.
std::optional<std::int64_t> twinOf(const Outcome& outcome);
std::string twinText(std::int64_t twin);

/// Such as "64 rows of 1021".
std::string captionOf(const ErrorMap& map);

bool isTimeout(Status status);

/// Whether it failed for want of time or through no fault of its own, so that a second try may stand in its place.
bool deservesRetry(const Outcome& outcome);

/// Whether the diagnostic points at a line of this source file.
bool pointsInto(const Diagnostic& diagnostic, std::string_view source);

/// The file that it names, from where this trial's compiler was started.
std::filesystem::path fileOf(const Diagnostic& diagnostic, const Outcome& outcome);

/// A few numbered lines around one, which is marked. Empty if the text has no such line.
std::string excerptOf(std::string_view text, int marked);

} // namespace tw
