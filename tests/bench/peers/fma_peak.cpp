#include "resources/export/tw_thread_pool.h"
#include "tests/bench/peers/problem.h"

#include <array>

// This file alone is compiled for the machine's own instruction set.
namespace tw::bench {
namespace {

#if defined(__AVX512F__)
constexpr int lanes = 16, chains = 24;
#elif defined(__AVX__)
constexpr int lanes = 8, chains = 12;
#elif defined(__aarch64__)
constexpr int lanes = 4, chains = 24;
#else
constexpr int lanes = 4, chains = 12;
#endif
constexpr int steps = 100'000;

using Vector = float __attribute__((vector_size(lanes * sizeof(float))));

/// Enough independent chains of multiply-adds to hide their latency. Volatile values keep the compiler from
/// merging or dropping any.
void multiplyAndAdd(void* /*arg*/, int /*index*/) {
    volatile float seed = 0.5F;
    const Vector factor = Vector{} + seed;
    std::array<Vector, chains> sums{};
#pragma GCC unroll 32
    for (Vector& sum : sums) {
        sum = Vector{} + seed;
    }
    for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 32
        for (Vector& sum : sums) {
            sum = sum * factor + factor;
        }
    }
    [[maybe_unused]] volatile Vector sink;
#pragma GCC unroll 32
    for (const Vector& sum : sums) {
        sink = sum;
    }
}

} // namespace

Side fmaPeakSide(int threads) {
    return {"FMA peak", std::to_string(lanes) + " lanes", [threads] {
                const std::shared_ptr<tw_threads> pool(tw_thread_pool_create(threads), tw_thread_pool_destroy);
                return Kernel{.run = [pool] { pool->run(pool->pool, pool->count, multiplyAndAdd, nullptr); },
                              .flop = 2.0 * lanes * chains * steps * threads};
            }};
}

} // namespace tw::bench
