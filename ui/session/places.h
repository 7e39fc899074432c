#pragma once

#include <QStringList>

// Where the window finds and keeps files.
namespace tw::ui {

inline constexpr auto studySuffix = ".tw";

/// A bundled file, beside the program.
QString examplePath(const QString& name = "resnet_mini.onnx");

/// In QSettings: the folders that the user prefers.
inline constexpr auto studyFolderKey = "folders/studies";
inline constexpr auto exportFolderKey = "folders/exports";

/// In local application storage.
QString usualStudyFolder();

/// The preferred folder, or else where the user last wrote an export or a plot.
QString exportFolder();
void rememberExport(const QString& path);

/// A new name in the folder for studies, made from a model's path or an operator and the time. Makes its folder.
QString newStudyPath(const QString& workload);

/// The latest first.
QStringList recentStudies();
void rememberStudy(const QString& path);
void forgetStudy(const QString& path);
void clearRecentStudies();

/// A model's file name, or the operator itself.
QString workloadTitle(const QString& workload);
/// The same without its suffix or shape, for naming files.
QString workloadName(const QString& workload);

} // namespace tw::ui
