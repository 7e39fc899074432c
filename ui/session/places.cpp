#include "ui/session/places.h"

#include "engine/base/platform/host.h"
#include "ui/common/format.h"

#include <QCoreApplication>
#include <QDateTime>
#include <QDir>
#include <QRegularExpression>
#include <QSettings>
#include <QStandardPaths>

namespace tw::ui {
namespace {

constexpr auto recentKey = "recentStudies";
constexpr auto lastExportKey = "exportFolder";
constexpr int mostRecent = 8;

QDir studyFolder() {
    const QString preferred = QSettings().value(studyFolderKey).toString();
    return {preferred.isEmpty() ? usualStudyFolder() : preferred};
}

} // namespace

QString usualStudyFolder() {
    // Qt's folder for an application repeats our name. Whoever has studies there keeps them together.
    const QDir doubled(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/studies");
    const QDir plain(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + '/' +
                     QCoreApplication::applicationName() + "/studies");
    return QDir::toNativeSeparators((doubled.exists() && !doubled.isEmpty() ? doubled : plain).path());
}

QString exportFolder() {
    const QSettings settings;
    const QString preferred = settings.value(exportFolderKey).toString();
    const QString documents = QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation);
    return preferred.isEmpty() ? settings.value(lastExportKey, documents).toString() : preferred;
}

void rememberExport(const QString& path) {
    QSettings().setValue(lastExportKey, QFileInfo(path).path());
}

QString examplePath(const QString& name) {
    return QDir::toNativeSeparators(qtPath(resourceFolder()) + "/examples/" + name);
}

QString workloadTitle(const QString& workload) {
    return QFileInfo(workload).fileName();
}

QString workloadName(const QString& workload) {
    static const QRegularExpression afterName("(:.*|\\.onnx|\\.toml)$", QRegularExpression::CaseInsensitiveOption);
    return workloadTitle(workload).remove(afterName);
}

QString newStudyPath(const QString& workload) {
    studyFolder().mkpath(".");
    const QString time = QDateTime::currentDateTime().toString("-yyyyMMdd-HHmmss");
    return QDir::toNativeSeparators(studyFolder().filePath(workloadName(workload) + time + studySuffix));
}

QStringList recentStudies() {
    return QSettings().value(recentKey).toStringList();
}

void rememberStudy(const QString& path) {
    QStringList paths = recentStudies();
    paths.removeAll(path);
    paths.prepend(path);
    QSettings().setValue(recentKey, paths.mid(0, mostRecent));
}

void forgetStudy(const QString& path) {
    QStringList paths = recentStudies();
    paths.removeAll(path);
    QSettings().setValue(recentKey, paths);
}

void clearRecentStudies() {
    QSettings().remove(recentKey);
}

} // namespace tw::ui
