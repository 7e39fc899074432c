#include "engine/workers/devices/device_command.h"

#include "engine/base/text.h"
#include "engine/toolchains/tool_process.h"
#include "engine/workers/devices/runner_delivery.h"

#include <QDir>

namespace tw {
namespace {

void appendIfGiven(Words& words, const char* option, const std::string& value) {
    if (!value.empty()) {
        append(words, {option, value});
    }
}

std::string textOf(std::optional<int> number) {
    return number ? concat(*number) : "";
}

/// For the device's shell, whatever this machine's is. A plain word stays bare, which Windows's shells need.
std::string remoteWord(const std::string& word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
        return word;
    }
    std::string quoted = "'";
    for (const char letter : word) {
        // Outside the quotes, these three mean the same to sh, csh and fish.
        quoted += letter == '\'' || letter == '\\' || letter == '!' ? concat("'\\", letter, "'") : concat(letter);
    }
    return quoted + "'";
}

/// ssh starts in the device's home; a cluster shares ours.
std::string withoutTilde(const std::string& path, DeviceKind kind) {
    const std::string home = kind == DeviceKind::Slurm ? QDir::homePath().toStdString() : ".";
    return path.starts_with("~/") ? home + path.substr(1) : path;
}

Words wordsOnDevice(const DeviceSpec& spec) {
    if (fetchesRunner(spec)) {
        const std::string folder = runnerFolderOf(spec);
        Words words = {"sh", "-c", fetchingScript(), "tunewright", folder.substr(folder.starts_with("~/") ? 2 : 0)};
        append(words, spec.launcher);
        return words;
    }
    Words runner = spec.launcher;
    runner.push_back(withoutTilde(spec.runner, spec.kind));
    Words words = runner;
    if (!spec.launcher.empty()) {
        words.emplace_back("--started-as");
        append(words, runner);
    }
    return words;
}

Words sshCommand(const DeviceSpec& spec) {
    // No terminal, which would alter bytes, and neither the agent nor the display for a machine that is not trusted.
    Words words = {"ssh", "-T", "-a", "-x"};
    appendIfGiven(words, "-F", spec.sshConfig);
    appendIfGiven(words, "-i", spec.identity);
    appendIfGiven(words, "-p", textOf(spec.port));
    append(words, spec.options);
    // Nobody could answer a question. An unknown host key is then refused, unless the user's config accepts it.
    append(words, {"-o", "BatchMode=yes", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes"});
    append(words, {"--", spec.host, join(wordsOnDevice(spec), " ", remoteWord)});
    return words;
}

Words slurmCommand(const DeviceSpec& spec) {
    // Buffered, srun holds back whatever follows the last newline.
    Words words = {"srun", "--unbuffered", "--nodes=1", "--ntasks=1", "--job-name=tunewright"};
    appendIfGiven(words, "--partition", spec.partition);
    appendIfGiven(words, "--constraint", spec.constraint);
    appendIfGiven(words, "--time", spec.timeLimit);
    appendIfGiven(words, "--cpus-per-task", textOf(spec.cpus));
    append(words, spec.options);
    append(words, wordsOnDevice(spec));
    return words;
}

Words adbCommand(const DeviceSpec& spec) {
    Words words = {"adb"};
    appendIfGiven(words, "-s", spec.serial);
    append(words, spec.options);
    append(words, {"shell", "-T", "-e", "none", join(wordsOnDevice(spec), " ", remoteWord)});
    return words;
}

} // namespace

std::vector<std::string> commandFor(const DeviceSpec& spec) {
    switch (spec.kind) {
    case DeviceKind::Ssh:
        return sshCommand(spec);
    case DeviceKind::Slurm:
        return slurmCommand(spec);
    case DeviceKind::Adb:
        return adbCommand(spec);
    case DeviceKind::Command:
        break;
    }
    return spec.command;
}

bool fetchesRunner(const DeviceSpec& spec) {
    return spec.kind != DeviceKind::Command && spec.runner.empty();
}

std::string runnerFolderOf(const DeviceSpec& spec) {
    if (!spec.folder.empty()) {
        return spec.folder;
    }
    return spec.kind == DeviceKind::Adb ? "/data/local/tmp/tunewright" : "~/.cache/tunewright";
}

} // namespace tw
