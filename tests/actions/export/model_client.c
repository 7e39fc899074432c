/* A user's program for a model with one input and one output of floats. It reads them from x.bin, writes y.bin, and
 * prints the instruction set that ran. ROWS is the model's open size, if it has one. */
#include "net.h"

#include <stdio.h>
#include <stdlib.h>

static _Alignas(64) char weights[1 << 20], scratch[1 << 20];
static float x[1 << 14], y[1 << 14];

static size_t read_file(const char* path, void* to, size_t room) {
    FILE* file = fopen(path, "rb");
    const size_t bytes = file ? fread(to, 1, room, file) : 0;
    return file && fclose(file) == 0 ? bytes : 0;
}

int main(void) {
    if (!net_supported()) {
#ifdef SEVERAL
        return net_instruction_set() == NULL ? 2 : 1;
#endif
        return 2;
    }
    if (!net_check_weights(weights, read_file("net.weights", weights, sizeof weights)) ||
        net_scratch_bytes() > sizeof scratch || read_file("../x.bin", x, sizeof x) == 0) {
        return 3;
    }
    const void* inputs[] = {x};
    void* outputs[] = {y};
#ifdef ROWS
    const int64_t sizes[] = {ROWS}, too_large[] = {1000};
    if (net_run_sized(too_large, inputs, outputs, weights, scratch, NULL) != 2 ||
        net_run_sized(sizes, inputs, outputs, weights, scratch, NULL) != 0) {
        return 4;
    }
#else
    const int64_t* sizes = NULL;
    if (net_run(inputs, outputs, weights, scratch, NULL) != 0) {
        return 4;
    }
#endif
    int64_t shape[32];
    size_t count = 1;
    for (int axis = net_output_shape(sizes, 0, shape); axis > 0; --axis) {
        count *= (size_t)shape[axis - 1];
    }
#ifdef SEVERAL
    fputs(net_instruction_set(), stdout);
#endif
    FILE* file = fopen("y.bin", "wb");
    return file && fwrite(y, sizeof *y, count, file) == count && fclose(file) == 0 ? 0 : 5;
}
