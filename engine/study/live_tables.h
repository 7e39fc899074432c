#pragma once

#include "engine/results/estimate.h"
#include "engine/study/study_writer.h"
#include "engine/trial/worker_span.h"

#include <functional>

namespace tw {

// The tables through which any process follows a run and steers it.

struct PublishedRun {
    /// The study's latest, if it has any of its own.
    std::optional<Run> run;
    /// Unix time; zero if the run has published nothing.
    double updatedAt = 0;
    /// As JSON.
    std::string progress;
};

PublishedRun lastPublished(const Study& study);

/// Also updates the run, and adds the estimate to its history, if it has moved.
void publishRun(StudyWriter& study, const Run& run, const std::string& progress, const std::vector<WorkerSpan>& spans,
                const std::optional<Estimate>& estimate);

/// Oldest first. The study keeps the latest few thousand.
std::vector<WorkerSpan> workerSpans(const Study& study, std::int64_t afterId = 0);

/// Keeps a killed run from being taken for the one that this tuner is about to start.
void disownKilledRuns(StudyWriter& study);

/// Merges the write-ahead log into the study's file. SQLite does so itself only if nobody is following the run, and
/// a copy of the file alone would lack the run.
void mergeLog(StudyWriter& study);

/// A sender adds one, and the run writes its answer beside it.
struct ControlRow {
    std::string action;
    std::string task;
    std::string value;
};

/// Returns the control's number.
std::int64_t postControl(const Study& study, std::int64_t run, const ControlRow& control);

/// Nothing until the run has read it; then empty, or the reason why it was refused.
std::optional<std::string> answerTo(const Study& study, std::int64_t control);

/// Sees to it that no run takes the control. False if one already has.
bool withdrawControl(const Study& study, std::int64_t control);

/// Hands the run's unanswered controls to `take` in order. It refuses one by throwing InputError.
void answerControls(StudyWriter& study, std::int64_t run, const std::function<void(const ControlRow&)>& take);

} // namespace tw
