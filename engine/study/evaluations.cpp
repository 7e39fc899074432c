#include "engine/study/evaluations.h"

#include "engine/base/error.h"
#include "engine/study/database.h"
#include "engine/study/schema.h"
#include "engine/study/study_file.h"

namespace tw {
namespace {

void insertEvaluation(const Database& database, const Evaluation& evaluation) {
    database.execute("INSERT OR IGNORE INTO evaluations (run_id, made_at, result) VALUES (?, ?, ?)", evaluation.run,
                     evaluation.madeAt, jsonText(jsonOf(evaluation)));
}

} // namespace

std::vector<Evaluation> evaluationsOf(const Study& study) {
    std::int64_t last = 0;
    return newEvaluations(study, last);
}

std::vector<Evaluation> newEvaluations(const Study& study, std::int64_t& last) {
    std::vector<Evaluation> all;
    Statement rows =
        study.database().query("SELECT id, run_id, result FROM evaluations WHERE id > ? ORDER BY id", last);
    while (rows.next()) {
        std::optional<std::int64_t> run;
        rows.readInto(last, run);
        if (std::optional<Evaluation> evaluation = evaluationFrom(shallowJson(rows.read<std::string>()))) {
            all.emplace_back(std::move(*evaluation)).run = run;
        }
    }
    return all;
}

void addEvaluation(StudyWriter& study, const Evaluation& evaluation) {
    insertEvaluation(study.database(), evaluation);
}

void addEvaluation(const Study& study, const Evaluation& evaluation) {
    // An upgrade would lock that tuner's program out of its own study.
    if (study.isBeingTuned() && (study.isCopy() || schemaVersionOf(study.database()) < studySchemaVersion)) {
        throw InputError("study_in_use", "An older Tunewright is tuning it; evaluate again when that run has ended.");
    }
    insertEvaluation(*openForWriting(study.path()), evaluation);
}

} // namespace tw
