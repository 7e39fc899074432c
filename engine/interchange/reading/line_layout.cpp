// Logs with one record on each line. Every line tells its own format, since people join their logs.
#include "engine/interchange/reading/log_layouts.h"
#include "engine/interchange/reading/record_reader.h"

#include <algorithm>

namespace tw {
namespace {

class LineLayout : public LogLayout {
public:
    explicit LineLayout(OpenLog& log) : log_(log) {
        for (const LogFormat& format : logFormats()) {
            if (!format.document) {
                readers_.push_back(format.reader({format, log}));
            }
        }
    }

    void walk() override {
        LogText& text = log_.text;
        while (text.position < text.buffer.size()) {
            const std::string_view rest = std::string_view(text.buffer).substr(text.position);
            const std::size_t end = rest.find('\n');
            const std::string_view line = rest.substr(0, end);
            const std::int64_t number = text.lineAt(text.position);
            if (skipping_ || line.size() > longestRecord) {
                if (!skipping_) {
                    log_.problems.addDamage(number, "it is longer than any record");
                }
                skipping_ = end == npos;
            } else if (end != npos || text.ended || isWhole(line)) {
                readLine(line, number);
            } else {
                return;
            }
            text.position += end == npos ? rest.size() : end + 1;
        }
    }

private:
    /// Whether a last line lacks only its line end.
    bool isWhole(std::string_view line) {
        return (line.ends_with('}') || line.ends_with(']')) && parser_.parse(line).has_value();
    }

    void readLine(std::string_view line, std::int64_t number) {
        const std::optional<std::size_t> first = afterFiller(line, 0);
        if (!first) {
            return;
        }
        if (const auto value = parser_.parse(line.substr(*first))) {
            take(*value, line.substr(*first), number);
            return;
        }
        // Logs that were joined lack the line end between them, and so does a record that a kill cut short.
        bool reported = false;
        for (auto start = first; start;) {
            const std::optional<std::size_t> end = endOfValue(line, *start);
            const std::string_view piece = line.substr(*start, end.value_or(line.size()) - *start);
            if (const auto value = end ? parser_.parse(piece) : std::nullopt; value && readerOf(*value) != nullptr) {
                take(*value, piece, number);
                start = afterFiller(line, *end);
                continue;
            }
            if (reported) {
                return;
            }
            reported = true;
            log_.problems.addDamage(number,
                                    !end && piece.starts_with('{') ? "the record is cut short" : whyNotJson(piece));
            const std::size_t next = std::min(line.find("{\"input\"", *start + 1), line.find("{\"i\": [", *start + 1));
            start = next == npos ? std::nullopt : std::optional(next);
        }
    }

    RecordReader* readerOf(JsonValue value) const {
        const auto found =
            std::ranges::find_if(readers_, [&](const auto& reader) { return reader->recognises(value); });
        return found == readers_.end() ? nullptr : found->get();
    }

    void take(JsonValue value, std::string_view text, std::int64_t number) {
        if (RecordReader* reader = readerOf(value)) {
            log_.recognised = true;
            reader->take(value, text, number);
        } else {
            log_.problems.addDamage(number, "it is not a tuner's record");
        }
    }

    OpenLog& log_;
    JsonParser parser_;
    std::vector<std::unique_ptr<RecordReader>> readers_;
    bool skipping_ = false;
};

} // namespace

std::unique_ptr<LogLayout> lineLayout(OpenLog& log) {
    return std::make_unique<LineLayout>(log);
}

} // namespace tw
