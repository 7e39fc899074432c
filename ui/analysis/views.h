#pragma once

class QWidget;

// The views that explain a study's results.
namespace tw::ui {

class StudyController;
class Subject;
class ViewStack;

/// The page that holds them all.
ViewStack* makeAnalysisPage(StudyController* controller);

/// Two views, since a click in the first leads to the second.
void addKnobViews(ViewStack* stack, Subject* subject);
QWidget* makeHeatMapView(Subject* subject);
QWidget* makeParallelView(Subject* subject);
QWidget* makeRooflineView(Subject* subject);
QWidget* makeOverlayView(Subject* subject, const StudyController* controller);
QWidget* makeCompareView(Subject* subject, StudyController* controller);

} // namespace tw::ui
