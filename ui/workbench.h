#pragma once

#include "ui/panels/study_page.h"

#include <QKeySequence>
#include <QMainWindow>
#include <QPointer>

#include <functional>
#include <map>
#include <vector>

class QBoxLayout;

namespace tw::ui {

class MessageBar;
class NewRunDialog;

/// An entry of a menu.
struct Command {
    /// Each is a stretch of a menu between two separators.
    enum class Group { Open, Export, Edit, Run, Budget, Steer, Tools, Help };

    Group group = Group::Tools;
    /// The action's object name.
    const char* id = "";
    /// With its "&". Buttons show it as a sentence.
    QString text;
    QKeySequence shortcut;
    std::function<void()> run;
    /// Asked whenever the study, its run or the selection changes.
    std::function<bool()> enabled = [] { return true; };
};

/// A kind of file, other than a study or a workload, that the window opens.
struct FileKind {
    /// For the file dialog, such as "Tuning logs" and "*.log *.json".
    QString title;
    QString patterns;
    /// Called on another thread, for a file that is no study. What it throws is shown to the user.
    std::function<bool(const QString& path)> recognises;
    std::function<void(const QString& path)> open;
};

/// The window as its features see it.
class Workbench : public QMainWindow {
public:
    StudyController* controller() const { return controller_; }
    /// For errors and notices, in the status bar of every page.
    MessageBar* messages() const { return message_; }
    StudyPage* page() const { return page_; }
    /// For strips under the tables, such as the progress of an import. Each shows and hides itself.
    QBoxLayout* banners() const { return banners_; }
    void addFileKind(const FileKind& kind) { fileKinds_.push_back(kind); }

    QAction* addCommand(const Command& command);
    /// Null if there is none.
    QAction* command(const QString& id) const { return findChild<QAction*>(id, Qt::FindDirectChildrenOnly); }

    /// Opens the new-run dialog. Without a study it proposes a new one.
    void offerRun(const QString& source, const QString& study);
    /// Does it now, or, if the user agrees to "Stop this run and <goal>?", once the run has stopped.
    void whenIdle(const QString& goal, const std::function<void()>& action);

protected:
    Workbench();

    /// Makes the group the next stretch of the menu.
    void addGroup(QMenu* menu, Command::Group group);
    void addToGroup(Command::Group group, QAction* action);
    const std::vector<FileKind>& fileKinds() const { return fileKinds_; }

private:
    StudyController* controller_;
    MessageBar* message_;
    StudyPage* page_;
    QBoxLayout* banners_;
    std::vector<FileKind> fileKinds_;
    /// Each group's menu, and the separator that ends it.
    std::map<Command::Group, std::pair<QMenu*, QAction*>> groups_;
    QPointer<NewRunDialog> newRun_;
    std::function<void()> afterStop_;
};

/// Changes what the menu and the buttons call it.
void setCommandText(QAction* action, const QString& text);

} // namespace tw::ui
