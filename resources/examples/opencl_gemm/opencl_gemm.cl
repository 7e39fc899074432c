// c = a * b, by rows, at any size. A work-group brings a strip of a and one of b into local memory, and each work-item
// sums TILE_Y x TILE_X results from them.
#define ROWS (BLOCK_Y * TILE_Y)
#define COLUMNS (BLOCK_X * TILE_X)

__kernel void gemm(__global float* c, __global const float* a, __global const float* b, int m, int n, int k) {
    __local float left[DEPTH][ROWS];
    __local float right[DEPTH][COLUMNS];
    const int x = get_local_id(0), y = get_local_id(1);
    const int top = get_group_id(1) * ROWS, first = get_group_id(0) * COLUMNS;
    float sums[TILE_Y][TILE_X] = {{0}};

    for (int start = 0; start < k; start += DEPTH) {
        for (int at = y * BLOCK_X + x; at < ROWS * DEPTH; at += BLOCK_X * BLOCK_Y) {
            const int row = top + at / DEPTH, step = start + at % DEPTH;
            left[at % DEPTH][at / DEPTH] = row < m && step < k ? a[row * k + step] : 0;
        }
        for (int at = y * BLOCK_X + x; at < DEPTH * COLUMNS; at += BLOCK_X * BLOCK_Y) {
            const int step = start + at / COLUMNS, column = first + at % COLUMNS;
            right[at / COLUMNS][at % COLUMNS] = step < k && column < n ? b[step * n + column] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int step = 0; step < DEPTH; ++step)
            for (int i = 0; i < TILE_Y; ++i)
                for (int j = 0; j < TILE_X; ++j)
                    sums[i][j] += left[step][y * TILE_Y + i] * right[step][x * TILE_X + j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < TILE_Y; ++i)
        for (int j = 0; j < TILE_X; ++j) {
            const int row = top + y * TILE_Y + i, column = first + x * TILE_X + j;
            if (row < m && column < n)
                c[row * n + column] = sums[i][j];
        }
}
