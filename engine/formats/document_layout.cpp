// Logs that are one JSON document. One that is still being written lacks its end, a large one does not fit in
// memory, and one damaged entry must not cost the rest. So the outer two levels are walked here, and the JSON library
// reads their members one by one.
#include "engine/formats/log_layouts.h"
#include "engine/formats/log_reading.h"
#include "engine/formats/text_stream.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

/// A member of an object, or without a key an item of a list.
struct Member {
    std::string_view key;
    std::size_t valueStart = 0;
};

/// Nothing if the text ends first. Throws DamagedRecord if no `"key":` starts here.
std::optional<Member> memberAt(std::string_view text, std::size_t start) {
    if (text[start] != '"') {
        throw DamagedRecord("it is not an entry");
    }
    const std::optional<std::size_t> keyEnd = endOfValue(text, start);
    const std::optional<std::size_t> colon = keyEnd ? afterFiller(text, *keyEnd) : std::nullopt;
    if (colon && text[*colon] != ':') {
        throw DamagedRecord("it is not an entry");
    }
    const std::optional<std::size_t> value = colon ? afterFiller(text, *colon + 1) : std::nullopt;
    return value ? std::optional(Member{text.substr(start + 1, *keyEnd - start - 2), *value}) : std::nullopt;
}

class DocumentLayout : public LogLayout {
public:
    DocumentLayout(std::unique_ptr<DocumentFormat> format, bool keyed, bool recognised, LogListener& listener)
        : format_(std::move(format)), listener_(listener), keyed_(keyed), recognised_(recognised) {}

    void walk(LogText& text) override {
        while (step(text)) {
        }
    }

    bool isRecognised() const override { return recognised_; }

private:
    /// False when it needs more text.
    bool step(LogText& text) {
        if (state_ != State::Reading) {
            return skipDamage(text);
        }
        const std::optional<std::size_t> start = afterFiller(text.buffer, text.position);
        if (!start) {
            return false;
        }
        text.position = *start;
        const char first = text.buffer[*start];
        if (first == '}' || first == ']') {
            ++closed_;
            ++text.position;
            return true;
        }
        if (first == '{' && closed_ > 1) {
            listener_.onDamage({text.lineAt(*start), "the document has ended, so the rest was not read"});
            state_ = State::Abandoned;
            return true;
        }
        bool whole = true;
        if (const auto damage = damageFrom([&] { whole = readItem(text); })) {
            listener_.onDamage({text.lineAt(*start), *damage});
            text.position = std::max(*start + 1, resumeAt_);
            state_ = State::Seeking;
        }
        resumeAt_ = 0;
        return whole;
    }

    /// Reads an entry, or passes a member that follows the entries. False if it is not all there yet.
    bool readItem(LogText& text) {
        const std::string_view all = text.buffer;
        const std::size_t start = text.position;
        const bool hasKey = keyed_ || (closed_ > 0 && all[start] == '"');
        const std::optional<Member> item = hasKey ? memberAt(all, start) : Member{{}, start};
        const std::optional<std::size_t> end = item ? endOfValue(all, item->valueStart) : std::nullopt;
        resumeAt_ = item ? item->valueStart + 1 : 0;
        learnOpening(all, start);
        if (!end) {
            if (text.ended || all.size() - start > longestRecord || (item && holdsEntry(all, resumeAt_))) {
                throw DamagedRecord("the record is cut short");
            }
            return false;
        }
        const std::string_view piece = all.substr(item->valueStart, *end - item->valueStart);
        const std::optional<JsonValue> value = parser_.parse(piece);
        if (!value) {
            throw DamagedRecord("it is not valid JSON");
        }
        // Entries after a stray closing bracket are entries still.
        if (closed_ == 0 || !hasKey || (item->key != "tune_params" && format_->recognises(*value))) {
            closed_ = 0;
            take(*value, piece, text.lineAt(start));
        }
        text.position = *end;
        return true;
    }

