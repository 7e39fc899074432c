#include "engine/runner/gpu/nvrtc.h"

#include "engine/base/platform/gpu_libraries.h"
#include "engine/runner/gpu/refusals.h"
#include "engine/runner/gpu/vendor_library.h"

#include <algorithm>
#include <memory>

namespace tw {
namespace {

struct Nvrtc {
    VendorLibrary library{nvrtcLibraries(),
                          "NVRTC is missing; install NVIDIA's CUDA toolkit, or set TUNEWRIGHT_NVRTC to the library "
                          "in the Python package nvidia-cuda-nvrtc."};

    using Program = void*;
    using GetSize = int(Program, std::size_t*);
    using GetBytes = int(Program, char*);

    int (*version)(int*, int*) = library.find("nvrtcVersion");
    const char* (*getErrorString)(int) = library.find("nvrtcGetErrorString");
    int (*createProgram)(Program*, const char*, const char*, int, const char* const*,
                         const char* const*) = library.find("nvrtcCreateProgram");
    int (*destroyProgram)(Program*) = library.find("nvrtcDestroyProgram");
    int (*addNameExpression)(Program, const char*) = library.find("nvrtcAddNameExpression");
    int (*compileProgram)(Program, int, const char* const*) = library.find("nvrtcCompileProgram");
    int (*getLoweredName)(Program, const char*, const char**) = library.find("nvrtcGetLoweredName");
    GetSize* getProgramLogSize = library.find("nvrtcGetProgramLogSize");
    GetBytes* getProgramLog = library.find("nvrtcGetProgramLog");
    GetSize* getPtxSize = library.find("nvrtcGetPTXSize");
    GetBytes* getPtx = library.find("nvrtcGetPTX");
    GetSize* getCubinSize = library.find("nvrtcGetCUBINSize");
    GetBytes* getCubin = library.find("nvrtcGetCUBIN");
    int (*getNumSupportedArchs)(int*) = library.find("nvrtcGetNumSupportedArchs");
    int (*getSupportedArchs)(int*) = library.find("nvrtcGetSupportedArchs");

    int majorVersion = 0;
    int minorVersion = 0;

    Nvrtc() {
        version(&majorVersion, &minorVersion);
        loadNvrtcBuiltIns(library.name(), majorVersion, minorVersion);
    }
};

const Nvrtc& nvrtc() {
    static const Nvrtc loaded;
    return loaded;
}

std::string productOf(Nvrtc::Program program, Nvrtc::GetSize* getSize, Nvrtc::GetBytes* getBytes) {
    std::size_t size = 0;
    std::string bytes(getSize(program, &size) == 0 ? size : 0, '\0');
    return !bytes.empty() && getBytes(program, bytes.data()) == 0 ? bytes : "";
}

std::string withoutEndMark(const std::string& text) {
    return text.substr(0, text.find('\0'));
}

} // namespace

std::string nvrtcName() {
    return concat("NVRTC ", nvrtc().majorVersion, ".", nvrtc().minorVersion);
}

bool nvrtcBuildsFor(int architecture) {
    int count = 0;
    nvrtc().getNumSupportedArchs(&count);
    std::vector<int> known(count);
    return count > 0 && nvrtc().getSupportedArchs(known.data()) == 0 && std::ranges::count(known, architecture) > 0;
}

BuiltOnGpu compileCuda(const GpuProgram& program, int architecture) {
    std::vector<std::string> options = program.options;
    const auto namesOne = [](const std::string& option) {
        return option.starts_with("-arch") || option.starts_with("--gpu-architecture");
    };
    if (std::ranges::none_of(options, namesOne)) {
        options.push_back(concat("--gpu-architecture=sm_", architecture));
    }
    for (const std::filesystem::path& folder : cudaHeaderFolders()) {
        options.push_back(concat("--include-path=", folder));
    }
    const std::vector<const char*> words =
        transformed(options, [](const std::string& option) { return option.c_str(); });

    Nvrtc::Program handle = nullptr;
    int status = nvrtc().createProgram(&handle, program.code.c_str(), "kernel.cu", 0, nullptr, nullptr);
    const std::unique_ptr<Nvrtc::Program, int (*)(Nvrtc::Program*)> owner(&handle, nvrtc().destroyProgram);
    status = status != 0 ? status : nvrtc().addNameExpression(handle, program.entry.c_str());
    status = status != 0 ? status : nvrtc().compileProgram(handle, static_cast<int>(words.size()), words.data());
    const char* symbol = nullptr;
    status = status != 0 ? status : nvrtc().getLoweredName(handle, program.entry.c_str(), &symbol);

    const std::string log = withoutEndMark(productOf(handle, nvrtc().getProgramLogSize, nvrtc().getProgramLog));
    if (status != 0) {
        return {failedGpuBuild(log.empty() ? concat("error: ", nvrtc().getErrorString(status), "\n") : log)};
    }
    const std::string cubin = productOf(handle, nvrtc().getCubinSize, nvrtc().getCubin);
    if (cubin.empty()) {
        return {failedGpuBuild(log + "error: the flags ask for no machine code; leave out -arch and -dlto\n")};
    }
    return {Outcome{Status::Ok, Phase::Compile, "", log}, cubin, symbol,
            withoutEndMark(productOf(handle, nvrtc().getPtxSize, nvrtc().getPtx))};
}

} // namespace tw
