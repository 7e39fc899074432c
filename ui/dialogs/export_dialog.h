#pragma once

#include <cstdint>
#include <optional>

class QWidget;

namespace tw::ui {

class StudyController;

enum class ExportOf { Winners, SelectedTrial };

/// Writes a library, a table or a report, and says what it wrote. `mix` is the number of the one to offer first.
void askToExport(StudyController* controller, QWidget* parent, ExportOf first = ExportOf::Winners,
                 std::optional<std::int64_t> mix = {});

} // namespace tw::ui
