#pragma once

class QWidget;

namespace tw::ui {

class StudyController;

enum class ExportOf { Winners, SelectedTrial };

/// Writes a library, a table or a report, and says what it wrote.
void askToExport(StudyController* controller, QWidget* parent, ExportOf first = ExportOf::Winners);

} // namespace tw::ui
