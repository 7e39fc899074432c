/* Leaves a file in the working folder if it is so much as loaded. */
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
