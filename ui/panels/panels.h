#pragma once

class QStatusBar;
class QWidget;

// The parts of the study's page that follow the study by themselves.
namespace tw::ui {

class StudyController;
class StudyData;
class Workbench;

QWidget* makeRunBar(const Workbench& bench);
/// A timeline of what each builder and device is doing.
QWidget* makeWorkerPanel(const StudyData* data);
/// Where the study is kept, and under which conditions the trials on show were timed.
QStatusBar* makeStatusBar(StudyController* controller);

} // namespace tw::ui
