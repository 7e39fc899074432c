/* Leaves a file in the working folder if it is so much as loaded. */
#ifdef _MSC_VER
#pragma warning(disable : 4996)
#endif
#include <stdio.h>

#ifndef _MSC_VER
__attribute__((constructor))
#endif
void trip(void) {
    FILE* file = fopen("tripped", "w");
    if (file != NULL) {
        (void)fclose(file);
    }
}

#ifdef _MSC_VER
int __stdcall DllMain(void* module, unsigned long reason, void* reserved) {
    (void)module, (void)reason, (void)reserved;
    trip();
    return 1;
}
#endif
