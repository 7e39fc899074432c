#pragma once

namespace tw::test {

/// What stand_in_driver.cpp acts out. Flaw 5 is the stand-in's alone: a reset by the system.
inline constexpr auto scaleInCuda = R"(__constant__ float factor[1];

template <int Flaw>
__global__ void __launch_bounds__(Flaw == 6 ? 32 : 1024) scale(float* out, const float* in, int n) {
    extern __shared__ float staged[];
    __shared__ volatile float hoard[Flaw == 7 ? 1 << 16 : 1];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (Flaw == 7) hoard[n] = hoard[i];
    if (i >= n - (Flaw == 1)) return;
    staged[threadIdx.x] = in[i];
    out[i] = factor[0] * staged[threadIdx.x];
    if (Flaw == 2) out[n + 3] = 0;
    if (Flaw == 3) *(volatile float*)(size_t)(8 * n) = 0;
    while (Flaw == 4 && *(volatile const float*)in < 2) {}
}
)";

} // namespace tw::test
