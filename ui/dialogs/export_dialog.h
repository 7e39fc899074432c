#pragma once

class QWidget;

namespace tw::ui {

class StudyController;

/// Writes a library, a table or a report, and says what it wrote.
void askToExport(StudyController* controller, QWidget* parent);

} // namespace tw::ui
