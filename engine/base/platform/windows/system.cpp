#include "engine/base/platform/system.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/cores.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/windows/win32.h"
#include "engine/base/text.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

/// A core's id is its processor group times this, plus its place in the group.
constexpr int groupSize = 64;

template <typename Visit>
void forEachRecord(LOGICAL_PROCESSOR_RELATIONSHIP kind, Visit visit) {
    using Record = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;
    DWORD size = 0;
    GetLogicalProcessorInformationEx(kind, nullptr, &size);
    std::vector<std::byte> records(size);
    if (!GetLogicalProcessorInformationEx(kind, reinterpret_cast<Record*>(records.data()), &size)) {
        return;
    }
    for (DWORD offset = 0; offset < size;) {
        const auto& record = *reinterpret_cast<const Record*>(&records[offset]);
        visit(record);
        offset += record.Size;
    }
}

/// Older MinGW headers have no name for the byte after Flags.
int efficiencyClassOf(const PROCESSOR_RELATIONSHIP& core) {
    return reinterpret_cast<const BYTE*>(&core)[1];
}

std::vector<Core> findCores() {
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    if (allowed == present) {
        allowed = ~DWORD_PTR{0};
    }
    int fastestClass = 0;
    forEachRecord(RelationProcessorCore,
                  [&](const auto& core) { fastestClass = std::max(fastestClass, efficiencyClassOf(core.Processor)); });

    std::vector<Core> cores;
    int physical = 0;
    forEachRecord(RelationProcessorCore, [&](const auto& core) {
        const GROUP_AFFINITY& place = core.Processor.GroupMask[0];
        for (int bit = 0; bit < groupSize; ++bit) {
            if (((place.Mask & allowed) >> bit & 1) != 0) {
                cores.push_back(
                    {place.Group * groupSize + bit, physical, efficiencyClassOf(core.Processor) == fastestClass});
            }
        }
        ++physical;
    });
    return cores.empty() ? std::vector<Core>(1) : cores;
}

} // namespace

Os hostOs() {
    return Os::Windows;
}

std::string cpuNameFromSystem() {
    std::array<wchar_t, 256> name{};
    DWORD size = sizeof name;
    RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", L"ProcessorNameString",
                 RRF_RT_REG_SZ, nullptr, name.data(), &size);
    return pathText(name.data());
}

std::filesystem::path executablePath() {
    std::wstring path(32768, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
    std::error_code error;
    const std::filesystem::path resolved = std::filesystem::canonical(path, error);
    return error ? std::filesystem::path(path) : resolved;
}

double awakeSeconds() {
    // The plain one, which is all that Wine 8 has, counts in steps of 16 ms.
    static auto* const precise =
        systemFunction<void WINAPI(PULONGLONG)>(L"kernelbase", "QueryUnbiasedInterruptTimePrecise");
    ULONGLONG ticks = 0;
    precise != nullptr ? precise(&ticks) : void(QueryUnbiasedInterruptTime(&ticks));
    return static_cast<double>(ticks) * 1e-7;
}

std::optional<double> threadCpuSeconds() {
    // GetThreadTimes counts in steps of 16 ms, which is longer than most trials.
    return std::nullopt;
}

const std::vector<Core>& usableCores() {
    static const std::vector<Core> cores = findCores();
    return cores;
}

bool pinThread(const Core& core) {
    GROUP_AFFINITY place{};
    place.Group = static_cast<WORD>(core.id / groupSize);
    place.Mask = KAFFINITY{1} << core.id % groupSize;
    return SetThreadGroupAffinity(GetCurrentThread(), &place, nullptr) != 0;
}

bool confineThreads(const std::vector<Core>& /*cores*/) {
    return false;
}

std::size_t privateCacheBytes() {
    std::size_t largest = 0;
    forEachRecord(RelationCache, [&](const auto& record) {
        if (record.Cache.Level == 2) {
            largest = std::max<std::size_t>(largest, record.Cache.CacheSize);
        }
    });
    return largest > 0 ? largest : std::size_t{1} << 20;
}

PowerState powerState() {
    SYSTEM_POWER_STATUS status{};
    if (!GetSystemPowerStatus(&status)) {
        return {};
    }
    // Older MinGW headers call SystemStatusFlag, the fourth byte, Reserved1.
    const bool saving = reinterpret_cast<const BYTE*>(&status)[3] == 1;
    return {status.ACLineStatus == 0, saving ? "battery saver" : ""};
}

} // namespace tw
