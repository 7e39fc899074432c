#include "app/cli/progress_line.h"

#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"

#include <cmath>

namespace tw::cli {
namespace {

std::string clockText(double seconds) {
    const std::int64_t whole = std::llround(std::min(seconds, 1e9));
    const auto twoDigits = [](std::int64_t value) { return concat(value / 10, value % 10); };
    const std::string minutes =
        whole < 3600 ? concat(whole / 60) : concat(whole / 3600, ":", twoDigits(whole / 60 % 60));
    return concat(minutes, ":", twoDigits(whole % 60));
}

/// As times, for a kernel whose FLOP count is not known.
std::string speedsText(const Progress& progress) {
    if (progress.bestSeconds && !progress.bestGflops) {
        return concat(timeText(progress.currentSeconds), "/", timeText(progress.bestSeconds));
    }
    return concat(fixedText(progress.currentGflops, 1), "/", fixedText(progress.bestGflops, 1), " GFLOPS");
}

/// The short form fits a terminal of 80 columns.
std::string lineOf(const Progress& progress, bool roomy) {
    const char* gap = roomy ? " | " : "  ";
    const char* activity = progress.activity == Activity::Verifying        ? "Verify"
                           : progress.activity == Activity::WaitingForTurn ? "Wait"
                           : progress.activity == Activity::Paused         ? "Paused"
                           : progress.activity == Activity::WaitingForRoom ? "Disk full"
                                                                           : "Task";
    std::string line = concat("[", activity, " ", progress.taskIndex + 1, "/", progress.tasks.size(), "] ");
    line += concat(roomy ? "Current/Best: " : "", speedsText(progress), gap);
    line += concat(progress.trialLimit() ? concat(progress.trials, "/", *progress.trialLimit(), " trials")
                                         : countText(progress.trials, "trial"),
                   ", ", progress.failures, " failed", gap);
    line += concat(clockText(progress.elapsedSeconds), roomy ? " elapsed, " : ", ",
                   progress.secondsLeft ? clockText(*progress.secondsLeft) : "?", " left");
    if (roomy && progress.tasks.size() > 1 && progress.estimatedSeconds) {
        line += concat(gap, "estimated total ", timeText(progress.estimatedSeconds));
    }
    return line;
}

} // namespace

ProgressLine::ProgressLine() : terminal_(isTerminal(stderr)) {}

void ProgressLine::update(const Progress& progress) {
    latest_ = progress;
    isShown_ = false;
    if (!sinceShown_.isValid() || sinceShown_.hasExpired(terminal_ ? 100 : 5000)) {
        show();
    }
}

void ProgressLine::show() {
    std::string line = lineOf(*latest_, true);
    if (terminal_) {
        // A line that wraps cannot be rewritten.
        const auto width = static_cast<std::size_t>(std::max(terminalWidth(), 2) - 1);
        line = (line.size() > width ? lineOf(*latest_, false) : line).substr(0, width);
        line.resize(std::max(line.size(), std::min(shownWidth_, width)), ' ');
        shownWidth_ = line.size();
    }
    printAside(terminal_ ? "\r" + line : line + "\n");
    isShown_ = true;
    sinceShown_.start();
}

void ProgressLine::clear() {
    if (shownWidth_ > 0) {
        printAside(concat("\r", std::string(std::exchange(shownWidth_, 0), ' '), "\r"));
        isShown_ = false;
    }
}

void ProgressLine::finish() {
    if (latest_ && !isShown_) {
        show();
    }
    if (std::exchange(shownWidth_, 0) > 0) {
        printAside("\n");
    }
}

} // namespace tw::cli
