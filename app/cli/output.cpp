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

void printError(bool json, const std::string& code, const std::string& message) {
    printAside(concat("Error: ", printable(message), "\n"));
    if (json) {
        write(stdout, documentOf({{"error", {{"code", code}, {"message", message}}}}));
    }
}

std::string documentOf(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string printable(std::string_view text) {
    std::string line(text);
    std::replace_if(line.begin(), line.end(), [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
    return line;
}

} // namespace tw::cli
