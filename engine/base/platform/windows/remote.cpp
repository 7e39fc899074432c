#include "engine/base/platform/remote.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/machine_lock.h"
#include "engine/base/platform/system.h"
#include "engine/base/platform/windows/win32.h"
#include "engine/base/text.h"

namespace tw {
namespace {

/// A named object lasts while any process holds it.
struct Mark {
    explicit Mark(const std::string& name)
        : handle(CreateEventW(nullptr, TRUE, FALSE, pathFromText(name).c_str())),
          existed(GetLastError() == ERROR_ALREADY_EXISTS || GetLastError() == ERROR_ACCESS_DENIED) {}

    HANDLE handle;
    bool existed;
};

} // namespace

std::string systemName() {
    return "Windows";
}

std::string machineIdentity() {
    return shortHash(environmentVariable("COMPUTERNAME").value_or(""));
}

std::vector<std::string> commandForSelf() {
    return {pathText(executablePath())};
}

bool claimMachine(std::uint32_t tuner) {
    const std::string realm = concat("Global\\tunewright-", shortHash(pathText(machineLockPath())));
    const Mark own(concat(realm, "-", tuner));
    const Mark any(realm);
    if (any.existed && !own.existed) {
        CloseHandle(any.handle);
        CloseHandle(own.handle);
        return false;
    }
    return true;
}

MemoryFile::MemoryFile() = default;
MemoryFile::~MemoryFile() = default;

void endWithParent() {}
void nameProcess(const char* /*name*/) {}

} // namespace tw
