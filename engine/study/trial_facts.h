#pragma once

#include "engine/study/database.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// A trial's facts in the study. A long one, such as a kernel's source, is stored once for all trials that have it.
namespace tw {

class FactWriter {
public:
    explicit FactWriter(const Database& database);
    void store(std::int64_t trial, const std::vector<std::pair<std::string, std::string>>& facts);

private:
    const Database& database_;
    Statement insert_;
};

/// From the text of trial_facts.facts. What cannot be read is left out.
std::vector<std::pair<std::string, std::string>> readFacts(const Database& database, const std::string& stored);

} // namespace tw
