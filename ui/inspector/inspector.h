#pragma once

namespace tw::ui {

class StudyPage;

/// Opens the user's editor where the selected trial failed, or else at the start of its source.
void openFailureInEditor(StudyPage* page);

} // namespace tw::ui
