#pragma once

#include <QFrame>

class QButtonGroup;
class QBoxLayout;
class QPushButton;
class QStackedLayout;

namespace tw::ui {

/// Views of which one shows at a time, under a row of buttons that choose it and one that saves its plot.
class ViewStack : public QFrame {
public:
    ViewStack();

    /// `object` names the button.
    void addView(QWidget* view, const QString& title, const char* object, const QString& help);
    void showView(QWidget* view);

private:
    QButtonGroup* choices_;
    QBoxLayout* row_;
    QStackedLayout* views_;
    QPushButton* save_;
};

} // namespace tw::ui
