#pragma once

#include "ui/session/examples.h"

#include <QScrollArea>

class QBoxLayout;
class QGridLayout;

namespace tw::ui {

class Workbench;

/// What a newcomer sees: the ways to begin, the examples and the recent studies.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    explicit StartPage(const Workbench& bench);

    void showRecent(const QStringList& studies);
    /// While a file is being dragged over the window.
    void inviteDrop(bool inviting);

signals:
    void exampleChosen(const tw::ui::Example& example);
    void operatorChosen(const QString& spec);
    void studyChosen(const QString& path);

private:
    QWidget* operatorCard();
    QLayout* exampleCards();
    void addRecent(QGridLayout* grid, const QString& path);

    QWidget* dropCard_;
    QBoxLayout* recentSlot_;
    QWidget* recent_ = nullptr;
};

} // namespace tw::ui
