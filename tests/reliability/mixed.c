/* Without headers, which would take most of a build's time. */
int puts(const char* text);
void exit(int status);

#define FATE ((A * 7919 + B * 104729 + C * 1299709 + A * B * C) % 1009)

#if FATE > 979
#error "This config does not compile."
#endif

void scale(float* out, const float* in) {
    for (int i = 0; i < 256; ++i) {
        out[i] = FATE > 949 && i == 17 ? 9 : 2 * in[i];
    }
    if (FATE > 919 && FATE <= 949) {
        *(volatile int*)8 = 0;
    }
    if (FATE > 909 && FATE <= 919) {
        puts("This config ends its process.");
        exit(0);
    }
    for (volatile int forever = FATE == 909; forever;) {
    }
}
