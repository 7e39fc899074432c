#pragma once

#include <cstdint>
#include <functional>

class QWidget;

namespace tw::ui {

class RerunLine;

/// A row for each trial that the line has rerun, which says what became of it. It is hidden while there is none.
QWidget* makeRerunTable(RerunLine* line, std::function<void(std::int64_t trial)> picked);

} // namespace tw::ui
