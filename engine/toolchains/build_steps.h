#pragma once

#include "engine/toolchains/files.h"
#include "engine/toolchains/tool_process.h"
#include "engine/trial/trial.h"

#include <filesystem>
#include <string>
#include <vector>

namespace tw {

/// The steps of one build, which record their phase, commands and output in its outcome. Each throws WorkError with one
/// sentence that says what went wrong.
class BuildSteps {
public:
    BuildSteps(const BuildFunction& function, const SourceBuild& build, Outcome& outcome);

    ScratchFiles& files() { return files_; }
    /// Where tools are started: beside the main source.
    std::filesystem::path folder() const;

    void run(Phase phase, const Words& command);

    /// Runs the user's own command, and returns the objects that are left to link. {ir} and {depfile} stand for the
    /// paths.
    std::vector<std::string> runOwnCommand(const std::filesystem::path& ir, const std::filesystem::path& dependencies);

    /// Packs the objects into a tar archive, and returns what that holds.
    std::vector<std::string> throughArchive(const std::vector<std::string>& objects);

    /// The command, made to link nothing that changes the floating-point mode when the module is loaded.
    Words withoutStartUpFiles(Words link);

    void linkWithCompiler(const std::vector<std::filesystem::path>& objects);
    void checkExports();

private:
    bool mayLinkStartUpFiles() const;
    const std::filesystem::path& emptyStartUpFiles();
    void hideStartUpFiles(NamedTexts& environment);
    Words placeholderValue(const std::string& name) const;
    std::string outputIn(const std::filesystem::path& file, OutputFormat format) const;

    const BuildFunction& function_;
    const SourceBuild& build_;
    Outcome& outcome_;
    ScratchFiles files_;
    Words commands_;
    std::filesystem::path startUpFolder_;
};

} // namespace tw
