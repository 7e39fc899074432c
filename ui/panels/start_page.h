#pragma once

#include <QScrollArea>

class QBoxLayout;

namespace tw::ui {

class Workbench;

/// What a newcomer sees: the three ways to begin, and the recent studies.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    explicit StartPage(const Workbench& bench);

    void showRecent(const QStringList& studies);

signals:
    void operatorChosen(const QString& spec);
    void studyChosen(const QString& path);

private:
    QWidget* operatorCard();

    QBoxLayout* recentSlot_;
    QWidget* recent_ = nullptr;
};

} // namespace tw::ui
