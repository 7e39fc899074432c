/* c[m][n] = a[m][k] * b[k][n], for matrices of any size. */

/* Adds a product to c, in the order of loops that compilers vectorise. This alone is the baseline. */
static void add_plain(float* __restrict c, const float* __restrict a, const float* __restrict b, int rows, int columns,
                      int depth, int n, int k) {
    for (int i = 0; i < rows; ++i) {
        for (int p = 0; p < depth; ++p) {
            for (int j = 0; j < columns; ++j) {
                c[i * n + j] += a[i * k + p] * b[p * n + j];
            }
        }
    }
}

#if TILED
static int least(int one, int other) {
    return one < other ? one : other;
}

/* The sums stay in registers, if the tile fits there. */
static void add_tile(float* __restrict c, const float* __restrict a, const float* __restrict b, int depth, int n, int k,
                     int b_stride) {
    float sums[TILE_M][TILE_N] = {{0}};
    for (int p = 0; p < depth; ++p) {
        for (int i = 0; i < TILE_M; ++i) {
            for (int j = 0; j < TILE_N; ++j) {
                sums[i][j] += a[i * k + p] * b[p * b_stride + j];
            }
        }
    }
    for (int i = 0; i < TILE_M; ++i) {
        for (int j = 0; j < TILE_N; ++j) {
            c[i * n + j] += sums[i][j];
        }
    }
}

/* Every tile of a strip of columns reads the same panel of b. */
static void add_strip(float* c, const float* a, const float* b, int rows, int depth, int n, int k) {
#if PACK_B
    float panel[BLOCK_K * TILE_N];
    const int stride = TILE_N;
    for (int p = 0; p < depth; ++p) {
        for (int j = 0; j < TILE_N; ++j) {
            panel[p * TILE_N + j] = b[p * n + j];
        }
    }
#else
    const float* panel = b;
    const int stride = n;
#endif
    int i = 0;
    for (; i + TILE_M <= rows; i += TILE_M) {
        add_tile(c + i * n, a + i * k, panel, depth, n, k, stride);
    }
    add_plain(c + i * n, a + i * k, b, rows - i, TILE_N, depth, n, k);
}
#endif

void gemm(float* c, const float* a, const float* b, int m, int n, int k) {
    for (int i = 0; i < m * n; ++i) {
        c[i] = 0;
    }
#if TILED
    for (int p = 0; p < k; p += BLOCK_K) {
        const int depth = least(BLOCK_K, k - p);
        for (int i = 0; i < m; i += BLOCK_M) {
            const int rows = least(BLOCK_M, m - i);
            int j = 0;
            for (; j + TILE_N <= n; j += TILE_N) {
                add_strip(c + i * n + j, a + i * k + p, b + p * n + j, rows, depth, n, k);
            }
            add_plain(c + i * n + j, a + i * k + p, b + p * n + j, rows, n - j, depth, n, k);
        }
    }
#else
    add_plain(c, a, b, m, n, k, n, k);
#endif
}
