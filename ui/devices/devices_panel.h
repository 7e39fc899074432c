#pragma once

#include "engine/workers/devices/device_status.h"
#include "ui/devices/abandonment.h"

#include <QWidget>

#include <filesystem>
#include <functional>
#include <vector>

class QPushButton;

namespace tw::ui {

class DevicesModel;
class MessageBar;
class Table;
class Workbench;

/// The devices of a settings file: adds, tests and removes them, and shows what they do in a run.
class DevicesPanel : public QWidget {
    Q_OBJECT

public:
    explicit DevicesPanel(std::filesystem::path settings);

    /// Those of the run in hand; none when it has ended.
    void showStatuses(const std::vector<DeviceStatus>& statuses);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void reload(const std::function<void()>& then = [] {});
    void add();
    void test();
    void remove();
    /// -1 for none.
    int selectedRow() const;
    /// That of the selected row, or else all, unless a run or a test is using them.
    std::vector<std::string> testableKeys() const;
    void refresh();
    void showProblem(const QString& problem);

    std::filesystem::path settings_;
    std::vector<DeviceSpec> specs_;
    DevicesModel* model_;
    Table* table_;
    MessageBar* message_;
    QPushButton* test_;
    QPushButton* remove_;
    /// The device's trouble that the message bar was last given.
    QString trouble_;
    Abandonment abandonment_;
};

/// A command that opens the panel in a window of its own, and a tab for studies that were timed on a device.
void installDevices(Workbench& bench);

} // namespace tw::ui
