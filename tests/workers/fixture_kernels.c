/* Kernels for dense:m=3,n=13,k=4096, most of them wrong in one way each. */

#include "resources/export/tw_thread_pool.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

enum { M = 3, N = 13, K = 4096, SCRATCH = 100 };

typedef struct {
    float* x;
    float* y;
    float* w;
    char* scratch;
    const tw_threads* threads;
} Call;

static void pack(const void* const* constants, void* packed) {
    memcpy(packed, constants[0], sizeof(float) * N * K);
}

#define KERNEL_WITH(name, scratch_bytes, packer)                                                                       \
    static void name(Call call);                                                                                       \
    EXPORT size_t name##_packed_bytes(void) {                                                                          \
        return sizeof(float) * N * K;                                                                                  \
    }                                                                                                                  \
    EXPORT size_t name##_scratch_bytes(void) {                                                                         \
        return scratch_bytes;                                                                                          \
    }                                                                                                                  \
    EXPORT void name##_pack(const void* const* constants, void* packed) {                                              \
        packer(constants, packed);                                                                                     \
    }                                                                                                                  \
    EXPORT void name##_run(const void* const* inputs, void* const* outputs, const void* packed, void* scratch,         \
                           const tw_threads* threads) {                                                                \
        const Call call = {(float*)inputs[0], (float*)outputs[0], (float*)packed, (char*)scratch, threads};            \
        name(call);                                                                                                    \
    }                                                                                                                  \
    static void name(Call call)

#define KERNEL(name) KERNEL_WITH(name, SCRATCH, pack)

static void row(Call call, int i, int columns, int terms) {
    for (int j = 0; j < columns; ++j) {
        float sum = 0;
        for (int k = 0; k < terms; ++k) {
            sum += call.x[i * K + k] * call.w[j * K + k];
        }
        call.y[i * N + j] = sum;
    }
}

static void product(Call call, int columns, int terms) {
    for (int i = 0; i < M; ++i) {
        row(call, i, columns, terms);
    }
}

static double now(void) {
    struct timespec time;
#ifdef TIME_UTC
    timespec_get(&time, TIME_UTC);
#else
    clock_gettime(CLOCK_MONOTONIC, &time); // MinGW with the old C library
#endif
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void spin(double seconds) {
    for (const double end = now() + seconds; now() < end;) {
    }
}

/* Tells the test that the kernel is running. */
static void announce(void) {
    const char* name = getenv("FIXTURE_STARTED_FILE");
    FILE* file = name ? fopen(name, "w") : NULL;
    if (file) {
        fclose(file);
    }
}

KERNEL(right) {
    product(call, N, K);
}

KERNEL(reordered) {
    for (int i = 0; i < M * N; ++i) {
        float sums[8] = {0};
        for (int k = K - 1; k >= 0; --k) {
            sums[k % 8] += call.x[i / N * K + k] * call.w[i % N * K + k];
        }
        call.y[i] = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    }
}

KERNEL(tenfold) {
    for (volatile int pass = 0; pass < 10; ++pass) {
        product(call, N, K);
    }
}

static void row_job(void* call, int index) {
    row(*(Call*)call, index, N, K);
}

KERNEL(two_threads) {
    if (call.threads && call.threads->count == 2) {
        call.threads->run(call.threads->pool, M, row_job, &call);
    }
}

KERNEL(prints_calls) {
    product(call, N, K);
    printf("%p\n", (void*)call.w);
}

KERNEL(rectified) {
    product(call, N, K);
    for (int i = 0; i < M * N; ++i) {
        call.y[i] = call.y[i] > 0 ? call.y[i] : 0;
    }
}

/* On any one set of data, the ReLU hides the mistake of one of these two. */
KERNEL(zero_at_5) {
    rectified(call);
    call.y[5] = 0;
}

KERNEL(unrectified_at_5) {
    product(call, N, K);
    const float sum = call.y[5];
    rectified(call);
    call.y[5] = sum;
}

KERNEL(skips_tail) {
    product(call, N - 1, K);
}
KERNEL(drops_term) {
    product(call, N, K - 1);
}
KERNEL(writes_nothing) {
    (void)call;
}

#define SPOILT(name, statement)                                                                                        \
    KERNEL(name) {                                                                                                     \
        product(call, N, K);                                                                                           \
        statement;                                                                                                     \
    }

static int* volatile nowhere;
static volatile float sink;

SPOILT(gives_nan, call.y[N + 4] = NAN)
SPOILT(writes_past_end, call.y[M * N] = 1)
SPOILT(writes_before_start, call.y[-1] = 1.1F)
SPOILT(reads_past_end, sink = call.x[M * K])
SPOILT(overruns_scratch, call.scratch[SCRATCH] = 1)
SPOILT(trusts_scratch, call.y[0] += *(float*)call.scratch)
SPOILT(alters_input, call.x[K + 7] = 0)
SPOILT(alters_packed, call.w[9] = 0)
SPOILT(alters_rounding, fesetround(FE_UPWARD))
SPOILT(fails_later, static int calls; call.y[2] += (float)(calls++ > 0))
SPOILT(crashes, puts("about to crash"); fflush(stdout); *nowhere = 1)
SPOILT(crashes_later, static int calls; if (calls++ > 0) * nowhere = 1)
SPOILT(exits, exit(0))
SPOILT(spins, announce(); spin(120))
SPOILT(takes_3_seconds, spin(3))
SPOILT(takes_20_steps, announce(); for (int step = 0; step < 20; ++step) spin(0.01))
SPOILT(prints_binary, fwrite("TWRF\xff\0\xc3\xa9", 1, 8, stdout); (void)getchar())

KERNEL(floods) {
    static char megabyte[1 << 20];
    static int sent;
    product(call, N, K);
    for (memset(megabyte, 'x', sizeof megabyte); sent < 100; ++sent) {
        fwrite(megabyte, 1, sizeof megabyte, stdout);
    }
}

static void pack_in_place(const void* const* constants, void* packed) {
    pack(constants, packed);
    ((float*)constants[0])[2 * K + 1] = 0;
}

KERNEL_WITH(alters_constant, SCRATCH, pack_in_place) {
    product(call, N, K);
}
KERNEL_WITH(wants_too_much, (size_t)1 << 60, pack) {
    product(call, N, K);
}