    void take(JsonValue value, std::string_view piece, std::int64_t line) {
        // An entry that lost its end parses as holding the entries after it.
        if (keyed_ && holdsEntry(piece, 1)) {
            throw DamagedRecord("the record is cut short");
        }
        recognised_ = recognised_ || format_->recognises(value);
        LogRecord record{line};
        const LogTask* task = nullptr;
        const auto read = [&] {
            task = &format_->read(value, record.trial);
            requireFewKnobs(record.trial.config.size());
        };
        if (const auto damage = damageFrom(read)) {
            listener_.onDamage({line, *damage});
        } else {
            listener_.onRecord(*task, record, piece);
        }
    }

    /// The entries of a list are known by their first key, which the objects within them do not share.
    void learnOpening(std::string_view text, std::size_t start) {
        if (!keyed_ && firstKey_.empty() && text[start] == '{') {
            const std::optional<std::size_t> key = afterFiller(text, start + 1);
            const std::optional<std::size_t> end = key && text[*key] == '"' ? endOfValue(text, *key) : std::nullopt;
            firstKey_ = end && text[*end - 1] == '"' ? text.substr(*key, *end - *key) : "";
        }
    }

    /// Where the entry whose value opens at this brace starts, going by its looks and no further back than `from`.
    std::size_t entryStart(std::string_view text, std::size_t brace, std::size_t from) const {
        if (!keyed_) {
            const std::optional<std::size_t> key = afterFiller(text, brace + 1);
            return key && text.substr(*key).starts_with(firstKey_) ? brace : npos;
        }
        const std::size_t closing = brace == 0 ? npos : text.find_last_not_of(": \t\n", brace - 1);
        const bool quoted = closing != npos && closing > 0 && text[closing] == '"';
        const std::size_t opening = quoted ? text.rfind('"', closing - 1) : npos;
        return opening >= from ? opening : npos;
    }

    /// Whether a whole entry lies in the text from here on.
    bool holdsEntry(std::string_view text, std::size_t from) {
        constexpr int mostCandidates = 100;
        int candidates = 0;
        for (std::size_t brace = text.find('{', from); brace != npos && candidates < mostCandidates;
             brace = text.find('{', brace + 1)) {
            if (entryStart(text, brace, from) == npos) {
                continue;
            }
            ++candidates;
            const std::optional<std::size_t> end = endOfValue(text, brace);
            const auto value = end ? innerParser_.parse(text.substr(brace, *end - brace)) : std::nullopt;
            if (value && format_->recognises(*value)) {
                return true;
            }
        }
        return false;
    }

    /// Moves on to the next entry after damage.
    bool skipDamage(LogText& text) {
        const std::string_view all = text.buffer;
        for (std::size_t brace = all.find('{', text.position); state_ == State::Seeking && brace != npos;
             brace = all.find('{', brace + 1)) {
            if (const std::size_t start = entryStart(all, brace, text.position); start != npos) {
                text.position = start;
                state_ = State::Reading;
                return true;
            }
        }
        // The last few letters may be the start of an entry.
        constexpr std::size_t kept = 4096;
        text.position = std::max(text.position, all.size() - std::min(all.size(), kept));
        return false;
    }

    enum class State { Reading, Seeking, Abandoned };

    std::unique_ptr<DocumentFormat> format_;
    LogListener& listener_;
    /// Whether the entries are the members of an object.
    bool keyed_;
    bool recognised_;
    JsonParser parser_;
    JsonParser innerParser_;
    State state_ = State::Reading;
    /// Closing brackets since the last entry.
    int closed_ = 0;
    /// Where to look for the next entry if this one proves damaged.
    std::size_t resumeAt_ = 0;
    std::string firstKey_;
};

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
        return lineLayout(listener);
    }
    for (const std::string& notice : format->notices) {
        listener.onNotice(notice);
    }
    text.position = opening.position;
    const bool keyed = opening.kind->opening == '{';
    return std::make_unique<DocumentLayout>(
        std::move(format), keyed, keyed || opening.header.has("schema_version") || opening.header.has("Metadata"),
        listener);
}

} // namespace tw
