#include "engine/base/platform/process.h"
#include "engine/base/platform/system.h"
#include "engine/base/platform/windows/win32.h"
#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <io.h>
#include <map>
#include <thread>

namespace tw {
namespace {

HANDLE handleOf(std::intptr_t value) {
    return reinterpret_cast<HANDLE>(value);
}

/// A job that holds the process, and kills all in it when its one handle closes, as at its owner's death.
HANDLE jobAround(HANDLE process) {
    HANDLE job = CreateJobObjectW(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process);
    return job;
}

/// The worker is in a job of its own making, which takes its descendants with it.
[[noreturn]] void killOwnTree() {
    performLastAct();
    TerminateProcess(GetCurrentProcess(), 1);
    std::_Exit(1);
}

std::intptr_t privateCopy(DWORD stream) {
    HANDLE copy = nullptr;
    DuplicateHandle(GetCurrentProcess(), GetStdHandle(stream), GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    return reinterpret_cast<std::intptr_t>(copy);
}

/// Starts a read or a write and waits for it. Returns the bytes moved, or zero if the pipe is broken.
/// QProcess gives its children overlapped pipes, on which a plain call also returns when another thread's call ends.
template <typename Start>
DWORD transfer(HANDLE pipe, const Start& start) {
    OVERLAPPED request{};
    request.hEvent = CreateEventW(nullptr, TRUE, FALSE, nullptr);
    DWORD count = 0;
    const bool done =
        (start(&request) || GetLastError() == ERROR_IO_PENDING) && GetOverlappedResult(pipe, &request, &count, TRUE);
    CloseHandle(request.hEvent);
    return done ? count : 0;
}

LONG WINAPI dieQuietly(EXCEPTION_POINTERS* exception) {
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

} // namespace

std::string crashText(int code) {
    const std::map<DWORD, const char*> meanings = {
        {EXCEPTION_ACCESS_VIOLATION, " (bad memory access)"},
        {EXCEPTION_ILLEGAL_INSTRUCTION, " (an instruction that this CPU lacks, or a trap)"},
        {EXCEPTION_INT_DIVIDE_BY_ZERO, " (arithmetic error)"},
        {EXCEPTION_STACK_OVERFLOW, " (stack overflow)"},
        {EXCEPTION_BREAKPOINT, " (trap)"},
        {0xc0000409, " (abort)"},
        {0xc0000135, " (a DLL is missing)"},
    };
    const auto exception = static_cast<DWORD>(code);
    std::array<char, 16> hexadecimal{};
    std::snprintf(hexadecimal.data(), hexadecimal.size(), "0x%08lX", exception);
    return concat(hexadecimal.data(), meanings.contains(exception) ? meanings.at(exception) : "");
}

ProcessTree::ProcessTree(std::int64_t processId) : handle_(0) {
    if (HANDLE process = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, static_cast<DWORD>(processId))) {
        handle_ = reinterpret_cast<std::intptr_t>(jobAround(process));
        CloseHandle(process);
    }
}

ProcessTree::~ProcessTree() {
    if (handle_ != 0) {
        TerminateJobObject(handleOf(handle_), 1);
        CloseHandle(handleOf(handle_));
    }
}

void leaveTerminalGroup() {
    SetConsoleCtrlHandler(nullptr, TRUE);
}

bool writeAll(HANDLE pipe, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 20));
        const DWORD written =
            transfer(pipe, [&](OVERLAPPED* request) { return WriteFile(pipe, bytes.data(), size, nullptr, request); });
        if (written == 0) {
            return false;
        }
        bytes.remove_prefix(written);
    }
    return true;
}

ParentLink::ParentLink() : input_(privateCopy(STD_INPUT_HANDLE)), output_(privateCopy(STD_OUTPUT_HANDLE)) {
    leaveTerminalGroup();
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    SetUnhandledExceptionFilter(dieQuietly);
#ifdef _MSC_VER
    _set_abort_behavior(0, _WRITE_ABORT_MSG | _CALL_REPORTFAULT);
#endif

    const int nothing = _open("NUL", _O_RDONLY);
    _dup2(nothing, _fileno(stdin));
    _close(nothing);
    _dup2(_fileno(stderr), _fileno(stdout));
    // For modules and children that have a C library of their own.
    SetStdHandle(STD_INPUT_HANDLE, handleOf(_get_osfhandle(_fileno(stdin))));
    SetStdHandle(STD_OUTPUT_HANDLE, handleOf(_get_osfhandle(_fileno(stdout))));
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    std::setvbuf(stderr, nullptr, _IONBF, 0);

    // A parent of ours kills us through its job. Behind ssh there is only the pipe to go by.
    std::thread([input = handleOf(input_)] {
        while (PeekNamedPipe(input, nullptr, 0, nullptr, nullptr, nullptr) || GetLastError() != ERROR_BROKEN_PIPE) {
            Sleep(250);
        }
        killOwnTree();
    }).detach();
}

std::size_t ParentLink::read(std::span<char> buffer) {
    const DWORD count = transfer(handleOf(input_), [&](OVERLAPPED* request) {
        return ReadFile(handleOf(input_), buffer.data(), static_cast<DWORD>(buffer.size()), nullptr, request);
    });
    if (count == 0) {
        killOwnTree();
    }
    // Not before the first request: by now the parent has put us in its job, and ours can nest inside that.
    [[maybe_unused]] static const HANDLE ownJob = jobAround(GetCurrentProcess());
    return count;
}

void ParentLink::write(std::string_view bytes) {
    if (!writeAll(handleOf(output_), bytes)) {
        killOwnTree();
    }
}

} // namespace tw
