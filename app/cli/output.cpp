#include "app/cli/output.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <cstdio>

namespace tw::cli {
namespace {

bool write(std::FILE* stream, std::string_view text) {
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

} // namespace

void print(std::string_view text) {
    if (!write(stdout, text)) {
        throw WorkError("output_failed", "Standard output cannot be written; check where it leads.");
    }
}

void printAside(std::string_view text) {
    write(stderr, text);
}

void printNote(const Message& message) {
    printAside(concat("Note: ", printable(message.text()), "\n"));
}

void printWarning(const Message& message) {
    printAside(concat("Warning: ", printable(message.text()), "\n"));
}

Json printNotes(const std::vector<Message>& messages) {
    std::ranges::for_each(messages, printNote);
    return transformed(messages, [](const Message& message) { return message.text(); });
}

void printError(bool json, const std::string& code, const Message& message) {
    const std::string text = message.text();
    const std::size_t output = std::min(text.find(outputHeading), text.size());
    printAside(concat("Error: ", printable(text.substr(0, output)),
                      output < text.size() ? printableLines(text.substr(output)) : "\n"));
    if (json) {
        write(stdout, documentOf({{"error", {{"code", code}, {"message", message.text()}}}}));
    }
}

Json withResult(Json object, const Unit& unit, std::optional<double> cost) {
    object["seconds"] = orNull(unit.ofTime ? cost : std::nullopt);
    object["score"] = cost ? Json(unit.measured().valueOf(*cost)) : Json();
    object["unit"] = orNull(unit.measured().name);
    return object;
}

Json samplesJson(const Unit& unit, const std::vector<double>& costs) {
    return transformed(costs, [&](double cost) { return unit.measured().valueOf(cost); });
}

Json orNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json valueJson(const KnobValue& value) {
    return std::visit([](const auto& held) { return Json(held); }, value);
}

std::string documentOf(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string printable(std::string_view text) {
    std::string line(text);
    std::replace_if(line.begin(), line.end(), [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
    return line;
}

std::string printableLines(std::string_view text, std::string_view indent) {
    text.remove_suffix(text.ends_with('\n') ? 1 : 0);
    const auto lineOf = [&](std::string line) {
        std::erase(line, '\r');
        return concat(indent, join(split(line, '\t'), "\t", printable), "\n");
    };
    return text.empty() ? "" : join(split(text, '\n'), "", lineOf);
}

} // namespace tw::cli
