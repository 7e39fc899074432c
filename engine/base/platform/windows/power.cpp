#include "engine/base/platform/power.h"
#include "engine/base/platform/system.h"
#include "engine/base/platform/windows/win32.h"

namespace tw {

StayAwake::StayAwake() {
    SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
}

StayAwake::~StayAwake() {
    SetThreadExecutionState(ES_CONTINUOUS);
}

void refuseThrottling() {
    // Older MinGW headers lack PROCESS_POWER_THROTTLING_STATE and its constants.
    constexpr int processPowerThrottling = 4;
    constexpr ULONG executionSpeed = 1;
    struct {
        ULONG version = 1;
        ULONG controlled = executionSpeed;
        ULONG throttled = 0;
    } state;
    if (auto* const set =
            systemFunction<BOOL WINAPI(HANDLE, int, void*, DWORD)>(L"kernel32", "SetProcessInformation")) {
        set(GetCurrentProcess(), processPowerThrottling, &state, sizeof state);
    }
}

std::string emulatorName() {
    constexpr USHORT arm64 = 0xAA64;
    USHORT own = 0;
    USHORT machine = 0;
    if (auto* const ask = systemFunction<BOOL WINAPI(HANDLE, USHORT*, USHORT*)>(L"kernel32", "IsWow64Process2")) {
        ask(GetCurrentProcess(), &own, &machine);
    }
    return machine == arm64 && hostArchitecture != Architecture::Arm ? "Windows's x64 emulation" : "";
}

} // namespace tw
