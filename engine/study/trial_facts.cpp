#include "engine/study/trial_facts.h"

#include "engine/base/text.h"
#include "engine/study/columns.h"

#include <nlohmann/json.hpp>

namespace tw {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t longestInPlace = 1024;

std::int64_t idOfLongFact(const Database& database, const std::string& text) {
    const std::string hash = shortHash(text);
    const auto id = database.value<std::int64_t>("SELECT id FROM long_facts WHERE hash = ? AND text = ?", hash, text);
    return id ? *id : database.insert("INSERT INTO long_facts (hash, text) VALUES (?, ?)", hash, text);
}

} // namespace

FactWriter::FactWriter(const Database& database)
    : database_(database), insert_(database, "INSERT INTO trial_facts (trial_id, facts) VALUES (?, ?)") {}

void FactWriter::store(std::int64_t trial, const std::vector<std::pair<std::string, std::string>>& facts) {
    if (facts.empty()) {
        return;
    }
    std::string json;
    for (const auto& [name, text] : facts) {
        json += json.empty() ? "[[" : ",[";
        appendQuoted(json, name);
        json += ',';
        if (text.size() > longestInPlace) {
            json += std::to_string(idOfLongFact(database_, text));
        } else {
            appendQuoted(json, text);
        }
        json += ']';
    }
    insert_.run(trial, json += ']');
}

std::vector<std::pair<std::string, std::string>> readFacts(const Database& database, const std::string& stored) {
    std::vector<std::pair<std::string, std::string>> facts;
    for (const Json& pair : Json::parse(shallowJson(stored), nullptr, false)) {
        if (!pair.is_array() || pair.size() != 2 || !pair[0].is_string()) {
            continue;
        }
        if (pair[1].is_string()) {
            facts.emplace_back(pair[0].get<std::string>(), pair[1].get<std::string>());
        } else if (pair[1].is_number_integer()) {
            const auto text =
                database.value<std::string>("SELECT text FROM long_facts WHERE id = ?", pair[1].get<std::int64_t>());
            facts.emplace_back(pair[0].get<std::string>(), text.value_or(""));
        }
    }
    return facts;
}

} // namespace tw
