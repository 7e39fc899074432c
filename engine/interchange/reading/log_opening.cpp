// Tells a log's layout from its start, and reads a document's header.
#include "engine/base/error.h"
#include "engine/base/qt/text_stream.h"
#include "engine/base/text.h"
#include "engine/interchange/reading/log_layouts.h"
#include "engine/interchange/reading/record_reader.h"

#include <algorithm>

namespace tw {
namespace {

const LogFormat* formatWithEntriesAt(std::string_view key, char opening) {
    const auto found = std::ranges::find_if(logFormats(), [&](const LogFormat& format) {
        return format.document && format.document->entriesKey == key && format.document->opening == opening;
    });
    return found == logFormats().end() ? nullptr : &*found;
}

/// The members of a document other than its entries.
class Header {
public:
    /// Throws DamagedRecord.
    void add(std::string_view key, std::string_view value) {
        parsed(value);
        members_.emplace(key, value);
    }

    bool has(std::string_view key) const { return members_.contains(key); }

    /// Adds what a writer has put after the entries, which takes a pass over the file.
    void completeFrom(const std::filesystem::path& path, const DocumentShape& shape) {
        if (std::ranges::all_of(shape.needed, [&](std::string_view key) { return has(key); })) {
            return;
        }
        constexpr std::size_t endingBytes = 1 << 20;
        std::string ending;
        for (TextStream stream(path); stream.read(ending);) {
            ending.erase(0, ending.size() > 4 * endingBytes ? ending.size() - endingBytes : 0);
        }
        for (const auto& keys : {shape.needed, shape.useful}) {
            for (const std::string_view key : keys) {
                damageFrom([&] { addLast(key, ending); });
            }
        }
    }

    JsonValue json() {
        const auto textOfMember = [](const auto& member) { return concat("\"", member.first, "\":", member.second); };
        return parsed(concat("{", join(members_, ",", textOfMember), "}"));
    }

private:
    JsonValue parsed(std::string_view text) {
        const std::optional<JsonValue> value = parser_.parse(text);
        return value ? *value : throw DamagedRecord(whyNotJson(text));
    }

    void addLast(std::string_view key, std::string_view text) {
        const std::size_t start = text.rfind(concat("\"", key, "\""));
        const std::optional<Member> member = start == npos ? std::nullopt : memberAt(text, start);
        if (const auto end = member ? endOfValue(text, member->valueStart) : std::nullopt) {
            add(key, text.substr(member->valueStart, *end - member->valueStart));
        }
    }

    std::map<std::string, std::string, std::less<>> members_;
    JsonParser parser_;
};

/// What the start of a file has shown.
struct Opening {
    Header header;
    /// Null if it is no document with entries.
    const LogFormat* format = nullptr;
    /// Of the first entry, or of the member that could not be read.
    std::size_t position = 0;
};

/// False if the text ends before it tells. Throws DamagedRecord.
bool readOpening(std::string_view text, Opening& opening) {
    std::optional<std::size_t> next = afterFiller(text, 0);
    if (next && text[*next] != '{') {
        return true;
    }
    for (next = next ? afterFiller(text, *next + 1) : next; next && text[*next] != '}';) {
        opening.position = *next;
        const std::optional<Member> member = memberAt(text, *next);
        if (member) {
            opening.format = formatWithEntriesAt(member->key, text[member->valueStart]);
        }
        if (member && opening.format != nullptr) {
            opening.position = member->valueStart + 1;
            return true;
        }
        const std::optional<std::size_t> end = member ? endOfValue(text, member->valueStart) : std::nullopt;
        // The first record of a log of lines may be cut short, and must not keep the others waiting.
        if (!end || member->key == "input" || member->key == "i") {
            return member && (member->key == "input" || member->key == "i");
        }
        opening.header.add(member->key, text.substr(member->valueStart, *end - member->valueStart));
        next = afterFiller(text, *end);
    }
    return next.has_value();
}

} // namespace

std::unique_ptr<LogLayout> layoutOf(OpenLog& log) {
    LogText& text = log.text;
    Opening opening;
    std::unique_ptr<RecordReader> reader;
    bool decided = true;
    std::optional<std::string> damage = damageFrom([&] {
        decided = readOpening(text.buffer, opening);
        if (opening.format != nullptr) {
            const DocumentShape& shape = *opening.format->document;
            opening.header.completeFrom(log.file, shape);
            log.recognised = opening.header.has(shape.proof);
            if (log.recognised || !shape.needsProof) {
                reader = opening.format->reader({*opening.format, log, opening.header.json()});
            }
        }
    });
    if (!decided && !text.ended && text.buffer.size() < longestRecord) {
        return nullptr;
    }
    damage = decided ? damage : "it is cut short";
    if (damage && (opening.format != nullptr || opening.header.has("kernel_name"))) {
        throw InputError("damaged_log",
                         concat("The header of '", log.file, "' is damaged at line ", text.lineAt(opening.position),
                                ": ", *damage, ". Repair that line, or copy the file again."));
    }
    if (!reader) {
        return lineLayout(log);
    }
    text.position = opening.position;
    return documentLayout(log, std::move(reader), opening.format->document->opening == '{');
}

} // namespace tw
