#include "resources/export/tw_thread_pool.h"
#include "tests/bench/peers/problem.h"

#include <dlfcn.h>
#include <filesystem>
#include <stdexcept>
#include <unistd.h>

namespace tw::bench {
namespace {

template <typename Function>
Function* lookUp(void* library, const std::string& name) {
    void* address = dlsym(library, name.c_str());
    if (address == nullptr) {
        throw std::runtime_error(dlerror());
    }
    return reinterpret_cast<Function*>(address);
}

std::vector<const void*> addressesOf(const std::vector<Buffer>& buffers) {
    std::vector<const void*> addresses;
    addresses.reserve(buffers.size());
    for (const Buffer& buffer : buffers) {
        addresses.push_back(buffer.get());
    }
    return addresses;
}

Kernel load(const Problem& problem, const std::filesystem::path& path, const std::string& symbol, bool coldWeights) {
    void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW);
    if (library == nullptr) {
        throw std::runtime_error(dlerror());
    }
    using Run = void(const void* const*, void* const*, const void*, void*, const tw_threads*);
    auto* run = lookUp<Run>(library, symbol + "_run");
    const Buffer scratch = allocate(lookUp<std::size_t()>(library, symbol + "_scratch_bytes")());
    const Buffer output = allocate(problem.outputElements * sizeof(float));

    const std::size_t stride = (lookUp<std::size_t()>(library, symbol + "_packed_bytes")() / 64 + 1) * 64;
    const std::size_t cacheBytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 19) * problem.threads;
    const std::size_t copies = coldWeights ? 3 * cacheBytes / stride + 1 : 1;
    const Buffer packed = allocate(copies * stride);
    const std::size_t floatsApart = stride / sizeof(float);
    const auto copyAt = [=](std::size_t copy) { return packed.get() + copy * floatsApart; };
    auto* pack = lookUp<void(const void* const*, void*)>(library, symbol + "_pack");
    for (std::size_t copy = 0; copy < copies; ++copy) {
        pack(addressesOf(problem.constants).data(), copyAt(copy));
    }

    const std::shared_ptr<tw_threads> threads(problem.threads > 1 ? tw_thread_pool_create(problem.threads) : nullptr,
                                              tw_thread_pool_destroy);
    return {.run =
                [=, inputs = addressesOf(problem.inputs), copy = std::size_t{0}]() mutable {
                    copy = copy + 1 == copies ? 0 : copy + 1;
                    void* outputs = output.get();
                    run(inputs.data(), &outputs, copyAt(copy), scratch.get(), threads.get());
                },
            .output = [output] { return Buffer(output); }};
}

} // namespace

Side librarySide(const Problem& problem, const std::string& argument, bool coldWeights) {
    const std::size_t colon = argument.rfind(':');
    if (colon == std::string::npos) {
        throw std::runtime_error("expected PATH:SYMBOL, not " + argument);
    }
    const std::size_t equals = argument.rfind('=', argument.find('/'));
    const std::size_t start = equals == std::string::npos ? 0 : equals + 1;
    const std::filesystem::path path = argument.substr(start, colon - start);
    return {"Tunewright", start > 0 ? argument.substr(0, equals) : path.stem().string(),
            [=, &problem, symbol = argument.substr(colon + 1)] { return load(problem, path, symbol, coldWeights); }};
}

} // namespace tw::bench
