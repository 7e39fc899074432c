#pragma once

#include "engine/workers/devices/device_status.h"
#include "ui/common/cell_model.h"

#include <optional>
#include <vector>

namespace tw::ui {

/// One row for each runner of the settings file, and for each of a run whose devices come from another file.
class DevicesModel : public CellModel {
public:
    enum Column { Key, Name, State, Cpu, Queue, Rate };

    enum class Knowledge { None, Testing, Tested, Live };

    struct Row {
        /// Nothing if only the run knows it.
        std::optional<DeviceSpec> spec;
        DeviceStatus status;
        Knowledge knowledge = Knowledge::None;
    };

    explicit DevicesModel(QObject* parent);

    const std::vector<Row>& devices() const { return devices_; }

    /// Rows that stay keep what is known of them.
    void setDevices(const std::vector<DeviceSpec>& specs);
    void setTesting(const std::string& key);
    /// Those of one key.
    void setTested(const std::string& key, const std::vector<DeviceStatus>& statuses);
    /// None when the run has ended.
    void setLive(const std::vector<DeviceStatus>& statuses);

private:
    Row* find(const DeviceStatus& status);
    void announce();

    std::vector<Row> devices_;
};

} // namespace tw::ui
