#pragma once

#include "engine/base/message.h"
#include "engine/trial/score.h"
#include "engine/trial/space.h"

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

// Results go to standard output; notices, progress and errors in words go to standard error.
namespace tw::cli {

using Json = nlohmann::ordered_json;

/// Throws WorkError if the text cannot be written.
void print(std::string_view text);
void printAside(std::string_view text);

void printNote(const Message& message);
void printWarning(const Message& message);
/// Prints each, and returns them for a JSON document.
Json printNotes(const std::vector<Message>& messages);
void printError(bool json, const std::string& code, const Message& message);

/// JSON has null for what is absent or empty.
template <typename Value>
Json orNull(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}
Json orNull(const std::string& text);
Json valueJson(const KnobValue& value);

/// The object with "score" and "unit", and with "seconds" unless a program has reported something else.
Json withResult(Json object, const Unit& unit, std::optional<double> cost);
Json samplesJson(const Unit& unit, const std::vector<double>& costs);

/// With a newline at its end.
std::string documentOf(const Json& json);

/// On one line, and without control characters, by which a name in a model or a log could steer the terminal.
std::string printable(std::string_view text);
/// The same with its lines and tabs kept, and each line indented.
std::string printableLines(std::string_view text, std::string_view indent = {});

} // namespace tw::cli
