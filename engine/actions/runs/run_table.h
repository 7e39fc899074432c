#pragma once

#include "engine/study/run_notes.h"

namespace tw {

/// A run, as the table of runs shows it.
struct RunRow {
    /// A task's leader under the run's conditions when the run ended. An earlier run may have found it.
    struct Result {
        Task task;
        Lead lead;
    };

    Run run;
    RunNote written;
    RunCounts counts;
    /// As nameOf(RunState), or "interrupted" for one whose tuner was killed, or "imported".
    std::string state;
    /// The run before it, passing over imported ones; zero if there is none.
    std::int64_t previous = 0;
    /// Since that run, such as "the source changed" or "tuner: random → grid".
    std::vector<std::string> changes;
    std::vector<Result> results;
    /// Such as "41.2 µs, 1.31x ± 0.02".
    std::string verdict;
};

/// The oldest first. It reads nothing but the study.
std::vector<RunRow> runTable(const Study& study);

/// The row's changes on one line, and whose budget it carries on.
std::string changesText(const RunRow& row);

} // namespace tw
