#include "engine/workers/programs.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"

namespace tw {

std::filesystem::path findProgram(std::string_view name) {
    std::filesystem::path program = executablePath().parent_path() / pathFromText(concat(name, executableSuffix()));
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(program, ignored)) {
        throw WorkError("missing_program", concat(program, " is missing. Tunewright's programs must stay together in "
                                                           "one folder; put it back, or install Tunewright again."));
    }
    return program;
}

} // namespace tw
