#pragma once

#include "engine/base/platform/host.h"
#include "engine/study/records.h"
#include "engine/workloads/program/program.h"

// One config of a program as text for other tools. Its values stay text in each.
namespace tw {

enum class Shell { Sh, PowerShell };

/// Windows PowerShell reads a file that does not start with this in the system's code page.
inline constexpr const char* utf8Mark = "\xEF\xBB\xBF";

inline Shell usualShell() {
    return hostOs() == Os::Windows ? Shell::PowerShell : Shell::Sh;
}

/// A config with its program, as a study has that.
struct ProgramConfig {
    /// Throws InputError if the record is damaged.
    ProgramConfig(const WorkloadRecord& workload, Config config);

    /// Lines to paste, which build, run and check it. With `writesFiles` they first fill the templates in.
    std::string script(Shell shell, const std::filesystem::path& dir, bool writesFiles) const;
    /// The build's arguments such as -DBLOCK={TILE}, which need not define a knob's name, or as its plain value.
    NamedTexts definedByBuild() const;
    NamedTexts withMacrosOfBuild(NamedTexts macros) const;
    /// Its macros.
    std::string definitions() const;
    /// For `cmake -C`.
    std::string initialCache() const;

    Program program;
    Config config;
    std::filesystem::path folder;
};

} // namespace tw
