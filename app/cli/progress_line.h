#pragma once

#include "engine/tuning/steering/progress.h"

#include <QElapsedTimer>

namespace tw::cli {

/// A run's progress on standard error: one line that rewrites itself on a terminal, otherwise a line now and then.
class ProgressLine {
public:
    ProgressLine();

    void update(const Progress& progress);

    /// Makes room for other text.
    void clear();

    /// Leaves the latest state on a line of its own.
    void finish();

private:
    void show();

    bool terminal_;
    bool isShown_ = false;
    std::optional<Progress> latest_;
    QElapsedTimer sinceShown_;
    std::size_t shownWidth_ = 0;
};

} // namespace tw::cli
