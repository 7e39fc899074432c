#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// A trial's facts in the study. A long one, such as a kernel's source, is stored once for all trials that have it.
namespace tw {

class Database;

void storeFacts(const Database& database, std::int64_t trial,
                const std::vector<std::pair<std::string, std::string>>& facts);

/// From the text of trial_facts.facts. What cannot be read is left out.
std::vector<std::pair<std::string, std::string>> readFacts(const Database& database, const std::string& stored);

} // namespace tw
