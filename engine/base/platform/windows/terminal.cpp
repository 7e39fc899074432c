#include "engine/base/platform/terminal.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/windows/win32.h"

#include <atomic>
#include <cstdlib>
#include <fcntl.h>
#include <io.h>

namespace tw {
namespace {

UINT shellsCodePage = 0;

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
    shellsCodePage = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
}

void endProgram(int status) {
    std::fflush(nullptr);
    if (shellsCodePage != 0) {
        SetConsoleOutputCP(shellsCodePage);
    }
    // A normal exit kills the other threads and then unloads the DLLs. MinGW's C++ library then waits for ever, if
    // a thread was just ending.
    TerminateProcess(GetCurrentProcess(), status);
    std::_Exit(status);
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
