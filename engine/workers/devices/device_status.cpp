#include "engine/workers/devices/device_status.h"

#include "engine/base/text.h"

#include <QString>

#include <algorithm>
#include <array>

namespace tw {
namespace {

/// A command can be a page long.
std::string shortAddressOf(const DeviceSpec& spec) {
    constexpr int longest = 48;
    const QString address = QString::fromStdString(addressOf(spec)).simplified();
    return (address.size() <= longest ? address : address.left(20) + "..." + address.right(25)).toStdString();
}

} // namespace

std::string_view nameOf(DeviceState state) {
    constexpr std::array names = {"connecting",    "ready",    "timing",   "busy",     "unreachable",
                                  "wrong_version", "unusable", "released", "other_cpu"};
    return names.at(static_cast<std::size_t>(state));
}

std::vector<DeviceSpec> membersOf(const std::vector<DeviceSpec>& specs) {
    std::vector<DeviceSpec> members;
    for (const DeviceSpec& spec : specs) {
        members.insert(members.end(), spec.count.value_or(1), spec);
    }
    return members;
}

std::vector<std::string> namesOf(const std::vector<DeviceSpec>& members) {
    std::vector<std::string> addresses(members.size());
    std::ranges::transform(members, addresses.begin(), shortAddressOf);
    std::vector<std::string> names;
    for (auto address = addresses.begin(); address != addresses.end(); ++address) {
        const bool alone = std::ranges::count(addresses, *address) == 1;
        names.push_back(alone ? *address
                              : concat(*address, " #", std::count(addresses.begin(), address + 1, *address)));
    }
    return names;
}

} // namespace tw
