#pragma once

#include <QObject>
#include <QTimer>
#include <QVariantMap>

class QDockWidget;
class QMainWindow;
class QSplitter;
class QTabWidget;

namespace tw::ui {

class StudyData;

/// Gives the room of the study's page to what is in use. What the user sets by hand holds from then on, in the case
/// that it was set in: a task list that is opened for one task says nothing of a model's.
class PageSpace : public QObject {
public:
    PageSpace(QMainWindow* page, const StudyData* data, QSplitter* centre, QTabWidget* views, QTabWidget* tables);

    void watchTasks(QDockWidget* dock) { watch(tasks_ = dock); }
    void watchInspector(QDockWidget* dock) { watch(inspector_ = dock); }
    /// As if by hand.
    void show(QDockWidget* dock);
    /// While one view has the whole page.
    void suspend(bool suspended);

    const QVariantMap& byHand() const { return byHand_; }
    void setByHand(const QVariantMap& choices);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void watch(QDockWidget* dock);
    QString shownKey(const QObject* dock) const;
    QString widthKey(const QObject* dock) const;
    bool showsCode();
    void arrange();
    void arrangeDocks();
    void arrangeCentre();

    QMainWindow* page_;
    const StudyData* data_;
    QSplitter* centre_;
    QTabWidget* views_;
    QTabWidget* tables_;
    QDockWidget* tasks_ = nullptr;
    QDockWidget* inspector_ = nullptr;
    QVariantMap byHand_;
    /// The docks' widths when the mouse went down on a separator.
    QMap<QDockWidget*, int> beforeDrag_;
    QTimer soon_;
    bool reading_ = false;
    bool suspended_ = false;
};

} // namespace tw::ui
