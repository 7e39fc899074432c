#include "engine/base/platform/terminal.h"
#include "engine/base/platform/clock.h"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tw {
namespace {

std::atomic<double> firstInterrupt = -1;

void noteInterrupt(int /*signal*/) {
    const double now = awakeSeconds();
    if (firstInterrupt < 0) {
        firstInterrupt = now;
    } else if (now - firstInterrupt > 1) {
        _exit(130);
    }
}

} // namespace

void useUtf8Streams() {}

void endProgram(int status) {
    std::exit(status);
}

bool isTerminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

int terminalWidth() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void catchInterrupts() {
    struct sigaction action{};
    action.sa_handler = noteInterrupt;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);

    // Under nohup, a closed terminal is no reason to stop.
    struct sigaction onHangUp{};
    sigaction(SIGHUP, nullptr, &onHangUp);
    if (onHangUp.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &action, nullptr);
    }
}

bool interrupted() {
    return firstInterrupt >= 0;
}

} // namespace tw
