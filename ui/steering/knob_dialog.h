#pragma once

class QWidget;

namespace tw::ui {

class StudyController;

enum class KnobPurpose { Try, Pin };

/// A task's knobs, to try a config of one's own or to pin some and search the rest. A config to try starts from
/// `trial`, which may be Selection::none.
void askForKnobs(StudyController* controller, KnobPurpose purpose, int task, int trial, QWidget* parent);

} // namespace tw::ui
