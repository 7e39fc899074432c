#include "engine/base/platform/sysfs.h"

#include "engine/base/text.h"

#include <algorithm>
#include <charconv>
#include <fstream>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Empty if the file cannot be read.
std::string firstLineOf(const fs::path& file) {
    std::ifstream stream(file);
    std::string line;
    std::getline(stream, line);
    return line;
}

std::optional<std::int64_t> leadingNumber(std::string_view text) {
    std::int64_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
        return std::nullopt;
    }
    return value;
}

fs::path coreFolder(const fs::path& root, int core) {
    return root / "devices/system/cpu" / concat("cpu", core);
}

/// The list reads like "0-3,8".
bool listHolds(const std::string& list, int core) {
    return std::ranges::any_of(split(list, ','), [core](const std::string& range) {
        const auto first = leadingNumber(range);
        const auto last = leadingNumber(range.substr(range.find('-') + 1));
        return first && last && *first <= core && core <= *last;
    });
}

std::int64_t speedOf(const fs::path& folder) {
    const auto capacity = leadingNumber(firstLineOf(folder / "cpu_capacity"));
    const auto frequency = leadingNumber(firstLineOf(folder / "cpufreq/cpuinfo_max_freq"));
    // Where cores differ only in their clock, the capacity is the same for all.
    return capacity.value_or(1) * frequency.value_or(1);
}

} // namespace

std::vector<Core> coresFromSysfs(const fs::path& root, const std::vector<int>& ids) {
    const std::string efficiencyCores = firstLineOf(root / "devices/cpu_atom/cpus");
    const std::vector<std::int64_t> speeds = transformed(ids, [&](int id) { return speedOf(coreFolder(root, id)); });
    std::vector<Core> cores;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const int id = ids[i];
        const auto firstSibling = leadingNumber(firstLineOf(coreFolder(root, id) / "topology/thread_siblings_list"));
        // Cores of one kind differ a little in their highest clock.
        const bool nearFastest = speeds[i] * 100 >= *std::ranges::max_element(speeds) * 85;
        cores.push_back(
            {id, static_cast<int>(firstSibling.value_or(id)), nearFastest && !listHolds(efficiencyCores, id)});
    }
    return cores;
}

std::optional<std::size_t> secondLevelCacheFromSysfs(const fs::path& root, int core) {
    std::error_code ignored;
    for (const auto& cache : fs::directory_iterator(coreFolder(root, core) / "cache", ignored)) {
        const auto kibibytes = leadingNumber(firstLineOf(cache.path() / "size"));
        if (kibibytes && firstLineOf(cache.path() / "level") == "2") {
            return static_cast<std::size_t>(*kibibytes) * 1024;
        }
    }
    return std::nullopt;
}

PowerState powerFromSysfs(const fs::path& root) {
    PowerState power;
    std::error_code ignored;
    for (const auto& supply : fs::directory_iterator(root / "class/power_supply", ignored)) {
        // A mouse's battery has the scope Device.
        if (firstLineOf(supply.path() / "type") == "Battery" && firstLineOf(supply.path() / "scope") != "Device" &&
            firstLineOf(supply.path() / "status") == "Discharging") {
            power.onBattery = true;
        }
    }
    power.mode = firstLineOf(coreFolder(root, 0) / "cpufreq/scaling_governor");
    return power;
}

} // namespace tw
