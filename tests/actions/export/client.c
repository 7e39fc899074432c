/* A user's program. It calls three exports from two threads at once, through one shared pool, and checks their
 * outputs against its own arithmetic. `first` and `twin` are the same kernel under two names. */
#include "first.h"
#include "second.h"
#include "tw_thread_pool.h"
#include "twin.h"

#include <stdio.h>

/* dense:m=13,n=37,k=29,bias=1,act=relu and conv2d:h=9,w=11,ci=5,co=19,k=3,pad=1 */
enum { M = 13, N = 37, K = 29, DENSE_OUTPUTS = M * N };
enum { H = 9, W = 11, CI = 5, CO = 19, CONV_OUTPUTS = H * W * CO };

static float dense_x[M * K], dense_w[N * K], dense_bias[N], conv_x[H * W * CI], conv_w[CO * CI * 9];
static double dense_y[M * N], conv_y[H * W * CO];

typedef struct kernel {
    int (*supported)(void);
    size_t (*packed_bytes)(void);
    size_t (*scratch_bytes)(void);
    void (*pack)(const void* const*, void*);
    void (*run)(const void* const*, void* const*, const void*, void*, const tw_threads*);
    const void* constants[2];
    const void* input;
    const double* expected;
    int outputs;
    void* packed;
} kernel;

#define FUNCTIONS(name) name##_supported, name##_packed_bytes, name##_scratch_bytes, name##_pack, name##_run
static kernel kernels[] = {{FUNCTIONS(first), {dense_w, dense_bias}, dense_x, dense_y, DENSE_OUTPUTS, NULL},
                           {FUNCTIONS(twin), {dense_w, dense_bias}, dense_x, dense_y, DENSE_OUTPUTS, NULL},
                           {FUNCTIONS(second), {conv_w, NULL}, conv_x, conv_y, CONV_OUTPUTS, NULL}};
static tw_threads* shared_pool;
static int right[2];

static void* aligned(size_t bytes) {
    char* block = (char*)malloc(bytes + 64);
    return block + 64 - (uintptr_t)block % 64;
}

static void fill(float* values, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(float); ++i) {
        values[i] = (float)(rand() % 2001 - 1000) / 1000;
    }
}

static void compute_expected(void) {
    for (int i = 0; i < M * N; ++i) {
        double sum = dense_bias[i % N];
        for (int k = 0; k < K; ++k) {
            sum += (double)dense_x[i / N * K + k] * dense_w[i % N * K + k];
        }
        dense_y[i] = sum > 0 ? sum : 0;
    }
    for (int i = 0; i < H * W * CO; ++i) {
        for (int tap = 0; tap < CI * 9; ++tap) {
            const int y = i / CO / W + tap % 9 / 3 - 1, x = i / CO % W + tap % 3 - 1;
            if (y >= 0 && y < H && x >= 0 && x < W) {
                conv_y[i] += (double)conv_x[(y * W + x) * CI + tap / 9] * conv_w[i % CO * CI * 9 + tap];
            }
        }
    }
}

static void call_all(void* unused, int caller) {
    (void)unused;
    for (int k = 0; k < 3; ++k) {
        const kernel* it = &kernels[k];
        void* scratch = aligned(it->scratch_bytes());
        /* A tensor needs only a float's alignment. */
        float* y = (float*)aligned((size_t)(it->outputs + 1) * sizeof(float)) + 1;
        void* outputs[] = {y};
        for (int call = 0; call < 50; ++call) {
            int good = 1;
            it->run(&it->input, outputs, it->packed, scratch, call % 2 ? shared_pool : NULL);
            for (int i = 0; i < it->outputs; ++i) {
                good &= y[i] - it->expected[i] < 1e-3 && it->expected[i] - y[i] < 1e-3;
                y[i] = 1e9F;
            }
            right[caller] += good;
        }
    }
}

int main(void) {
    fill(dense_x, sizeof dense_x);
    fill(dense_w, sizeof dense_w);
    fill(dense_bias, sizeof dense_bias);
    fill(conv_x, sizeof conv_x);
    fill(conv_w, sizeof conv_w);
    compute_expected();
    for (int k = 0; k < 3; ++k) {
        if (!kernels[k].supported()) {
            puts("not supported");
            return 1;
        }
        kernels[k].packed = aligned(kernels[k].packed_bytes());
        kernels[k].pack(kernels[k].constants, kernels[k].packed);
    }
    tw_threads* callers = tw_thread_pool_create(2);
    shared_pool = tw_thread_pool_create(2);
    callers->run(callers->pool, 2, call_all, NULL);
    tw_thread_pool_destroy(shared_pool);
    tw_thread_pool_destroy(callers);
    printf("%d of 300 calls were right\n", right[0] + right[1]);
    return 0;
}
