#pragma once

#include "engine/study/study_writer.h"

// What a study holds of other tuners' logs, apart from their trials.
namespace tw {

struct ImportedTask {
    Task task;
    /// Ours that computes the same, if there is one.
    std::optional<Operator> counterpart;
};

/// The run for a log's records under these conditions. A log that has grown carries on its earlier one.
Run runOfLog(StudyWriter& study, const std::filesystem::path& log, const RunConditions& conditions);

/// Adds it to the run's workload, unless it is there.
void addImportedTask(StudyWriter& study, const Run& run, const ImportedTask& imported);
std::vector<ImportedTask> importedTasks(const Study& study);

/// Keeps the text that a trial was read from, in place of that of the trial that it outdid.
void keepImportedLine(StudyWriter& study, std::int64_t trial, std::string_view line, std::int64_t outdone = 0);
std::map<std::int64_t, std::string> importedLines(const Study& study);

} // namespace tw
