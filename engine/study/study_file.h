#pragma once

#include <filesystem>
#include <memory>

// Telling a study from other files, and opening it without side effects.
namespace tw {

class Database;

/// Absolute and without links, so that every spelling of a study's path leads to one lock and one module folder.
std::filesystem::path resolvedPath(const std::filesystem::path& file);

/// Throws InputError unless the file is a whole study that this version can read. Changes nothing.
void requireStudy(const std::filesystem::path& file);

/// An older study stays as it is. One of schema 1 is read from an upgraded copy.
std::unique_ptr<Database> openForReading(const std::filesystem::path& file);

enum class OlderStudy { Upgrade, Leave };

/// Any process may, beside a tuner. Before an upgrade, the study is copied to NAME.schemaN.bak, after its version.
std::unique_ptr<Database> openForWriting(const std::filesystem::path& file, OlderStudy older = OlderStudy::Upgrade);

/// Puts a study in the file, which is missing or empty.
void createStudy(const std::filesystem::path& file);

} // namespace tw
