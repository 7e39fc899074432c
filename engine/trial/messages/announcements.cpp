#include "engine/trial/messages/announcements.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/bounded_log.h"

#include <cstdio>
#include <fstream>

namespace tw {
namespace {

// ASCII's record separator opens and closes an announcement, and its unit separator ends the name.
constexpr char boundary = '\x1e';
constexpr char endOfName = '\x1f';
constexpr std::size_t mostSourceBytes = std::size_t{256} << 10;

} // namespace

void announceFact(std::string_view name, std::string_view value) {
    std::string text(value);
    // The other two of ASCII's separators mark the end of a job's log.
    std::erase_if(text, [](char letter) { return letter >= '\x1c' && letter <= endOfName; });
    text = concat(boundary, name, endOfName, text, boundary);
    std::fwrite(text.data(), 1, text.size(), stderr);
    std::fflush(stderr);
}

void announcePrinted(std::string_view text) {
    announceFact({}, text);
}

Announcements announcementsIn(std::string_view log) {
    Announcements announced;
    Outcome latest;
    for (const std::string& part : split(log, boundary)) {
        const std::size_t end = part.find(endOfName);
        if (end == std::string::npos) {
            announced.rest += part;
        } else if (end == 0) {
            announced.printed += part.substr(1);
        } else {
            setFact(latest, part.substr(0, end), part.substr(end + 1));
        }
    }
    announced.facts = std::move(latest.facts);
    return announced;
}

void keepSource(Outcome& outcome, const std::filesystem::path& source) {
    if (source.empty()) {
        return;
    }
    setFact(outcome, fact::source, pathText(source));
    std::ifstream stream(source, std::ios::binary);
    std::string text(mostSourceBytes + 1, '\0');
    stream.read(text.data(), std::ssize(text));
    text.resize(static_cast<std::size_t>(stream.gcount()));
    if (!text.empty() && text.size() <= mostSourceBytes) {
        setFact(outcome, fact::sourceText, validText(text));
    }
}

} // namespace tw
