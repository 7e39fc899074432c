/* Calls a kernel with the inputs in data/ and checks it as Tunewright did. Start it in this folder.
   Exit status: 0 right, 1 wrong, 2 no data, 3 the kernel ended the program. A crash or a timeout ends it by itself.
   With the argument "record", it writes the results to data/ as the right ones instead. */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#define _CRT_SECURE_NO_WARNINGS
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum type { F32, F64, I8, I16, I32, I64, U8, U16, U32, U64 };
enum role { SCALAR, INPUT, OUTPUT, INOUT, SCRATCH };

struct argument {
    const char* name;
    enum type type;
    enum role role;
    size_t count;
    const char* initial_file;
    const char* expected_file;
    int expected_is_given;
};

#include "trial.h"

void tw_call(void* const* arguments);

enum { COUNT = sizeof arguments / sizeof arguments[0], GUARD = 65536, CALLS = 2 };
static const size_t widths[] = {4, 8, 1, 2, 4, 8, 1, 2, 4, 8};
static const unsigned char margin_byte = 0xa5, poison_byte = 0xff;
static int in_kernel;

#ifdef _WIN32
#include <windows.h>

static unsigned char* between_guards(size_t bytes) {
    unsigned char* all = VirtualAlloc(NULL, bytes + 2 * GUARD, MEM_RESERVE, PAGE_NOACCESS);
    return all ? VirtualAlloc(all + GUARD, bytes, MEM_COMMIT, PAGE_READWRITE) : NULL;
}

static DWORD WINAPI end_later(void* unused) {
    Sleep(LIMIT_SECONDS * 1000);
    fputs("The kernel took longer than its limit.\n", stderr);
    return TerminateProcess(GetCurrentProcess(), 142) && unused;
}

