// One step of heat flowing through a plate. `in` has a border of one cell, and `out` has none. Each thread walks down
// ROWS cells, and keeps the two above in registers.
__constant__ float weights[2];

template <int Rows>
__global__ void heat(float* out, const float* in, int width, int height) {
    const int x = blockIdx.x * BLOCK_X + threadIdx.x;
    const int top = (blockIdx.y * BLOCK_Y + threadIdx.y) * Rows;
    if (x >= width || top >= height)
        return;
    const int stride = width + 2;
    const float* cell = in + (top + 1) * stride + x + 1;
    const auto load = [](const float* place) { return READ_ONLY_CACHE ? __ldg(place) : *place; };

    float above = load(cell - stride), here = load(cell);
#pragma unroll
    for (int row = 0; row < Rows; ++row, cell += stride) {
        if (top + row >= height)
            break;
        const float below = load(cell + stride);
        out[(top + row) * width + x] = weights[0] * here + weights[1] * (above + below + load(cell - 1) + load(cell + 1));
        above = here;
        here = below;
    }
}
