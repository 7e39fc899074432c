#pragma once

class QWidget;

namespace tw::ui {

class Selection;
class StudyData;

/// The tasks' times end to end, with the baselines above and the best kernels below. A click selects a task.
QWidget* makeShareBars(const StudyData* data, Selection* selection);

} // namespace tw::ui
