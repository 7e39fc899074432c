#pragma once

#include "engine/workloads/library.h"

// Which trials an export holds. These throw InputError.
namespace tw {

class Staleness;
class Study;

/// Why the trial's result does not vouch for the code of today; empty if it does. No export asks this elsewhere
/// before it refuses.
std::string staleForExport(const Staleness& staleness, const Trial& trial, const LibraryRequest& request);

/// Those of these devices, or all if none is named.
std::vector<RunConditions> onDevices(const std::vector<std::string>& devices, std::vector<RunConditions> conditions);

/// Those that were tuned for the instruction set.
std::vector<Pick> picksTunedFor(const Target& set, std::vector<Pick> picks);

/// Any correct trial, with its speed beside the baseline's.
Pick pickOfTrial(const Study& study, const Task& task, const RunConditions& conditions, const Trial& trial);

/// Puts these in the place of their tasks' winners, and asks for the other winners of their thread count. Refuses
/// those that have no code, or none that may be trusted.
void chooseTrials(const Study& study, std::vector<Pick> picks, LibraryRequest& request);

/// The trial that was chosen for the task, or else its winner under the first of these conditions that has one.
std::optional<Pick> pickOf(const Study& study, const Task& task, const std::vector<RunConditions>& preferred,
                           const std::vector<Pick>& chosen);

/// The BLAS library that code which was tuned under these conditions can call on a system; empty for none.
std::string blasAfter(const RunConditions& tuned, Os os);

/// The pick itself, unless it calls BLAS where it may not. Then the fastest trial beside it that does not, if there is
/// one. A pick that the user chose is refused instead.
std::optional<Pick> withinBlasRule(const Study& study, Pick pick, Os os, bool allowsBlas,
                                   const std::vector<Pick>& chosen);

/// For the tasks whose picks that rule has changed.
inline constexpr const char* withoutBlasNotice =
    "The winner calls BLAS, which this export may not, so it has the fastest trial that does not.";

/// So that a chosen trial is never passed over in silence.
void requireChosenIn(const Library& library, const std::vector<Pick>& chosen);

} // namespace tw
