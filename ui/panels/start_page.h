#pragma once

#include <QScrollArea>

namespace tw::ui {

class MainWindow;
class RecentStudies;

/// What a newcomer sees: the ways to begin, the examples and the recent studies.
class StartPage : public QScrollArea {
public:
    explicit StartPage(MainWindow& window);

    void refreshRecent();
    /// While a file is being dragged over the window.
    void inviteDrop(bool inviting);

private:
    QWidget* operatorCard();
    QLayout* exampleCards();

    MainWindow& window_;
    QWidget* dropCard_;
    RecentStudies* recent_;
};

} // namespace tw::ui
