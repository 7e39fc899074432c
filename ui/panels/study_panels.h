#pragma once

namespace tw::ui {

class Workbench;

/// The tasks, the plots that follow a run, and the table of trials.
void installStudyPanels(Workbench& bench);

} // namespace tw::ui
