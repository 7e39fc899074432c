#pragma once

#include <string>
#include <string_view>
#include <vector>

// The runner is two processes. The supervisor talks to the tuner, computes and keeps the references, and holds the
// deadlines. It starts the same program again as the measuring child, the only one to load modules, and replaces it
// after any failure, since a kernel that has gone wrong may have spoilt anything in its process.
namespace tw {

inline constexpr std::string_view measuringChildFlag = "--measuring-child";

/// Each serves its standard streams and returns the exit status.
/// `self` is the command that starts this program, if its own file is not enough for that, as under an emulator.
int runSupervisor(std::vector<std::string> self = {});
int runMeasuringChild();

} // namespace tw
