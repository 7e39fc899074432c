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

/// As measured, for a kernel whose FLOP count is not known.
std::string speedsText(const Progress& progress, const Unit& unit) {
    if (unit == unit.measured()) {
        return concat(measuredText(unit, progress.currentSeconds), "/", measuredText(unit, progress.bestSeconds));
    }
    return concat(gflopsText(unit, progress.currentSeconds, 1), "/", gflopsText(unit, progress.bestSeconds, 1),
                  " GFLOPS");
}

} // namespace

std::string progressLine(const Progress& progress, const Unit& unit, bool roomy) {
    const char* gap = roomy ? " | " : "  ";
    if (!progress.stage.empty()) {
        return concat(progress.activity == Activity::Paused ? "[Paused] " : "[Precisions] ", progress.stage, gap,
                      clockText(progress.elapsedSeconds), " elapsed");
    }
    const char* activity = progress.activity == Activity::Verifying        ? "Verify"
                           : progress.activity == Activity::TimingModel    ? "Model"
                           : progress.activity == Activity::WaitingForTurn ? "Wait"
                           : progress.activity == Activity::Paused         ? "Paused"
                           : progress.activity == Activity::WaitingForRoom ? "Disk full"
                           : progress.activity == Activity::WaitingForSave ? "Waiting for a save"
                                                                           : "Task";
    std::string line = concat("[", activity, " ", progress.taskIndex + 1, "/", progress.tasks.size(), "] ");
    line += concat(roomy ? "Current/Best: " : "", speedsText(progress, unit), gap);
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

StatusLine::StatusLine(std::chrono::milliseconds intervalInLogs)
    : terminal_(isTerminal(stderr)), interval_(terminal_ ? std::chrono::milliseconds(100) : intervalInLogs) {
    sinceShown_.start();
}

void StatusLine::update(std::string line, const std::string& shortForm, bool atOnce) {
    latest_ = std::move(line);
    if (terminal_) {
        // A line that wraps cannot be rewritten.
        const auto width = static_cast<std::size_t>(std::max(terminalWidth(), 2) - 1);
        latest_ = (latest_.size() > width ? shortForm : latest_).substr(0, width);
        latest_.resize(std::max(latest_.size(), std::min(shown_.size(), width)), ' ');
    }
    if (atOnce || sinceShown_.hasExpired(interval_.count())) {
        show();
    }
}

void StatusLine::show() {
    if (latest_ != shown_) {
        shown_ = latest_;
        printAside(terminal_ ? "\r" + shown_ : shown_ + "\n");
        sinceShown_.start();
    }
}

void StatusLine::clear() {
    if (terminal_ && !shown_.empty()) {
        printAside(concat("\r", std::string(std::exchange(shown_, {}).size(), ' '), "\r"));
    }
}

void StatusLine::finish() {
    show();
    printAside(terminal_ && !shown_.empty() ? "\n" : "");
}

} // namespace tw::cli
