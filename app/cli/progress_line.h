#pragma once

#include "engine/tuning/steering/progress.h"

#include <QElapsedTimer>

#include <chrono>

namespace tw::cli {

/// The unit is that of the task in hand. The short form fits a terminal of 80 columns.
std::string progressLine(const Progress& progress, const Unit& unit, bool roomy);

/// How work stands, on standard error: one line that rewrites itself on a terminal, otherwise a line now and then.
class StatusLine {
public:
    explicit StatusLine(std::chrono::milliseconds intervalInLogs);

    /// `shortForm` serves where the line is wider than the terminal.
    void update(std::string line, const std::string& shortForm, bool atOnce);

    /// Makes room for other text.
    void clear();

    /// Leaves the latest state on a line of its own.
    void finish();

private:
    void show();

    bool terminal_;
    std::chrono::milliseconds interval_;
    std::string latest_, shown_;
    QElapsedTimer sinceShown_;
};

} // namespace tw::cli
