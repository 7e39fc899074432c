#pragma once

#include "engine/actions/runs/run_table.h"

#include <QString>

class QWidget;

// The table of runs, and its dialogs.
namespace tw::ui {

class StudyController;
class Workbench;

QWidget* makeRunsPanel(Workbench& bench);

/// Calls `saved` once the study has what the user changed.
void askForRunNote(StudyController* controller, QWidget* parent, const RunRow& row, std::function<void()> saved);

/// Starts with the run and the one before it, and lets the user choose any two.
void showRunDifference(StudyController* controller, QWidget* parent, const std::vector<RunRow>& rows,
                       const RunRow& row);

/// Such as "Run 3, packed B".
QString runTitle(const RunRow& row);

} // namespace tw::ui
