#pragma once

#include "engine/trial/build_function.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Starting other people's programs: always from a list of words, never through a shell.
namespace tw {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
}

struct ToolCall {
    Words command;
    /// Added to this process's.
    NamedTexts environment;
    /// Empty for this process's.
    std::filesystem::path folder;
    /// Nothing where a parent holds the deadline. What the tool prints is then announced to that parent.
    std::optional<int> limitSeconds;
};

struct ToolResult {
    /// Words to follow the tool's name, such as "exited with status 1". Empty if it succeeded.
    std::string failure;
    /// Both of its streams: valid UTF-8, cut with a mark if long.
    std::string printed;
    /// Whether it, or a program that it started, was ended by a user or by the system, as when memory is short.
    bool wasKilled = false;
};

/// Waits for the tool, then kills whatever it left running.
ToolResult runTool(const ToolCall& call);

/// The program's file: the name itself if it has a folder, otherwise the first on the PATH, which `environment` may
/// set, or else in usualToolFolders(). Empty if there is none that can be run.
std::filesystem::path findTool(const std::string& name, const NamedTexts& environment = {});

/// `added`, and then what the tool needs in order to find its own libraries.
NamedTexts environmentFor(std::filesystem::path tool, NamedTexts added);

/// Split at spaces, except within double quotes.
Words splitWords(const std::string& text);

/// For a person to paste into that system's shell.
std::string commandText(const Words& command, Os system);

} // namespace tw
