#pragma once

class QWidget;

namespace tw::ui {

class Selection;
class StudyData;

/// A workload's estimated time as it falls, and where that time goes.
QWidget* makeEstimatePlot(const StudyData* data, Selection* selection);

} // namespace tw::ui
