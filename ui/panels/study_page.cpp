#include "ui/panels/study_page.h"

#include "ui/common/widgets.h"
#include "ui/panels/panels.h"
#include "ui/session/study_controller.h"

#include <QAction>
#include <QDockWidget>
#include <QMenu>
#include <QSettings>
#include <QSplitter>
#include <QTabWidget>

#include <algorithm>

namespace tw::ui {
namespace {

constexpr auto docksKey = "layout/docks";
constexpr auto centreKey = "layout/centre";
/// Raised when the panels change so much that an older layout would mislead.
constexpr int layoutVersion = 2;

Qt::DockWidgetArea areaOf(const Panel& panel) {
    return panel.place == Panel::Place::LeftDock ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea;
}

/// `number` counts the tabs of one row from 1. Ctrl+Alt is avoided, since it types characters on many keyboards.
QKeySequence shortcutOf(const Panel& panel, int number) {
    switch (panel.place) {
    case Panel::Place::LeftDock:
        return Qt::CTRL | Qt::SHIFT | Qt::Key_L;
    case Panel::Place::RightDock:
        return Qt::CTRL | Qt::SHIFT | Qt::Key_I;
    default:
        return QString(panel.place == Panel::Place::View ? "Ctrl+%1" : "Alt+%1").arg(number);
    }
}

} // namespace

StudyPage::StudyPage(StudyController* controller)
    : centre_(new QSplitter(Qt::Vertical)), views_(named(new QTabWidget, "views", {})),
      tables_(named(new QTabWidget, "tables", {})), enlarge_(new QAction("&Enlarge the View", this)) {
    setWindowFlags(Qt::Widget);
    setObjectName("studyPage");
    styleTabs(views_, "Views");
    styleTabs(tables_, "Tables");
    setRole(centre_, "sheet");
    centre_->addWidget(views_);
    centre_->addWidget(tables_);
    centre_->setChildrenCollapsible(false);
    setCentralWidget(centre_);
    setStatusBar(makeStatusBar(controller));

    enlarge_->setObjectName("enlargeView");
    enlarge_->setCheckable(true);
    enlarge_->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_M);
    connect(enlarge_, &QAction::toggled, this, &StudyPage::enlargeView);
    connect(views_, &QTabWidget::tabBarDoubleClicked, enlarge_, &QAction::toggle);
    connect(views_, &QTabWidget::currentChanged, this, [this] {
        if (const auto slot = std::ranges::find(slots_, views_->currentWidget(), &Slot::holder); slot != slots_.end()) {
            contentOf(*slot);
        }
    });
    connect(controller, &StudyController::statusChanged, this, &StudyPage::showApplicable);
}

void StudyPage::addPanel(const Panel& panel) {
    Slot& slot = slots_.emplace_back(Slot{panel});
    if (panel.place == Panel::Place::LeftDock || panel.place == Panel::Place::RightDock) {
        auto* dock = new QDockWidget(panel.title, this);
        dock->setObjectName(QString(panel.id) + "Dock");
        dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
        dock->setTitleBarWidget(makeLabel(panel.title, "dockTitle"));
        slot.holder = dock;
        slot.content = panel.make();
        slot.action = dock->toggleViewAction();
        dock->setWidget(slot.content);
        addDockWidget(areaOf(panel), dock);
        return;
    }
    slot.holder = frameOf(vbox({}));
    slot.action = new QAction(panel.title, this);
    connect(slot.action, &QAction::triggered, this,
            [this, id = QString(panel.id)] { showPanel(id)->setFocus(Qt::ShortcutFocusReason); });
    slot.tabs = panel.place == Panel::Place::View ? views_ : tables_;
    slot.tabs->addTab(slot.holder, panel.title);
    if (panel.place == Panel::Place::Table) {
        contentOf(slot);
    }
}

