#pragma once

#include "engine/workers/devices/device_pool.h"
#include "tests/workers/support.h"

#include <optional>
#include <string>
#include <vector>

namespace tw::testing {

/// The real runner, behind a command.
DeviceSpec realDevice();
/// See fixture_runner.cpp.
DeviceSpec fixtureDevice(const std::string& mode);
/// For one of fixture_kernels.c.
MeasureRequest requestFor(const std::string& symbol);

struct Answer {
    MeasureReply reply;
    int member = -1;
};

/// A pool that retries quickly, with all that it has said.
class WatchedPool {
public:
    explicit WatchedPool(const std::vector<DeviceSpec>& devices, DevicePoolOptions options = {});

    /// These give nothing if the pool fails.
    std::optional<DeviceInfo> hello();
    std::optional<Answer> measure(const MeasureRequest& request, std::optional<int> member = {});
    void start(const MeasureRequest& request, std::optional<int> member, std::optional<Answer>& answer);

    DeviceStatus status(int member) const { return pool.statuses().at(member); }
    bool reaches(int member, DeviceState state) const;

    std::string notices;
    std::string failureCode;
    std::string failure;
    DevicePool pool;
};

/// Whether each is gone, or a zombie that only init can collect.
bool haveEnded(const std::vector<std::int64_t>& processes);

} // namespace tw::testing
