// Always compiled with optimisation, or the chains would not stay in registers.
#include "engine/runner/full_speed.h"

#include <array>
#include <utility>

#if defined(__x86_64__) || defined(_M_X64)
#define TW_X86
#endif

#if defined(__GNUC__) || defined(__clang__)
#define TW_INLINE __attribute__((always_inline)) inline
#define TW_FOR(features) __attribute__((target(features)))
#else
#include <intrin.h>
#define TW_INLINE __forceinline
#define TW_FOR(features)
#endif

namespace tw {
namespace {

#if defined(__GNUC__) || defined(__clang__)

/// One register. The compiler picks the instructions for the function that this is inlined into, and fuses the two.
template <int lanes>
struct Chain {
    // NOLINTNEXTLINE(modernize-use-using): GCC ignores this attribute on an alias within a template.
    typedef float Vector __attribute__((vector_size(lanes * sizeof(float))));
    TW_INLINE void step(const Chain& factor) { sum = sum * factor.sum + factor.sum; }
    Vector sum;
};

#else

template <int lanes>
struct Chain;

#ifdef TW_X86
template <>
struct Chain<4> {
    TW_INLINE void step(const Chain& factor) { sum = _mm_add_ps(_mm_mul_ps(sum, factor.sum), factor.sum); }
    __m128 sum;
};

template <>
struct Chain<8> {
    TW_INLINE void step(const Chain& factor) { sum = _mm256_fmadd_ps(sum, factor.sum, factor.sum); }
    __m256 sum;
};

template <>
struct Chain<16> {
    TW_INLINE void step(const Chain& factor) { sum = _mm512_fmadd_ps(sum, factor.sum, factor.sum); }
    __m512 sum;
};
#else
template <>
struct Chain<4> {
    TW_INLINE void step(const Chain& factor) { sum = vfmaq_f32(sum, factor.sum, factor.sum); }
    float32x4_t sum;
};
#endif

#endif

/// Keeps the chains in variables of their own, and so in registers.
template <typename Sum, typename... Kept>
TW_INLINE void stepAll(int steps, Sum* memory, const Sum& factor, Kept&&... chains) {
    for (int step = 0; step < steps; ++step) {
        (chains.step(factor), ...);
    }
    ((memory++->sum = chains.sum), ...);
}

template <int lanes, std::size_t... index>
TW_INLINE double runChains(int steps, std::index_sequence<index...> /*chains*/) {
    using Sum = Chain<lanes>;
    std::array<Sum, sizeof...(index) + 1> memory{};
    // The compiler can know neither what this points at nor who reads it, so no chain is merged or dropped.
    static void* (*const volatile hide)(void*) = [](void* pointer) { return pointer; };
    auto* hidden = static_cast<Sum*>(hide(memory.data()));
    stepAll(steps, hidden, Sum{hidden[sizeof...(index)].sum}, Sum{hidden[index].sum}...);
    hide(hidden);
    return 2.0 * lanes * sizeof...(index) * steps;
}

#ifdef TW_X86
TW_FOR("avx2,fma") double runAvx2(int steps) {
    return runChains<8>(steps, std::make_index_sequence<14>());
}

TW_FOR("avx512f") double runAvx512(int steps) {
    return runChains<16>(steps, std::make_index_sequence<24>());
}
#endif

} // namespace

double multiplyAndAdd([[maybe_unused]] Isa isa, int steps) {
#ifdef TW_X86
    if (!isa.includes(Isa::Avx2)) {
        return runChains<4>(steps, std::make_index_sequence<14>());
    }
    return isa.includes(Isa::Avx512) ? runAvx512(steps) : runAvx2(steps);
#else
    return runChains<4>(steps, std::make_index_sequence<24>());
#endif
}

void fetchEveryLine(const char* bytes, std::size_t size) {
    constexpr std::size_t lineBytes = 64;
    const volatile char* lines = bytes;
    for (std::size_t offset = 0; offset < size; offset += lineBytes) {
        [[maybe_unused]] const char fetched = lines[offset];
    }
}

} // namespace tw
