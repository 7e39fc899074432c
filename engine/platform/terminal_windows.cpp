#include "engine/platform/clock.h"
#include "engine/platform/terminal.h"
#include "engine/platform/win32.h"

#include <atomic>
#include <cstdlib>
#include <fcntl.h>
#include <io.h>

namespace tw {
namespace {

std::atomic<double> firstInterrupt = -1;

BOOL WINAPI noteInterrupt(DWORD event) {
    const double now = awakeSeconds();
    if (firstInterrupt < 0) {
        firstInterrupt = now;
    } else if (now - firstInterrupt > 1) {
        TerminateProcess(GetCurrentProcess(), 130);
    }
    if (event == CTRL_CLOSE_EVENT) {
        // Windows ends the process when this returns, so give the main thread time to stop.
        Sleep(4000);
    }
    return TRUE;
}

} // namespace

void useUtf8Streams() {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    // The console outlives us, and its shell expects the code page that it had.
    static const UINT before = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] { SetConsoleOutputCP(before); });
}

bool isTerminal(std::FILE* stream) {
    // _isatty would say yes to NUL.
    DWORD mode = 0;
    return GetConsoleMode(reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))), &mode) != 0;
}

int terminalWidth() {
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen)
               ? screen.srWindow.Right - screen.srWindow.Left + 1
               : 80;
}

void catchInterrupts() {
    SetConsoleCtrlHandler(noteInterrupt, TRUE);
}

bool interrupted() {
    return firstInterrupt >= 0;
}

} // namespace tw
