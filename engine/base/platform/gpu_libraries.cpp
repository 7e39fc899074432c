#include "engine/base/platform/gpu_libraries.h"

#include "engine/base/platform/environment.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"

namespace tw {
namespace {

std::vector<std::string> unlessNamedBy(const char* variable, std::vector<std::string> usual) {
    const std::string named = environmentVariable(variable).value_or("");
    return named.empty() ? std::move(usual) : std::vector{named};
}

std::vector<std::filesystem::path> cudaToolkits() {
    std::vector<std::filesystem::path> roots;
    if (const auto library = pathFromText(environmentVariable("TUNEWRIGHT_NVRTC").value_or(""));
        library.is_absolute()) {
        roots.push_back(library.parent_path().parent_path());
    }
    for (const char* variable : {"CUDA_PATH", "CUDA_HOME"}) {
        if (const std::string root = environmentVariable(variable).value_or(""); !root.empty()) {
            roots.push_back(pathFromText(root));
        }
    }
    if (hostOs() == Os::Linux) {
        roots.emplace_back("/usr/local/cuda");
    }
    return roots;
}

} // namespace

std::vector<std::string> openClLibraries() {
    using Names = std::vector<std::string>;
    return unlessNamedBy("TUNEWRIGHT_OPENCL", hostOs() == Os::Windows ? Names{"OpenCL.dll"}
                                              : hostOs() == Os::MacOs
                                                  ? Names{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
                                                  : Names{"libOpenCL.so.1", "libOpenCL.so"});
}

std::vector<std::string> cudaDriverLibraries() {
    return unlessNamedBy("TUNEWRIGHT_CUDA", {hostOs() == Os::Windows ? "nvcuda.dll" : "libcuda.so.1"});
}

std::vector<std::string> nvrtcLibraries() {
    const bool onWindows = hostOs() == Os::Windows;
    const std::vector<std::string> names =
        onWindows ? std::vector<std::string>{"nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"}
                  : std::vector<std::string>{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"};
    std::vector<std::filesystem::path> folders;
    for (const std::filesystem::path& root : cudaToolkits()) {
        folders.insert(folders.end(), {root / "bin" / "x64", root / "bin", root / "lib64", root / "lib"});
    }
    for (const std::string& folder : split(onWindows ? environmentVariable("PATH").value_or("") : "", ';')) {
        folders.push_back(pathFromText(folder));
    }
    std::vector<std::string> found;
    for (const std::filesystem::path& folder : folders) {
        for (const std::string& name : names) {
            if (std::error_code absent; folder.is_absolute() && std::filesystem::exists(folder / name, absent)) {
                found.push_back(pathText(folder / name));
            }
        }
    }
    found.insert(found.end(), names.begin(), names.end());
    return unlessNamedBy("TUNEWRIGHT_NVRTC", found);
}

std::vector<std::filesystem::path> cudaHeaderFolders() {
    std::vector<std::filesystem::path> folders;
    for (const std::filesystem::path& root : cudaToolkits()) {
        for (const std::filesystem::path& folder : {root / "include", root / "include" / "cccl"}) {
            if (std::error_code absent; std::filesystem::is_directory(folder, absent)) {
                folders.push_back(folder);
            }
        }
    }
    return folders;
}

void loadNvrtcBuiltIns(const std::string& nvrtc, int major, int minor) {
    if (const std::filesystem::path file = pathFromText(nvrtc); hostOs() == Os::Linux && file.is_absolute()) {
        loadLibraryForAll(pathText(file.parent_path() / concat("libnvrtc-builtins.so.", major, ".", minor)));
    }
}

bool openClEventsTellTime() {
    return hostOs() != Os::MacOs;
}

bool systemWatchesGpus() {
    return hostOs() != Os::Linux;
}

} // namespace tw
