#include "engine/base/platform/host.h"

#include "engine/base/platform/environment.h"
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

std::vector<std::filesystem::path> usualToolFolders() {
    std::vector<std::filesystem::path> folders;
    const auto add = [&](const char* variable, const char* below) {
        if (const std::string root = environmentVariable(variable).value_or(""); !root.empty()) {
            folders.push_back(pathFromText(concat(root, "/", below)));
        }
    };
    add("ANDROID_HOME", "platform-tools");
    if (hostOs() == Os::Windows) {
        add("LOCALAPPDATA", "Android/Sdk/platform-tools");
        add("SystemDrive", hostArchitecture == Architecture::Arm ? "msys64/clangarm64/bin" : "msys64/ucrt64/bin");
    } else if (hostOs() == Os::MacOs) {
        add("HOME", "Library/Android/sdk/platform-tools");
        folders.emplace_back("/opt/homebrew/bin");
    } else {
        add("HOME", "Android/Sdk/platform-tools");
    }
    return folders;
}

std::string_view executableSuffix() {
    return hostOs() == Os::Windows ? ".exe" : "";
}

} // namespace tw
