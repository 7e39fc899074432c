// lld has no C API, so this file uses its C++, and only where the build found lld's libraries.
#include "engine/compiler/llvm/tools.h"

#ifdef TUNEWRIGHT_BUILT_IN_LLD

#include "engine/base/error.h"

#include <lld/Common/Driver.h>

LLD_HAS_DRIVER(elf)
LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(macho)

bool tw::linkInProcess(const std::vector<std::string>& arguments) {
    static bool usable = true;
    if (!usable) {
        return false;
    }
    std::vector<const char*> pointers = {"lld", "-flavor"};
    for (const std::string& argument : arguments) {
        pointers.push_back(argument.c_str());
    }
    std::string printed;
    llvm::raw_string_ostream stream(printed);
    const lld::Result result =
        lld::lldMain(pointers, stream, stream,
                     {{lld::Gnu, &lld::elf::link}, {lld::WinLink, &lld::coff::link}, {lld::Darwin, &lld::macho::link}});
    usable = result.canRunAgain;
    if (result.retCode != 0) {
        throw WorkError("link_failed", "The linker failed.\n" + printed);
    }
    return true;
}

#else

bool tw::linkInProcess(const std::vector<std::string>& /*arguments*/) {
    return false;
}

#endif