QWidget* StudyPage::contentOf(Slot& slot) {
    if (slot.content == nullptr) {
        slot.content = slot.panel.make();
        slot.holder->layout()->addWidget(slot.content);
        slot.content->show();
    }
    return slot.content;
}

StudyPage::Slot& StudyPage::slotNamed(const QString& id) {
    return slots_.at(std::ranges::find(slots_, id, [](const Slot& slot) { return QString(slot.panel.id); }) -
                     slots_.begin());
}

QWidget* StudyPage::showPanel(const QString& id) {
    Slot& slot = slotNamed(id);
    if (slot.tabs != views_) {
        enlarge_->setChecked(false);
    }
    if (slot.tabs != nullptr) {
        slot.tabs->setCurrentWidget(slot.holder);
    } else {
        slot.holder->show();
        slot.holder->raise();
    }
    return contentOf(slot);
}

void StudyPage::setPanelTitle(const QString& id, const QString& title) {
    const Slot& slot = slotNamed(id);
    if (const int tab = slot.tabs->indexOf(slot.holder); slot.tabs->tabText(tab) != title) {
        slot.tabs->setTabText(tab, title);
    }
}

void StudyPage::showApplicable() {
    for (const Slot& slot : slots_) {
        if (slot.tabs == nullptr) {
            continue;
        }
        const int tab = slot.tabs->indexOf(slot.holder);
        if (const bool applies = slot.panel.applies(); applies != slot.tabs->isTabVisible(tab)) {
            if (tab == slot.tabs->currentIndex()) {
                slot.tabs->setCurrentIndex(0);
            }
            slot.tabs->setTabVisible(tab, applies);
            slot.action->setEnabled(applies);
        }
    }
}

void StudyPage::fillMenu(QMenu* menu) {
    for (QTabWidget* tabs : {views_, tables_, static_cast<QTabWidget*>(nullptr)}) {
        int number = 0;
        for (const Slot& slot : slots_) {
            if (slot.tabs == tabs) {
                menu->addAction(slot.action);
                slot.action->setShortcut(shortcutOf(slot.panel, ++number));
            }
        }
        menu->addSeparator();
    }
    menu->addAction(enlarge_);
    menu->addAction("&Reset Layout", this, &StudyPage::resetLayout);
    menu->addSeparator();
}

void StudyPage::enlargeView(bool enlarged) {
    tables_->setVisible(!enlarged);
    if (!enlarged) {
        restoreState(beforeEnlarging_, layoutVersion);
        return;
    }
    beforeEnlarging_ = saveState(layoutVersion);
    for (const Slot& slot : slots_) {
        if (slot.tabs == nullptr) {
            slot.holder->hide();
        }
    }
}

void StudyPage::showEvent(QShowEvent* event) {
    QMainWindow::showEvent(event);
    if (!std::exchange(laidOut_, true)) {
        const QSettings settings;
        if (!restoreState(settings.value(docksKey).toByteArray(), layoutVersion) ||
            !centre_->restoreState(settings.value(centreKey).toByteArray())) {
            resetLayout();
        }
    }
}

void StudyPage::saveLayout() const {
    if (laidOut_) {
        enlarge_->setChecked(false);
        QSettings settings;
        settings.setValue(docksKey, saveState(layoutVersion));
        settings.setValue(centreKey, centre_->saveState());
    }
}

void StudyPage::resetLayout() {
    enlarge_->setChecked(false);
    QList<QDockWidget*> docks;
    QList<int> widths;
    for (const Slot& slot : slots_) {
        if (auto* dock = qobject_cast<QDockWidget*>(slot.holder)) {
            addDockWidget(areaOf(slot.panel), dock);
            dock->show();
            docks << dock;
            widths << std::max(fontMetrics().height(), 2 * fontMetrics().horizontalAdvance('x')) *
                          (slot.panel.place == Panel::Place::LeftDock ? 26 : 23);
        }
    }
    resizeDocks(docks, widths, Qt::Horizontal);
    centre_->setSizes({6200, 3800});
}

} // namespace tw::ui