static void set_limits(void) {
    CreateThread(NULL, 0, end_later, NULL, 0, NULL);
}
#else
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static unsigned char* between_guards(size_t bytes) {
    unsigned char* all = mmap(NULL, bytes + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return all != MAP_FAILED && mprotect(all + GUARD, bytes, PROT_READ | PROT_WRITE) == 0 ? all + GUARD : NULL;
}

static void set_limits(void) {
    const struct rlimit memory = {MEMORY_BYTES, MEMORY_BYTES};
    if (!getenv("NO_LIMITS")) {
        setrlimit(RLIMIT_DATA, &memory);
        alarm(LIMIT_SECONDS);
    }
}
#endif

static void give_up(const char* what, const char* name) {
    fprintf(stderr, "Cannot %s %s.\n", what, name);
    exit(2);
}

static void notice_exit(void) {
    if (in_kernel) {
        fputs("The kernel ended the program.\n", stderr);
        _Exit(3);
    }
}

static size_t bytes_of(const struct argument* argument) {
    return argument->count * widths[argument->type];
}

static size_t margin_of(const struct argument* argument) {
    return GUARD - bytes_of(argument) % GUARD;
}

/* Its end meets a page that cannot be touched, and a margin lies before it. */
static unsigned char* allocate(const struct argument* argument) {
    unsigned char* start = between_guards(margin_of(argument) + bytes_of(argument));
    if (!start) {
        give_up("allocate", argument->name);
    }
    memset(start, margin_byte, margin_of(argument));
    return start + margin_of(argument);
}

static unsigned char* read_data(const struct argument* argument, const char* name) {
    unsigned char* data = allocate(argument);
    FILE* file = fopen(name, "rb");
    if (!file || fread(data, 1, bytes_of(argument), file) != bytes_of(argument)) {
        give_up("read", name);
    }
    fclose(file);
    return data;
}

static void write_data(const struct argument* argument, const void* data) {
    FILE* file = fopen(argument->expected_file, "wb");
    if (!file || fwrite(data, 1, bytes_of(argument), file) != bytes_of(argument) || fclose(file) != 0) {
        give_up("write", argument->expected_file);
    }
}

static long double value_at(enum type type, const void* data, size_t index) {
    switch (type) {
    case F32:
        return ((const float*)data)[index];
    case F64:
        return ((const double*)data)[index];
    case I8:
        return ((const int8_t*)data)[index];
    case I16:
        return ((const int16_t*)data)[index];
    case I32:
        return ((const int32_t*)data)[index];
    case I64:
        return (long double)((const int64_t*)data)[index];
    case U8:
        return ((const uint8_t*)data)[index];
    case U16:
        return ((const uint16_t*)data)[index];
    case U32:
        return ((const uint32_t*)data)[index];
    default:
        return (long double)((const uint64_t*)data)[index];
    }
}

static int margin_is_whole(const struct argument* argument, const unsigned char* data) {
    for (size_t before = 1; before <= margin_of(argument); ++before) {
        if (*(data - before) != margin_byte) {
            printf("The kernel wrote before the start of %s.\n", argument->name);
            return 0;
        }
    }
    return 1;
}

static int is_unchanged(const struct argument* argument, const unsigned char* data, const unsigned char* initial) {
    for (size_t byte = 0; byte < bytes_of(argument); ++byte) {
        if (data[byte] != initial[byte]) {
            printf("The kernel changed %s[%zu], which it may only read.\n", argument->name,
                   byte / widths[argument->type]);
            return 0;
        }
    }
    return 1;
}

/* Of the values that are finite. */
static long double largest_size(const struct argument* argument, const unsigned char* data) {
    long double largest = 0;
    for (size_t index = 0; index < argument->count; ++index) {
        const long double size = fabsl(value_at(argument->type, data, index));
        largest = isfinite(size) && size > largest ? size : largest;
    }
    return largest;
}

static int is_right(const struct argument* argument, const unsigned char* data, const unsigned char* expected) {
    const size_t width = widths[argument->type];
    const long double largest = largest_size(argument, expected);
    for (size_t index = 0; index < argument->count; ++index) {
        const long double found = value_at(argument->type, data, index);
        const long double wanted = value_at(argument->type, expected, index);
        const int was_bad = (double)index == BAD_INDEX && strcmp(argument->name, BAD_BUFFER) == 0;
        const long double tolerance = was_bad ? BAD_TOLERANCE : ATOL < 0 ? RTOL * largest : ATOL + RTOL * fabsl(wanted);
        const int is_close = argument->type > F64 ? ATOL >= 1 && fabsl(found - wanted) <= ATOL
                                                  : (isfinite(wanted) && fabsl(found - wanted) <= tolerance) ||
                                                        (isnan(found) && isnan(wanted));
        if (!is_close && memcmp(data + index * width, expected + index * width, width) != 0) {
            printf("%s[%zu] is %.9g; expected %.9g.\n", argument->name, index, (double)found, (double)wanted);
            return 0;
        }
    }
    return 1;
}

int main(int argc, char** argv) {
    const int records = argc > 1 && strcmp(argv[1], "record") == 0;
    void* data[COUNT];
    unsigned char* initial[COUNT];
    unsigned char* expected[COUNT];
    for (int i = 0; i < COUNT; ++i) {
        const struct argument* argument = &arguments[i];
        data[i] = allocate(argument);
        initial[i] = argument->initial_file ? read_data(argument, argument->initial_file) : NULL;
        expected[i] = argument->expected_file && !records ? read_data(argument, argument->expected_file) : NULL;
    }
    atexit(notice_exit);
    if (!records) {
        set_limits();
    }
    /* More than once, since a kernel may keep state from call to call. */
    for (int call = 0; call < (records ? 1 : CALLS); ++call) {
        for (int i = 0; i < COUNT; ++i) {
            initial[i] ? memcpy(data[i], initial[i], bytes_of(&arguments[i]))
                       : memset(data[i], poison_byte, bytes_of(&arguments[i]));
        }
        in_kernel = 1;
        tw_call(data);
        in_kernel = 0;
        for (int i = 0; i < COUNT; ++i) {
            const struct argument* argument = &arguments[i];
            if (records) {
                if (argument->expected_file && !argument->expected_is_given) {
                    write_data(argument, data[i]);
                }
            } else if (!margin_is_whole(argument, data[i]) ||
                       (expected[i] && !is_right(argument, data[i], expected[i])) ||
                       (argument->role == INPUT && !is_unchanged(argument, data[i], initial[i]))) {
                return 1;
            }
        }
    }
    puts(records ? "Recorded the right results." : "The results are right.");
    return 0;
}
