// Logs with one record on each line. Every line tells its own format, since people join their logs.
#include "engine/base/text.h"
#include "engine/interchange/log_layouts.h"
#include "engine/interchange/log_reading.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

class LineLayout : public LogLayout {
public:
    LineLayout(const std::filesystem::path& path, LogListener& listener)
        : listener_(listener), formats_{autoTvmFormat(), autoSchedulerFormat(), metaScheduleFormat(path)} {
        for (const auto& format : formats_) {
            format->notify = [this](const std::string& notice) { listener_.onNotice(notice); };
        }
    }

    void walk(LogText& text) override {
        while (text.position < text.buffer.size()) {
            const std::string_view rest = std::string_view(text.buffer).substr(text.position);
            const std::size_t end = rest.find('\n');
            const std::string_view line = rest.substr(0, end);
            const std::int64_t number = text.lineAt(text.position);
            if (skipping_ || line.size() > longestRecord) {
                if (!skipping_) {
                    listener_.onDamage({number, "it is longer than any record"});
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

    bool isRecognised() const override { return recognised_; }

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
            if (const auto value = end ? parser_.parse(piece) : std::nullopt; value && formatOf(*value) != nullptr) {
                take(*value, piece, number);
                start = afterFiller(line, *end);
                continue;
            }
            if (reported) {
                return;
            }
            reported = true;
            listener_.onDamage(
                {number, !end && piece.starts_with('{') ? "the record is cut short" : "it is not valid JSON"});
            const std::size_t next = std::min(line.find("{\"input\"", *start + 1), line.find("{\"i\": [", *start + 1));
            start = next == npos ? std::nullopt : std::optional(next);
        }
    }

    LineFormat* formatOf(JsonValue value) const {
        const auto found = std::find_if(formats_.begin(), formats_.end(),
                                        [&](const auto& format) { return format->recognises(value); });
        return found == formats_.end() ? nullptr : found->get();
    }

    void take(JsonValue value, std::string_view text, std::int64_t number) {
        LineFormat* const format = formatOf(value);
        if (format == nullptr) {
            listener_.onDamage({number, "it is not a tuner's record"});
            return;
        }
        recognised_ = true;
        LogRecord record{number};
        const LogTask* task = nullptr;
        const auto read = [&] {
            task = &format->read(value, text, record.trial);
            requireFewKnobs(record.trial.config.size());
        };
        if (const auto damage = damageFrom(read)) {
            listener_.onDamage({number, *damage});
        } else {
            listener_.onRecord(*task, record, trimmed(text));
        }
    }

    LogListener& listener_;
    JsonParser parser_;
    std::array<std::unique_ptr<LineFormat>, 3> formats_;
    bool recognised_ = false;
    bool skipping_ = false;
};

} // namespace

std::unique_ptr<LogLayout> lineLayout(const std::filesystem::path& path, LogListener& listener) {
    return std::make_unique<LineLayout>(path, listener);
}

} // namespace tw
