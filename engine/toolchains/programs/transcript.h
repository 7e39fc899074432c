#pragma once

#include "engine/base/platform/child_process.h"
#include "engine/base/platform/clock.h"
#include "engine/trial/messages/bounded_log.h"

#include <QRegularExpression>

#include <functional>
#include <optional>

// Following what a command prints, in memory that does not grow with it.
namespace tw {

/// The log of one job. While the job lasts, the parent hears the latest of it a few times a second.
class Transcript {
public:
    /// Call it also when nothing was printed.
    void add(std::string_view printed);
    std::string take() { return log_.take(); }

private:
    BoundedLog log_;
    std::string unannounced_;
    double announcedAt_ = awakeSeconds();
};

/// Hands on whole lines, with their ends. One of over a megabyte comes in pieces.
class LineCutter {
public:
    using Taker = std::function<void(std::string_view line)>;

    void add(std::string_view bytes, const Taker& take);
    /// Hands on a last line that has no end.
    void finish(const Taker& take);

private:
    std::string partial_;
};

/// "^" and "$" match at each line.
QRegularExpression scorePattern(const std::string& pattern);

/// Finds the last match in one stream.
class ScoreFinder {
public:
    explicit ScoreFinder(QRegularExpression pattern) : pattern_(std::move(pattern)) {}

    void add(std::string_view bytes);
    /// What the pattern's first group, or else all of it, matched.
    std::optional<std::string> finish();

private:
    void search();

    QRegularExpression pattern_;
    std::string unsearched_;
    std::optional<std::string> found_;
};

} // namespace tw
