#pragma once

#include "engine/study/study.h"

#include <map>

// What a table of runs needs from the study, beyond the runs themselves.
namespace tw {

struct RunNote {
    std::string name;
    std::string note;
};

/// By run.
std::map<std::int64_t, RunNote> runNotes(const Study& study);

/// Sets what is given, and leaves the other as it is. It needs no StudyWriter, so it works beside a tuner. An older
/// study is upgraded first. Throws InputError for an unknown run, and Error if the file cannot be written.
void setRunNote(const Study& study, std::int64_t run, const std::optional<std::string>& name,
                const std::optional<std::string>& note);

/// Takes each name and note that was edited later in the source. `ownRun` translates the source's ids.
void mergeRunNotes(const Study& source, const Study& into, const std::function<std::int64_t(std::int64_t)>& ownRun);

struct RunCounts {
    std::int64_t trials = 0;
    std::int64_t failures = 0;
};

/// By run. It goes through all trials.
std::map<std::int64_t, RunCounts> runCounts(const Study& study);

[[noreturn]] void refuseUnknownRun(std::int64_t run);

} // namespace tw
