// clang.exe for Wine: it hands its arguments to the clang inside zig.exe, with Debian's MinGW as the system.
#include <windows.h>

#include <wchar.h>

int main(void) {
    static wchar_t folder[32768], command[32768];
    GetModuleFileNameW(NULL, folder, ARRAYSIZE(folder));
    *wcsrchr(folder, L'\\') = L'\0';

    const wchar_t* line = GetCommandLineW();
    const wchar_t* rest = line[0] == L'"' ? wcschr(line + 1, L'"') + 1 : line + wcscspn(line, L" ");
    swprintf(command, ARRAYSIZE(command),
             L"\"%ls\\zig.exe\" clang --target=x86_64-w64-mingw32 --sysroot=Z:/usr -resource-dir \"%ls\\lib\" "
             L"-fuse-ld=lld -Qunused-arguments%ls",
             folder, folder, rest);

    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    DWORD status = 1;
    if (CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
        WaitForSingleObject(child.hProcess, INFINITE);
        GetExitCodeProcess(child.hProcess, &status);
    }
    return (int)status;
}
