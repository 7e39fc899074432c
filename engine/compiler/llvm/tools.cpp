#include "engine/compiler/llvm/tools.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <lld/Common/Driver.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include <array>
#include <cstdlib>

LLD_HAS_DRIVER(elf)
LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(macho)

namespace tw {

void runLinker(const std::vector<std::string>& arguments) {
    static bool isSpoilt = false;
    if (isSpoilt) {
        std::_Exit(1); // The parent gives the job to a new builder.
    }
    std::vector<const char*> pointers = transformed(arguments, &std::string::c_str);
    pointers.insert(pointers.begin(), {"lld", "-flavor"});
    std::string printed;
    llvm::raw_string_ostream stream(printed);
    // Without it, an error that lld takes for fatal would end the builder before it could tell the cause.
    llvm::CrashRecoveryContext::Enable();
    const lld::Result result =
        lld::lldMain(pointers, stream, stream,
                     {{lld::Gnu, &lld::elf::link}, {lld::WinLink, &lld::coff::link}, {lld::Darwin, &lld::macho::link}});
    llvm::CrashRecoveryContext::Disable();
    isSpoilt = !result.canRunAgain;
    if (result.retCode != 0) {
        throw WorkError("link_failed", concat("The linker failed: ", trimmed(printed)));
    }
}

std::string archiveOf(const std::vector<std::string>& objects, Os os) {
    using llvm::object::Archive;
    constexpr std::array kinds = {Archive::K_GNU, Archive::K_COFF, Archive::K_DARWIN};
    std::vector<std::string> names(objects.size());
    std::vector<llvm::NewArchiveMember> members;
    for (std::size_t index = 0; index < objects.size(); ++index) {
        names[index] = concat("part", index, ".o");
        members.emplace_back(llvm::MemoryBufferRef(objects[index], names[index]));
    }
    auto archive = llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                              kinds.at(static_cast<std::size_t>(os)), /*Deterministic=*/true,
                                              /*Thin=*/false);
    if (!archive) {
        throw WorkError("link_failed", "No static library can be made: " + llvm::toString(archive.takeError()));
    }
    return (*archive)->getBuffer().str();
}

void setLlvmOptions(std::span<const char* const> options) {
    std::vector<const char*> words = {"tunewright"};
    words.insert(words.end(), options.begin(), options.end());
    llvm::cl::ResetAllOptionOccurrences();
    llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data());
}

} // namespace tw
