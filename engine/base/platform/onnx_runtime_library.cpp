#include "engine/base/platform/onnx_runtime_library.h"

#include "engine/base/error.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

using PathList = std::vector<std::filesystem::path>;

bool fitsWildcard(std::string_view name, std::string_view pattern) {
    const std::size_t star = pattern.find('*');
    return name.size() + 1 >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
           name.ends_with(pattern.substr(star + 1));
}

/// Each part of the pattern may have one star. Of versions such as 3.9 and 3.12, the later comes first.
PathList pathsMatching(const std::filesystem::path& root, std::string_view pattern) {
    PathList paths{root};
    for (const std::string& part : split(pattern, '/')) {
        PathList next;
        for (const std::filesystem::path& folder : paths) {
            std::error_code error;
            if (part.find('*') == std::string::npos) {
                if (std::filesystem::exists(folder / part, error)) {
                    next.push_back(folder / part);
                }
                continue;
            }
            for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
                 entry.increment(error)) {
                if (fitsWildcard(pathText(entry->path().filename()), part)) {
                    next.push_back(entry->path());
                }
            }
        }
        std::ranges::sort(next, std::greater(), [](const auto& path) { return std::pair(path.native().size(), path); });
        paths = std::move(next);
    }
    return paths;
}

std::optional<std::filesystem::path> onnxRuntimeUnder(const std::filesystem::path& root,
                                                      const std::vector<std::string>& folders) {
    const char* name = hostOs() == Os::Windows ? "onnxruntime.dll"
                       : hostOs() == Os::MacOs ? "libonnxruntime.*dylib"
                                               : "libonnxruntime.so*";
    for (const std::string& folder : folders) {
        if (const PathList found = pathsMatching(root, folder + name); !found.empty()) {
            return found.front();
        }
    }
    return std::nullopt;
}

/// From a Python's prefix, its user folder or a folder of packages.
std::vector<std::string> wheelFolders() {
    return transformed(hostOs() == Os::Windows
                           ? std::vector{"Lib/site-packages/", "site-packages/", ""}
                           : std::vector{"lib/python*/site-packages/", "lib/python*/dist-packages/", ""},
                       [](const char* packages) { return concat(packages, "onnxruntime/capi/"); });
}

/// A desktop program's PATH may lack them, so the usual places of installers follow.
PathList pythonPrefixes() {
    const bool onWindows = hostOs() == Os::Windows;
    const auto listIn = [&](const char* variable) {
        return transformed(split(environmentVariable(variable).value_or(""), onWindows ? ';' : ':'), pathFromText);
    };
    PathList prefixes;
    const auto add = [&](const PathList& more) { prefixes.insert(prefixes.end(), more.begin(), more.end()); };
    const auto addUnder = [&](const char* variable, std::initializer_list<const char*> patterns) {
        if (const auto root = pathFromText(environmentVariable(variable).value_or("")); root.is_absolute()) {
            std::ranges::for_each(patterns, [&](const char* pattern) { add(pathsMatching(root, pattern)); });
        }
    };
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"}) {
        add(listIn(variable));
    }
    for (const std::filesystem::path& folder : listIn("PATH")) {
        std::error_code absent;
        if (std::filesystem::exists(folder / (onWindows ? "python.exe" : "python3"), absent)) {
            add({(folder / "..").lexically_normal(), folder});
        }
    }
    if (onWindows) {
        addUnder("APPDATA", {"Python/Python*"});
        addUnder("LOCALAPPDATA", {"Programs/Python/Python*", "Python/pythoncore-*",
                                  "Packages/PythonSoftwareFoundation.*/LocalCache/local-packages/Python*"});
        addUnder("ProgramFiles", {"Python*"});
    }
    addUnder(onWindows ? "USERPROFILE" : "HOME",
             {".local", "Library/Python/*", ".pyenv/versions/*", "miniforge3", "miniconda3", "anaconda3"});
    if (!onWindows) {
        add(pathsMatching("/Library/Frameworks/Python.framework/Versions", "3.*"));
        add({"/opt/homebrew", "/usr/local"});
    }
    // What lies in the current folder is not the user's choice.
    std::erase_if(prefixes, [](const std::filesystem::path& prefix) { return !prefix.is_absolute(); });
    return prefixes;
}

std::filesystem::path onnxRuntimeNamed(const std::string& named, const std::string& source) {
    std::error_code error;
    std::filesystem::path path = std::filesystem::absolute(pathFromText(named), error);
    if (std::filesystem::is_regular_file(path, error)) {
        return path;
    }
    std::vector<std::string> folders = wheelFolders();
    folders.insert(folders.end(), {"", "lib/", "capi/"});
    if (const auto found = onnxRuntimeUnder(path, folders)) {
        return *found;
    }
    throw WorkError("missing_peer", concat("ONNX Runtime is not at '", path, "', which ", source,
                                           " names; name its library, or a Python environment that has it."));
}

} // namespace

std::optional<std::filesystem::path> findOnnxRuntime(const std::string& setting) {
    const std::string variable = environmentVariable(onnxRuntimeVariable).value_or("");
    if (const std::string& named = variable.empty() ? setting : variable; !named.empty()) {
        return named == noOnnxRuntime
                   ? std::nullopt
                   : std::optional(onnxRuntimeNamed(named, variable.empty() ? "the setting" : onnxRuntimeVariable));
    }
    for (const std::filesystem::path& prefix : pythonPrefixes()) {
        if (auto found = onnxRuntimeUnder(prefix, wheelFolders())) {
            return found;
        }
    }
    for (const char* homebrew : {"/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"}) {
        if (auto found =
                hostOs() == Os::Windows ? std::nullopt : onnxRuntimeUnder(homebrew, {"opt/onnxruntime/lib/"})) {
            return found;
        }
    }
    throw WorkError("missing_peer",
                    concat("ONNX Runtime was not found. To compare with it, run 'pip install onnxruntime'",
                           hostOs() == Os::MacOs ? " or 'brew install onnxruntime'" : "",
                           ", or name it in Preferences or as onnxruntime in the settings file."));
}

} // namespace tw
