#include "engine/tuning/control_table.h"

#include "engine/base/error.h"
#include "engine/study/columns.h"
#include "engine/study/database.h"
#include "engine/study/study_file.h"

namespace tw {
namespace {

struct Row {
    std::int64_t id = 0;
    std::vector<std::string> words;
};

std::vector<Row> unanswered(const Database& database, std::int64_t run) {
    std::vector<Row> all;
    Statement rows = database.query(
        "SELECT id, action, task_id, value FROM controls WHERE run_id = ? AND refusal IS NULL ORDER BY id", run);
    while (rows.next()) {
        Row& row = all.emplace_back(Row{0, std::vector<std::string>(3)});
        rows.readInto(row.id, row.words[0], row.words[1], row.words[2]);
        std::erase(row.words, "");
    }
    return all;
}

} // namespace

std::int64_t postControl(const Study& study, std::int64_t run, const Control& control) {
    const std::vector<std::string> words = wordsOf(control);
    const std::string task = namesTask(control.action) ? control.task : "";
    const std::string value = words.size() > (namesTask(control.action) ? 2U : 1U) ? words.back() : "";
    return openForWriting(study.path())
        ->insert("INSERT INTO controls (run_id, action, task_id, value, created_at) VALUES (?, ?, ?, ?, ?)", run,
                 words.front(), task, value, unixTimeNow());
}

std::optional<std::string> answerTo(const Study& study, std::int64_t control) {
    return study.database().value<std::string>("SELECT refusal FROM controls WHERE id = ?", control);
}

bool withdrawControl(const Study& study, std::int64_t control) {
    const std::unique_ptr<Database> database = openForWriting(study.path());
    Transaction transaction(*database, Transaction::Kind::Write);
    if (database->value<std::string>("SELECT refusal FROM controls WHERE id = ?", control)) {
        return false;
    }
    database->execute("UPDATE controls SET refusal = 'Withdrawn.' WHERE id = ?", control);
    transaction.commit();
    return true;
}

void answerControls(StudyWriter& study, std::int64_t run, const std::function<void(const Control&)>& take) {
    const Database& database = study.database();
    if (unanswered(database, run).empty()) {
        return;
    }
    // They are read again under the lock, since a sender may have given up in the meantime.
    Transaction transaction(database, Transaction::Kind::Write);
    for (const Row& row : unanswered(database, run)) {
        std::string refusal;
        try {
            take(parseControl(row.words));
        } catch (const InputError& error) {
            refusal = error.what();
        }
        database.execute("UPDATE controls SET refusal = ? WHERE id = ?", refusal, row.id);
    }
    transaction.commit();
}

} // namespace tw
