/* Calls a module with every buffer against an inaccessible page. Plain C, so that it also builds for qemu.
 *
 *     call_kernel MODULE SYMBOL INPUTS CONSTANTS BYTES...
 *
 * BYTES are the sizes of the inputs, the constants and the output. Sets of the first two come on standard input.
 * Each set's output goes to standard output twice: with the buffers' ends guarded, and with their starts guarded. */
#define _DEFAULT_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 65536, MOST_TENSORS = 12 };

typedef struct {
    int count;
    void* pool;
    void (*run)(void* pool, int jobs, void (*job)(void* arg, int index), void* arg);
} threads;

static void run_backwards(void* pool, int jobs, void (*job)(void* arg, int index), void* arg) {
    (void)pool;
    while (jobs > 0) {
        job(arg, --jobs);
    }
}

/* Filled with NaNs. */
static void* guarded(size_t bytes, int at_start) {
    const size_t usable = (bytes + PAGE - 1) / PAGE * PAGE;
    char* pages = (char*)mmap(NULL, usable + 2 * (size_t)PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
    mprotect(pages, usable, PROT_READ | PROT_WRITE);
    return memset(at_start ? pages : pages + usable - bytes, 0xff, bytes);
}

static void find(void* module, const char* symbol, const char* suffix, void* function) {
    char name[256];
    snprintf(name, sizeof name, "%s%s", symbol, suffix);
    void* address = module ? dlsym(module, name) : NULL;
    if (!address) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    memcpy(function, (void*)&address, sizeof address);
}

int main(int argc, char** argv) {
    void* module = dlopen(argv[1], RTLD_NOW);
    size_t (*packed_bytes)(void);
    size_t (*scratch_bytes)(void);
    void (*pack)(void* const*, void*);
    void (*run)(void* const*, void* const*, const void*, void*, const threads*);
    find(module, argv[2], "_packed_bytes", (void*)&packed_bytes);
    find(module, argv[2], "_scratch_bytes", (void*)&scratch_bytes);
    find(module, argv[2], "_pack", (void*)&pack);
    find(module, argv[2], "_run", (void*)&run);

    const int inputs = (int)strtol(argv[3], NULL, 10);
    const int output = inputs + (int)strtol(argv[4], NULL, 10);
    const threads backwards = {2, NULL, run_backwards};
    void* tensors[2][MOST_TENSORS];
    for (int pass = 0;; pass = !pass) {
        size_t bytes = 0;
        for (int index = 0; index + 5 < argc; ++index) {
            bytes = strtoul(argv[index + 5], NULL, 10);
            tensors[pass][index] = guarded(bytes, pass);
            if (index < output && pass == 1) {
                memcpy(tensors[1][index], tensors[0][index], bytes);
            } else if (index < output && fread(tensors[0][index], 1, bytes, stdin) != bytes) {
                return 0;
            }
        }
        void* packed = guarded(packed_bytes(), pass);
        pack(tensors[pass] + inputs, packed);
        run(tensors[pass], tensors[pass] + output, packed, guarded(scratch_bytes(), pass), pass ? &backwards : NULL);
        fwrite(tensors[pass][output], 1, bytes, stdout);
    }
}
