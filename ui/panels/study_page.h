#pragma once

#include <QMainWindow>

#include <deque>
#include <functional>

class QSplitter;
class QTabWidget;

namespace tw::ui {

class PageSpace;
class StudyController;

/// A part of the study's page. At 1280x720 a view has at least 440x200 pixels, a table 440x170, the right dock 330x520.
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

/// An open study: tabs of views above tabs of tables, with a dock on each side.
class StudyPage : public QMainWindow {
public:
    explicit StudyPage(StudyController* controller);

    void addPanel(const Panel& panel);
    /// Brings it to the front, and returns what `make` made.
    QWidget* showPanel(const QString& id);
    /// For a count, such as "Failures (3)".
    void setPanelTitle(const QString& id, const QString& title);

    /// Puts it under the tables, which give way at their foot, so that no control moves.
    void setBanners(QWidget* banners);
    /// Those that are showing, from left to right and from top to bottom.
    QList<QWidget*> panes() const;

    /// Adds an entry for each panel, and those for the layout.
    void fillMenu(QMenu* menu);
    void saveLayout() const;
    void resetLayout();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Slot {
        Panel panel;
        /// The dock, or the tab's page.
        QWidget* holder = nullptr;
        /// Null for a dock.
        QTabWidget* tabs = nullptr;
        QWidget* content = nullptr;
        QAction* action = nullptr;
    };

    Slot& slotNamed(const QString& id);
    static QWidget* contentOf(Slot& slot);
    void showApplicable();
    void numberTabs();
    void enlargeView(bool enlarged);

    /// A deque, since making a panel may add another.
    std::deque<Slot> slots_;
    QSplitter* centre_;
    QTabWidget* views_;
    QTabWidget* tables_;
    /// The tables and the banners.
    QWidget* lower_;
    PageSpace* space_;
    QAction* enlarge_;
    QByteArray beforeEnlarging_;
    bool laidOut_ = false;
};

} // namespace tw::ui
