#include "engine/tuning/options/settings_file.h"
#include "ui/devices/devices_panel.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QBoxLayout>
#include <QDialog>
#include <QTimer>

namespace tw::ui {
namespace {

DevicesPanel* makePanel(StudyController* controller) {
    auto* panel = new DevicesPanel(defaultSettingsFile());
    auto* timer = new QTimer(panel);
    timer->callOnTimeout(panel, [panel, controller] {
        if (panel->isVisible()) {
            const bool live = controller->status().busy();
            panel->showStatuses(live ? controller->progress().devices : std::vector<DeviceStatus>());
        }
    });
    timer->start(250);
    return panel;
}

void showDevices(Workbench& bench) {
    auto* dialog = bench.widget()->findChild<QDialog*>("devicesDialog");
    if (dialog == nullptr) {
        dialog = new QDialog(bench.widget());
        dialog->setObjectName("devicesDialog");
        dialog->setWindowTitle("Devices");
        auto* layout = new QVBoxLayout(dialog);
        layout->setContentsMargins(6, 6, 6, 6);
        layout->addWidget(makePanel(bench.controller()));
        dialog->resize(dialog->fontMetrics().height() * QSize(54, 22));
    }
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
}

} // namespace

void installDevices(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.addCommand({Command::Group::Tools, "devices", "&Devices…", {}, [&bench] { showDevices(bench); }});
    bench.addPanel({Panel::Place::Table, "devices", "Devices", [controller] { return makePanel(controller); },
                    [controller] { return !controller->progress().devices.empty(); }});
}

} // namespace tw::ui
