#pragma once

#include "engine/workers/devices/device_spec.h"

#include <QProcess>
#include <QTemporaryDir>

#include <cstdint>
#include <vector>

namespace tw::testing {

/// A real sshd on loopback, with throwaway keys. Its sessions have a home and a temporary folder of their own, and its
/// clients a config of their own, so that the user's ~/.ssh is neither read nor written.
class SshServer {
public:
    static bool isInstalled();

    SshServer();
    ~SshServer();
    SshServer(const SshServer&) = delete;
    SshServer& operator=(const SshServer&) = delete;

    void start();
    /// Kills the server and its sessions, but not what those have started.
    void cutOff();

    DeviceSpec device(const std::string& key = "board") const;
    QString path(const QString& name) const { return folder_.filePath(name); }
    /// The files in its sessions' home and temporary folder.
    QStringList filesOnDevice() const;
    std::vector<std::int64_t> sessionProcesses() const;

private:
    void writeConfigs() const;

    QTemporaryDir folder_;
    int port_;
    QProcess server_;
};

} // namespace tw::testing
