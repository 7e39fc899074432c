#pragma once

#include <QScrollArea>

class QBoxLayout;
class QGridLayout;

namespace tw::ui {

class MainWindow;

/// What a newcomer sees: the ways to begin, the examples and the recent studies.
class StartPage : public QScrollArea {
public:
    explicit StartPage(MainWindow& window);

    void showRecent(const QStringList& studies);
    /// While a file is being dragged over the window.
    void inviteDrop(bool inviting);

private:
    QWidget* operatorCard();
    QLayout* exampleCards();
    void addRecent(QGridLayout* grid, const QString& path);

    MainWindow& window_;
    QWidget* dropCard_;
    QBoxLayout* recentSlot_;
    QWidget* recent_ = nullptr;
};

} // namespace tw::ui
