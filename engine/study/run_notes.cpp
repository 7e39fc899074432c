#include "engine/study/run_notes.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/database.h"
#include "engine/study/schema.h"
#include "engine/study/study_file.h"

#include <utility>

namespace tw {

std::map<std::int64_t, RunNote> runNotes(const Study& study) {
    std::map<std::int64_t, RunNote> notes;
    for (Statement rows = study.database().query("SELECT run_id, field = 'name', text FROM run_notes"); rows.next();) {
        RunNote& note = notes[rows.read<std::int64_t>()];
        std::string& text = rows.read<bool>() ? note.name : note.note;
        rows.readInto(text);
    }
    return notes;
}

void setRunNote(const Study& study, std::int64_t run, const std::optional<std::string>& name,
                const std::optional<std::string>& note) {
    if (!study.database().value<int>("SELECT 1 FROM runs WHERE id = ?", run)) {
        refuseUnknownRun(run);
    }
    // An upgrade would lock that tuner's program out of its own study.
    if (study.isBeingTuned() && (study.isCopy() || schemaVersionOf(study.database()) < studySchemaVersion)) {
        throw InputError("study_in_use", "An older Tunewright is tuning this study, and its format has no place for "
                                         "names or notes; try again when that run has ended.");
    }
    const std::unique_ptr<Database> database = openForWriting(study.path());
    Transaction transaction(*database, Transaction::Kind::Write);
    for (const auto& [field, text] : {std::pair("name", &name), std::pair("note", &note)}) {
        if (*text) {
            // An edit must come after the text that it replaces, even if that is from a machine whose clock is ahead.
            database->execute("INSERT INTO run_notes (run_id, field, text, edited_at) VALUES (?, ?, ?, ?) "
                              "ON CONFLICT DO UPDATE SET text = excluded.text, "
                              "edited_at = max(excluded.edited_at, edited_at + 0.001)",
                              run, field, trimmed(**text), unixTimeNow());
        }
    }
    transaction.commit();
}

void mergeRunNotes(const Study& source, const Study& into, const std::function<std::int64_t(std::int64_t)>& ownRun) {
    Statement rows =
        source.database().query("SELECT run_id, field, text, edited_at FROM run_notes JOIN runs ON id = run_id");
    while (rows.next()) {
        std::int64_t run = 0;
        std::string field, text;
        double editedAt = 0;
        rows.readInto(run, field, text, editedAt);
        into.database().execute("INSERT INTO run_notes (run_id, field, text, edited_at) VALUES (?, ?, ?, ?) "
                                "ON CONFLICT DO UPDATE SET text = excluded.text, edited_at = excluded.edited_at "
                                "WHERE (excluded.edited_at, excluded.text) > (edited_at, text)",
                                ownRun(run), field, text, editedAt);
    }
}

std::map<std::int64_t, RunCounts> runCounts(const Study& study) {
    std::map<std::int64_t, RunCounts> counts;
    for (Statement rows = study.database().query("SELECT run_id, status != 'ok' FROM trials"); rows.next();) {
        RunCounts& own = counts[rows.read<std::int64_t>()];
        ++own.trials;
        own.failures += rows.read<std::int64_t>();
    }
    return counts;
}

void refuseUnknownRun(std::int64_t run) {
    throw InputError("unknown_run",
                     {"The study has no run ", run, "; ", Remedy{Remedy::Listing, {"runs"}}, " lists them."});
}

} // namespace tw
