#include "ui/session/editor.h"

#include <QDesktopServices>
#include <QDir>
#include <QFileInfo>
#include <QProcess>
#include <QSettings>
#include <QStandardPaths>
#include <QUrl>

namespace tw::ui {
namespace {

struct KnownEditor {
    const char* name;
    /// Its usual place on each system, then its name on the PATH. A batch file would hand the path to a shell.
    QStringList programs;
    const char* arguments;
};

QList<KnownEditor> knownEditors() {
    const QString own = qEnvironmentVariable("LOCALAPPDATA") + "/Programs/";
    const QString shared = qEnvironmentVariable("ProgramFiles") + '/';
    return {
        {"Visual Studio Code",
         {own + "Microsoft VS Code/Code.exe", shared + "Microsoft VS Code/Code.exe",
          "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code", "code"},
         "--goto {file}:{line}"},
        {"Sublime Text",
         {shared + "Sublime Text/subl.exe", "/Applications/Sublime Text.app/Contents/SharedSupport/bin/subl", "subl"},
         "{file}:{line}"},
        {"CLion", {"/Applications/CLion.app/Contents/MacOS/clion", "clion64", "clion"}, "--line {line} {file}"},
        {"Qt Creator", {"qtcreator"}, "-client {file}:{line}"},
        {"Notepad++", {shared + "Notepad++/notepad++.exe"}, "-n{line} {file}"},
        {"Xcode", {"/Applications/Xcode.app/Contents/Developer/usr/bin/xed"}, "--line {line} {file}"},
        {"Kate", {"kate"}, "--line {line} {file}"},
        {"gedit", {"gedit"}, "+{line} {file}"},
        {"gVim", {"gvim"}, "+{line} {file}"}};
}

} // namespace

QList<Editor> installedEditors() {
    QList<Editor> found;
    for (const KnownEditor& editor : knownEditors()) {
        for (const QString& program : editor.programs) {
            if (const QString path = QStandardPaths::findExecutable(program);
                !path.isEmpty() && !path.endsWith(".cmd", Qt::CaseInsensitive) &&
                !path.endsWith(".bat", Qt::CaseInsensitive)) {
                found.append({editor.name, '"' + QDir::toNativeSeparators(path) + "\" " + editor.arguments});
                break;
            }
        }
    }
    return found;
}

QString openInEditor(const QString& file, int line) {
    const QFileInfo source(file);
    // A study may name any file, and the system would run one that is a program.
    static const QStringList suffixes = {"c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "inc", "inl", "toml"};
    if (!source.isFile()) {
        return QString("“%1” is no longer there.").arg(QDir::toNativeSeparators(file));
    }
    QString command = QSettings().value(editorKey).toString().trimmed();
    command = command.isEmpty() ? installedEditors().value(0).command : command;
    QStringList words = QProcess::splitCommand(command.contains("{file}") ? command : command + " {file}");
    if (command.isEmpty()) {
        const bool opened = suffixes.contains(source.suffix(), Qt::CaseInsensitive) &&
                            QDesktopServices::openUrl(QUrl::fromLocalFile(source.absoluteFilePath()));
        return opened ? QString() : "No editor was found. Choose one in Preferences.";
    }
    const QString program = words.takeFirst();
    words.replaceInStrings("{line}", QString::number(std::max(line, 1)));
    words.replaceInStrings("{file}", QDir::toNativeSeparators(source.absoluteFilePath()));
    return QProcess::startDetached(program, words)
               ? QString()
               : QString("The editor “%1” did not start. Choose another in Preferences.").arg(program);
}

} // namespace tw::ui
