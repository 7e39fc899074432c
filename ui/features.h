#pragma once

// Each adds its panels and commands to the window.
namespace tw::ui {

class Workbench;

/// The Run menu.
void installRunCommands(Workbench& bench);
/// The commands that copy or export the selected trial.
void installExportCommands(Workbench& bench);
/// The tasks, the plots that follow a run, and the table of trials.
void installStudyPanels(Workbench& bench);
/// Lets the window open a C or C++ source, and edit a kernel file.
void installKernelForm(Workbench& bench);
void installInspector(Workbench& bench);
void installFailures(Workbench& bench);
/// Also the commands that export a study and save a plot.
void installAnalysis(Workbench& bench);
void installEvaluation(Workbench& bench);
/// The plot and the tables of a model's mixes of precisions.
void installPrecision(Workbench& bench);
/// Lets the window open, follow and merge other tuners' logs.
void installImporting(Workbench& bench);
/// A command that opens the panel in a window of its own, and a tab for studies that were timed on a device.
void installDevices(Workbench& bench);
/// Tells a user who is in another program that the run has ended, and how.
void installRunNotifier(Workbench& bench);
/// The manual, under Help and on F1.
void installManual(Workbench& bench);
/// Help > Save Diagnostics.
void installDiagnostics(Workbench& bench);

} // namespace tw::ui
