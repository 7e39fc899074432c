#pragma once

#include <QString>

#include <utility>

class QWidget;

// The parts of the window that follow the study by themselves.
namespace tw::ui {

class StudyData;
class Workbench;

QWidget* makeRunBar(const Workbench& bench);
/// The verdict on the whole study, and its caption.
std::pair<QString, QString> headlineOf(const StudyData& data, bool searching);
/// A timeline of what each builder and device is doing.
QWidget* makeWorkerPanel(const StudyData* data);
/// What a program's running trial prints.
QWidget* makeOutputPanel(const StudyData* data);
/// Under which conditions the trials on show were timed, where the study is kept, and the window's messages.
QWidget* makeStatusBar(const Workbench& bench);

} // namespace tw::ui
