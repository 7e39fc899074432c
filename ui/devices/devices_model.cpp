#include "ui/devices/devices_model.h"

#include "engine/base/text.h"
#include "engine/workers/devices/device_check.h"
#include "ui/common/format.h"

#include <algorithm>
#include <array>

namespace tw::ui {
namespace {

using Row = DevicesModel::Row;
using Knowledge = DevicesModel::Knowledge;

QString stateText(const Row& row) {
    constexpr std::array texts = {"Connecting…",   "Ready",    "Timing",   "Busy",     "Unreachable",
                                  "Wrong version", "Unusable", "Released", "Other CPU"};
    if (row.knowledge == Knowledge::None) {
        return "Not tested";
    }
    return row.knowledge == Knowledge::Testing ? "Testing…" : texts.at(static_cast<std::size_t>(row.status.state));
}

QColor Colors::* stateColor(const Row& row) {
    if (row.knowledge < Knowledge::Tested || row.status.state == DeviceState::Connecting ||
        row.status.state == DeviceState::Released) {
        return &Colors::muted;
    }
    return row.status.state <= DeviceState::Timing ? &Colors::accent : &Colors::failure;
}

Cells cellsOf(const Row& row) {
    const DeviceStatus& status = row.status;
    const bool live = row.knowledge == Knowledge::Live;
    Cell cpu{noValue()};
    if (const std::optional<DeviceInfo>& info = status.info) {
        cpu = {.text = qtText(concat(nameOf(info->target.isa), " · ", info->cpu)),
               .help = qtText(concat(info->cpu, "\n", info->system, ", ")) + countText(info->cores, "core") + '\n' +
                       qtText(join(info->features, " "))};
    }
    return {{qtText(status.key)},
            {.text = qtText(row.spec ? concat(nameOf(row.spec->kind), ": ", status.name) : status.name),
             .help = row.spec ? qtText(addressOf(*row.spec)) : ""},
            {.text = stateText(row), .color = stateColor(row), .help = qtText(status.message)},
            cpu,
            {live ? QString("%1 + %2").arg(status.inFlight).arg(status.waiting) : noValue()},
            {.text = live ? roundedText(status.trialsPerSecond) : noValue(),
             .help = live ? countText(status.trials, "trial") + " in this run" : ""}};
}

} // namespace

DevicesModel::DevicesModel(QObject* parent)
    : CellModel({{"Key", false, "Devices that share a key share one queue."},
                 {"Device"},
                 {"State"},
                 {"CPU"},
                 {"Queue", true, "Trials that it has been sent, plus those that wait for any device of its key."},
                 {"Trials/s", true, "Over the last ten seconds."}},
                parent) {}

void DevicesModel::setDevices(const std::vector<DeviceSpec>& specs) {
    const std::vector<DeviceSpec> members = membersOf(specs);
    const std::vector<DeviceStatus> statuses = uncheckedStatuses(specs);
    std::vector<Row> rows;
    for (std::size_t index = 0; index < members.size(); ++index) {
        const Row* known = find(statuses[index]);
        // A run may tell of a device before the settings have been read.
        const bool same = known != nullptr && (!known->spec || known->spec == members[index]);
        rows.push_back(same ? Row{members[index], known->status, known->knowledge}
                            : Row{members[index], statuses[index]});
    }
    devices_ = std::move(rows);
    announce();
}

void DevicesModel::setTesting(const std::string& key) {
    for (Row& row : devices_) {
        if (row.status.key == key) {
            row.knowledge = Knowledge::Testing;
            row.status.message.clear();
        }
    }
    announce();
}

void DevicesModel::setTested(const std::string& key, const std::vector<DeviceStatus>& statuses) {
    for (Row& row : devices_) {
        if (row.status.key == key && row.knowledge == Knowledge::Testing) {
            row.knowledge = Knowledge::None;
        }
    }
    for (const DeviceStatus& status : statuses) {
        if (Row* row = find(status)) {
            *row = {row->spec, status, Knowledge::Tested};
        }
    }
    announce();
}

void DevicesModel::setLive(const std::vector<DeviceStatus>& statuses) {
    for (Row& row : devices_) {
        if (row.knowledge == Knowledge::Live) {
            const bool unknown =
                row.status.state == DeviceState::Connecting || row.status.state == DeviceState::Released;
            row.knowledge = unknown ? Knowledge::None : Knowledge::Tested;
            row.status.state = row.status.state == DeviceState::Timing ? DeviceState::Ready : row.status.state;
        }
    }
    for (const DeviceStatus& status : statuses) {
        if (Row* row = find(status)) {
            *row = {row->spec, status, Knowledge::Live};
        } else {
            devices_.push_back({std::nullopt, status, Knowledge::Live});
        }
    }
    announce();
}

Row* DevicesModel::find(const DeviceStatus& status) {
    const auto row = std::ranges::find_if(
        devices_, [&](const Row& known) { return known.status.key == status.key && known.status.name == status.name; });
    return row == devices_.end() ? nullptr : &*row;
}

void DevicesModel::announce() {
    setRows(transformed(devices_, cellsOf));
}

} // namespace tw::ui
