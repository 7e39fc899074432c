/* Prints one core's best rate, in billions of operations a second, on registers and with nothing else. With FLOATS that
 * is of FMAs, and otherwise of exact products of bytes without VNNI: vpmaddwd and vpaddd. */
#include <stdio.h>
#include <time.h>

#ifdef __AVX512BW__
#define REGISTER(number) "%%zmm" #number
enum { LANES = 16 };
#else
#define REGISTER(number) "%%ymm" #number
enum { LANES = 8 };
#endif
#ifdef FLOATS
enum { PRODUCTS = LANES };
#define ADD_TO(sum) "vfmadd231ps " REGISTER(13) "," REGISTER(14) "," REGISTER(sum) "\n"
#else
enum { PRODUCTS = 2 * LANES };
#define ADD_TO(sum)                                                                                                    \
    "vpmaddwd " REGISTER(13) "," REGISTER(14) "," REGISTER(15) "\nvpaddd " REGISTER(15) "," REGISTER(                  \
        sum) "," REGISTER(sum) "\n"
#endif
#define ADD_TO_ALL ADD_TO(0) ADD_TO(1) ADD_TO(2) ADD_TO(3) ADD_TO(4) ADD_TO(5) ADD_TO(6) ADD_TO(7) ADD_TO(8) ADD_TO(9)

enum { SUMS = 10, STEPS = 20000, TRIES = 1000 };

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)(time.tv_sec % 86400) + (double)time.tv_nsec * 1e-9;
}

int main(void) {
    double best = 0;
    for (int attempt = 0; attempt < TRIES; ++attempt) {
        const double start = now();
        __asm__ volatile("vzeroall" ::
                             : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
                               "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
        for (int step = 0; step < STEPS; ++step) {
            __asm__ volatile(ADD_TO_ALL ADD_TO_ALL ADD_TO_ALL ADD_TO_ALL::: "memory");
        }
        const double rate = 2e-9 * PRODUCTS * 4 * SUMS * STEPS / (now() - start);
        best = rate > best ? rate : best;
    }
    printf("%.1f\n", best);
    return 0;
}
