#include "engine/toolchains/programs/transcript.h"

#include "engine/trial/messages/announcements.h"

#include <algorithm>
#include <utility>

namespace tw {
namespace {

constexpr std::size_t mostHeldBytes = std::size_t{1} << 20;

} // namespace

void Transcript::add(std::string_view printed) {
    constexpr std::size_t mostAnnounced = 4096;
    constexpr double secondsBetweenAnnouncing = 0.1;
    log_.append(printed);
    unannounced_ += printed.substr(printed.size() - std::min(printed.size(), mostAnnounced));
    unannounced_.erase(0, unannounced_.size() - std::min(unannounced_.size(), mostAnnounced));
    if (!unannounced_.empty() && awakeSeconds() - announcedAt_ >= secondsBetweenAnnouncing) {
        announcePrinted(std::exchange(unannounced_, {}));
        announcedAt_ = awakeSeconds();
    }
}

void LineCutter::add(std::string_view bytes, const Taker& take) {
    while (!bytes.empty()) {
        const std::size_t length =
            std::min(std::min(bytes.find('\n'), bytes.size() - 1) + 1, mostHeldBytes - partial_.size());
        partial_ += bytes.substr(0, length);
        bytes.remove_prefix(length);
        if (partial_.ends_with('\n') || partial_.size() == mostHeldBytes) {
            finish(take);
        }
    }
}

void LineCutter::finish(const Taker& take) {
    if (!partial_.empty()) {
        take(partial_);
        partial_.clear();
    }
}

QRegularExpression scorePattern(const std::string& pattern) {
    return QRegularExpression("(*ANYCRLF)" + QString::fromStdString(pattern), QRegularExpression::MultilineOption);
}

void ScoreFinder::add(std::string_view bytes) {
    // Searched twice, so that a match of several lines is not cut in two.
    constexpr std::size_t overlap = 4096;
    unsearched_ += bytes;
    if (unsearched_.size() > mostHeldBytes) {
        search();
        const std::size_t from = unsearched_.size() - overlap;
        const std::size_t lineEnd = unsearched_.rfind('\n', from);
        unsearched_.erase(0, lineEnd != std::string::npos && from - lineEnd < overlap ? lineEnd + 1 : from);
    }
}

std::optional<std::string> ScoreFinder::finish() {
    search();
    return found_;
}

void ScoreFinder::search() {
    const QString text = QString::fromStdString(unsearched_);
    for (const QRegularExpressionMatch& match : pattern_.globalMatch(text)) {
        found_ = match.captured(std::min(pattern_.captureCount(), 1)).trimmed().toStdString();
    }
}

} // namespace tw
