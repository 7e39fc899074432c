/* Greedy text generation with an exported language model and its key-value cache.
 *
 * The model takes the token ids (int64, 1 x length) and then its cache's tensors. It gives the logits, and then the
 * grown cache in the same order. `length` and `past` must be its only open sizes, so leave the batch at 1.
 *
 *     tunewright-cli tune gpt2.onnx --study gpt2.tw --dim length=1..64 --dim past=0..255 --time 2m
 *     tunewright-cli export --study gpt2.tw --format model --name net --out net
 *     cc -O2 -pthread -Inet/include generate.c net/lib/libnet.a -o generate
 *     ./generate net/net.weights 50 464 3139 286 4881 318
 *
 * It prints the ids of the 50 tokens that follow the prompt's. */
#include "net.h"
#include "tw_thread_pool.h"

#include <stdio.h>
#include <stdlib.h>

enum { LENGTH, PAST, SIZES };
enum { MOST_TENSORS = 256, THREADS = 2 };

static void fail(const char* problem) {
    fprintf(stderr, "%s\n", problem);
    exit(1);
}

/* Aligned to 64 bytes, and kept until the program ends. */
static void* allocate(size_t bytes) {
    char* block = (char*)malloc(bytes + 64);
    if (!block) {
        fail("Out of memory.");
    }
    return block + 64 - (uintptr_t)block % 64;
}

static void* read_weights(const char* path) {
    FILE* file = fopen(path, "rb");
    if (!file) {
        fail("The weights cannot be opened.");
    }
    void* packed = allocate(net_packed_bytes() + 1);
    const size_t bytes = fread(packed, 1, net_packed_bytes() + 1, file);
    fclose(file);
    if (!net_check_weights(packed, bytes)) {
        fail("The weights are damaged, or from another export.");
    }
    return packed;
}

/* 0 if the model has no such output, or does not take the sizes. */
static size_t elements_of(int output, const int64_t* sizes) {
    int64_t shape[32];
    const int rank = net_output_shape(sizes, output, shape);
    size_t elements = rank >= 0;
    for (int axis = 0; axis < rank; ++axis) {
        elements *= (size_t)shape[axis];
    }
    return elements;
}

static int64_t likeliest(const float* logits, size_t vocabulary) {
    size_t best = 0;
    for (size_t token = 1; token < vocabulary; ++token) {
        best = logits[token] > logits[best] ? token : best;
    }
    return (int64_t)best;
}

int main(int argc, char** argv) {
    const int wanted = argc > 3 ? atoi(argv[2]) : 0;
    if (wanted < 1) {
        fail("Usage: generate WEIGHTS COUNT TOKEN...");
    }
    if (!net_supported()) {
        fail("This CPU cannot run the model.");
    }
    int64_t sizes[SIZES] = {argc - 3, 0};
    const int64_t last_sizes[SIZES] = {1, sizes[LENGTH] + wanted - 1};
    const size_t vocabulary = elements_of(0, last_sizes);
    if (vocabulary == 0 || elements_of(0, sizes) == 0) {
        fail("The text is longer than the export's ranges allow.");
    }

    int64_t* tokens = (int64_t*)allocate((size_t)sizes[LENGTH] * sizeof(int64_t));
    for (int i = 0; i < sizes[LENGTH]; ++i) {
        tokens[i] = atoll(argv[3 + i]);
    }
    float* logits = (float*)allocate(elements_of(0, sizes) * sizeof(float));
    /* Each call reads one copy of the cache and writes the other. */
    void* inputs[MOST_TENSORS] = {tokens};
    void* outputs[MOST_TENSORS] = {logits};
    int tensors = 1;
    for (; tensors < MOST_TENSORS && elements_of(tensors, last_sizes) > 0; ++tensors) {
        inputs[tensors] = allocate(elements_of(tensors, last_sizes) * sizeof(float));
        outputs[tensors] = allocate(elements_of(tensors, last_sizes) * sizeof(float));
    }

    const void* packed = read_weights(argv[1]);
    void* scratch = allocate(net_scratch_bytes());
    tw_threads* threads = tw_thread_pool_create(THREADS);
    for (int made = 0; made < wanted; ++made) {
        if (net_run_sized(sizes, (const void* const*)inputs, outputs, packed, scratch, threads) != 0) {
            fail("A token or a position lies outside the model's tables.");
        }
        tokens[0] = likeliest(logits + (size_t)(sizes[LENGTH] - 1) * vocabulary, vocabulary);
        printf("%lld%c", (long long)tokens[0], made + 1 < wanted ? ' ' : '\n');
        sizes[PAST] += sizes[LENGTH];
        sizes[LENGTH] = 1;
        for (int i = 1; i < tensors; ++i) {
            void* const grown = outputs[i];
            outputs[i] = inputs[i];
            inputs[i] = grown;
        }
    }
    tw_thread_pool_destroy(threads);
    return 0;
}
