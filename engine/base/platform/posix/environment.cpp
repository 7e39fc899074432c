#include "engine/base/platform/environment.h"

#include <cstdlib>
#include <dlfcn.h>

namespace tw {

std::optional<std::string> environmentVariable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void setEnvironmentVariable(const std::string& name, const std::optional<std::string>& value) {
    if (value) {
        setenv(name.c_str(), value->c_str(), 1);
    } else {
        unsetenv(name.c_str());
    }
}

std::optional<std::string> loadLibraryForAll(const std::string& library) {
    if (dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) {
        return dlerror();
    }
    return std::nullopt;
}

void seekLibrariesIn(const std::string& /*folder*/) {}

} // namespace tw
