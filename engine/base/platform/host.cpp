#include "engine/base/platform/host.h"

#include "engine/base/platform/system.h"
#include "engine/base/text.h"

namespace tw {

std::string cpuName() {
    for (const std::string& name : {nameFromCpu(), cpuNameFromSystem()}) {
        if (!trimmed(name).empty()) {
            return std::string(trimmed(name));
        }
    }
    return concat("Unknown CPU with ", cpuFeatures().front());
}

std::filesystem::path resourceFolder() {
    const std::filesystem::path programs = executablePath().parent_path();
    return programs.filename() == "MacOS" ? programs.parent_path() / "Resources" : programs;
}

std::string_view executableSuffix() {
    return hostOs() == Os::Windows ? ".exe" : "";
}

} // namespace tw
