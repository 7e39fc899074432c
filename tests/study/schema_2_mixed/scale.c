#if STEP == 3
#error "A step of three does not build."
#endif

void scale(float* out, const float* in, int n) {
    if (STEP == 5) {
        __builtin_trap();
    }
    for (int pass = 0; pass < PASSES; ++pass) {
        for (int i = 0; i < n; i += STEP) {
            ((volatile float*)out)[i] = 2 * in[i];
        }
    }
}
