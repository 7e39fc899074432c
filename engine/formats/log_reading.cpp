#include "engine/formats/log_reading.h"

#include "engine/task/text.h"

#include <algorithm>
#include <cmath>
#include <istream>

namespace tw {
namespace {

/// Reading from a stream is how the JSON library stops at the end of a value, and how we learn where that was.
class ViewBuffer : public std::streambuf {
public:
    explicit ViewBuffer(std::string_view text) {
        char* const begin = const_cast<char*>(text.data());
        setg(begin, begin, begin + text.size());
    }
    std::size_t consumed() const { return static_cast<std::size_t>(gptr() - eback()); }
};

/// Printing a value recurses, so its depth has to be bounded.
bool isDeeperThan(const nlohmann::json& value, int depth) {
    return value.is_structured() && (depth == 0 || std::any_of(value.begin(), value.end(), [&](const auto& item) {
                                         return isDeeperThan(item, depth - 1);
                                     }));
}

} // namespace

nlohmann::json readJson(std::string_view text, std::size_t& position) {
    constexpr int deepest = 64;
    ViewBuffer buffer(text.substr(position));
    std::istream stream(&buffer);
    nlohmann::json value;
    try {
        stream >> value;
    } catch (const nlohmann::json::exception&) {
        throw DamagedRecord(stream.eof() ? "the record is cut short" : "it is not valid JSON");
    }
    if (isDeeperThan(value, deepest)) {
        throw DamagedRecord("it is nested too deeply");
    }
    // A number is known to have ended only once the next character is read.
    position += buffer.consumed() - (value.is_number() && !stream.eof() ? 1 : 0);
    return value;
}

void skipFiller(std::string_view text, std::size_t& position) {
    // The last two are what a crash and DOS leave at the end of a file.
    constexpr std::string_view filler(" \t\n,\0\x1a", 6);
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    while ((position = std::min(text.find_first_not_of(filler, position), text.size())) < text.size()) {
        if (text[position] == '#' || text.substr(position).starts_with("//")) {
            position = text.find('\n', position);
        } else if (text.substr(position).starts_with(byteOrderMark)) {
            position += byteOrderMark.size();
        } else {
            return;
        }
    }
}

std::int64_t LineCounter::lineAt(std::size_t position) {
    if (position < position_) {
        *this = LineCounter(text_);
    }
    const std::string_view passed = text_.substr(position_, position - position_);
    line_ += std::count(passed.begin(), passed.end(), '\n');
    position_ = position;
    return line_;
}

KnobValue knobValueOf(const nlohmann::json& value) {
    constexpr double largestExact = 0x1p53;
    if (value.is_boolean()) {
        return std::int64_t{value.get<bool>() ? 1 : 0};
    }
    if (value.is_number()) {
        const auto number = value.get<double>();
        if (std::abs(number) <= largestExact && std::floor(number) == number) {
            return static_cast<std::int64_t>(number);
        }
        if (value.is_number_float()) {
            return number;
        }
    }
    return value.is_string() ? value.get<std::string>() : value.dump();
}

LogTask logTask(std::string name, const nlohmann::json& arguments, std::string target) {
    constexpr std::size_t longestStem = 40;
    constexpr std::size_t hashDigits = 8;
    LogTask task{.name = std::move(name), .arguments = arguments.dump(), .target = std::move(target)};
    for (const char letter : task.name.substr(0, longestStem)) {
        const char lower = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        task.id += (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') ? lower : '_';
    }
    task.id += "_" + shortHash(concat(task.name, "\n", task.arguments, "\n", task.target)).substr(0, hashDigits);
    return task;
}

} // namespace tw
