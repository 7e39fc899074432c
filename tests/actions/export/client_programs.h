#pragma once

#include "tests/end_to_end/cli.h"

namespace tw::test {

inline Result runIn(const std::filesystem::path& folder, const QString& program, const QString& arguments) {
    QProcess process;
    process.setWorkingDirectory(qtText(folder));
    process.start(program, QProcess::splitCommand(arguments));
    return Cli::finish(process);
}

/// Makes the program "client" in an export's folder.
inline Result compileIn(const std::filesystem::path& folder, const QString& arguments) {
    return runIn(folder, C_COMPILER, "-std=c11 -Wall -Wextra -Werror -pthread -Iinclude -o client " + arguments);
}

} // namespace tw::test
