#include "engine/compiler/llvm/kernels/outline.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw {

Outline::Block::Block(Outline& outline, bool shown, const std::string& subject, const std::string& details)
    : outline_(outline), depth_(outline.path_.size()) {
    if (shown) {
        outline.line(subject, details);
        outline.path_.push_back(subject);
    }
}

void Outline::line(const std::string& subject, const std::string& details) {
    std::vector<std::string> path = path_;
    path.push_back(subject);
    auto place = std::ranges::find(lines_, path, &Line::path);
    if (place == lines_.end()) {
        place = std::find_if(lines_.begin() + static_cast<std::ptrdiff_t>(next_), lines_.end(),
                             [&](const Line& line) { return line.path.size() <= path.size(); });
        place = lines_.insert(place, {path, details});
    }
    next_ = static_cast<std::size_t>(place - lines_.begin()) + 1;
}

Outline::Block Outline::loop(const std::string& index, std::int64_t turns, const std::string& remark) {
    return {*this, turns > 1, "for " + index, concat(" in 0..", turns, remark.empty() ? ":" : ":  # ", remark)};
}

std::string Outline::text() const {
    std::string text;
    for (const Line& line : lines_) {
        text += concat(std::string(2 * (line.path.size() - 1), ' '), line.path.back(), line.details, '\n');
    }
    return text;
}

} // namespace tw
