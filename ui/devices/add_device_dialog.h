#pragma once

#include "engine/workers/devices/device_status.h"
#include "ui/devices/abandonment.h"

#include <QDialog>

#include <filesystem>
#include <vector>

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tw::ui {

class MessageBar;

/// Asks for a device, tries it, and writes it to the settings file.
class AddDeviceDialog : public QDialog {
    Q_OBJECT

public:
    AddDeviceDialog(std::filesystem::path settings, QWidget* parent);

signals:
    /// With no status if it was added untested.
    void added(const std::vector<tw::DeviceStatus>& statuses);

private:
    QLabel* addRow(const QString& title, QWidget* field);
    DeviceKind kind() const;
    /// Throws InputError.
    DeviceSpec spec() const;
    void showFields();
    void add(bool tested);
    void setWorking(bool working);

    std::filesystem::path settings_;
    QWidget* fieldArea_;
    QGridLayout* form_;
    QLineEdit* key_;
    QComboBox* kind_;
    QLabel* about_;
    /// In the order of deviceFields().
    std::vector<QLineEdit*> fields_;
    std::vector<QLabel*> titles_;
    QCheckBox* more_;
    MessageBar* message_;
    QPushButton* add_;
    Abandonment abandonment_;
};

} // namespace tw::ui
