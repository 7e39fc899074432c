#pragma once

#include <QKeySequence>
#include <QString>

#include <functional>

class QAction;
class QWidget;

namespace tw::ui {

class MessageBar;
class StudyController;

/// A part of the study's page. At 1280x720 a view has about 620x330 pixels, a table 620x200, the right dock 320x520.
/// Its minimum size must be smaller than that, and while it is hidden it should do no work.
struct Panel {
    enum class Place {
        /// A tab beside the history plot. It is made when it is first shown.
        View,
        /// A tab beside the table of trials.
        Table,
        LeftDock,
        RightDock,
    };

    Place place = Place::View;
    /// For showPanel, and for remembering the layout.
    const char* id = "";
    /// One word, if that will do: the tabs share little room.
    QString title;
    std::function<QWidget*()> make;
    /// Whether the open study has a use for the tab. Asked whenever the study or its run changes.
    std::function<bool()> applies = [] { return true; };
};

/// An entry of a menu.
struct Command {
    /// Each is a stretch of a menu between two separators.
    enum class Group { Open, Export, Edit, Run, Budget, Steer, Tools };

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

/// The window as its features see it. Each feature has one install function, which features.cpp calls.
class Workbench {
public:
    virtual ~Workbench() = default;

    virtual StudyController* controller() const = 0;
    /// The parent for dialogs, and for objects that live as long as the window.
    virtual QWidget* widget() = 0;
    /// The line for errors and notices above every page.
    virtual MessageBar* messages() const = 0;

    virtual void addPanel(const Panel& panel) = 0;
    /// Brings it to the front, and returns what `make` made.
    virtual QWidget* showPanel(const QString& id) = 0;
    /// For a count, such as "Failures (3)".
    virtual void setPanelTitle(const QString& id, const QString& title) = 0;
    /// The view that is in front.
    virtual QWidget* currentView() const = 0;
    /// A strip under the messages, such as the progress of an import. It shows and hides itself.
    virtual void addBanner(QWidget* banner) = 0;

    virtual QAction* addCommand(const Command& command) = 0;
    /// Null if there is none. Those of the window itself exist before any feature is installed.
    virtual QAction* command(const QString& id) const = 0;

    virtual void addFileKind(const FileKind& kind) = 0;
    /// Shows a study or a file of a known kind, or offers to tune anything else.
    virtual void openFile(const QString& path) = 0;
    /// Opens the new-run dialog. Without a study it proposes a new one.
    virtual void offerRun(const QString& source, const QString& study) = 0;
    /// Does it now, or, if the user agrees to "Stop this run and <goal>?", once the run has stopped.
    virtual void whenIdle(const QString& goal, const std::function<void()>& action) = 0;
};

/// Installs every feature. Tabs and menu entries come in the order in which they are added.
void installFeatures(Workbench& bench);

} // namespace tw::ui
