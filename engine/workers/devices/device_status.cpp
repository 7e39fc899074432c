#include "engine/workers/devices/device_status.h"

#include "engine/base/text.h"

#include <QString>

#include <array>
#include <map>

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

std::vector<DeviceStatus> uncheckedStatuses(const std::vector<DeviceSpec>& specs) {
    std::vector<DeviceStatus> statuses;
    std::map<std::pair<std::string, std::string>, int> namesakes;
    for (const DeviceSpec& member : membersOf(specs)) {
        statuses.push_back({member.key, shortAddressOf(member)});
        ++namesakes[{member.key, statuses.back().name}];
    }
    std::erase_if(namesakes, [](const auto& entry) { return entry.second == 1; });
    for (auto status = statuses.rbegin(); status != statuses.rend(); ++status) {
        if (const auto count = namesakes.find({status->key, status->name}); count != namesakes.end()) {
            status->name += concat(" #", count->second--);
        }
    }
    return statuses;
}

} // namespace tw
