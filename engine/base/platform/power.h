#pragma once

#include <string>

namespace tw {

/// While one lives, Windows and macOS do not put an idle machine to sleep, and macOS does not nap the program.
/// The display may still go dark. Destroy it on the thread that made it. On Linux it does nothing.
class StayAwake {
public:
    StayAwake();
    ~StayAwake(); // NOLINT(performance-trivially-destructible): it is trivial on Linux alone
    StayAwake(const StayAwake&) = delete;
    StayAwake& operator=(const StayAwake&) = delete;

private:
    [[maybe_unused]] void* activity_ = nullptr;
};

/// Windows moves a process that has no window in front to slow cores and low clocks. This opts out.
void refuseThrottling();

/// What translates this program for another kind of CPU, such as "Rosetta". Empty if it runs natively.
std::string emulatorName();

} // namespace tw
