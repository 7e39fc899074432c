/* Evaluates a polynomial at n points. Most configs go wrong, each by a mistake that real kernels make:
 *
 *   CHUNK=1024      build_error    the staging buffer is too small, and the code says so
 *   CHUNK=256       crash          nobody made a staging buffer for this size
 *   CHUNK=16        run_timeout    there are more chunks than the counter can count
 *   TAIL=SKIP       wrong_result   the fastest of all, since it leaves out the last few points
 *   TAIL=ROUND_UP   wrong_result   it writes past the end of the output
 *
 * The right winner has METHOD=HORNER, TAIL=LOOP and a CHUNK of 64 or 128. */
#include <math.h>

enum { POWERS, HORNER };
enum { LOOP, SKIP, ROUND_UP };

#if CHUNK > 512
#error "CHUNK must be at most 512"
#endif

static const float coefficients[5] = {3.0f, -0.5f, 0.25f, 2.0f, 1.5f};

static float small_buffer[64];
static float large_buffer[128];
float* staging_buffers[] = {small_buffer, large_buffer, 0};
volatile int chunks_done;

static float by_powers(float x) {
    double sum = 0;
    for (int power = 0; power < 5; ++power) {
        sum += coefficients[power] * pow(x, power);
    }
    return (float)sum;
}

static float by_horner(float x) {
    const float* c = coefficients;
    return (((c[4] * x + c[3]) * x + c[2]) * x + c[1]) * x + c[0];
}

static float value_at(float x) {
    return METHOD == HORNER ? by_horner(x) : by_powers(x);
}

void polynomial(float* out, const float* in, int n) {
    float* staged = staging_buffers[CHUNK <= 64 ? 0 : CHUNK <= 128 ? 1 : 2];
    const int chunks = n / CHUNK;
    for (unsigned char chunk = 0; chunk < chunks; ++chunk) {
        for (int i = 0; i < CHUNK; ++i) {
            staged[i] = value_at(in[chunk * CHUNK + i]);
        }
        for (int i = 0; i < CHUNK; ++i) {
            out[chunk * CHUNK + i] = staged[i];
        }
        chunks_done = chunk;
    }
    const int end = TAIL == LOOP ? n : TAIL == SKIP ? 0 : (n + 3) / 4 * 4;
    for (int i = chunks * CHUNK; i < end; ++i) {
        out[i] = value_at(in[i]);
    }
}

void polynomial_reference(float* out, const float* in, int n) {
    for (int i = 0; i < n; ++i) {
        out[i] = by_powers(in[i]);
    }
}
