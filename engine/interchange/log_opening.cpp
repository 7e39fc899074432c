// Tells a log's layout from its start, and reads a document's header.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/interchange/json_member.h"
#include "engine/interchange/log_layouts.h"
#include "engine/interchange/log_reading.h"
#include "engine/interchange/text_stream.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

struct DocumentKind {
    std::string_view entriesKey;
    char opening;
    /// The members that the entries cannot be read without, and others that are of use.
    std::vector<std::string_view> needed;
    std::vector<std::string_view> useful;
    std::unique_ptr<DocumentFormat> (*format)(JsonValue header);
};

const DocumentKind* kindWithEntriesAt(std::string_view key, char opening) {
    static const std::array kinds = {DocumentKind{"cache",
                                                  '{',
                                                  {"tune_params_keys", "kernel_name", "device_name"},
                                                  {"problem_size", "objective"},
                                                  kernelTunerFormat},
                                     DocumentKind{"results", '[', {"metadata"}, {}, t4Format},
                                     DocumentKind{"Results", '[', {"Metadata"}, {}, kttFormat}};
    const auto found = std::find_if(kinds.begin(), kinds.end(), [&](const DocumentKind& kind) {
        return kind.entriesKey == key && kind.opening == opening;
    });
    return found == kinds.end() ? nullptr : &*found;
}

/// The members of a document other than its entries.
class Header {
public:
    /// Throws DamagedRecord.
    void add(std::string_view key, std::string_view value) {
        if (!parser_.parse(value)) {
            throw DamagedRecord("it is not valid JSON");
        }
        members_.emplace(key, value);
    }

    bool has(std::string_view key) const { return members_.contains(key); }

    /// Adds what a writer has put after the entries, which takes a pass over the file.
    void completeFrom(const std::filesystem::path& path, const DocumentKind& kind) {
        if (std::all_of(kind.needed.begin(), kind.needed.end(), [&](std::string_view key) { return has(key); })) {
            return;
        }
        constexpr std::size_t endingBytes = 1 << 20;
        std::string ending;
        for (TextStream stream(path); stream.read(ending);) {
            ending.erase(0, ending.size() > 4 * endingBytes ? ending.size() - endingBytes : 0);
        }
        for (const auto& keys : {kind.needed, kind.useful}) {
            for (const std::string_view key : keys) {
                damageFrom([&] { addLast(key, ending); });
            }
        }
    }

    JsonValue json() {
        std::vector<std::string> members;
        members.reserve(members_.size());
        for (const auto& [key, value] : members_) {
            members.push_back(concat("\"", key, "\":", value));
        }
        const std::optional<JsonValue> value = parser_.parse(concat("{", join(members, ","), "}"));
        if (!value) {
            throw DamagedRecord("it is not valid JSON");
        }
        return *value;
    }

private:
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
    const DocumentKind* kind = nullptr;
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
            opening.kind = kindWithEntriesAt(member->key, text[member->valueStart]);
        }
        if (member && opening.kind != nullptr) {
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

std::unique_ptr<LogLayout> layoutOf(LogText& text, const std::filesystem::path& path, LogListener& listener) {
    Opening opening;
    std::unique_ptr<DocumentFormat> format;
    bool decided = true;
    std::optional<std::string> damage = damageFrom([&] {
        decided = readOpening(text.buffer, opening);
        if (opening.kind != nullptr) {
            opening.header.completeFrom(path, *opening.kind);
            format = opening.kind->format(opening.header.json());
        }
    });
    if (!decided && !text.ended && text.buffer.size() < longestRecord) {
        return nullptr;
    }
    damage = decided ? damage : "it is cut short";
    if (damage && (opening.kind != nullptr || opening.header.has("kernel_name"))) {
        throw InputError("damaged_log",
                         concat("The header of '", path, "' is damaged at line ", text.lineAt(opening.position), ": ",
                                *damage, ". Repair that line, or copy the file again."));
    }
    if (!format) {
        return lineLayout(path, listener);
    }
    text.position = opening.position;
    const bool keyed = opening.kind->opening == '{';
    return documentLayout(std::move(format), keyed,
                          keyed || opening.header.has("schema_version") || opening.header.has("Metadata"), listener);
}

} // namespace tw
