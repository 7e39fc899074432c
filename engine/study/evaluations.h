#pragma once

#include "engine/results/evaluation.h"
#include "engine/study/study_writer.h"

namespace tw {

/// In the order in which they were added. Those that cannot be read are left out.
std::vector<Evaluation> evaluationsOf(const Study& study);
/// Only those after the row `last`, which it then moves on.
std::vector<Evaluation> newEvaluations(const Study& study, std::int64_t& last);

/// One that the study has already is not added again.
void addEvaluation(StudyWriter& study, const Evaluation& evaluation);
/// This works beside a tuner. An older study is upgraded first. Throws Error if the file cannot be written.
void addEvaluation(const Study& study, const Evaluation& evaluation);

} // namespace tw
