#include "tests/workers/devices/pool_fixture.h"

#include "engine/base/text.h"
#include "engine/workers/programs.h"

#include <algorithm>

namespace tw::testing {
namespace {

DevicePoolOptions hasty(DevicePoolOptions options) {
    options.firstRetrySeconds = 0.05;
    options.longestRetrySeconds = 0.4;
    return options;
}

} // namespace

DeviceSpec realDevice() {
    return {.key = "box", .kind = DeviceKind::Command, .command = {pathText(findProgram(runnerProgramName))}};
}

DeviceSpec fixtureDevice(const std::string& mode) {
    return {.key = "box", .kind = DeviceKind::Command, .command = {pathText(findProgram("fixture_runner")), mode}};
}

MeasureRequest requestFor(const std::string& symbol) {
    return {.spec = "dense:m=3,n=13,k=4096",
            .module = {pathFromText(FIXTURE_KERNELS), symbol},
            .timing = {.number = 1, .repeat = 1},
            .timeoutSeconds = 50};
}

WatchedPool::WatchedPool(const std::vector<DeviceSpec>& devices, DevicePoolOptions options)
    : pool(
          devices,
          [this](const WorkError& error) {
              failureCode = error.code();
              failure = error.what();
          },
          hasty(std::move(options))) {
    pool.onNotice([this](const std::string& notice) { notices += notice + '\n'; });
}

std::optional<DeviceInfo> WatchedPool::hello() {
    std::optional<DeviceInfo> info;
    pool.hello([&](DeviceInfo given) { info = std::move(given); });
    if (!eventually([&] { return info || !failure.empty(); })) {
        pool.cancelAll();
    }
    return info;
}

void WatchedPool::start(const MeasureRequest& request, std::optional<int> member, std::optional<Answer>& answer) {
    pool.submit(request, member,
                [&answer](RunReply reply, int by) { answer = {std::get<MeasureReply>(std::move(reply)), by}; });
}

std::optional<Answer> WatchedPool::measure(const MeasureRequest& request, std::optional<int> member) {
    std::optional<Answer> answer;
    start(request, member, answer);
    if (!eventually([&] { return answer || !failure.empty(); })) {
        pool.cancelAll();
    }
    return answer;
}

bool WatchedPool::reaches(int member, DeviceState state) const {
    return eventually([&] { return status(member).state == state; });
}

bool haveEnded(const std::vector<std::int64_t>& processes) {
    return std::ranges::all_of(processes, [](std::int64_t id) { return stateOf(id) == 0 || stateOf(id) == 'Z'; });
}

} // namespace tw::testing
