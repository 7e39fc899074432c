/* Passes for ONNX Runtime until it is asked to do anything. */
#include <stdint.h>
#include <stdlib.h>

typedef void (*function)(void);
enum { TABLE_SIZE = 256 };

static const function* table_for(uint32_t version) {
    static function table[TABLE_SIZE];
    (void)version;
    for (int index = 0; index < TABLE_SIZE; ++index) {
        table[index] = abort;
    }
    return table;
}

static const char* release(void) {
    return "9.9.9";
}

const void* OrtGetApiBase(void) {
    static const struct {
        const function* (*table_for)(uint32_t);
        const char* (*release)(void);
    } base = {table_for, release};
    return &base;
}
