// Logs that are one JSON document. One that is still being written lacks its end, a large one does not fit in
// memory, and one damaged entry must not cost the rest. So the outer two levels are walked here, and the JSON library
// reads their members one by one.
#include "engine/interchange/reading/log_layouts.h"
#include "engine/interchange/reading/record_reader.h"

#include <algorithm>

namespace tw {
namespace {

class DocumentLayout : public LogLayout {
public:
    DocumentLayout(OpenLog& log, std::unique_ptr<RecordReader> reader, bool keyed)
        : log_(log), reader_(std::move(reader)), keyed_(keyed) {}

    void walk() override {
        while (step(log_.text)) {
        }
    }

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
            log_.problems.addDamage(text.lineAt(*start), "the document has ended, so the rest was not read");
            state_ = State::Abandoned;
            return true;
        }
        bool whole = true;
        if (const auto damage = damageFrom([&] { whole = readItem(text); })) {
            log_.problems.addDamage(text.lineAt(*start), *damage);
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
            throw DamagedRecord(whyNotJson(piece));
        }
        // Entries after a stray closing bracket are entries still.
        if (closed_ == 0 || !hasKey || (item->key != "tune_params" && reader_->recognises(*value))) {
            closed_ = 0;
            // An entry that lost its end parses as holding the entries after it.
            if (keyed_ && holdsEntry(piece, 1)) {
                throw DamagedRecord("the record is cut short");
            }
            log_.recognised = log_.recognised || reader_->recognises(*value);
            reader_->take(*value, piece, text.lineAt(start));
        }
        text.position = *end;
        return true;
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
            if (value && reader_->recognises(*value)) {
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

    OpenLog& log_;
    std::unique_ptr<RecordReader> reader_;
    /// Whether the entries are the members of an object.
    bool keyed_;
    JsonParser parser_;
    JsonParser innerParser_;
    State state_ = State::Reading;
    /// Closing brackets since the last entry.
    int closed_ = 0;
    /// Where to look for the next entry if this one proves damaged.
    std::size_t resumeAt_ = 0;
    std::string firstKey_;
};

} // namespace

std::unique_ptr<LogLayout> documentLayout(OpenLog& log, std::unique_ptr<RecordReader> reader, bool keyed) {
    return std::make_unique<DocumentLayout>(log, std::move(reader), keyed);
}

} // namespace tw
