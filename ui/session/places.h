#pragma once

#include <QStringList>

// Where the window finds and keeps files.
namespace tw::ui {

inline constexpr auto studySuffix = ".tw";

/// A bundled file, beside the program.
QString examplePath(const QString& name = "resnet_mini.onnx");

/// A new name in local application storage, made from a model's path or an operator and the time. Makes its folder.
QString newStudyPath(const QString& workload);

/// The latest first.
QStringList recentStudies();
void rememberStudy(const QString& path);
void clearRecentStudies();

/// A model's file name, or the operator itself.
QString workloadTitle(const QString& workload);
/// The same without its suffix or shape, for naming files.
QString workloadName(const QString& workload);

} // namespace tw::ui
