#include "tests/workers/devices/ssh_server.h"

#include "tests/study/scratch_folder.h"
#include "tests/workers/support.h"

#include <QDirIterator>
#include <QStandardPaths>

#include <csignal>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tw::testing {
namespace {

constexpr const char* sshd = "/usr/sbin/sshd";

int freePort() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    if (probe < 0 || bind(probe, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
        qFatal("There is no free port on loopback.");
    }
    close(probe);
    return ntohs(address.sin_port);
}

} // namespace

bool SshServer::isInstalled() {
    return QFile::exists(sshd) && !QStandardPaths::findExecutable("ssh").isEmpty();
}

SshServer::SshServer() : port_(freePort()) {
    for (const char* key : {"host_key", "user_key"}) {
        QProcess::execute("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", path(key)});
    }
    QDir().mkpath(path("device/home"));
    QDir().mkpath(path("device/tmp"));
    if (geteuid() == 0) {
        QDir().mkpath("/run/sshd"); // As root, sshd insists on the empty folder that its service would make.
    }
    writeConfigs();
    start();
}

SshServer::~SshServer() {
    cutOff();
}

void SshServer::writeConfigs() const {
    const auto write = [this](const char* name, QString text) {
        text.replace("%folder", folder_.path()).replace("%port", QString::number(port_));
        test::writeFile(path(name).toStdString(), text.toStdString());
    };
    write("sshd_config", R"(ListenAddress 127.0.0.1:%port
        HostKey "%folder/host_key"
        AuthorizedKeysFile "%folder/user_key.pub"
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        SetEnv "HOME=%folder/device/home" "TMPDIR=%folder/device/tmp" "TUNEWRIGHT_MACHINE_LOCK=%folder/lock" "FIXTURE_STARTED_FILE=%folder/started"
        )");
    write("ssh_config", R"(HostName 127.0.0.1
        Port %port
        HostKeyAlias board
        IdentityFile "%folder/user_key"
        IdentitiesOnly yes
        IdentityAgent none
        KexAlgorithms curve25519-sha256
        UserKnownHostsFile "%folder/known_hosts"
        GlobalKnownHostsFile none
        )");
    write("known_hosts", "board " + QString::fromStdString(test::contentsOf(path("host_key.pub").toStdString())));
}

void SshServer::start() {
    QFile::remove(path("log"));
    server_.start(sshd, {"-D", "-f", path("sshd_config"), "-E", path("log")});
    const auto log = [this] { return test::contentsOf(path("log").toStdString()); };
    if (!eventually([&] { return log().find("Server listening") != std::string::npos; })) {
        qFatal("sshd did not start: %s", log().c_str());
    }
}

void SshServer::cutOff() {
    if (server_.state() == QProcess::NotRunning) {
        return;
    }
    std::vector<std::int64_t> servers = sessionProcesses();
    std::erase_if(servers,
                  [](std::int64_t id) { return !test::contentsOf(concat("/proc/", id, "/comm")).starts_with("sshd"); });
    servers.push_back(server_.processId());
    // A session may be ending of itself just now.
    for (const std::int64_t id : servers) {
        kill(static_cast<pid_t>(id), SIGKILL);
    }
    server_.waitForFinished();
}

DeviceSpec SshServer::device(const std::string& key) const {
    return {.key = key, .host = "127.0.0.1", .port = port_, .sshConfig = path("ssh_config").toStdString()};
}

QStringList SshServer::filesOnDevice() const {
    QStringList names;
    for (QDirIterator file(path("device"), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); file.hasNext();) {
        names << QDir(path("device")).relativeFilePath(file.next());
    }
    return names;
}

std::vector<std::int64_t> SshServer::sessionProcesses() const {
    return descendantsOf(server_.processId());
}

} // namespace tw::testing
