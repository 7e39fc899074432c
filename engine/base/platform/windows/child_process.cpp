#include "engine/base/platform/child_process.h"
#include "engine/base/error.h"
#include "engine/base/platform/windows/win32.h"
#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cwctype>
#include <optional>

namespace tw {
namespace {

struct HandleCloser {
    void operator()(HANDLE handle) const {
        if (handle != INVALID_HANDLE_VALUE) {
            CloseHandle(handle);
        }
    }
};
using Handle = std::unique_ptr<void, HandleCloser>;

constexpr DWORD pipeBytes = 65536;

/// A pipe from the child. It is a named one because only those can be read with a timeout.
class IncomingPipe {
public:
    IncomingPipe() : arrival_(CreateEventW(nullptr, TRUE, FALSE, nullptr)) {
        static std::atomic<int> made = 0;
        const std::string name = concat(R"(\\.\pipe\tunewright-)", GetCurrentProcessId(), "-", made++);
        ours_.reset(CreateNamedPipeA(name.c_str(),
                                     PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                     PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, 0, pipeBytes, 0, nullptr));
        childsEnd.reset(
            CreateFileA(name.c_str(), GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, nullptr, OPEN_EXISTING, 0, nullptr));
        startReading();
    }

    ~IncomingPipe() {
        if (open_) {
            DWORD count = 0;
            CancelIoEx(ours_.get(), &reading_);
            GetOverlappedResult(ours_.get(), &reading_, &count, TRUE);
        }
    }

    bool isOpen() const { return open_; }
    HANDLE arrival() const { return arrival_.get(); }

    /// What has arrived, up to a bound, so that a flood cannot keep us here.
    std::string take() {
        std::string bytes;
        while (open_ && bytes.size() < 16 * pipeBytes) {
            DWORD count = 0;
            if (!GetOverlappedResult(ours_.get(), &reading_, &count, FALSE)) {
                open_ = GetLastError() == ERROR_IO_INCOMPLETE;
                break;
            }
            bytes.append(buffer_.data(), count);
            startReading();
        }
        return bytes;
    }

    Handle childsEnd;

private:
    void startReading() {
        reading_ = {};
        reading_.hEvent = arrival_.get();
        open_ =
            ReadFile(ours_.get(), buffer_.data(), pipeBytes, nullptr, &reading_) || GetLastError() == ERROR_IO_PENDING;
    }

    Handle arrival_;
    Handle ours_;
    OVERLAPPED reading_{};
    std::array<char, pipeBytes> buffer_{};
    bool open_ = false;
};

/// By the rules with which the C library splits a command line. A plain word stays bare, since cmd.exe and batch files
/// would keep its quotes.
std::wstring quotedWord(const std::wstring& word) {
    const auto isPlain = [](wchar_t letter) {
        return letter < 0x80 &&
               (std::iswalnum(letter) != 0 || std::wstring_view(L"-_./:+\\").find(letter) != std::wstring::npos);
    };
    if (!word.empty() && std::ranges::all_of(word, isPlain)) {
        return word;
    }
    std::wstring text = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t letter : word) {
        if (letter == L'"') {
            text.append(backslashes + 1, L'\\');
        }
        backslashes = letter == L'\\' ? backslashes + 1 : 0;
        text += letter;
    }
    return text.append(backslashes, L'\\') + L'"';
}

/// Without AutoRun commands, and with no meaning for "!". cmd.exe drops the outermost quotes.
std::wstring throughCmd(const std::wstring& commandLine) {
    std::wstring folder(MAX_PATH, L'\0');
    folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
    return quotedWord(folder + L"\\cmd.exe") + L" /d /v:off /s /c \"" + commandLine + L'"';
}

/// The child inherits its three streams and nothing else, and starts suspended. Returns an error code.
DWORD spawn(std::wstring commandLine, std::array<HANDLE, 3> streams, PROCESS_INFORMATION& child) {
    for (HANDLE stream : streams) {
        SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    }
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<std::byte> attributes(size);
    STARTUPINFOEXW startup{};
    startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
    InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
    UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(),
                              sizeof streams, nullptr, nullptr);
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = streams[0];
    startup.StartupInfo.hStdOutput = streams[1];
    startup.StartupInfo.hStdError = streams[2];
    const BOOL started = CreateProcessW(nullptr, commandLine.data(), nullptr, nullptr, TRUE,
                                        CREATE_SUSPENDED | CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT, nullptr,
                                        nullptr, &startup.StartupInfo, &child);
    const DWORD error = started ? ERROR_SUCCESS : GetLastError();
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    return error;
}

} // namespace

struct ChildProcess::State {
    Handle input;
    IncomingPipe output, errors;
    Handle process;
    std::optional<ProcessTree> tree;
};

ChildProcess::ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments)
    : state_(std::make_unique<State>()) {
    std::wstring commandLine = quotedWord(std::filesystem::path(program).make_preferred().wstring());
    for (const std::string& argument : arguments) {
        commandLine += L' ' + quotedWord(pathFromText(argument).wstring());
    }
    if (isBatchFile(program)) {
        commandLine = throughCmd(commandLine);
    }
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    CreatePipe(&reading, &writing, nullptr, pipeBytes);
    state_->input.reset(writing);
    const Handle input(reading);
    const Handle output = std::move(state_->output.childsEnd);
    const Handle errors = std::move(state_->errors.childsEnd);

    PROCESS_INFORMATION child{};
    if (const DWORD error = spawn(commandLine, {input.get(), output.get(), errors.get()}, child)) {
        throw WorkError("cannot_start", concat("Cannot start ", program, ": ", windowsErrorText(error), "."));
    }
    state_->process.reset(child.hProcess);
    state_->tree.emplace(child.dwProcessId);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
}

ChildProcess::~ChildProcess() {
    finish();
}

void ChildProcess::write(std::string_view bytes) {
    writeAll(state_->input.get(), bytes);
}

void ChildProcess::closeInput() {
    state_->input.reset();
}

ChildProcess::Output ChildProcess::read(double waitSeconds) {
    std::vector<HANDLE> events = {state_->process.get()};
    for (const IncomingPipe* pipe : {&state_->output, &state_->errors}) {
        if (pipe->isOpen()) {
            events.push_back(pipe->arrival());
        }
    }
    const DWORD woken = WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE,
                                               static_cast<DWORD>(waitSeconds * 1000));
    Output output;
    output.standardOutput = state_->output.take();
    output.standardError = state_->errors.take();
    output.exited = woken == WAIT_OBJECT_0;
    output.ended = output.exited || !state_->output.isOpen();
    return output;
}

ExitStatus ChildProcess::finish() {
    HANDLE process = state_->process.get();
    if (!state_->output.isOpen()) {
        // The pipe closes a moment before the exit code is set.
        WaitForSingleObject(process, 1000);
    }
    state_->tree.reset();
    TerminateProcess(process, 1);
    WaitForSingleObject(process, INFINITE);
    DWORD code = 0;
    GetExitCodeProcess(process, &code);
    return {code >= 0x80000000 && code < 0xd0000000, static_cast<int>(code)};
}

} // namespace tw
