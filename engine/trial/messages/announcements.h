#pragma once

#include "engine/trial/trial.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A builder that is killed sends no reply, so it says in its log what it is about to do.
namespace tw {

void announceFact(std::string_view name, std::string_view value);
/// What a tool that is still running has printed.
void announcePrinted(std::string_view text);

struct Announcements {
    /// The latest of each name.
    std::vector<std::pair<std::string, std::string>> facts;
    std::string printed;
    /// The log without its announcements.
    std::string rest;
};

Announcements announcementsIn(std::string_view log);

/// Adds the file's path and its text to the facts, so that a failure can be read after the file has changed.
/// An empty path adds nothing.
void keepSource(Outcome& outcome, const std::filesystem::path& source);

} // namespace tw
