// Test programs end as the product's do, for the reason that endProgram gives. Qt Test writes their main.
#include "engine/base/platform/terminal.h"

extern "C" int __real_main(int argc, char** argv);

extern "C" int __wrap_main(int argc, char** argv) {
    tw::endProgram(__real_main(argc, argv));
}
