#pragma once

#include "engine/workers/worker_pool.h"

#include <QTest>

#include <optional>
#include <string>
#include <vector>

namespace tw::testing {

/// Generous, since the machine may be busy.
inline constexpr int patienceMilliseconds = 60000;

/// Runs the event loop until the condition holds, and says whether it did.
bool eventually(const std::function<bool()>& condition, int milliseconds = patienceMilliseconds);

/// Starts something with a callback and waits for what that is given.
template <typename Result, typename Start>
Result await(Start start) {
    std::optional<Result> result;
    start([&result](Result given) { result = std::move(given); });
    if (!eventually([&] { return result.has_value(); })) {
        qFatal("The callback never came.");
    }
    return std::move(*result);
}

WorkerCommand fixtureWorker(std::vector<std::string> arguments = {});
void failTest(const WorkError& error);
bool isLocked(const std::filesystem::path& file);

/// The rest need Linux's /proc.
bool canSeeProcesses();
std::vector<std::int64_t> descendantsOf(std::int64_t process);
/// Such as 'R', or 'Z' for a zombie; 0 if there is no such process.
char stateOf(std::int64_t process);
std::int64_t cpuTicksOf(std::int64_t process);
std::int64_t residentPagesOf(std::int64_t process);
int descriptorCountOf(std::int64_t process);
int threadCountOf(std::int64_t process);

/// Takes a name such as "STOP".
void sendSignal(const QString& name, const std::vector<std::int64_t>& processes);

} // namespace tw::testing

#define VERIFY_CONTAINS(text, part)                                                                                    \
    QVERIFY2(std::string_view(text).find(part) != std::string_view::npos, std::string(text).c_str())
