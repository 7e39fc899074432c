#pragma once

#include "engine/toolchains/tool_process.h"
#include "engine/trial/messages/program_messages.h"
#include "engine/trial/space.h"

#include <array>
#include <map>

namespace tw {

/// A kernel file's [command] and [check], with their placeholders.
struct Program {
    Words build;
    Words run;
    /// `run` is a `serve` command.
    bool serves = false;
    NamedTexts environment;
    /// Their texts, by the names that they get in {dir}.
    NamedTexts templates;
    std::string pattern;
    /// Nothing for the wall time.
    std::optional<Unit> unit;

    Words check;
    std::string same;
    /// The user says that the program checks its own output.
    bool checksItself = false;

    /// The placeholders that stand for any number of arguments, each with the knobs of flags that give those.
    std::map<std::string, Words> flagLists;

    bool isChecked() const { return checksItself || !check.empty() || !same.empty(); }
};

/// The placeholders that every program has.
inline constexpr std::array<std::string_view, 3> builtInPlaceholders = {"dir", "python", "helper"};

/// The NAME of each {NAME}. Neither {{NAME}}, which stands for {NAME}, nor ${NAME} is one.
Words placeholdersIn(const std::string& text);

using PlaceholderValues = std::function<std::optional<std::string>(const std::string& name)>;

/// All other braces stay, so that code needs no escapes. Values are not searched for further placeholders.
std::string withPlaceholdersFilled(const std::string& text, const PlaceholderValues& valueOf);

/// What a placeholder stands for within a longer text; nothing if it is none of the config's.
std::optional<std::string> valueOfPlaceholder(const Program& program, const Config& config, const std::string& name);

/// `folder` is the kernel file's.
ProgramCommands commandsOf(const Program& program, const Config& config, const std::filesystem::path& folder,
                           const std::filesystem::path& dir);

/// As a study keeps it, so that its trials can be shown and exported without the file.
std::string storedTextOf(const Program& program);
/// Nothing if it is damaged.
std::optional<Program> programFromStored(const std::string& text);

} // namespace tw
