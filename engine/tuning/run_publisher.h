#pragma once

#include "engine/study/study_writer.h"
#include "engine/tuning/steering/progress.h"

// The tuner's side of live_run.h.
namespace tw {

/// Keeps a killed run from being taken for the one that this tuner is about to start.
void disownKilledRuns(StudyWriter& study);

/// Stores the progress and the spans, and adds the estimate to its history if it has moved.
void publishRun(StudyWriter& study, const Run& run, const Progress& progress, const std::vector<WorkerSpan>& spans);

/// Merges the write-ahead log into the study's file. SQLite does so itself only if nobody is following the run, and
/// a copy of the file alone would lack the run.
void mergeLog(StudyWriter& study);

} // namespace tw
