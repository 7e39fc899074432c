#pragma once

#include "engine/workers/devices/device_spec.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// A device gets its runner through the same connection that the runner then serves, so that Slurm needs one allocation
// and no shared folder. A shell script there says what system it is on, and is offered runners until one starts.
namespace tw {

/// For `sh -c`, on one line. Its arguments are the folder for a kept runner, then the launcher's words.
std::string fetchingScript();

/// The runners beside the programs that may suit a platform such as "linux-aarch64", best first.
std::vector<std::filesystem::path> runnersFor(const std::string& platform);

/// The tuner's side of the talk with that script.
class RunnerDelivery {
public:
    /// A runner that is not kept has no name on the device, and goes with its process.
    RunnerDelivery(DeviceSpec spec, bool keep);

    /// What to send in answer to a line that the device printed. Throws WorkError if no runner suits it.
    std::string answer(std::string_view line);

    /// Whether the script has been heard, so that the device was reached.
    bool hasBegun() const { return !platform_.empty(); }

private:
    void choose(std::string_view system);
    std::string offerNext();

    DeviceSpec spec_;
    bool keep_;
    std::string platform_;
    /// Tells one release's runner from another's.
    std::string keptName_;
    std::vector<std::filesystem::path> untried_;
    std::filesystem::path offered_;
};

} // namespace tw
