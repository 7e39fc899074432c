#include "tests/bench/peers/problem.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <random>

namespace tw::bench {

Buffer allocate(std::size_t bytes) {
    constexpr std::size_t page = 4096;
    const std::size_t size = (bytes / page + 1) * page;
    void* memory = std::aligned_alloc(page, size);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    std::memset(memory, 0xff, size);
    return {static_cast<float*>(memory), [](float* values) { std::free(values); }};
}

Problem::Problem(const Operator& op, int threads) : op(op), threads(threads), outputElements(outputOf(op).elements()) {
    std::minstd_rand random;
    std::uniform_real_distribution<float> signedValue(-1, 1);
    const auto randomTensor = [&](const TensorInfo& tensor) {
        Buffer buffer = allocate(tensor.elements() * sizeof(float));
        std::generate_n(buffer.get(), tensor.elements(), [&] { return signedValue(random); });
        return buffer;
    };
    std::ranges::transform(inputsOf(op), std::back_inserter(inputs), randomTensor);
    std::ranges::transform(constantsOf(op), std::back_inserter(constants), randomTensor);
}

} // namespace tw::bench
