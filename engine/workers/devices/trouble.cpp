#include "engine/workers/devices/trouble.h"

#include "engine/base/text.h"
#include "engine/workers/devices/device_command.h"
#include "engine/workers/devices/reply_checks.h"

namespace tw {
namespace {

bool holds(std::string_view log, std::string_view words) {
    return log.find(words) != std::string_view::npos;
}

/// Clients give their reason in their last line or two.
std::string lastWords(std::string_view log) {
    std::vector<std::string> lines = split(trimmed(log), '\n');
    lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(2, std::ssize(lines)));
    const std::string said = plainLine(join(lines, " "), 300);
    return said.empty() ? "" : concat(" (\"", said, "\")");
}

std::string sshRemedy(const DeviceSpec& spec, std::string_view log) {
    if (holds(log, "Host key verification failed")) {
        return "connect to it once with ssh yourself, and check its host key";
    }
    if (holds(log, "Permission denied")) {
        return "no password can be asked for, so give it your public key, and add yours to ssh-agent if it is locked";
    }
    return concat("check that it is on, and that `ssh ", spec.host, "` works");
}

std::string remedyFor(const DeviceSpec& spec, std::string_view log) {
    switch (spec.kind) {
    case DeviceKind::Ssh:
        return sshRemedy(spec, log);
    case DeviceKind::Slurm:
        return "check its partition, constraint and time limit against `sinfo`";
    case DeviceKind::Adb:
        return "check that `adb devices` lists it as authorised";
    case DeviceKind::Command:
        break;
    }
    return "check that its command works";
}

} // namespace

Trouble earlyEnd(const DeviceSpec& spec, const ExitStatus& status, bool reached, std::string_view log) {
    const bool cutOff = status.crashed || status.code == 255;
    const bool notFound = status.code == 126 || status.code == 127;
    const std::string how = concat(commandFor(spec).front(), " ", textOf(status), lastWords(log));
    if (!cutOff && (reached || notFound)) {
        return {DeviceState::Unusable,
                concat("started no runner: ", how, "; check ",
                       fetchesRunner(spec) ? "that it has a POSIX shell, and may write to and run from its folder"
                                           : "that tunewright-runner is where its settings say")};
    }
    return {DeviceState::Unreachable, concat("is unreachable: ", how, "; ", remedyFor(spec, log))};
}

Trouble missingClient(const DeviceSpec& spec, const std::string& reason) {
    return {DeviceState::Unreachable, concat("is unreachable: ", commandFor(spec).front(), " cannot be run here (",
                                             reason, "); install it, or put it on the PATH")};
}

Trouble lostConnection(std::string_view how, std::string_view log) {
    return {DeviceState::Unreachable, concat("is unreachable: ", how, lastWords(log))};
}

Trouble refusal(const DeviceSpec& spec, const WorkError& error, std::string_view log) {
    if (error.code() == "wrong_version") {
        return {DeviceState::WrongVersion,
                concat("has a runner that ", error.what(), "; replace it with this version's",
                       spec.runner.empty() ? "" : ", or leave out its runner setting to have that copied")};
    }
    return {DeviceState::Unusable,
            concat(error.what(), lastWords(log),
                   error.code() == "no_runner" ? "" : "; check that only tunewright-runner writes to its output")};
}

bool saysQueued(std::string_view log) {
    return holds(log, "queued and waiting for resources") || holds(log, "step creation temporarily disabled");
}

} // namespace tw
